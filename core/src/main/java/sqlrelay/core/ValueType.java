package sqlrelay.core;

import java.sql.Types;

/**
 * The kinds of value that every database and protocol share. A {@link #BINARY} value travels as raw bytes, and every
 * other as the database's text in UTF-8, with dates and times in ISO order ({@code 2024-03-09 08:05:00.25+01}).
 */
public enum ValueType {
    /** As a parameter's type: let the database infer it. As a column's: text with no better type. */
    UNKNOWN,
    /** The text is {@code t} or {@code f}, {@code true} or {@code false}, or 1 or 0. */
    BOOLEAN,
    SMALLINT,
    INTEGER,
    BIGINT,
    DECIMAL,
    REAL,
    DOUBLE,
    CHAR,
    VARCHAR,
    TEXT,
    BINARY,
    DATE,
    TIME,
    TIME_WITH_ZONE,
    TIMESTAMP,
    TIMESTAMP_WITH_ZONE,
    INTERVAL,
    UUID,
    JSON;

    public boolean isNumber() {
        return compareTo(SMALLINT) >= 0 && compareTo(DOUBLE) <= 0;
    }

    /** Its code in {@link Types}. */
    public int jdbcCode() {
        return switch (this) {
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

    /** The type for a code of {@link Types}. */
    public static ValueType ofJdbc(int sqlType) {
        return switch (sqlType) {
            case Types.BOOLEAN, Types.BIT -> BOOLEAN;
            case Types.TINYINT, Types.SMALLINT -> SMALLINT;
            case Types.INTEGER -> INTEGER;
            case Types.BIGINT -> BIGINT;
            case Types.NUMERIC, Types.DECIMAL -> DECIMAL;
            case Types.REAL -> REAL;
            case Types.FLOAT, Types.DOUBLE -> DOUBLE;
            case Types.CHAR, Types.NCHAR -> CHAR;
            case Types.VARCHAR, Types.NVARCHAR -> VARCHAR;
            case Types.LONGVARCHAR, Types.LONGNVARCHAR, Types.CLOB, Types.NCLOB, Types.SQLXML -> TEXT;
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> BINARY;
            case Types.DATE -> DATE;
            case Types.TIME -> TIME;
            case Types.TIME_WITH_TIMEZONE -> TIME_WITH_ZONE;
            case Types.TIMESTAMP -> TIMESTAMP;
            case Types.TIMESTAMP_WITH_TIMEZONE -> TIMESTAMP_WITH_ZONE;
            default -> UNKNOWN;
        };
    }
}
