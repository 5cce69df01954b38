package sqlrelay.daemons.backend.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.session.TestSession;

/** Compares inserts whose literals the relay binds with ones that it leaves as written, being in parentheses. */
final class LiftedLiterals {
    private static final List<String> LITERALS = List.of(
            "0",
            "-7",
            "007",
            "40000",
            "-2147483648",
            "2147483648",
            "999999999999999999",
            "1.25",
            "-0.050",
            "-0.0",
            "0.1",
            "12345678901234.567",
            "''",
            "'it''s'",
            "'ab    '",
            "'\u00e9\u20ac'",
            "'1.5'",
            "'true'",
            "'today'",
            "'0x1F'",
            "' '",
            "'\ud83d\ude00'",
            "'2007-01-01 07:00:00'",
            "'{fn x}?'",
            "'" + "x".repeat(300) + "'");

    private LiftedLiterals() {}

    /** {@code shown} is an expression that tells all about the value of column v. */
    static void check(TestSession session, String shown, String... types) {
        for (int type = 0; type < types.length; type++) {
            session.run("create table lifted%d (v %s, w integer)".formatted(type, types[type]));
        }
        List<String> differences = new ArrayList<>();
        session.run("begin");
        for (int type = 0; type < types.length; type++) {
            String table = "lifted" + type;
            // A form is lifted once it has succeeded, which on Firebird must be in the same request.
            Map<Boolean, String> primers = new HashMap<>();
            for (String first : List.of("1", "'1'", "'true'", "'2007-01-01'")) {
                String primer = insert(table, first) + "; delete from " + table + ";";
                if (failure(session, primer) == null) {
                    primers.put(first.startsWith("'"), primer);
                }
            }
            for (String literal : LITERALS) {
                String primer = primers.getOrDefault(literal.startsWith("'"), "");
                String lifted = outcome(session, table, primer + insert(table, literal), shown);
                String written = outcome(session, table, insert(table, "(" + literal + ")"), shown);
                if (!lifted.equals(written)) {
                    differences.add("%.20s into %s: %s, not %s".formatted(literal, types[type], lifted, written));
                }
            }
        }
        session.run("rollback");
        assertThat(differences).isEmpty();
    }

    private static String insert(String table, String value) {
        return "insert into %s values (%s, null)".formatted(table, value);
    }

    private static @Nullable Throwable failure(TestSession session, String sql) {
        return session.start(sql).end.handle((done, thrown) -> thrown).join();
    }

    private static String outcome(TestSession session, String table, String sql, String shown) {
        Throwable failure = failure(session, sql);
        if (failure != null) {
            return failure.toString();
        }
        try {
            return session.text("select %s from %s".formatted(shown, table));
        } finally {
            session.run("delete from " + table);
        }
    }
}
