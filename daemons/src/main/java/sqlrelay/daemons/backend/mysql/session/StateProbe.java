package sqlrelay.daemons.backend.mysql.session;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.Answer;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.sharing.Profile;
import sqlrelay.daemons.sharing.session.Traces;

/** Asks the server what a client's variables and database are now, and puts the answers in its profile. */
final class StateProbe {
    private static final int LONGEST_VALUE = 8 << 10;
    private static final int MOST_VARIABLES = 200;

    /** Setting these to what they read as would not bring the same session about. */
    private static final Set<String> UNMOVABLE = Set.of(
            "role",
            "timestamp",
            "insert_id",
            "rand_seed1",
            "rand_seed2",
            "pseudo_thread_id",
            "pseudo_slave_mode",
            "pseudo_replica_mode",
            "gtid_next",
            "gtid_seq_no",
            "system_versioning_asof",
            "character_set_database",
            "collation_database");

    /** While these are on, a statement's answer depends on those that its connection ran before. */
    private static final Set<String> UNMOVABLE_WHEN_ON = Set.of("sql_auto_is_null", "profiling");

    /** The variable is unknown, global, read-only or forbidden, so the client can't have changed it. */
    private static final Set<Long> NOT_SETTABLE = Set.of(1193L, 1227L, 1229L, 1238L, 1621L);

    private final Wire wire;
    private final Traces traces;
    private final Logins logins;
    private final Set<String> userVariables = new HashSet<>();
    private final Set<String> tooLarge = new HashSet<>();

    StateProbe(Wire wire, Traces traces, Logins logins) {
        this.logins = logins;
        this.wire = wire;
        this.traces = traces;
    }

    boolean hasLargeVariables() {
        return !tooLarge.isEmpty();
    }

    /**
     * These may have been assigned. System variables are read at once, since the next statement's meaning depends on
     * them; user variables when the transaction has ended.
     *
     * @param certain false if the assignment may have failed
     */
    void onAssigned(Set<String> names, boolean certain) {
        Set<String> variables = new HashSet<>();
        for (String name : names) {
            if (UNMOVABLE.contains(name) || name.chars().anyMatch(c -> c > '~')) {
                traces.setOpaque(UNMOVABLE.contains(name) ? "it set " + name : "a variable's name is not ASCII");
            } else if (MySettings.isUserVariable(name)) {
                userVariables.add(name);
            } else if (name.equals("last_insert_id") || name.equals("identity")) {
                wire.onInsertIdChanged();
            } else {
                variables.add(wire.connection.server().canonical(name));
            }
        }
        if (variables.contains(MySettings.MAX_JOIN_SIZE)) {
            variables.add(MySettings.BIG_SELECTS);
        }
        variables.forEach(name -> readSystemVariable(name, certain));
        if (userVariables.size() + wire.session.profile().settings().size() > 2 * MOST_VARIABLES) {
            userVariables.clear();
            traces.setOpaque("it has too many variables to move");
        }
    }

    void readDatabase() {
        ask("SELECT CAST(DATABASE() AS BINARY) LIMIT 1", answer -> {
            String name = answer.rows().get(0)[0];
            name = name == null ? "" : name;
            put(MySettings.DATABASE, name.equals(wire.connection.defaultDatabase()) ? null : name);
        });
    }

    /** After code that can't be read, the relay must still know how the client's texts are to be understood. */
    void readParsing() {
        MySettings.PARSING.stream()
                .filter(name -> !name.equals(MySettings.DATABASE))
                .forEach(name -> readSystemVariable(name, true));
        readDatabase();
    }

    void readUserVariables() {
        if (!traces.opaqueReason().isEmpty()) {
            userVariables.clear();
        }
        for (String name : userVariables) {
            String variable = MySettings.target(name);
            ask(
                    "SELECT IF(0, %1$s, NULL), LEFT(CAST(%1$s AS BINARY), %2$d), CAST(CHARSET(%1$s) AS BINARY),"
                                    .formatted(variable, LONGEST_VALUE + 1)
                            + " CAST(COLLATION(" + variable + ") AS BINARY) LIMIT 1",
                    answer -> onUserVariable(
                            name, answer.columns().get(0), answer.rows().get(0)));
        }
        userVariables.clear();
    }

    private void readSystemVariable(String name, boolean certain) {
        String variable = MySettings.target(name);
        boolean[] settable = {true};
        if (!certain) {
            wire.ask("SET " + variable + " = " + variable, answer -> settable[0] = !isNotSettable(answer));
        }
        wire.ask("SELECT IF(0, %1$s, NULL), CAST(%1$s AS BINARY) LIMIT 1".formatted(variable), answer -> {
            if (settable[0] && !isNotSettable(answer) && succeeded(answer)) {
                String value = answer.rows().get(0)[1];
                String literal = value == null
                        ? "NULL"
                        : literalOf(name, answer.columns().get(0), value);
                put(name, literal);
                if (UNMOVABLE_WHEN_ON.contains(name) && !literal.equals("0")) {
                    traces.setOpaque("it set " + name);
                }
            }
        });
    }

    private String literalOf(String name, MyColumn column, String value) {
        if (name.equals(MySettings.RESULTS_CHARSET)) {
            return logins.resultsOf(value, column.collation());
        }
        if (!isNumber(column)) {
            return MySettings.literal(value);
        }
        return switch (digits(value)) {
            case "ON" -> "1";
            case "OFF" -> "0";
            default -> digits(value);
        };
    }

    /** Numbers are spelled in the connection's character set, which may be a wide one. */
    private static String digits(String raw) {
        return raw.replace("\0", "");
    }

    private void onUserVariable(String name, MyColumn column, String[] row) {
        String value = row[1];
        tooLarge.remove(name);
        if (value != null && value.length() > LONGEST_VALUE) {
            tooLarge.add(name);
            value = null;
        }
        String text = value == null ? "NULL" : digits(value);
        put(
                name,
                switch (column.type()) {
                    case MyProtocol.TYPE_LONG, MyProtocol.TYPE_LONGLONG ->
                        "CAST(" + text + (column.has(MyProtocol.UNSIGNED_FLAG) ? " AS UNSIGNED)" : " AS SIGNED)");
                    case MyProtocol.TYPE_DOUBLE ->
                        value == null ? "NULL + 0e0" : text.contains("e") ? text : text + "e0";
                    case MyProtocol.TYPE_NEWDECIMAL -> text.contains(".") ? text : "CAST(" + text + " AS DECIMAL(65))";
                    default ->
                        value == null
                                ? text
                                : MySettings.literal(row[2], value) + " COLLATE " + MySettings.identifier(row[3]);
                });
    }

    private void put(String name, @Nullable String value) {
        Map<String, String> settings = new HashMap<>(wire.session.profile().settings());
        settings.compute(name, (same, old) -> value);
        wire.session.setProfile(Profile.of(settings));
        wire.connection.setMode(wire.session.mode());
    }

    private void ask(String sql, Consumer<Answer> onRow) {
        wire.ask(sql, answer -> {
            if (succeeded(answer)) {
                onRow.accept(answer);
            }
        });
    }

    private boolean succeeded(Answer answer) {
        RelayError error = answer.error();
        if (error != null) {
            traces.setOpaque("its state could not be read: " + error.getMessage());
        }
        return error == null;
    }

    private static boolean isNotSettable(Answer answer) {
        RelayError error = answer.error();
        return error != null && NOT_SETTABLE.contains(error.number());
    }

    private static boolean isNumber(MyColumn column) {
        return column.type() <= MyProtocol.TYPE_DOUBLE
                || column.type() == MyProtocol.TYPE_LONGLONG
                || column.type() == MyProtocol.TYPE_NEWDECIMAL;
    }
}
