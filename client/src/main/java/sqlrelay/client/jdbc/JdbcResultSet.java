package sqlrelay.client.jdbc;

import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;

/** What all result sets share, however they move. */
abstract class JdbcResultSet extends RowGetters {
    private final @Nullable JdbcStatement statement;
    private boolean closed;
    private int fetchSize;

    JdbcResultSet(@Nullable JdbcStatement statement, List<Column> columns) {
        super(columns);
        this.statement = statement;
    }

    /** Lets go of the rows that are left. */
    abstract void release() throws SQLException;

    final void checkOpen() throws SQLException {
        if (isClosed()) {
            throw new SQLException("the result set is closed", "24000");
        }
    }

    /** Closes it without telling its statement. */
    final void discard() throws SQLException {
        if (!closed) {
            closed = true;
            row = null;
            release();
        }
    }

    @Override
    public final void close() throws SQLException {
        boolean wasOpen = !closed;
        discard();
        if (wasOpen && statement != null && statement.isCloseOnCompletion()) {
            statement.close();
        }
    }

    @Override
    public final boolean isClosed() {
        return closed || (statement != null && statement.isClosed());
    }

    @Override
    public ResultSetMetaData getMetaData() {
        return new ColumnsMetaData(columns);
    }

    @Override
    public @Nullable Statement getStatement() {
        return statement == null ? null : statement.visibleAs;
    }

    @Override
    public @Nullable SQLWarning getWarnings() {
        return null;
    }

    @Override
    public void clearWarnings() {}

    @Override
    public String getCursorName() throws SQLException {
        throw SqlErrors.unsupported("named cursors");
    }

    @Override
    public void setFetchDirection(int direction) {}

    @Override
    public int getFetchDirection() {
        return FETCH_FORWARD;
    }

    @Override
    public void setFetchSize(int rows) throws SQLException {
        fetchSize = SqlErrors.notNegative("a fetch size", rows);
    }

    @Override
    public int getFetchSize() {
        return fetchSize;
    }

    @Override
    public int getConcurrency() {
        return CONCUR_READ_ONLY;
    }

    @Override
    public int getHoldability() {
        return HOLD_CURSORS_OVER_COMMIT;
    }

    @Override
    public boolean isFirst() throws SQLException {
        return getRow() == 1;
    }

    @Override
    public boolean first() throws SQLException {
        return absolute(1);
    }

    @Override
    public boolean last() throws SQLException {
        return absolute(-1);
    }

    @Override
    public boolean previous() throws SQLException {
        return relative(-1);
    }

    @Override
    public void beforeFirst() throws SQLException {
        absolute(0);
    }

    @Override
    public void afterLast() throws SQLException {
        absolute(Integer.MAX_VALUE);
    }
}
