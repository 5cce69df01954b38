package sqlrelay.client.jdbc;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.URL;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.Ref;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.sql.rowset.serial.SerialBlob;
import javax.sql.rowset.serial.SerialClob;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.Row;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;

/** The part of a result set that reads the current row's values. */
abstract class RowGetters implements ReadOnlyResultSet, LabelledColumns, Unwrapping {
    final List<Column> columns;

    /** Null when the result set is on no row. */
    @Nullable
    Row row;

    private final Map<String, Integer> positions = new HashMap<>();
    private boolean wasNull;

    RowGetters(List<Column> columns) {
        this.columns = columns;
    }

    @Override
    public int findColumn(String label) throws SQLException {
        Integer position = positions.get(label);
        if (position == null) {
            position = 1 + SqlErrors.call(() -> Row.of(columns, List.of()).indexOf(label));
            positions.put(label, position);
        }
        return position;
    }

    @Override
    public boolean wasNull() {
        return wasNull;
    }

    @Override
    public @Nullable String getString(int column) throws SQLException {
        Row current = at(column);
        if (!wasNull && columns.get(column - 1).type() == ValueType.BINARY) {
            int offset = current.offset(column - 1);
            return "\\x" + HexFormat.of().formatHex(current.array(), offset, offset + current.length(column - 1));
        }
        return current.getString(column - 1);
    }

    @Override
    public @Nullable String getNString(int column) throws SQLException {
        return getString(column);
    }

    @Override
    public boolean getBoolean(int column) throws SQLException {
        return SqlErrors.call(() -> at(column).getBoolean(column - 1));
    }

    @Override
    public byte getByte(int column) throws SQLException {
        return (byte) narrow(column, Byte.MAX_VALUE, "byte");
    }

    @Override
    public short getShort(int column) throws SQLException {
        return (short) narrow(column, Short.MAX_VALUE, "short");
    }

    @Override
    public int getInt(int column) throws SQLException {
        return narrow(column, Integer.MAX_VALUE, "int");
    }

    @Override
    public long getLong(int column) throws SQLException {
        try {
            return at(column).getLong(column - 1);
        } catch (RelayError error) {
            throw SqlErrors.of(error);
        }
    }

    @Override
    public float getFloat(int column) throws SQLException {
        return (float) getDouble(column);
    }

    @Override
    public double getDouble(int column) throws SQLException {
        return SqlErrors.call(() -> at(column).getDouble(column - 1));
    }

    @Override
    public @Nullable BigDecimal getBigDecimal(int column) throws SQLException {
        return convert(column, BigDecimal.class, null);
    }

    @Deprecated
    @Override
    public @Nullable BigDecimal getBigDecimal(int column, int scale) throws SQLException {
        BigDecimal number = getBigDecimal(column);
        return number == null ? null : number.setScale(scale, RoundingMode.HALF_UP);
    }

    @Override
    public byte @Nullable [] getBytes(int column) throws SQLException {
        return at(column).getBytes(column - 1);
    }

    @Override
    public @Nullable Date getDate(int column) throws SQLException {
        return getDate(column, null);
    }

    @Override
    public @Nullable Date getDate(int column, @Nullable Calendar calendar) throws SQLException {
        return convert(column, Date.class, calendar);
    }

    @Override
    public @Nullable Time getTime(int column) throws SQLException {
        return getTime(column, null);
    }

    @Override
    public @Nullable Time getTime(int column, @Nullable Calendar calendar) throws SQLException {
        return convert(column, Time.class, calendar);
    }

    @Override
    public @Nullable Timestamp getTimestamp(int column) throws SQLException {
        return getTimestamp(column, null);
    }

    @Override
    public @Nullable Timestamp getTimestamp(int column, @Nullable Calendar calendar) throws SQLException {
        return convert(column, Timestamp.class, calendar);
    }

    @Override
    public @Nullable InputStream getBinaryStream(int column) throws SQLException {
        byte[] bytes = getBytes(column);
        return bytes == null ? null : new ByteArrayInputStream(bytes);
    }

    @Override
    public @Nullable InputStream getAsciiStream(int column) throws SQLException {
        return getBinaryStream(column);
    }

    @Deprecated
    @Override
    public InputStream getUnicodeStream(int column) throws SQLException {
        throw SqlErrors.unsupported("getUnicodeStream");
    }

    @Override
    public @Nullable Reader getCharacterStream(int column) throws SQLException {
        String text = getString(column);
        return text == null ? null : new StringReader(text);
    }

    @Override
    public @Nullable Reader getNCharacterStream(int column) throws SQLException {
        return getCharacterStream(column);
    }

    @Override
    public @Nullable Blob getBlob(int column) throws SQLException {
        byte[] bytes = getBytes(column);
        return bytes == null ? null : new SerialBlob(bytes);
    }

    @Override
    public @Nullable Clob getClob(int column) throws SQLException {
        String text = getString(column);
        return text == null ? null : new SerialClob(text.toCharArray());
    }

    @Override
    public @Nullable Array getArray(int column) throws SQLException {
        String text = getString(column);
        return text == null ? null : JdbcArray.parse(text, columns.get(column - 1));
    }

    @Override
    public @Nullable Object getObject(int column) throws SQLException {
        Row current = at(column);
        Column described = columns.get(column - 1);
        if (described.type() == ValueType.BINARY) {
            return current.getBytes(column - 1);
        }
        String text = current.getString(column - 1);
        if (text != null && JdbcArray.isArray(described) && text.matches("(?s)\\{[^{].*")) {
            return JdbcArray.parse(text, described);
        }
        return text == null ? null : ToJava.natural(text, described.type());
    }

    @Override
    public @Nullable Object getObject(int column, Map<String, Class<?>> types) throws SQLException {
        return getObject(column);
    }

    @Override
    public <T> @Nullable T getObject(int column, Class<T> type) throws SQLException {
        return switch (type.getName()) {
            case "java.lang.Object" -> type.cast(getObject(column));
            case "[B" -> type.cast(getBytes(column));
            case "java.sql.Blob" -> type.cast(getBlob(column));
            case "java.sql.Clob" -> type.cast(getClob(column));
            case "java.sql.Array" -> type.cast(getArray(column));
            default -> convert(column, type, null);
        };
    }

    @Override
    public NClob getNClob(int column) throws SQLException {
        throw SqlErrors.unsupported("NClob");
    }

    @Override
    public Ref getRef(int column) throws SQLException {
        throw SqlErrors.unsupported("Ref");
    }

    @Override
    public RowId getRowId(int column) throws SQLException {
        throw SqlErrors.unsupported("RowId");
    }

    @Override
    public SQLXML getSQLXML(int column) throws SQLException {
        throw SqlErrors.unsupported("SQLXML");
    }

    @Override
    public URL getURL(int column) throws SQLException {
        throw SqlErrors.unsupported("URL");
    }

    private Row at(int column) throws SQLException {
        Row current = row;
        if (current == null) {
            throw new SQLException(
                    isClosed() ? "the result set is closed" : "the result set is on no row; call next()", "24000");
        }
        wasNull = current.isNull(SqlErrors.index("column", column, columns.size()));
        return current;
    }

    private int narrow(int column, int max, String javaType) throws SQLException {
        try {
            return ToJava.narrow(getLong(column), max, javaType);
        } catch (RelayError error) {
            throw SqlErrors.of(error);
        }
    }

    @SuppressWarnings("unchecked") // Class.cast refuses the primitive types.
    private <T> @Nullable T convert(int column, Class<T> type, @Nullable Calendar calendar) throws SQLException {
        String text = getString(column);
        return text == null ? null : (T) SqlErrors.call(() -> ToJava.as(text, type, ToJava.zoneOf(calendar)));
    }
}
