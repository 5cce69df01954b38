package sqlrelay.federation.value;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.pgwire.PgType;

/**
 * A PostgreSQL type, with what the planner knows of its values.
 *
 * @param precision a text's declared length, or the most digits that a numeric can have; 0 if it is not known
 * @param scale the digits after the point that every value of a numeric shows, if its precision is known
 * @param name of a type of kind OTHER, as SQL
 * @param collation as SQL, or empty for the database's
 * @param home the source that defines a type of kind OTHER
 */
public record Type(Kind kind, int precision, int scale, String name, String collation, int home) {
    /** The most digits that the engine computes with directly. */
    public static final int MOST_DIGITS = 38;

    public static final int ANY_SOURCE = -1;

    public static final Type BOOL = of(Kind.BOOL);
    public static final Type INT4 = of(Kind.INT4);
    public static final Type INT8 = of(Kind.INT8);
    public static final Type NUMERIC = of(Kind.NUMERIC);
    public static final Type FLOAT8 = of(Kind.FLOAT8);
    public static final Type TEXT = of(Kind.TEXT);
    public static final Type DATE = of(Kind.DATE);
    public static final Type TIMESTAMP = of(Kind.TIMESTAMP);
    public static final Type TIMESTAMPTZ = of(Kind.TIMESTAMPTZ);
    public static final Type INTERVAL = of(Kind.INTERVAL);
    public static final Type UNKNOWN = of(Kind.UNKNOWN);

    /** Named as in PostgreSQL's catalog. Numbers and dates are in the order in which they convert implicitly. */
    public enum Kind {
        BOOL,
        INT2,
        INT4,
        INT8,
        NUMERIC,
        FLOAT4,
        FLOAT8,
        BPCHAR,
        VARCHAR,
        TEXT,
        DATE,
        TIMESTAMP,
        TIMESTAMPTZ,
        TIME,
        INTERVAL,
        UUID,
        BYTEA,
        /** Only a PostgreSQL server can compare or compute with it. */
        OTHER,
        /** A literal or placeholder that takes its type from where it is used. */
        UNKNOWN;

        public String catalogName() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Type of(Kind kind) {
        return sized(kind, 0);
    }

    public static Type sized(Kind kind, int length) {
        return new Type(kind, length, 0, "", "", ANY_SOURCE);
    }

    /** A numeric whose values all have this scale; a plain numeric if the engine has too few digits for it. */
    public static Type fixed(int wholeDigits, int scale) {
        int digits = Math.max(wholeDigits, 0) + scale;
        return digits > MOST_DIGITS || scale < 0 || scale == MOST_DIGITS
                ? NUMERIC
                : new Type(Kind.NUMERIC, Math.max(digits, 1), scale, "", "", ANY_SOURCE);
    }

    public static Type other(String name, int home) {
        return new Type(Kind.OTHER, 0, 0, name, "", home);
    }

    /** The type with this catalog name and these modifiers, if it is one that the planner knows. */
    public static Optional<Type> builtIn(String name, List<Integer> modifiers) {
        int first = modifiers.isEmpty() ? 0 : modifiers.get(0);
        int second = modifiers.size() < 2 ? 0 : modifiers.get(1);
        return Arrays.stream(Kind.values())
                .filter(kind -> kind != Kind.OTHER && kind.catalogName().equals(name))
                .findFirst()
                .map(kind -> switch (kind) {
                    case NUMERIC -> first == 0 ? NUMERIC : fixed(first - second, second);
                    case BPCHAR, VARCHAR -> sized(kind, first);
                    default -> of(kind);
                });
    }

    /** The type of a bound value. Text is left open, like a quoted literal. */
    public static Type ofParameter(ValueType type) {
        return switch (type) {
            case UNKNOWN, CHAR, TEXT, JSON -> UNKNOWN;
            case TIME_WITH_ZONE -> other("timetz", ANY_SOURCE);
            default -> builtIn(PgType.of(type).catalogName(), List.of()).orElseThrow();
        };
    }

    public boolean is(Kind wanted) {
        return kind == wanted;
    }

    public boolean isInteger() {
        return isBetween(Kind.INT2, Kind.INT8);
    }

    public boolean isFloat() {
        return isBetween(Kind.FLOAT4, Kind.FLOAT8);
    }

    public boolean isNumber() {
        return isBetween(Kind.INT2, Kind.FLOAT8);
    }

    public boolean isString() {
        return isBetween(Kind.BPCHAR, Kind.TEXT);
    }

    public boolean isMoment() {
        return isBetween(Kind.DATE, Kind.TIMESTAMPTZ);
    }

    public boolean isFixed() {
        return kind == Kind.NUMERIC && precision > 0;
    }

    /** Whether equal values have equal texts, so that they can be sent as keys. */
    public boolean hasPlainEquality() {
        return isInteger()
                || isFixed()
                || switch (kind) {
                    case VARCHAR, TEXT, DATE, TIMESTAMP, UUID -> true;
                    default -> false;
                };
    }

    /** The most digits before the point, of an integer or a fixed numeric. */
    public int wholeDigits() {
        return switch (kind) {
            case INT2 -> 5;
            case INT4 -> 10;
            case INT8 -> 19;
            default -> precision - scale;
        };
    }

    public Type collated(String other) {
        return new Type(kind, precision, scale, name, other, home);
    }

    /** Its name in a cast that changes no value. */
    public String sql() {
        return kind == Kind.OTHER ? name : kind.catalogName();
    }

    /** The suffix that makes a text a value of this type and collation on PostgreSQL. */
    public String castSuffix() {
        return "::" + sql() + (collation.isEmpty() ? "" : " COLLATE " + collation);
    }

    public ValueType valueType() {
        return Arrays.stream(PgType.values())
                .filter(known -> known.catalogName().equals(sql()))
                .map(known -> PgType.valueTypeOf(known.oid()))
                .findFirst()
                .orElse(ValueType.UNKNOWN);
    }

    private boolean isBetween(Kind first, Kind last) {
        return kind.compareTo(first) >= 0 && kind.compareTo(last) <= 0;
    }
}
