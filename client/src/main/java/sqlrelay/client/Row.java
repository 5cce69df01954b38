package sqlrelay.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.wire.RowBytes;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;

/**
 * The values of one row: raw bytes for a binary column, and else the database's text in UTF-8. Columns count from 0.
 * For speed, {@link #array}, {@link #offset} and {@link #length} give a value without copying it.
 */
public final class Row {
    private static final int SAFE_LONG_DIGITS = 18;

    private final List<Column> columns;
    private final RowBytes bytes;

    Row(List<Column> columns, RowBytes bytes) {
        this.columns = columns;
        this.bytes = bytes;
    }

    /** A row of one value for each column. */
    public static Row of(List<Column> columns, List<Value> values) {
        return new Row(columns, RowBytes.of(values));
    }

    public int size() {
        return columns.size();
    }

    /** The array that holds all the values. It is valid until the connection is next used; don't change it. */
    public byte[] array() {
        return bytes.array();
    }

    public int offset(int column) {
        return bytes.offset(column);
    }

    /** In bytes, or -1 for NULL. */
    public int length(int column) {
        return bytes.length(column);
    }

    public boolean isNull(int column) {
        return length(column) < 0;
    }

    /** The first column of exactly this name, or else of this name in any letter case. */
    public int indexOf(String name) {
        int found = -1;
        for (int index = 0; index < columns.size(); index++) {
            String candidate = columns.get(index).name();
            if (candidate.equals(name)) {
                return index;
            }
            if (found < 0 && candidate.equalsIgnoreCase(name)) {
                found = index;
            }
        }
        if (found < 0) {
            String names = String.join(", ", columns.stream().map(Column::name).toList());
            throw new RelayError(
                            ErrorKind.INVALID_INPUT, "the result has no column \"" + name + "\"", "it has " + names, "")
                    .withCodes("42703", 0);
        }
        return found;
    }

    public byte @Nullable [] getBytes(int column) {
        return isNull(column) ? null : bytes.bytes(column);
    }

    public @Nullable String getString(int column) {
        return isNull(column) ? null : new String(array(), offset(column), length(column), UTF_8);
    }

    public @Nullable String getString(String column) {
        return getString(indexOf(column));
    }

    public Value getValue(int column) {
        return new Value(columns.get(column).type(), getBytes(column));
    }

    /** NULL is 0, and a fraction is dropped. */
    public long getLong(int column) {
        int length = length(column);
        if (length < 0) {
            return 0;
        }
        byte[] array = array();
        int end = offset(column) + length;
        boolean negative = length > 1 && array[end - length] == '-';
        boolean plain = length > 0 && length <= SAFE_LONG_DIGITS;
        long value = 0;
        for (int at = end - length + (negative ? 1 : 0); plain && at < end; at++) {
            int digit = array[at] - '0';
            plain = digit >= 0 && digit <= 9;
            value = value * 10 + digit;
        }
        return plain ? (negative ? -value : value) : Texts.toLong(new String(array, end - length, length, UTF_8));
    }

    public long getLong(String column) {
        return getLong(indexOf(column));
    }

    /** NULL is 0. */
    public double getDouble(int column) {
        String text = getString(column);
        return text == null ? 0 : Texts.toDouble(text);
    }

    /** NULL is false. */
    public boolean getBoolean(int column) {
        String text = getString(column);
        return text != null && Texts.toBoolean(text);
    }

    public @Nullable BigDecimal getDecimal(int column) {
        String text = getString(column);
        return text == null ? null : Texts.toDecimal(text);
    }

    /** As {@link TimeTexts#parse} reads it. */
    public @Nullable Temporal getDate(int column) {
        String text = getString(column);
        return text == null ? null : TimeTexts.parse(text);
    }

    /** A row that stays valid. */
    public Row copy() {
        return new Row(columns, bytes.copy());
    }
}
