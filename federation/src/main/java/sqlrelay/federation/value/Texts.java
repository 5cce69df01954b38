package sqlrelay.federation.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Values as PostgreSQL writes them, which is the form in which they pass between servers, the planner and clients. */
public final class Texts {
    private static final Pattern INTEGER = Pattern.compile("[+-]?\\d++");
    private static final String CLOCK = "(\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,6}0*)?)?)";
    private static final Pattern TIME = Pattern.compile(CLOCK);
    private static final Pattern MOMENT =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T]" + CLOCK + ")? ?(Z|[+-]\\d\\d(?::\\d\\d)?)?");
    private static final Pattern UUID_FORM = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern HEX = Pattern.compile("\\\\x(?:\\p{XDigit}{2})*+");
    private static final Set<String> TRUE = Set.of("t", "tr", "tru", "true", "y", "ye", "yes", "on", "1");
    private static final Set<String> FALSE = Set.of("f", "fa", "fal", "fals", "false", "n", "no", "of", "off", "0");
    private static final int NANOSECOND_DIGITS = 9;
    /** No numeric has more digits, and reading them takes time in proportion to the square of their number. */
    private static final int LONGEST_NUMBER = 150_000;

    private Texts() {}

    /**
     * What PostgreSQL makes of this input; nothing if the form is one that only a server can read. A moment with a zone
     * comes out in UTC, which is also the zone assumed.
     */
    public static Optional<String> read(String input, Type type) {
        String text = type.isString() ? input : input.strip();
        if (type.isNumber() && text.length() > LONGEST_NUMBER) {
            throw Errors.outOfRange("value overflows numeric format");
        }
        try {
            return Optional.ofNullable(
                    switch (type.kind()) {
                        case BOOL -> bool(text.toLowerCase(Locale.ROOT));
                        case INT2, INT4, INT8 -> integer(text, type);
                        case NUMERIC -> numeric(text);
                        case FLOAT4, FLOAT8 -> Floats.text(Floats.parse(text, type), type);
                        case BPCHAR, VARCHAR, TEXT, UNKNOWN -> input;
                        case DATE, TIMESTAMP, TIMESTAMPTZ -> moment(text, type);
                        case TIME -> TIME.matcher(text).matches() ? of(LocalTime.parse(text)) : null;
                        case UUID -> UUID_FORM.matcher(input).matches() ? input.toLowerCase(Locale.ROOT) : null;
                        case BYTEA -> HEX.matcher(input).matches() ? input.toLowerCase(Locale.ROOT) : null;
                        case INTERVAL, OTHER -> null;
                    });
        } catch (NumberFormatException noNumber) {
            throw Errors.of("22P02", "invalid input syntax for type %s: \"%s\"".formatted(type.sql(), input));
        } catch (DateTimeException unusual) {
            return Optional.empty(); // A server takes some of these, such as 24:00:00.
        }
    }

    public static String of(LocalDateTime moment) {
        if (moment.getYear() < 1 || moment.getYear() > 9999) {
            throw Errors.unsupported("computing a date in the year " + moment.getYear());
        }
        return moment.toLocalDate() + " " + of(moment.toLocalTime());
    }

    public static String ofBytes(byte[] bytes) {
        return "\\x" + HexFormat.of().formatHex(bytes);
    }

    /** The value in a session's form, where bytea is raw. */
    public static byte[] toSession(String text, Type type) {
        return type.is(Type.Kind.BYTEA) ? HexFormat.of().parseHex(text, 2, text.length()) : text.getBytes(UTF_8);
    }

    /** A value that the engine has cast to text. */
    public static String fromEngine(String text, Type type) {
        return switch (type.kind()) {
            case BOOL -> text.substring(0, 1);
            case FLOAT4, FLOAT8 -> Floats.text(Floats.parse(text, type), type);
            case DATE, TIMESTAMP -> text.contains("(") ? text.replace(" (BC)", "") + " BC" : text;
            default -> text;
        };
    }

    /** A text that the engine can cast to the type. */
    public static String toEngine(String text, Type type) {
        return type.isMoment() && !type.is(Type.Kind.TIMESTAMPTZ) && text.endsWith(" BC")
                ? text.replaceFirst("^(\\S+)(.*) BC$", "$1 (BC)$2")
                : text;
    }

    public static String withoutPadding(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }

    public static String padded(String text, int length) {
        return text + " ".repeat(Math.max(0, length - text.codePointCount(0, text.length())));
    }

    /** The text in a column of a declared length, which only spaces may exceed. */
    public static String fitted(String text, Type column) {
        int length = column.precision();
        if (text.codePointCount(0, text.length()) <= length) {
            return text;
        }
        int end = text.offsetByCodePoints(0, length);
        if (withoutPadding(text).length() > end) {
            throw Errors.of("22001", "value too long for type %s(%d)".formatted(column.sql(), length));
        }
        return text.substring(0, end);
    }

    private static String bool(String text) {
        if (!TRUE.contains(text) && !FALSE.contains(text)) {
            throw new NumberFormatException(text);
        }
        return TRUE.contains(text) ? "t" : "f";
    }

    private static String integer(String text, Type type) {
        if (!INTEGER.matcher(text).matches()) {
            throw new NumberFormatException(text);
        }
        BigInteger value = new BigInteger(text);
        int bits = type.is(Type.Kind.INT2) ? Short.SIZE : type.is(Type.Kind.INT4) ? Integer.SIZE : Long.SIZE;
        if (value.bitLength() >= bits) {
            throw Errors.outOfRange("value \"%s\" is out of range for type %s".formatted(text, type.sql()));
        }
        return value.toString();
    }

    private static String numeric(String text) {
        return Numerics.isFinite(text)
                ? Numerics.text(new BigDecimal(text))
                : Floats.text(Floats.parse(text, Type.FLOAT8), Type.FLOAT8);
    }

    private static @Nullable String moment(String text, Type type) {
        Matcher parts = MOMENT.matcher(text);
        if (!parts.matches() || text.startsWith("0000")) {
            return null;
        }
        LocalDateTime local = LocalDate.parse(parts.group(1))
                .atTime(parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2)));
        if (type.is(Type.Kind.TIMESTAMPTZ)) {
            int offset =
                    parts.group(3) == null ? 0 : ZoneOffset.of(parts.group(3)).getTotalSeconds();
            return of(local.minusSeconds(offset)) + "+00";
        }
        return type.is(Type.Kind.DATE) ? parts.group(1) : of(local);
    }

    private static String of(LocalTime time) {
        String seconds = time.withNano(0) + (time.getSecond() == 0 ? ":00" : "");
        BigDecimal fraction = BigDecimal.valueOf(time.getNano(), NANOSECOND_DIGITS);
        return seconds + fraction.stripTrailingZeros().toPlainString().substring(1);
    }
}
