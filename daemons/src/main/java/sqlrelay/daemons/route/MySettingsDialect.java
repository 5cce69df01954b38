package sqlrelay.daemons.route;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.sql.Unquote;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.session.Row;

/** A value is kept as a literal that means the same under any mode and character set. */
final class MySettingsDialect implements SettingsDialect {
    /** In place of a name: the user variables that code which can't be read may have made. */
    static final String UNNAMED_VARIABLES = "\0variables";

    private static final String ROLE = "role";

    /** The connect string's, whose name may differ between members. */
    private static final String OWN_DATABASE = "";

    private static final int FIELDS = 3;

    /** They steer one connection's next statement, or can't be read back. */
    private static final Set<String> NOT_COPIED = Set.of(
            "insert_id",
            "last_insert_id",
            "identity",
            "timestamp",
            "debug_sync",
            "character_set_database",
            "collation_database");

    /** The names of all that the leg has; or none, if its server won't list them, as MySQL doesn't. */
    static CompletableFuture<List<String>> userVariables(Leg source) {
        return source.sendAside("SELECT " + hex("variable_name") + " FROM information_schema.user_variables LIMIT "
                        + Integer.MAX_VALUE)
                .thenApply(outcome -> outcome.failed()
                        ? List.of()
                        : outcome.rows().stream()
                                .map(row -> "@" + Unquote.lowerCase(field(row, 0)))
                                .toList());
    }

    /** A variable as a binary string, which spatial functions take for the geometry that it holds. */
    static CompletableFuture<String> bytesOf(String name, Leg source) {
        String value = MySettings.target(name);
        return source.send("SELECT %s, IF(%s IS NULL, NULL, '') LIMIT 1".formatted(hex(value), value))
                .thenApply(outcome -> outcome.orThrow().rows().get(0))
                .thenApply(row -> isNull(name, row, 0) ? "NULL" : MySettings.literal("binary", field(row, 0)));
    }

    @Override
    public boolean rollsBack() {
        return false;
    }

    @Override
    public List<String> affected(List<String> names) {
        List<String> all = new ArrayList<>(names);
        all.removeAll(NOT_COPIED);
        all.removeAll(Overrides.LASTING);
        if (all.remove("character_set_connection")) {
            all.add(MySettings.COLLATION);
        }
        return all;
    }

    /** For each: its bytes; its character set, or none for a number; and its collation, or a number's kind. */
    @Override
    public String read(List<String> names, Leg source) {
        StringJoiner sql = new StringJoiner(", ", "SELECT ", " LIMIT 1");
        for (String name : names) {
            String value =
                    switch (name) {
                        case MySettings.DATABASE -> "DATABASE()";
                        case ROLE -> "CURRENT_ROLE()";
                        default -> MySettings.target(name);
                    };
            String isNumber = "CHARSET(%1$s) = 'binary' AND COERCIBILITY(%1$s) >= 5".formatted(value);
            // A sum turns ON into 1, but would give a user variable's decimal 38 places.
            String number = MySettings.isUserVariable(name) ? value : value + " + 0";
            sql.add(hex("IF(%s, CAST(CONCAT(%s) AS BINARY), CAST(%s AS BINARY))".formatted(isNumber, number, value)));
            sql.add(hex("IF(%2$s IS NULL, NULL, IF(%1$s, '', CHARSET(%2$s)))".formatted(isNumber, value)));
            sql.add(hex("IF(%s, CONCAT(%2$s * 0 + 1 / 4), COLLATION(%2$s))".formatted(isNumber, value)));
        }
        return sql.toString();
    }

    @Override
    public List<String> values(List<String> names, Row row, Destination source) {
        List<String> values = new ArrayList<>();
        for (String name : names) {
            int at = FIELDS * values.size();
            String value = field(row, at);
            String charset = field(row, at + 1);
            String kind = field(row, at + 2);
            if (isNull(name, row, at)) {
                values.add(name.equals(MySettings.DATABASE) ? UNKNOWN : name.equals(ROLE) ? "NONE" : "NULL");
            } else if (name.equals(MySettings.DATABASE) && value.equals(ownDatabase(source))) {
                values.add(OWN_DATABASE);
            } else if (name.equals(MySettings.DATABASE) || name.equals(ROLE)) {
                values.add(name.equals(ROLE) && value.matches("NONE|`.*") ? value : MySettings.identifier(value));
            } else if (charset.isEmpty()) {
                // A quarter has no trailing zeros as a double, and has them as a decimal.
                values.add(kind.equals("0.25") && !value.contains("e") && value.contains(".") ? value + "e0" : value);
            } else {
                values.add(
                        MySettings.isUserVariable(name)
                                ? MySettings.literal(charset, value) + " COLLATE " + MySettings.identifier(kind)
                                : MySettings.literal(value));
            }
        }
        return values;
    }

    @Override
    public List<String> apply(Map<String, String> values, Set<String> local, Destination target) {
        List<String> statements = new ArrayList<>();
        StringJoiner variables = new StringJoiner(", ", "SET ", "").setEmptyValue("");
        values.forEach((name, value) -> {
            switch (name) {
                case ROLE -> statements.add(0, "SET ROLE " + value);
                case MySettings.DATABASE ->
                    statements.add(
                            "USE " + (value.equals(OWN_DATABASE) ? MySettings.identifier(ownDatabase(target)) : value));
                default -> variables.add(MySettings.target(name) + " = " + value);
            }
        });
        if (variables.length() > 0) {
            statements.add(variables.toString());
        }
        return statements;
    }

    /** A value that outgrows max_allowed_packet in hexadecimal also comes as NULL, but the field behind it doesn't. */
    private static boolean isNull(String name, Row row, int at) {
        if (row.length(at) < 0 && row.length(at + 1) >= 0) {
            throw RouteErrors.unsupported(
                    "the variable %s is too large to be copied to another member".formatted(Utf8View.toText(name)),
                    "Clear it with a statement for the member that has it, or raise max_allowed_packet to twice its size.");
        }
        return row.length(at) < 0;
    }

    private static String ownDatabase(Destination member) {
        return Utf8View.of(member.config().keys().get("db").orElse(""));
    }

    private static String hex(String expression) {
        return "CAST(HEX(" + expression + ") AS BINARY)";
    }

    private static String field(Row row, int column) {
        return new String(HexFormat.of().parseHex(Objects.requireNonNullElse(row.text(column), "")), ISO_8859_1);
    }
}
