package sqlrelay.client.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Brings the many ways to run a statement's text down to one. */
interface SqlOverloads extends Statement {
    /** Takes the names of the generated keys that are wanted: empty for all, and null for none. */
    boolean executeForKeys(String sql, @Nullable List<String> keys) throws SQLException;

    static @Nullable List<String> keys(int choice) {
        return choice == RETURN_GENERATED_KEYS ? List.of() : null;
    }

    static @Nullable List<String> keys(String @Nullable [] names) {
        return names == null || names.length == 0 ? null : List.of(names);
    }

    static @Nullable List<String> keys(int @Nullable [] positions) throws SQLException {
        if (positions != null && positions.length > 0) {
            throw SqlErrors.unsupported("choosing generated keys by position; name them");
        }
        return null;
    }

    /** The result set of an execution that must have one. */
    default ResultSet resultSet(boolean hasResultSet) throws SQLException {
        if (!hasResultSet) {
            throw new SQLException("the statement returned no rows; run it with executeUpdate", "02000");
        }
        return getResultSet();
    }

    /** The count of an execution that must have no result set. */
    default long updateCount(boolean hasResultSet) throws SQLException {
        if (hasResultSet) {
            throw new SQLException("the statement returned rows; run it with executeQuery", "0100E");
        }
        return getLargeUpdateCount();
    }

    static int toInt(long count) {
        return count > Integer.MAX_VALUE ? SUCCESS_NO_INFO : (int) count;
    }

    @Override
    default ResultSet executeQuery(String sql) throws SQLException {
        return resultSet(execute(sql));
    }

    @Override
    default boolean execute(String sql) throws SQLException {
        return executeForKeys(sql, null);
    }

    @Override
    default int executeUpdate(String sql) throws SQLException {
        return toInt(executeLargeUpdate(sql));
    }

    @Override
    default long executeLargeUpdate(String sql) throws SQLException {
        return updateCount(execute(sql));
    }

    @Override
    default boolean execute(String sql, int choice) throws SQLException {
        return executeForKeys(sql, keys(choice));
    }

    @Override
    default int executeUpdate(String sql, int choice) throws SQLException {
        return toInt(executeLargeUpdate(sql, choice));
    }

    @Override
    default long executeLargeUpdate(String sql, int choice) throws SQLException {
        return updateCount(execute(sql, choice));
    }

    @Override
    default boolean execute(String sql, int[] positions) throws SQLException {
        return executeForKeys(sql, keys(positions));
    }

    @Override
    default int executeUpdate(String sql, int[] positions) throws SQLException {
        return toInt(executeLargeUpdate(sql, positions));
    }

    @Override
    default long executeLargeUpdate(String sql, int[] positions) throws SQLException {
        return updateCount(execute(sql, positions));
    }

    @Override
    default boolean execute(String sql, String[] names) throws SQLException {
        return executeForKeys(sql, keys(names));
    }

    @Override
    default int executeUpdate(String sql, String[] names) throws SQLException {
        return toInt(executeLargeUpdate(sql, names));
    }

    @Override
    default long executeLargeUpdate(String sql, String[] names) throws SQLException {
        return updateCount(execute(sql, names));
    }

    @Override
    default int getUpdateCount() throws SQLException {
        return toInt(getLargeUpdateCount());
    }

    @Override
    default int[] executeBatch() throws SQLException {
        return Arrays.stream(executeLargeBatch()).mapToInt(SqlOverloads::toInt).toArray();
    }

    @Override
    default boolean getMoreResults() throws SQLException {
        return getMoreResults(CLOSE_CURRENT_RESULT);
    }
}
