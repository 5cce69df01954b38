package sqlrelay.daemons.backend.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.math.BigDecimal;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.Column.Flag;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/** Converts between JDBC's types and values and the relay's. */
final class JdbcTypes {
    /** A driver writes a decimal out in full, so 1e999999999 goes to the database as text. */
    private static final int LONGEST_DECIMAL = 10_000;

    private static final Pattern ZONE_APART = Pattern.compile(":[\\d.]+ \\S+$");

    private JdbcTypes() {}

    static List<Column> columns(ResultSetMetaData meta) throws SQLException {
        List<Column> columns = new ArrayList<>();
        for (int at = 1; at <= meta.getColumnCount(); at++) {
            String typeName = Objects.requireNonNullElse(meta.getColumnTypeName(at), "");
            ValueType type = valueType(meta.getColumnType(at), typeName);
            int precision = Math.max(0, meta.getPrecision(at));
            Set<Flag> flags = EnumSet.noneOf(Flag.class);
            addIf(flags, Flag.NULLABLE, meta.isNullable(at) != ResultSetMetaData.columnNoNulls);
            addIf(flags, Flag.AUTO_INCREMENT, meta.isAutoIncrement(at));
            addIf(flags, Flag.UNSIGNED, type.isNumber() && !meta.isSigned(at));
            addIf(flags, Flag.BINARY, type == ValueType.BINARY);
            columns.add(new Column(
                    Objects.requireNonNullElse(meta.getColumnLabel(at), ""),
                    Objects.requireNonNullElse(meta.getTableName(at), ""),
                    type,
                    typeName,
                    length(type, precision),
                    precision,
                    Math.max(0, meta.getScale(at)),
                    flags));
        }
        return columns;
    }

    static void addIf(Set<Flag> flags, Flag flag, boolean applies) {
        if (applies) {
            flags.add(flag);
        }
    }

    static long length(ValueType type, long declared) {
        return switch (type) {
            case BOOLEAN -> 1;
            case SMALLINT -> 2;
            case INTEGER, REAL, DATE, TIME -> 4;
            case BIGINT, DOUBLE, TIMESTAMP -> 8;
            case UUID -> 16;
            case CHAR, VARCHAR, DECIMAL, BINARY -> declared >= 1_000_000_000 ? 0 : declared;
            case UNKNOWN, TEXT, TIME_WITH_ZONE, TIMESTAMP_WITH_ZONE, INTERVAL, JSON -> 0;
        };
    }

    static ValueType valueType(int sqlType, @Nullable String typeName) {
        return switch (String.valueOf(typeName).toLowerCase(Locale.ROOT)) {
            case "uuid", "uniqueidentifier" -> ValueType.UUID;
            case "json", "jsonb" -> ValueType.JSON;
            case "timestamptz", "datetimeoffset", "timestamp with time zone" -> ValueType.TIMESTAMP_WITH_ZONE;
            case "timetz" -> ValueType.TIME_WITH_ZONE;
            case "binary_float" -> ValueType.REAL;
            case "binary_double" -> ValueType.DOUBLE;
            case "text" -> ValueType.TEXT;
            default -> ValueType.ofJdbc(sqlType);
        };
    }

    /** The code to declare a NULL or an output with. Every driver takes VARCHAR, and few take OTHER. */
    static int sqlType(ValueType type) {
        return switch (type.jdbcCode()) {
            case Types.NUMERIC -> Types.DECIMAL;
            case Types.CHAR, Types.OTHER -> Types.VARCHAR;
            default -> type.jdbcCode();
        };
    }

    static void bind(PreparedStatement statement, int position, Value value) throws SQLException {
        Object object = toJava(value);
        if (object == null) {
            statement.setNull(position, value.type() == ValueType.UNKNOWN ? Types.NULL : sqlType(value.type()));
        } else {
            statement.setObject(position, object);
        }
    }

    /** Text that does not fit its stated type stays text, so that the database is the one to judge it. */
    static @Nullable Object toJava(Value value) {
        byte[] bytes = value.bytes();
        if (bytes == null
                || value.type() == ValueType.BINARY
                || !ByteBufUtil.isText(Unpooled.wrappedBuffer(bytes), UTF_8)) {
            return bytes;
        }
        String text = new String(bytes, UTF_8);
        try {
            return parse(value.type(), text);
        } catch (NumberFormatException | DateTimeParseException e) {
            return text;
        }
    }

    private static Object parse(ValueType type, String text) {
        return switch (type) {
            case BOOLEAN -> text.matches("(?i)t|true|1") ? true : text.matches("(?i)f|false|0") ? false : text;
            case SMALLINT, INTEGER -> Integer.valueOf(text);
            case BIGINT -> Long.valueOf(text);
            case DECIMAL -> {
                BigDecimal number = text.length() > LONGEST_DECIMAL ? null : new BigDecimal(text);
                yield number == null || Math.abs((long) number.scale()) > LONGEST_DECIMAL ? text : number;
            }
            case REAL -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case DATE -> LocalDate.parse(text);
            case TIME -> LocalTime.parse(text);
            case TIME_WITH_ZONE -> OffsetTime.parse(text);
            case TIMESTAMP -> LocalDateTime.parse(text.replace(' ', 'T'));
            case TIMESTAMP_WITH_ZONE -> OffsetDateTime.parse(text.replace(' ', 'T'));
            case UNKNOWN, CHAR, VARCHAR, TEXT, BINARY, INTERVAL, UUID, JSON -> text;
        };
    }

    static String text(OffsetDateTime stamp) {
        return DateTimeFormatter.ISO_OFFSET_DATE_TIME
                .format(stamp)
                .replace('T', ' ')
                .replace("Z", "+00");
    }

    /** Clients' drivers can't read a zone that stands apart from its time, such as Europe/Berlin, so that becomes UTC. */
    static @Nullable String zonedText(ResultSet rows, int position) throws SQLException {
        String text = rows.getString(position);
        return text != null && ZONE_APART.matcher(text).find()
                ? text(rows.getTimestamp(position).toInstant().atOffset(ZoneOffset.UTC))
                : text;
    }

    static Value output(CallableStatement call, int position, ValueType type) throws SQLException {
        if (type == ValueType.BINARY) {
            return new Value(type, call.getBytes(position));
        }
        Object value = call.getObject(position);
        if (value instanceof BigDecimal number) {
            return Value.of(type, number.toPlainString());
        }
        // Some drivers give an output only as the type that it was registered with, and others only as its own.
        boolean isPlain = value instanceof Number || value instanceof Boolean || value instanceof java.util.Date;
        return Value.of(type, value == null ? null : isPlain ? value.toString() : call.getString(position));
    }
}
