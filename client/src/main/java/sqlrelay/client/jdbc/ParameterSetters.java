package sqlrelay.client.jdbc;

import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.URL;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.Calendar;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/** Brings every one of JDBC's setters down to one typed value. */
interface ParameterSetters extends PreparedStatement {
    void bind(int parameter, Value value) throws SQLException;

    Product product();

    @Override
    default void setNull(int parameter, int jdbcType) throws SQLException {
        setObject(parameter, null, jdbcType);
    }

    @Override
    default void setNull(int parameter, int jdbcType, String typeName) throws SQLException {
        setNull(parameter, jdbcType);
    }

    @Override
    default void setBoolean(int parameter, boolean value) throws SQLException {
        bind(parameter, Value.of(ValueType.BOOLEAN, String.valueOf(value)));
    }

    @Override
    default void setByte(int parameter, byte value) throws SQLException {
        bind(parameter, Value.of(ValueType.SMALLINT, String.valueOf(value)));
    }

    @Override
    default void setShort(int parameter, short value) throws SQLException {
        bind(parameter, Value.of(ValueType.SMALLINT, String.valueOf(value)));
    }

    @Override
    default void setInt(int parameter, int value) throws SQLException {
        bind(parameter, Value.of(ValueType.INTEGER, String.valueOf(value)));
    }

    @Override
    default void setLong(int parameter, long value) throws SQLException {
        bind(parameter, Value.of(ValueType.BIGINT, String.valueOf(value)));
    }

    @Override
    default void setFloat(int parameter, float value) throws SQLException {
        bind(parameter, Value.of(ValueType.REAL, String.valueOf(value)));
    }

    @Override
    default void setDouble(int parameter, double value) throws SQLException {
        bind(parameter, Value.of(ValueType.DOUBLE, String.valueOf(value)));
    }

    @Override
    default void setString(int parameter, @Nullable String value) throws SQLException {
        bind(parameter, Value.of(ValueType.VARCHAR, value));
    }

    @Override
    default void setNString(int parameter, @Nullable String value) throws SQLException {
        setString(parameter, value);
    }

    @Override
    default void setBigDecimal(int parameter, @Nullable BigDecimal value) throws SQLException {
        setObject(parameter, value, Types.NUMERIC);
    }

    @Override
    default void setBytes(int parameter, byte @Nullable [] value) throws SQLException {
        setObject(parameter, value, Types.VARBINARY);
    }

    @Override
    default void setDate(int parameter, @Nullable Date value) throws SQLException {
        setDate(parameter, value, null);
    }

    @Override
    default void setDate(int parameter, @Nullable Date value, @Nullable Calendar calendar) throws SQLException {
        bind(parameter, ToValue.of(value, calendar, product()));
    }

    @Override
    default void setTime(int parameter, @Nullable Time value) throws SQLException {
        setTime(parameter, value, null);
    }

    @Override
    default void setTime(int parameter, @Nullable Time value, @Nullable Calendar calendar) throws SQLException {
        bind(parameter, ToValue.of(value, calendar, product()));
    }

    @Override
    default void setTimestamp(int parameter, @Nullable Timestamp value) throws SQLException {
        setTimestamp(parameter, value, null);
    }

    @Override
    default void setTimestamp(int parameter, @Nullable Timestamp value, @Nullable Calendar calendar)
            throws SQLException {
        bind(parameter, ToValue.of(value, calendar, product()));
    }

    @Override
    default void setObject(int parameter, @Nullable Object value) throws SQLException {
        bind(parameter, ToValue.of(value, null, product()));
    }

    @Override
    default void setObject(int parameter, @Nullable Object value, int jdbcType) throws SQLException {
        Value plain = ToValue.of(value instanceof Enum<?> constant ? constant.name() : value, null, product());
        bind(parameter, ToValue.retyped(plain, jdbcType, product()));
    }

    @Override
    default void setObject(int parameter, @Nullable Object value, int jdbcType, int scale) throws SQLException {
        boolean rounds = ValueType.ofJdbc(jdbcType) == ValueType.DECIMAL;
        setObject(
                parameter,
                rounds && value instanceof BigDecimal number ? number.setScale(scale, RoundingMode.HALF_UP) : value,
                jdbcType);
    }

    @Override
    default void setObject(int parameter, @Nullable Object value, SQLType type) throws SQLException {
        setObject(parameter, value, type.getVendorTypeNumber());
    }

    @Override
    default void setObject(int parameter, @Nullable Object value, SQLType type, int scale) throws SQLException {
        setObject(parameter, value, type.getVendorTypeNumber(), scale);
    }

    @Override
    default void setBlob(int parameter, @Nullable Blob value) throws SQLException {
        setObject(parameter, value, Types.BLOB);
    }

    @Override
    default void setClob(int parameter, @Nullable Clob value) throws SQLException {
        setObject(parameter, value, Types.CLOB);
    }

    @Override
    default void setNClob(int parameter, @Nullable NClob value) throws SQLException {
        setObject(parameter, value, Types.CLOB);
    }

    @Override
    default void setArray(int parameter, @Nullable Array value) throws SQLException {
        setObject(parameter, value, Types.ARRAY);
    }

    @Override
    default void setURL(int parameter, @Nullable URL value) throws SQLException {
        setObject(parameter, value, Types.VARCHAR);
    }

    @Override
    default void setSQLXML(int parameter, @Nullable SQLXML value) throws SQLException {
        setObject(parameter, value == null ? null : value.getString(), Types.SQLXML);
    }

    @Override
    default void setBinaryStream(int parameter, @Nullable InputStream value, long length) throws SQLException {
        bind(parameter, ToValue.bytes(value, length));
    }

    @Override
    default void setBinaryStream(int parameter, @Nullable InputStream value, int length) throws SQLException {
        setBinaryStream(parameter, value, (long) length);
    }

    @Override
    default void setBinaryStream(int parameter, @Nullable InputStream value) throws SQLException {
        setBinaryStream(parameter, value, Long.MAX_VALUE);
    }

    @Override
    default void setBlob(int parameter, @Nullable InputStream value, long length) throws SQLException {
        bind(parameter, ToValue.bytes(value, length));
    }

    @Override
    default void setBlob(int parameter, @Nullable InputStream value) throws SQLException {
        setBlob(parameter, value, Long.MAX_VALUE);
    }

    @Override
    default void setAsciiStream(int parameter, @Nullable InputStream value, long length) throws SQLException {
        bind(parameter, new Value(ValueType.TEXT, ToValue.bytes(value, length).bytes()));
    }

    @Override
    default void setAsciiStream(int parameter, @Nullable InputStream value, int length) throws SQLException {
        setAsciiStream(parameter, value, (long) length);
    }

    @Override
    default void setAsciiStream(int parameter, @Nullable InputStream value) throws SQLException {
        setAsciiStream(parameter, value, Long.MAX_VALUE);
    }

    @Override
    default void setCharacterStream(int parameter, @Nullable Reader value, long length) throws SQLException {
        bind(parameter, ToValue.text(value, length));
    }

    @Override
    default void setCharacterStream(int parameter, @Nullable Reader value, int length) throws SQLException {
        setCharacterStream(parameter, value, (long) length);
    }

    @Override
    default void setCharacterStream(int parameter, @Nullable Reader value) throws SQLException {
        setCharacterStream(parameter, value, Long.MAX_VALUE);
    }

    @Override
    default void setNCharacterStream(int parameter, @Nullable Reader value, long length) throws SQLException {
        bind(parameter, ToValue.text(value, length));
    }

    @Override
    default void setNCharacterStream(int parameter, @Nullable Reader value) throws SQLException {
        setNCharacterStream(parameter, value, Long.MAX_VALUE);
    }

    @Override
    default void setClob(int parameter, @Nullable Reader value, long length) throws SQLException {
        bind(parameter, ToValue.text(value, length));
    }

    @Override
    default void setClob(int parameter, @Nullable Reader value) throws SQLException {
        setClob(parameter, value, Long.MAX_VALUE);
    }

    @Override
    default void setNClob(int parameter, @Nullable Reader value, long length) throws SQLException {
        bind(parameter, ToValue.text(value, length));
    }

    @Override
    default void setNClob(int parameter, @Nullable Reader value) throws SQLException {
        setNClob(parameter, value, Long.MAX_VALUE);
    }

    @Override
    @Deprecated
    default void setUnicodeStream(int parameter, InputStream value, int length) throws SQLException {
        throw SqlErrors.unsupported("setUnicodeStream");
    }

    @Override
    default void setRef(int parameter, Ref value) throws SQLException {
        throw SqlErrors.unsupported("Ref");
    }

    @Override
    default void setRowId(int parameter, RowId value) throws SQLException {
        throw SqlErrors.unsupported("RowId");
    }
}
