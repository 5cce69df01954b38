package sqlrelay.daemons.pgwire;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ValueType;

/** PostgreSQL's common built-in types, under their catalog names, and the neutral type of each. */
public enum PgType {
    BOOL(16, 1, ValueType.BOOLEAN),
    BYTEA(17, -1, ValueType.BINARY),
    CHAR(18, 1, ValueType.CHAR),
    NAME(19, 64, ValueType.VARCHAR),
    INT8(20, 8, ValueType.BIGINT),
    INT2(21, 2, ValueType.SMALLINT),
    INT4(23, 4, ValueType.INTEGER),
    TEXT(25, -1, ValueType.TEXT),
    OID(26, 4, ValueType.BIGINT),
    JSON(114, -1, ValueType.JSON),
    XML(142, -1, ValueType.UNKNOWN),
    CIDR(650, -1, ValueType.UNKNOWN),
    FLOAT4(700, 4, ValueType.REAL),
    FLOAT8(701, 8, ValueType.DOUBLE),
    UNKNOWN(705, -2, ValueType.UNKNOWN),
    MONEY(790, 8, ValueType.UNKNOWN),
    INET(869, -1, ValueType.UNKNOWN),
    _INT4(1007, -1, ValueType.UNKNOWN),
    _TEXT(1009, -1, ValueType.UNKNOWN),
    _VARCHAR(1015, -1, ValueType.UNKNOWN),
    _INT8(1016, -1, ValueType.UNKNOWN),
    BPCHAR(1042, -1, ValueType.CHAR),
    VARCHAR(1043, -1, ValueType.VARCHAR),
    DATE(1082, 4, ValueType.DATE),
    TIME(1083, 8, ValueType.TIME),
    TIMESTAMP(1114, 8, ValueType.TIMESTAMP),
    TIMESTAMPTZ(1184, 8, ValueType.TIMESTAMP_WITH_ZONE),
    INTERVAL(1186, 16, ValueType.INTERVAL),
    TIMETZ(1266, 12, ValueType.TIME_WITH_ZONE),
    BIT(1560, -1, ValueType.UNKNOWN),
    VARBIT(1562, -1, ValueType.UNKNOWN),
    NUMERIC(1700, -1, ValueType.DECIMAL),
    REFCURSOR(1790, -1, ValueType.UNKNOWN),
    RECORD(2249, -1, ValueType.UNKNOWN),
    VOID(2278, 4, ValueType.UNKNOWN),
    UUID(2950, 16, ValueType.UUID),
    JSONB(3802, -1, ValueType.JSON);

    /** What a type modifier adds to a declared length or precision. */
    public static final int MODIFIER_OFFSET = 4;

    private static final Map<Integer, PgType> BY_OID =
            Arrays.stream(values()).collect(Collectors.toUnmodifiableMap(PgType::oid, type -> type));

    private final int oid;
    private final int size;
    private final ValueType valueType;
    private final String catalogName = name().toLowerCase(Locale.ROOT);

    PgType(int oid, int size, ValueType valueType) {
        this.oid = oid;
        this.size = size;
        this.valueType = valueType;
    }

    public static @Nullable PgType find(int oid) {
        return BY_OID.get(oid);
    }

    public static ValueType valueTypeOf(int oid) {
        PgType type = find(oid);
        return type == null ? ValueType.UNKNOWN : type.valueType;
    }

    public static PgType of(ValueType type) {
        return switch (type) {
            case UNKNOWN, TEXT -> TEXT;
            case BOOLEAN -> BOOL;
            case SMALLINT -> INT2;
            case INTEGER -> INT4;
            case BIGINT -> INT8;
            case DECIMAL -> NUMERIC;
            case REAL -> FLOAT4;
            case DOUBLE -> FLOAT8;
            case CHAR -> BPCHAR;
            case VARCHAR -> VARCHAR;
            case BINARY -> BYTEA;
            case DATE -> DATE;
            case TIME -> TIME;
            case TIME_WITH_ZONE -> TIMETZ;
            case TIMESTAMP -> TIMESTAMP;
            case TIMESTAMP_WITH_ZONE -> TIMESTAMPTZ;
            case INTERVAL -> INTERVAL;
            case UUID -> UUID;
            case JSON -> JSON;
        };
    }

    public int oid() {
        return oid;
    }

    /** The storage size, or a negative number if it varies. */
    public int size() {
        return size;
    }

    public String catalogName() {
        return catalogName;
    }
}
