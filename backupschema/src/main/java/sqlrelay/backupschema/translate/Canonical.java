package sqlrelay.backupschema.translate;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;

/** One text for each value, whichever database wrote it, so that two databases' values can be compared. */
final class Canonical {
    private static final Pattern STAMP = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?) ?(Z|[-+][\\d:]{2,8})?)?");
    private static final Pattern NUMBER =
            Pattern.compile("[-+]?(\\d{1,2000}\\.?\\d{0,2000}|\\.\\d{1,2000})([eE][-+]?\\d{1,3})?");
    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");
    private static final int SHOWN = 40;

    private Canonical() {}

    /** Throws for a value that only its own kind of database has, such as a zero date. */
    static String of(ValueType type, String text) {
        try {
            return switch (type) {
                case BOOLEAN -> truth(text);
                case SMALLINT, INTEGER, BIGINT -> Long.toString(Long.parseLong(text));
                case DECIMAL ->
                    new BigDecimal(number(text)).stripTrailingZeros().toPlainString();
                case REAL -> NOT_FINITE.contains(text) ? text : Float.toString(Float.parseFloat(number(text)) + 0f);
                case DOUBLE ->
                    NOT_FINITE.contains(text) ? text : Double.toString(Double.parseDouble(number(text)) + 0d);
                case DATE -> date(stamp(text, false));
                case TIME -> DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.parse(text));
                case TIMESTAMP, TIMESTAMP_WITH_ZONE ->
                    DateTimeFormatter.ISO_LOCAL_DATE_TIME
                            .format(stamp(text, type != ValueType.TIMESTAMP))
                            .replace('T', ' ');
                case CHAR -> withoutPadding(text);
                case UUID -> text.toLowerCase(Locale.ROOT);
                case VARCHAR, TEXT, BINARY, JSON, UNKNOWN, INTERVAL, TIME_WITH_ZONE -> text;
            };
        } catch (IllegalArgumentException | DateTimeException unfit) {
            String shown = text.length() > SHOWN ? text.substring(0, SHOWN) + "..." : text;
            throw refusal("\"%s\" is no %s that other databases have"
                    .formatted(shown, type.name().toLowerCase(Locale.ROOT).replace('_', ' ')));
        }
    }

    static int secondDigits(ValueType type, String canonical) {
        boolean hasSeconds =
                type == ValueType.TIME || type == ValueType.TIMESTAMP || type == ValueType.TIMESTAMP_WITH_ZONE;
        return hasSeconds && canonical.contains(".") ? canonical.length() - canonical.indexOf('.') - 1 : 0;
    }

    static RelayError refusal(String why) {
        return new RelayError(ErrorKind.INVALID_INPUT, why);
    }

    private static String truth(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "t", "true", "1" -> "1";
            case "f", "false", "0" -> "0";
            default -> throw new IllegalArgumentException();
        };
    }

    private static String number(String text) {
        if (!NUMBER.matcher(text).matches()) {
            throw new IllegalArgumentException();
        }
        return text;
    }

    private static String date(LocalDateTime midnight) {
        if (!midnight.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw new IllegalArgumentException();
        }
        return midnight.toLocalDate().toString();
    }

    /** An instant is given in UTC, which is also what one without an offset is taken to be in. */
    private static LocalDateTime stamp(String text, boolean isInstant) {
        Matcher parts = STAMP.matcher(text);
        if (!parts.matches() || (parts.group(3) != null && !isInstant)) {
            throw new IllegalArgumentException();
        }
        LocalDateTime stamp = LocalDate.parse(parts.group(1))
                .atTime(parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2)))
                .minusSeconds(
                        parts.group(3) == null
                                ? 0
                                : ZoneOffset.of(parts.group(3)).getTotalSeconds());
        if (stamp.getYear() < 1 || stamp.getYear() > 9999) {
            throw new IllegalArgumentException();
        }
        return stamp;
    }

    private static String withoutPadding(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }
}
