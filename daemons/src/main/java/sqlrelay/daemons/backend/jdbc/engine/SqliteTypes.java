package sqlrelay.daemons.backend.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.sqlite.core.Codes;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/** SQLite types values, not columns. These rules give a column the narrowest type that holds its values. */
final class SqliteTypes {
    private static final String DAY = "\\d{4}-\\d\\d-\\d\\d";
    private static final String CLOCK = "\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?";
    private static final Pattern DATE = Pattern.compile(DAY);
    private static final Pattern TIME = Pattern.compile(CLOCK);
    private static final Pattern TIMESTAMP = Pattern.compile(DAY + " " + CLOCK);

    /** Whole numbers of up to this many characters are exact as doubles. */
    private static final int EXACT_DIGITS = 15;

    private SqliteTypes() {}

    /** Follows SQLite's rules of affinity, but also tells apart the names that it lumps together as numeric. */
    static ValueType declared(String typeName) {
        String name = typeName.toUpperCase(Locale.ROOT);
        if (name.contains("INT")) {
            return ValueType.BIGINT;
        } else if (name.contains("CHAR")) {
            return ValueType.VARCHAR;
        } else if (name.contains("CLOB") || name.contains("TEXT")) {
            return ValueType.TEXT;
        } else if (name.contains("BLOB") || name.contains("BINARY") || name.equals("BYTEA")) {
            return ValueType.BINARY;
        } else if (name.contains("REAL") || name.contains("FLOA") || name.contains("DOUB")) {
            return ValueType.DOUBLE;
        }
        return switch (name.indexOf('(') < 0
                ? name
                : name.substring(0, name.indexOf('(')).stripTrailing()) {
            case "NUMERIC", "DECIMAL", "NUMBER" -> ValueType.DECIMAL;
            case "BOOL", "BOOLEAN" -> ValueType.BOOLEAN;
            case "DATE" -> ValueType.DATE;
            case "TIME" -> ValueType.TIME;
            case "DATETIME", "TIMESTAMP" -> ValueType.TIMESTAMP;
            default -> ValueType.UNKNOWN;
        };
    }

    /** Whether a client that reads the value as this type gets that very value. */
    static boolean holds(ValueType type, int storage, byte[] value) {
        boolean isInteger = storage == Codes.SQLITE_INTEGER;
        return switch (type) {
            case BINARY -> true;
            case VARCHAR, TEXT -> storage != Codes.SQLITE_BLOB;
            case BIGINT -> isInteger;
            case DOUBLE -> storage == Codes.SQLITE_FLOAT || (isInteger && value.length <= EXACT_DIGITS);
            case DECIMAL -> isInteger || storage == Codes.SQLITE_FLOAT;
            case BOOLEAN -> isInteger && value.length == 1 && value[0] <= '1';
            case DATE -> matches(DATE, storage, value);
            case TIME -> matches(TIME, storage, value);
            case TIMESTAMP -> matches(TIMESTAMP, storage, value);
            default -> false;
        };
    }

    private static boolean matches(Pattern form, int storage, byte[] value) {
        return storage == Codes.SQLITE_TEXT
                && form.matcher(new String(value, UTF_8)).matches();
    }

    static ValueType ofStorage(int storage) {
        return switch (storage) {
            case Codes.SQLITE_INTEGER -> ValueType.BIGINT;
            case Codes.SQLITE_FLOAT -> ValueType.DOUBLE;
            case Codes.SQLITE_BLOB -> ValueType.BINARY;
            default -> ValueType.TEXT;
        };
    }

    /** The narrowest type that holds the values of both. UNKNOWN stands for no values. */
    static ValueType common(ValueType one, ValueType other) {
        if (one == other || other == ValueType.UNKNOWN) {
            return one;
        } else if (one == ValueType.UNKNOWN) {
            return other;
        } else if (one == ValueType.BINARY || other == ValueType.BINARY) {
            return ValueType.BINARY;
        }
        ValueType left = one == ValueType.BOOLEAN ? ValueType.BIGINT : one;
        ValueType right = other == ValueType.BOOLEAN ? ValueType.BIGINT : other;
        return left == right ? left : left.isNumber() && right.isNumber() ? ValueType.DECIMAL : ValueType.TEXT;
    }

    /** SQLite's name for the type of a column that declares none. */
    static String name(ValueType type) {
        return switch (type) {
            case BIGINT, BOOLEAN -> "INTEGER";
            case DOUBLE -> "REAL";
            case DECIMAL -> "NUMERIC";
            case BINARY -> "BLOB";
            case UNKNOWN -> "NULL";
            default -> "TEXT";
        };
    }

    /** A bound value as one of the five kinds that SQLite stores. Dates stay the client's text. */
    static @Nullable Object toStored(Value value) {
        Object object = JdbcTypes.toJava(value);
        if (object instanceof Boolean truth) {
            return truth ? 1 : 0;
        } else if (object instanceof Float) {
            return Double.valueOf(String.valueOf(value.text()));
        } else if (object instanceof BigDecimal number) {
            boolean isLong = number.scale() <= 0 && number.toBigInteger().bitLength() < Long.SIZE;
            // Digits that a double would lose are kept as text, for the column's affinity to decide.
            boolean isDouble = number.stripTrailingZeros().precision() <= EXACT_DIGITS;
            return isLong ? (Object) number.longValue() : isDouble ? (Object) number.doubleValue() : value.text();
        }
        return object instanceof Temporal ? value.text() : object;
    }
}
