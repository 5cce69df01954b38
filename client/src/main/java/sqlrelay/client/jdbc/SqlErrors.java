package sqlrelay.client.jdbc;

import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLSyntaxErrorException;
import java.sql.SQLTransactionRollbackException;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;

/** Turns the client's one error type into JDBC's exceptions. */
final class SqlErrors {
    private SqlErrors() {}

    /** Work that may fail either way. */
    interface Work<T extends @Nullable Object> {
        T run() throws SQLException;
    }

    static <T extends @Nullable Object> T call(Work<T> work) throws SQLException {
        try {
            return work.run();
        } catch (RelayError error) {
            throw of(error);
        }
    }

    static void run(Runnable work) throws SQLException {
        try {
            work.run();
        } catch (RelayError error) {
            throw of(error);
        }
    }

    static SQLException of(RelayError error) {
        String text = error.fullText();
        String state = error.sqlState();
        int number = (int) error.number();
        return switch (state.length() < 2 ? "" : state.substring(0, 2)) {
            case "08" -> new SQLNonTransientConnectionException(text, state, number, error);
            case "0A" -> new SQLFeatureNotSupportedException(text, state, number, error);
            case "22" -> new SQLDataException(text, state, number, error);
            case "23" -> new SQLIntegrityConstraintViolationException(text, state, number, error);
            case "28" -> new SQLInvalidAuthorizationSpecException(text, state, number, error);
            case "40" -> new SQLTransactionRollbackException(text, state, number, error);
            case "42" -> new SQLSyntaxErrorException(text, state, number, error);
            default -> new SQLException(text, state, number, error);
        };
    }

    static SQLFeatureNotSupportedException unsupported(String feature) {
        return new SQLFeatureNotSupportedException("the SQL Relay driver does not support " + feature, "0A000");
    }

    /** A call that the object's state does not allow. */
    static SQLException misuse(String message) {
        return new SQLException(message, "55000");
    }

    static SQLException invalid(String message) {
        return new SQLDataException(message, "22023");
    }

    static int notNegative(String what, long value) throws SQLException {
        if (value < 0) {
            throw invalid(what + " can't be negative");
        }
        return (int) Math.min(value, Integer.MAX_VALUE);
    }

    /** Checks a position that counts from 1, and gives its index from 0. */
    static int index(String what, int position, int count) throws SQLException {
        if (position < 1 || position > count) {
            throw new SQLException("there is no " + what + " " + position + "; there are " + count, "07009");
        }
        return position - 1;
    }
}
