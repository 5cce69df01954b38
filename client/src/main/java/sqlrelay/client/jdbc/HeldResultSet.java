package sqlrelay.client.jdbc;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.RelayResult;
import sqlrelay.client.Row;
import sqlrelay.core.Column;

/** A scrollable result set, whose rows are all in memory. */
final class HeldResultSet extends JdbcResultSet {
    private final List<Row> rows;

    /** From 1; 0 is before the first row, and one more than their number is after the last. */
    private int position;

    HeldResultSet(@Nullable JdbcStatement statement, List<Column> columns, List<Row> rows) {
        super(statement, columns);
        this.rows = rows;
    }

    /** Copies a result's remaining rows: at most this many, or all for 0. */
    static List<Row> rowsOf(RelayResult result, long maxRows) {
        List<Row> rows = new ArrayList<>();
        while ((maxRows == 0 || rows.size() < maxRows) && result.next()) {
            rows.add(result.row().copy());
        }
        return rows;
    }

    @Override
    public boolean next() throws SQLException {
        return relative(1);
    }

    @Override
    public boolean absolute(int number) throws SQLException {
        return moveTo(number < 0 ? rows.size() + 1L + number : number);
    }

    @Override
    public boolean relative(int count) throws SQLException {
        return moveTo((long) position + count);
    }

    @Override
    public int getRow() {
        return row == null ? 0 : position;
    }

    @Override
    public boolean isBeforeFirst() {
        return position == 0 && !rows.isEmpty();
    }

    @Override
    public boolean isLast() {
        return position == rows.size() && !rows.isEmpty();
    }

    @Override
    public boolean isAfterLast() {
        return position > rows.size() && !rows.isEmpty();
    }

    @Override
    public int getType() {
        return TYPE_SCROLL_INSENSITIVE;
    }

    @Override
    void release() {}

    private boolean moveTo(long wanted) throws SQLException {
        checkOpen();
        position = (int) Math.max(0, Math.min(wanted, rows.size() + 1L));
        row = position >= 1 && position <= rows.size() ? rows.get(position - 1) : null;
        return row != null;
    }
}
