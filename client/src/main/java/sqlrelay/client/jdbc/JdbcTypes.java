package sqlrelay.client.jdbc;

import java.math.BigDecimal;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.UUID;
import sqlrelay.core.ValueType;

/** The correspondence between the relay's value types and JDBC's. */
final class JdbcTypes {
    private JdbcTypes() {}

    static int code(ValueType type) {
        return switch (type) {
            case BOOLEAN -> Types.BOOLEAN;
            case SMALLINT -> Types.SMALLINT;
            case INTEGER -> Types.INTEGER;
            case BIGINT -> Types.BIGINT;
            case DECIMAL -> Types.NUMERIC;
            case REAL -> Types.REAL;
            case DOUBLE -> Types.DOUBLE;
            case CHAR -> Types.CHAR;
            case VARCHAR, TEXT -> Types.VARCHAR;
            case BINARY -> Types.VARBINARY;
            case DATE -> Types.DATE;
            case TIME -> Types.TIME;
            case TIME_WITH_ZONE -> Types.TIME_WITH_TIMEZONE;
            case TIMESTAMP -> Types.TIMESTAMP;
            case TIMESTAMP_WITH_ZONE -> Types.TIMESTAMP_WITH_TIMEZONE;
            case UNKNOWN, INTERVAL, UUID, JSON -> Types.OTHER;
        };
    }

    /** What {@code getObject} gives. */
    static Class<?> javaClass(ValueType type) {
        return switch (type) {
            case BOOLEAN -> Boolean.class;
            case SMALLINT, INTEGER -> Integer.class;
            case BIGINT -> Long.class;
            case DECIMAL -> BigDecimal.class;
            case REAL -> Float.class;
            case DOUBLE -> Double.class;
            case BINARY -> byte[].class;
            case DATE -> Date.class;
            case TIME, TIME_WITH_ZONE -> Time.class;
            case TIMESTAMP, TIMESTAMP_WITH_ZONE -> Timestamp.class;
            case UUID -> UUID.class;
            case UNKNOWN, CHAR, VARCHAR, TEXT, INTERVAL, JSON -> String.class;
        };
    }
}
