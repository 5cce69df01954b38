package sqlrelay.client.jdbc;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.RelayResult;
import sqlrelay.core.RelayError;

/** A forward-only result set, in constant memory. */
final class StreamedResultSet extends JdbcResultSet {
    private final RelayResult result;
    private final long maxRows;
    private final boolean closesResult;
    private long position;

    /** Whether a row follows, if the result has already been moved on to find out. */
    private @Nullable Boolean lookedAhead;

    /** The result is left open if others may follow it. */
    StreamedResultSet(JdbcStatement statement, RelayResult result, long maxRows, boolean closesResult) {
        super(statement, result.columns());
        this.result = result;
        this.maxRows = maxRows == 0 ? Long.MAX_VALUE : maxRows;
        this.closesResult = closesResult;
    }

    @Override
    public boolean next() throws SQLException {
        checkOpen();
        row = null;
        boolean found = lookedAhead == null ? advance() : lookedAhead;
        lookedAhead = found ? null : Boolean.FALSE;
        if (found) {
            row = result.row();
            position++;
        }
        return found;
    }

    @Override
    public int getRow() {
        return row == null ? 0 : (int) position;
    }

    @Override
    public boolean isBeforeFirst() throws SQLException {
        return position == 0 && hasNext();
    }

    @Override
    public boolean isLast() throws SQLException {
        return row != null && !hasNext();
    }

    @Override
    public boolean isAfterLast() {
        return position > 0 && row == null;
    }

    @Override
    public boolean absolute(int number) throws SQLException {
        throw forwardOnly();
    }

    @Override
    public boolean relative(int rows) throws SQLException {
        throw forwardOnly();
    }

    @Override
    public int getType() {
        return TYPE_FORWARD_ONLY;
    }

    @Override
    void release() throws SQLException {
        if (closesResult) {
            SqlErrors.run(result::close);
        }
    }

    private boolean hasNext() throws SQLException {
        checkOpen();
        if (lookedAhead == null) {
            row = row == null ? null : row.copy();
            lookedAhead = advance();
        }
        return lookedAhead;
    }

    private boolean advance() throws SQLException {
        try {
            return position < maxRows && result.next();
        } catch (RelayError error) {
            throw SqlErrors.of(error);
        }
    }

    private static SQLException forwardOnly() {
        return new SQLException("the result set only moves forward; ask for TYPE_SCROLL_INSENSITIVE", "24000");
    }
}
