package sqlrelay.core;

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
}
