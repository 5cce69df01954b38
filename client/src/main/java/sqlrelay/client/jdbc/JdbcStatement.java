package sqlrelay.client.jdbc;

import java.sql.BatchUpdateException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;

/** Runs SQL and steps through its results. A plain query streams; anything else is complete when it returns. */
class JdbcStatement extends StatementSettings implements SqlOverloads {
    final RelayCursor cursor;

    /** The object that the application holds. */
    Statement visibleAs = this;

    @Nullable
    GeneratedKeys generatedKeys;

    private final List<String> batch = new ArrayList<>();
    private @Nullable RelayResult result;
    private @Nullable JdbcResultSet resultSet;
    private long updateCount = -1;
    private boolean closed;

    JdbcStatement(JdbcConnection connection, int resultSetType) {
        super(connection, resultSetType);
        cursor = connection.relay.cursor();
    }

    @Override
    public boolean executeForKeys(String sql, @Nullable List<String> keys) throws SQLException {
        JdbcSql.Target target = expandsEscapes ? connection.target : connection.target.withoutEscapes();
        JdbcSql translated = JdbcSql.of(sql, target, false, keys);
        cursor.prepareQuery(translated.text());
        return executePrepared(translated, keys);
    }

    /** Runs what the cursor has been given. */
    final boolean executePrepared(JdbcSql sql, @Nullable List<String> keys) throws SQLException {
        start(sql, keys);
        long block = fetchSize == 0 || (maxRows > 0 && maxRows < fetchSize) ? maxRows : fetchSize;
        cursor.setResultSetBufferSize(sql.isQuery() ? block : 0);
        return connection.canceller.withTimeout(timeoutSeconds, () -> {
            connection.beginFor(cursor);
            RelayResult first = sql.isQuery()
                    ? cursor.executeQuery()
                    : cursor.executeQuery().prefetch();
            if (generatedKeys != null) {
                generatedKeys.addFrom(first, sql);
            }
            return show(first, sql.returnsKeys(), sql.isQuery());
        });
    }

    /** Leaves the last execution behind, and makes this statement the connection's current one. */
    final void start(JdbcSql sql, @Nullable List<String> keys) throws SQLException {
        checkOpen();
        dropResult();
        clearWarnings();
        generatedKeys = keys == null ? null : new GeneratedKeys(keys);
        cursor.generatedKeys(keys != null && !sql.returnsKeys());
        connection.activate(this);
    }

    final void checkOpen() throws SQLException {
        connection.checkOpen();
        if (closed) {
            throw SqlErrors.misuse("the statement is closed");
        }
    }

    @Override
    public @Nullable ResultSet getResultSet() throws SQLException {
        checkOpen();
        return resultSet;
    }

    @Override
    public long getLargeUpdateCount() throws SQLException {
        checkOpen();
        return updateCount;
    }

    @Override
    public boolean getMoreResults(int current) throws SQLException {
        checkOpen();
        if (current == KEEP_CURRENT_RESULT) {
            throw SqlErrors.unsupported("keeping several results of one statement open");
        }
        RelayResult previous = result;
        dropResult();
        return previous != null
                && SqlErrors.call(() -> {
                    RelayResult next = previous.nextResultSet();
                    return next != null && show(next, false, false);
                });
    }

    @Override
    public ResultSet getGeneratedKeys() throws SQLException {
        checkOpen();
        return (generatedKeys == null ? new GeneratedKeys(List.of()) : generatedKeys).toResultSet(this);
    }

    @Override
    public void addBatch(String sql) throws SQLException {
        checkOpen();
        batch.add(sql);
    }

    @Override
    public void clearBatch() {
        batch.clear();
    }

    @Override
    public long[] executeLargeBatch() throws SQLException {
        List<String> statements = List.copyOf(batch);
        batch.clear();
        long[] counts = new long[statements.size()];
        for (int index = 0; index < counts.length; index++) {
            try {
                counts[index] = executeLargeUpdate(statements.get(index));
            } catch (SQLException failure) {
                throw batchFailure(index, Arrays.copyOf(counts, index), failure);
            }
        }
        return counts;
    }

    static BatchUpdateException batchFailure(int index, long[] counts, SQLException cause) {
        BatchUpdateException failure = new BatchUpdateException(
                "batch entry " + index + " failed: " + cause.getMessage(),
                cause.getSQLState(),
                cause.getErrorCode(),
                counts,
                cause);
        failure.setNextException(cause);
        return failure;
    }

    @Override
    public void cancel() throws SQLException {
        SqlErrors.run(() -> connection.canceller.cancel(this));
    }

    @Override
    public void close() throws SQLException {
        if (!closed) {
            closed = true;
            try {
                dropResult();
            } finally {
                SqlErrors.run(cursor::close);
            }
        }
    }

    @Override
    public boolean isClosed() {
        return closed || connection.isClosed();
    }

    private boolean show(RelayResult next, boolean rowsAreKeys, boolean isOnlyResult) {
        result = next;
        if (next.colCount() == 0 || rowsAreKeys) {
            updateCount = Math.max(next.affectedRows(), 0);
        } else if (getResultSetType() == ResultSet.TYPE_FORWARD_ONLY) {
            resultSet = new StreamedResultSet(this, next, maxRows, isOnlyResult);
        } else {
            resultSet = new HeldResultSet(this, next.columns(), HeldResultSet.rowsOf(next, maxRows));
        }
        return resultSet != null;
    }

    private void dropResult() throws SQLException {
        JdbcResultSet last = resultSet;
        resultSet = null;
        result = null;
        updateCount = -1;
        if (last != null) {
            last.discard();
        }
    }
}
