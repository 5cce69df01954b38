package sqlrelay.client.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/** Isolation levels, between JDBC's numbers and SQL's words. */
final class Isolation {
    private static final Map<Integer, String> WORDS = Map.of(
            Connection.TRANSACTION_READ_UNCOMMITTED, "read uncommitted",
            Connection.TRANSACTION_READ_COMMITTED, "read committed",
            Connection.TRANSACTION_REPEATABLE_READ, "repeatable read",
            Connection.TRANSACTION_SERIALIZABLE, "serializable");

    private Isolation() {}

    static String words(int code) throws SQLException {
        String words = WORDS.get(code);
        if (words == null) {
            throw SqlErrors.invalid(code + " is no isolation level");
        }
        return words;
    }

    /** A level that JDBC has no number for counts as read committed. */
    static int code(String words) {
        return WORDS.entrySet().stream()
                .filter(level -> level.getValue().equalsIgnoreCase(words.replaceAll("[-_]", " ")))
                .map(Map.Entry::getKey)
                .findAny()
                .orElse(Connection.TRANSACTION_READ_COMMITTED);
    }
}
