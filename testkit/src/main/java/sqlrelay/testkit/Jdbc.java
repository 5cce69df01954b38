package sqlrelay.testkit;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Statements on a connection that the test holds. */
public final class Jdbc {
    private Jdbc() {}

    /** Sends each as it is written, braces included. */
    public static void execute(Connection connection, String... statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** The first value of the first row, which there must be. */
    public static @Nullable String text(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            if (!rows.next()) {
                throw new AssertionError("no row from " + sql);
            }
            return rows.getString(1);
        }
    }

    public static long number(Connection connection, String sql) throws SQLException {
        return Long.parseLong(String.valueOf(text(connection, sql)));
    }

    /** The error of a statement that must fail. */
    public static SQLException failure(Connection connection, String sql) {
        try {
            execute(connection, sql);
        } catch (SQLException failure) {
            return failure;
        }
        throw new AssertionError("no error from " + sql);
    }
}
