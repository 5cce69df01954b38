package sqlrelay.daemons.backend.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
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
            // A form is lifted once it has succeeded.
            for (String first : List.of("1", "'1'", "'true'", "'2007-01-01'")) {
                outcome(session, table, first, shown);
            }
            for (String literal : LITERALS) {
                String lifted = outcome(session, table, literal, shown);
                String written = outcome(session, table, "(" + literal + ")", shown);
                if (!lifted.equals(written)) {
                    differences.add("%.20s into %s: %s, not %s".formatted(literal, types[type], lifted, written));
                }
            }
        }
        session.run("rollback");
        assertThat(differences).isEmpty();
    }

    private static String outcome(TestSession session, String table, String value, String shown) {
        Throwable failure = session.start("insert into %s values (%s, null)".formatted(table, value))
                .end
                .handle((done, thrown) -> thrown)
                .join();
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
