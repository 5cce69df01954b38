package sqlrelay.client.protocol;

import java.util.List;
import sqlrelay.core.ValueType;

/** The numbers of the extension that docs/protocol-extension.md describes. */
public final class Extension {
    public static final int VERSION = 1;

    public static final int LOGIN_SCRAM = 1;
    public static final int LOGIN_PASSWORD = 2;
    public static final int LOGIN_CERTIFICATE = 3;

    // The bits of the state byte.
    public static final int IN_TRANSACTION = 1;
    public static final int TRANSACTION_FAILED = 2;
    public static final int AUTOCOMMIT = 4;

    // The bits of a query's options, which take the place of "want descriptions".
    public static final int WANT_DESCRIPTIONS = 1;
    public static final int WANT_GENERATED_KEYS = 2;
    public static final int CHAINED = 4;

    /** In the order of their codes. New types go at the end. */
    private static final List<ValueType> TYPES = List.of(
            ValueType.UNKNOWN,
            ValueType.BOOLEAN,
            ValueType.SMALLINT,
            ValueType.INTEGER,
            ValueType.BIGINT,
            ValueType.DECIMAL,
            ValueType.REAL,
            ValueType.DOUBLE,
            ValueType.CHAR,
            ValueType.VARCHAR,
            ValueType.TEXT,
            ValueType.BINARY,
            ValueType.DATE,
            ValueType.TIME,
            ValueType.TIME_WITH_ZONE,
            ValueType.TIMESTAMP,
            ValueType.TIMESTAMP_WITH_ZONE,
            ValueType.INTERVAL,
            ValueType.UUID,
            ValueType.JSON);

    private Extension() {}

    public static int code(ValueType type) {
        return TYPES.indexOf(type);
    }

    /** The type with this code; one that a later release added counts as unknown. */
    public static ValueType valueType(int code) {
        return code < TYPES.size() ? TYPES.get(code) : ValueType.UNKNOWN;
    }
}
