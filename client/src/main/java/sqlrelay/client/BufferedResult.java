package sqlrelay.client;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * A result's rows by index, from 0. It holds them all, or one block if the cursor has a buffer size; asking for a later
 * row then moves forward for good.
 */
public final class BufferedResult {
    private final RelayResult result;
    private final long blockSize;
    private final List<Row> rows = new ArrayList<>();
    private long firstRowIndex;
    private boolean ended;

    BufferedResult(RelayResult result) {
        this.result = result;
        this.blockSize = result.options.bufferSize() == 0 ? Long.MAX_VALUE : result.options.bufferSize();
        fill();
    }

    /** Null beyond the last row. */
    public @Nullable Row getRow(long index) {
        if (index < firstRowIndex) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "row " + index + " is before the buffer, which starts at row " + firstRowIndex,
                    "",
                    "Read rows in order, or use buffer size 0.");
        }
        if (index >= rowCount() && !ended) {
            result.skip((index - rowCount()) / blockSize * blockSize);
            fill();
        }
        return index >= firstRowIndex && index < rowCount() ? rows.get((int) (index - firstRowIndex)) : null;
    }

    /** Null beyond the last row. NULL is an empty string, unless {@link RelayCursor#getNullsAsNulls} was called. */
    public @Nullable String getField(long index, int column) {
        Row row = getRow(index);
        if (row == null) {
            return null;
        }
        return row.isNull(column) && result.options.nullsAsEmptyStrings() ? "" : row.getString(column);
    }

    public @Nullable String getField(long index, String column) {
        return getField(index, result.row().indexOf(column));
    }

    /** The rows received so far. */
    public long rowCount() {
        return firstRowIndex + rows.size();
    }

    public long firstRowIndex() {
        return firstRowIndex;
    }

    public boolean endOfResultSet() {
        return ended;
    }

    /** The length in bytes of the column's longest value in the buffer. */
    public int getLongest(int column) {
        int longest = 0;
        for (Row row : rows) {
            longest = Math.max(longest, row.length(column));
        }
        return longest;
    }

    /** Keeps the old block if no row follows it. */
    private void fill() {
        long first = result.position();
        ended = !result.next();
        if (!ended || rows.isEmpty()) {
            rows.clear();
            firstRowIndex = first;
        }
        while (!ended) {
            rows.add(result.row().copy());
            if (rows.size() == blockSize) {
                return;
            }
            ended = !result.next();
        }
    }
}
