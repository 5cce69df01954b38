package sqlrelay.daemons.backend.mysql.session;

import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Statements that leave a chosen count on a server, which has no way to set one. They use no table of any database. */
final class CountSql {
    /** Their work grows with the count. */
    private static final long LARGEST = 10_000;

    private CountSql() {}

    /** Null if there is none. It empties the list of conditions. */
    static @Nullable String forFoundRows(long count) {
        if (count < 0 || count > LARGEST) {
            return null;
        }
        StringJoiner bits = new StringJoiner(", ");
        StringJoiner sum = new StringJoiner(" + ");
        for (long bit = 1; bit == 1 || bit < count; bit *= 2) {
            bits.add("(SELECT 0 AS n UNION ALL SELECT " + bit + ") AS b" + bit);
            sum.add("b" + bit + ".n");
        }
        return "SELECT SQL_CALC_FOUND_ROWS 1 FROM " + bits + " WHERE " + sum + " < " + count + " LIMIT 0";
    }

    /**
     * Null if there is none. On MariaDB it keeps the list of conditions.
     *
     * @param mayUseBlock whether MariaDB's BEGIN NOT ATOMIC will do, which changes FOUND_ROWS()
     */
    static @Nullable String forRowCount(long count, boolean mayUseBlock) {
        if (count == -1 || count == 0) {
            return count == 0 ? "DO 0" : "SHOW WARNINGS LIMIT 0";
        }
        return mayUseBlock && count > 0 && count <= LARGEST
                ? "BEGIN NOT ATOMIC DECLARE n INT DEFAULT 0; WHILE n < " + count
                        + " DO SELECT n + 1 INTO n LIMIT 1; END WHILE; END"
                : null;
    }
}
