package sqlrelay.daemons.backend.mysql.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.LinkSession;
import sqlrelay.daemons.backend.mysql.connection.ServerDefaults.Collation;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.sharing.Mode;
import sqlrelay.daemons.sharing.Profile;

/**
 * How a {@link Profile} holds a MySQL session. Its names are those of system variables and of {@code @user} variables,
 * each with a literal that means the same under any {@code sql_mode} and character set; and {@link #DATABASE}.
 */
public final class MySettings {
    /** Its value is the bare name in raw UTF-8, or empty for none. Without it, the connect string's applies. */
    public static final String DATABASE = " database";

    public static final String AUTOCOMMIT = "autocommit";
    public static final String SQL_MODE = "sql_mode";
    public static final String CLIENT_CHARSET = "character_set_client";

    /** It shows in column definitions as a collation, which only SET NAMES can choose. See {@link #results}. */
    public static final String RESULTS_CHARSET = "character_set_results";

    public static final String COLLATION = "collation_connection";
    public static final String MAX_JOIN_SIZE = "max_join_size";

    /** The server changes this whenever {@link #MAX_JOIN_SIZE} is set. */
    public static final String BIG_SELECTS = "sql_big_selects";

    /** What decides the meaning of a statement's text when it is prepared. */
    public static final Set<String> PARSING = Set.of(DATABASE, SQL_MODE, CLIENT_CHARSET, COLLATION);

    /** What the relay's connections log in with. */
    public static final Collation UTF8 =
            new Collation(MyProtocol.UTF8MB4_GENERAL_CI, "utf8mb4", "utf8mb4_general_ci", false);

    private static final Pattern PLAIN = Pattern.compile("[\\w,=:+./ -]+");
    private static final String PLAIN_START = "_utf8mb4'";
    private static final String NAMES = "NAMES ";
    private static final int SYSTEM_COLLATION = 33;

    /** A new connection has these from its login, so DEFAULT would not bring them back. */
    private static final Map<String, String> FROM_LOGIN = Map.of(
            CLIENT_CHARSET, literal(UTF8.charset()),
            RESULTS_CHARSET, results(UTF8),
            COLLATION, literal(UTF8.name()));

    private MySettings() {}

    public static boolean isUserVariable(String name) {
        return name.startsWith("@");
    }

    /** How SQL names it. */
    public static String target(String name) {
        return isUserVariable(name) ? "@" + identifier(name.substring(1)) : "@@SESSION." + identifier(name);
    }

    public static String identifier(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    /** It gives plain digits, whatever the session's character sets and limit. */
    public static String queryForNumber(String expression) {
        return "SELECT CAST(CONVERT(" + expression + " USING ascii) AS BINARY) LIMIT 1";
    }

    /** A level as SQL spells it. It throws an error of this kind if there is no such level. */
    public static String isolationLevel(String given, ErrorKind fault) {
        String level = given.strip().toLowerCase(Locale.ROOT).replaceAll("[-_\\s]+", " ");
        if (!LinkSession.ISOLATION_LEVELS.contains(level)) {
            throw new RelayError(
                    fault,
                    "\"" + given + "\" is not an isolation level",
                    "",
                    "Use read uncommitted, read committed, repeatable read or serializable.");
        }
        return level.toUpperCase(Locale.ROOT);
    }

    /** The literal for a system variable's text. */
    public static String literal(String rawUtf8) {
        return PLAIN.matcher(rawUtf8).matches() ? PLAIN_START + rawUtf8 + "'" : literal("utf8mb4", rawUtf8);
    }

    public static String literal(String charset, String raw) {
        return "_" + charset + " X'" + HexFormat.of().formatHex(raw.getBytes(ISO_8859_1)) + "'";
    }

    /** The value of a variable that holds words or a number; empty if the profile doesn't have it. */
    public static String words(Profile profile, String name) {
        String literal = profile.settings().getOrDefault(name, "");
        if (literal.startsWith(PLAIN_START)) {
            return literal.substring(PLAIN_START.length(), literal.length() - 1);
        }
        return literal.startsWith("_") ? "" : literal;
    }

    /** The value for {@link #RESULTS_CHARSET}, with the collation's number in a comment. */
    public static String results(Collation collation) {
        return (collation.isDefault()
                        ? literal(collation.charset())
                        : NAMES + identifier(collation.charset()) + " COLLATE " + identifier(collation.name()))
                + " /*" + collation.id() + "*/";
    }

    /** The collation in which the server would describe a column of its own text. */
    public static int resultsCollation(Profile profile) {
        String value = profile.settings().getOrDefault(RESULTS_CHARSET, "");
        return value.endsWith("*/")
                ? Integer.parseInt(value, value.lastIndexOf("/*") + 2, value.length() - 2, 10)
                : SYSTEM_COLLATION;
    }

    /** A user variable can't be removed, only emptied, which would leave its name to be seen. */
    static boolean dropsUserVariables(Profile from, Profile to) {
        for (String name : from.settings().keySet()) {
            if (isUserVariable(name) && !to.settings().containsKey(name)) {
                return true;
            }
        }
        return false;
    }

    /** The SET that changes one mode's variables into another's, or empty if they are the same. */
    static String change(Mode from, Mode to, String readOnlyName) {
        Map<String, String> before = variables(from, readOnlyName);
        SortedMap<String, String> after = variables(to, readOnlyName);
        before.keySet().forEach(name -> after.putIfAbsent(name, "DEFAULT"));
        boolean joinSizeChanges = !Objects.equals(before.get(MAX_JOIN_SIZE), after.get(MAX_JOIN_SIZE));
        StringJoiner sql = new StringJoiner(", ", "SET ", "").setEmptyValue("");
        String results = after.getOrDefault(RESULTS_CHARSET, "");
        if (results.startsWith(NAMES)) {
            after.remove(RESULTS_CHARSET);
            if (!results.equals(before.get(RESULTS_CHARSET))) {
                sql.add(results);
                before.keySet().removeAll(Set.of(CLIENT_CHARSET, COLLATION));
            }
        }
        after.forEach((name, value) -> {
            if (!value.equals(before.get(name)) || (joinSizeChanges && name.equals(BIG_SELECTS))) {
                sql.add(target(name) + " = " + value);
            }
        });
        return sql.toString();
    }

    private static SortedMap<String, String> variables(Mode mode, String readOnlyName) {
        SortedMap<String, String> variables = new TreeMap<>(FROM_LOGIN);
        variables.putAll(mode.profile().settings());
        variables.remove(DATABASE);
        if (mode.readOnly()) {
            variables.put(readOnlyName, "1");
        }
        return variables;
    }
}
