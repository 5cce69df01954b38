package sqlrelay.relayctl.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConnectString;
import sqlrelay.config.Dbase;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** A database URL as a kind of database and a connect string. Errors never quote it, since it may hold a password. */
public record DatabaseUrl(Dbase dbase, ConnectString keys) {
    private static final Map<String, Dbase> SERVERS = Map.of(
            "postgresql", Dbase.POSTGRESQL,
            "postgres", Dbase.POSTGRESQL,
            "mysql", Dbase.MYSQL,
            "mariadb", Dbase.MYSQL,
            "firebird", Dbase.FIREBIRD,
            "sqlserver", Dbase.FREETDS,
            "oracle", Dbase.ORACLE,
            "db2", Dbase.DB2);

    /** These JDBC URLs have the common form, and are better served by the relay's own keys than by a driver's. */
    private static final Pattern NATIVE_JDBC = Pattern.compile("(?i)^jdbc:(?=(postgresql|mysql|sqlite):)");

    private static final Pattern SQLITE = Pattern.compile("(?is)sqlite3?:(?://)?(.+)");

    /** Unlike {@link java.net.URI}, it takes underscores in a host and a bare {@code @} in a password. */
    private static final Pattern SERVER = Pattern.compile("(?s)(?<scheme>\\w+)://"
            + "(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?"
            + "(?:\\[(?<address>[^]]+)]|(?<host>[^:/?,@]*))(?::(?<port>\\d{1,5}))?"
            + "(?:/(?<db>[^?@]*))?(?:\\?(?<query>.*))?");

    public static DatabaseUrl parse(String given) {
        String url = NATIVE_JDBC.matcher(given.strip()).replaceFirst("");
        ConnectString keys = ConnectString.parse("");
        Matcher sqlite = SQLITE.matcher(url);
        if (url.toLowerCase(Locale.ROOT).startsWith("jdbc:")) {
            return new DatabaseUrl(Dbase.JDBC, keys.with("url", url));
        } else if (sqlite.matches() && url.indexOf('\0') < 0) {
            Path file = Path.of(sqlite.group(1)).toAbsolutePath().normalize();
            return new DatabaseUrl(Dbase.SQLITE, keys.with("db", file.toString()));
        }
        Matcher parts = SERVER.matcher(url);
        Dbase dbase = parts.matches() ? SERVERS.get(parts.group("scheme").toLowerCase(Locale.ROOT)) : null;
        if (dbase == null) {
            throw notUnderstood();
        }
        keys = with(keys, "host", parts.group(parts.group("address") != null ? "address" : "host"));
        keys = with(keys, "port", parts.group("port"));
        keys = with(keys, dbase == Dbase.ORACLE ? "oracle_sid" : "db", parts.group("db"));
        keys = with(with(keys, "user", parts.group("user")), "password", parts.group("password"));
        return new DatabaseUrl(dbase, parts.group("query") == null ? keys : withQuery(keys, parts.group("query")));
    }

    private static ConnectString withQuery(ConnectString start, String query) {
        ConnectString keys = start;
        for (String parameter : query.split("&", -1)) {
            String[] pair = parameter.split("=", 2);
            if (parameter.equals("ssl=true")) {
                keys = keys.with("sslmode", keys.get("sslmode").orElse("verify-full"));
            } else if (pair.length == 2 && pair[0].matches("\\w+")) {
                keys = with(keys, pair[0].equals("dbname") ? "db" : pair[0], pair[1]);
            } else if (!parameter.isEmpty()) {
                throw notUnderstood();
            }
        }
        return keys;
    }

    private static ConnectString with(ConnectString keys, String key, @Nullable String encoded) {
        try {
            return encoded == null || encoded.isEmpty()
                    ? keys
                    : keys.with(key, URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8));
        } catch (IllegalArgumentException e) {
            throw notUnderstood();
        }
    }

    private static RelayError notUnderstood() {
        return new RelayError(
                ErrorKind.INVALID_INPUT,
                "the database URL is not understood",
                "expected SCHEME://USER:PASSWORD@HOST:PORT/DATABASE, sqlite:FILE or jdbc:...; SCHEME is one of "
                        + String.join(", ", SERVERS.keySet().stream().sorted().toList()),
                "Give one host, and write /, ? and % in a password as %2F, %3F and %25.");
    }
}
