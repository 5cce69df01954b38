package sqlrelay.federation.shard.map;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ValueType;
import sqlrelay.federation.value.Texts;

/**
 * The types that a key may have, and each one's canonical text: the same for all keys that compare equal. It is a stored
 * format, worked out twice: in SQL for every value, and here for the usual spellings.
 */
public enum KeyType {
    INTEGER("(%s)::pg_catalog.numeric"),
    NUMERIC("pg_catalog.trim_scale(%s)"),
    TEXT("(%s)::pg_catalog.text"),
    CHAR("(%s)::pg_catalog.text"),
    UUID("(%s)::pg_catalog.text"),
    BOOLEAN("(%s)::pg_catalog.bool::pg_catalog.text"),
    BYTEA("pg_catalog.encode(%s, 'hex')"),
    DATE("pg_catalog.trim_scale(EXTRACT(epoch FROM %s))"),
    TIMESTAMP("pg_catalog.trim_scale(EXTRACT(epoch FROM %s))"),
    TIMESTAMPTZ("pg_catalog.trim_scale(EXTRACT(epoch FROM %s))"),
    /** Only for the operator's own expression. */
    OTHER("(%s)::pg_catalog.text");

    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,1000}\\.?\\d{0,1000}|\\.\\d{1,1000})([eE][+-]?\\d{1,3})?");
    private static final Pattern MOMENT = Pattern.compile(
            "(?!0000)(\\d{4}-\\d\\d-\\d\\d)"
                    + "(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,6})?)?))? ?(Z|(?<=[ ]|:\\d\\d|\\.\\d{1,6})[+-]\\d\\d(?::\\d\\d){0,2})?");
    private static final Pattern HEX_DIGITS = Pattern.compile("[0-9a-f]{32}");

    private final String canonicalSql;

    KeyType(String canonicalSql) {
        this.canonicalSql = canonicalSql;
    }

    /** By the name in {@code pg_type}. */
    public static KeyType named(String name) {
        return switch (name) {
            case "int2", "int4", "int8" -> INTEGER;
            case "numeric" -> NUMERIC;
            case "text", "varchar" -> TEXT;
            case "bpchar" -> CHAR;
            case "uuid" -> UUID;
            case "bool" -> BOOLEAN;
            case "bytea" -> BYTEA;
            case "date" -> DATE;
            case "timestamp" -> TIMESTAMP;
            case "timestamptz" -> TIMESTAMPTZ;
            default -> OTHER;
        };
    }

    /** Whether its canonical texts are ordered as numbers, rather than by their bytes. */
    boolean isNumber() {
        return this == INTEGER || this == NUMERIC || isMoment();
    }

    public boolean isMoment() {
        return this == DATE || this == TIMESTAMP || this == TIMESTAMPTZ;
    }

    /** SQL for the canonical form of an expression of this type: a numeric if {@link #isNumber}, and otherwise a text. */
    String canonicalSql(String expression) {
        return canonicalSql.formatted(expression);
    }

    /** Whether a value of that type compares with, and converts to, this one as its text does. */
    public boolean takes(ValueType type) {
        return type == ValueType.UNKNOWN
                || switch (this) {
                    case INTEGER, NUMERIC -> type.isNumber() && type != ValueType.REAL && type != ValueType.DOUBLE;
                    case TEXT, CHAR ->
                        type == ValueType.TEXT || type == ValueType.VARCHAR || (type == ValueType.CHAR && this == CHAR);
                    case UUID -> type == ValueType.UUID;
                    case BOOLEAN -> type == ValueType.BOOLEAN;
                    case DATE -> type == ValueType.DATE;
                    case TIMESTAMP -> type == ValueType.TIMESTAMP;
                    case TIMESTAMPTZ -> type == ValueType.TIMESTAMP_WITH_ZONE;
                    case BYTEA -> type == ValueType.BINARY;
                    case OTHER -> false;
                };
    }

    /** The canonical text for this spelling, or null if only the server can tell. Both are raw text in UTF-8. */
    public @Nullable String canonical(String text) {
        return switch (this) {
            case INTEGER, NUMERIC -> isPlainInteger(text) ? text : number(text.strip());
            case TEXT -> text;
            case CHAR -> Texts.withoutPadding(text);
            case UUID -> uuid(text);
            case BOOLEAN -> bool(text.strip().toLowerCase(Locale.ROOT));
            case BYTEA -> text.matches("\\\\x\\p{XDigit}*") ? text.substring(2).toLowerCase(Locale.ROOT) : null;
            case DATE, TIMESTAMP, TIMESTAMPTZ -> moment(text.strip());
            case OTHER -> null;
        };
    }

    private static boolean isPlainInteger(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (text.charAt(at) < (at == 0 ? '1' : '0') || text.charAt(at) > '9') {
                return false;
            }
        }
        return !text.isEmpty();
    }

    private static @Nullable String number(String text) {
        return NUMBER.matcher(text).matches() ? plain(new BigDecimal(text)) : null;
    }

    private static String plain(BigDecimal number) {
        return number.stripTrailingZeros().toPlainString();
    }

    private static @Nullable String uuid(String text) {
        String hex = text.replace("-", "").replace("{", "").replace("}", "").toLowerCase(Locale.ROOT);
        if (!HEX_DIGITS.matcher(hex).matches()) {
            return null;
        }
        return new StringBuilder(hex)
                .insert(20, '-')
                .insert(16, '-')
                .insert(12, '-')
                .insert(8, '-')
                .toString();
    }

    private static @Nullable String bool(String text) {
        return switch (text) {
            case "t", "true", "y", "yes", "on", "1" -> "true";
            case "f", "false", "n", "no", "off", "0" -> "false";
            default -> null;
        };
    }

    private @Nullable String moment(String text) {
        Matcher parts = MOMENT.matcher(text);
        if (!parts.matches() || (this == TIMESTAMPTZ && parts.group(3) == null)) {
            return null;
        }
        try {
            LocalTime time =
                    this == DATE || parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2));
            ZoneOffset offset = this == TIMESTAMPTZ ? ZoneOffset.of(parts.group(3)) : ZoneOffset.UTC;
            long seconds = LocalDate.parse(parts.group(1)).toEpochSecond(time, offset);
            return plain(
                    BigDecimal.valueOf(seconds).add(BigDecimal.valueOf(time.getLong(ChronoField.NANO_OF_SECOND), 9)));
        } catch (DateTimeException e) {
            return null;
        }
    }
}
