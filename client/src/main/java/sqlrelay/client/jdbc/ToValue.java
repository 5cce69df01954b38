package sqlrelay.client.jdbc;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.Calendar;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.TimeTexts;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/** Makes typed binds of Java objects. */
final class ToValue {
    private ToValue() {}

    static Value of(@Nullable Object object, @Nullable Calendar calendar, Product product) throws SQLException {
        if (object == null) {
            return Value.NULL;
        } else if (object instanceof Value value) {
            return value;
        } else if (object instanceof byte[] bytes) {
            return new Value(ValueType.BINARY, bytes.clone());
        } else if (object instanceof BigDecimal number) {
            return Value.of(ValueType.DECIMAL, number.toPlainString());
        } else if (object instanceof Temporal moment) {
            return SqlErrors.call(() -> TimeTexts.toValue(moment));
        } else if (object instanceof java.util.Date moment) {
            return oldDate(moment, ToJava.zoneOf(calendar), product);
        } else if (object instanceof Calendar moment) {
            return oldDate(moment.getTime(), ToJava.zoneOf(moment), product);
        } else if (object instanceof Blob blob) {
            return bytes(blob.getBinaryStream(), Long.MAX_VALUE);
        } else if (object instanceof Clob clob) {
            return text(clob.getCharacterStream(), Long.MAX_VALUE);
        } else if (object instanceof InputStream stream) {
            return bytes(stream, Long.MAX_VALUE);
        } else if (object instanceof Reader reader) {
            return text(reader, Long.MAX_VALUE);
        } else if (object instanceof Array array) {
            return of(array.getArray(), calendar, product);
        } else if (object.getClass().isArray()) {
            return Value.of(ValueType.UNKNOWN, JdbcArray.literal(object, product));
        }
        return Value.of(typeOfPlain(object), object.toString());
    }

    /** The value as one of another type, for the database to convert. */
    static Value retyped(Value value, int jdbcType, Product product) {
        ValueType type = ValueType.ofJdbc(jdbcType);
        if (type == ValueType.TIMESTAMP && product == Product.POSTGRESQL) {
            type = ValueType.UNKNOWN; // JDBC's one timestamp type stands for both of PostgreSQL's.
        }
        if (value.bytes() != null && value.type() == ValueType.BINARY) {
            return value;
        }
        if (value.bytes() != null && value.type() == ValueType.BOOLEAN && type.isNumber()) {
            return Value.of(type, "true".equals(value.text()) ? "1" : "0");
        }
        return new Value(type, value.bytes());
    }

    static Value bytes(@Nullable InputStream stream, long limit) throws SQLException {
        try {
            return new Value(
                    ValueType.BINARY,
                    stream == null ? null : stream.readNBytes(SqlErrors.notNegative("a length", limit)));
        } catch (IOException failure) {
            throw unreadable(failure);
        }
    }

    static Value text(@Nullable Reader reader, long limit) throws SQLException {
        if (reader == null) {
            return new Value(ValueType.TEXT, null);
        }
        StringBuilder text = new StringBuilder();
        char[] chunk = new char[8192];
        try {
            for (int left = SqlErrors.notNegative("a length", limit), count; left > 0; left -= count) {
                count = reader.read(chunk, 0, Math.min(left, chunk.length));
                if (count < 0) {
                    break;
                }
                text.append(chunk, 0, count);
            }
        } catch (IOException failure) {
            throw unreadable(failure);
        }
        return Value.of(ValueType.TEXT, text.toString());
    }

    private static ValueType typeOfPlain(Object object) throws SQLException {
        return switch (object.getClass().getName()) {
            case "java.lang.String", "java.lang.Character", "java.net.URL" -> ValueType.VARCHAR;
            case "java.lang.Boolean" -> ValueType.BOOLEAN;
            case "java.lang.Byte", "java.lang.Short" -> ValueType.SMALLINT;
            case "java.lang.Integer" -> ValueType.INTEGER;
            case "java.lang.Long" -> ValueType.BIGINT;
            case "java.math.BigInteger" -> ValueType.DECIMAL;
            case "java.lang.Float" -> ValueType.REAL;
            case "java.lang.Double" -> ValueType.DOUBLE;
            case "java.util.UUID" -> ValueType.UUID;
            default ->
                throw SqlErrors.unsupported("binding a " + object.getClass().getName() + "; bind its text");
        };
    }

    @SuppressWarnings("JavaUtilDate") // JDBC's own types.
    private static Value oldDate(java.util.Date moment, ZoneId zone, Product product) {
        Calendar fields = new Calendar.Builder()
                .setCalendarType("gregory")
                .setTimeZone(TimeZone.getTimeZone(zone))
                .setInstant(moment.getTime())
                .build();
        int year = fields.get(Calendar.ERA) == 0 ? 1 - fields.get(Calendar.YEAR) : fields.get(Calendar.YEAR);
        LocalDateTime local = LocalDate.of(year, fields.get(Calendar.MONTH) + 1, 1)
                .plusDays(fields.get(Calendar.DAY_OF_MONTH) - 1L)
                .atTime(fields.get(Calendar.HOUR_OF_DAY), fields.get(Calendar.MINUTE), fields.get(Calendar.SECOND))
                .withNano(
                        moment instanceof Timestamp stamp
                                ? stamp.getNanos()
                                : fields.get(Calendar.MILLISECOND) * 1_000_000);
        if (moment instanceof Date) {
            return TimeTexts.toValue(local.toLocalDate());
        } else if (moment instanceof Time) {
            return TimeTexts.toValue(local.toLocalTime());
        } else if (product != Product.POSTGRESQL) {
            return TimeTexts.toValue(local);
        }
        // Untyped, a timestamp column takes the fields and a timestamptz column the instant.
        ZoneOffset offset = ZoneOffset.ofTotalSeconds(fields.getTimeZone().getOffset(moment.getTime()) / 1000);
        return new Value(
                ValueType.UNKNOWN, TimeTexts.toValue(local.atOffset(offset)).bytes());
    }

    private static SQLException unreadable(IOException failure) {
        return new SQLException("could not read a parameter's stream: " + failure, "22023", failure);
    }
}
