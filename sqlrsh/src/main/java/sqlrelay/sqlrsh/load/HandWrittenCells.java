package sqlrelay.sqlrsh.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;

/**
 * Rules for a file from anywhere. They refuse the spellings that a database would guess at (01/02/2024), round, or, in SQLite,
 * store as text (1.234,50).
 */
final class HandWrittenCells {
    private static final int SHOWN = 40;
    private static final Pattern WHOLE = Pattern.compile("([-+]?\\d++)(\\.0*+)?");
    private static final Pattern NUMBER =
            Pattern.compile("(?i)[-+]?((\\d++\\.?+\\d*+|\\.\\d++)(e[-+]?\\d++)?|inf(inity)?)|nan");
    private static final Pattern ISO_DATE = Pattern.compile("(?is)\\d{4,7}-\\d\\d-\\d\\d([ T].*)?|-?infinity");

    private HandWrittenCells() {}

    static CellRule forType(ValueType type) {
        return switch (type) {
            case BINARY -> CellRule.HEX;
            case SMALLINT, INTEGER, BIGINT ->
                trimmed(text -> require(WHOLE, text, "a whole number", "Write digits alone, as in -1234.")
                        .group(1));
            case DECIMAL, REAL, DOUBLE ->
                matching(
                        NUMBER, "a plain number", "Write digits with a decimal point and nothing else, as in -1234.5.");
            case DATE, TIMESTAMP, TIMESTAMP_WITH_ZONE ->
                matching(
                        ISO_DATE, "a date in ISO order", "Write the year first, as in 2024-03-09 or 2024-03-09 08:05.");
            case BOOLEAN, TIME, TIME_WITH_ZONE, INTERVAL, UUID -> trimmed(UnaryOperator.identity());
            case UNKNOWN, CHAR, VARCHAR, TEXT, JSON -> CellRule.TEXT;
        };
    }

    private static CellRule matching(Pattern form, String what, String hint) {
        return trimmed(text -> require(form, text, what, hint).group());
    }

    private static Matcher require(Pattern form, String text, String what, String hint) {
        Matcher matcher = form.matcher(text);
        if (!matcher.matches()) {
            String shown = text.length() > SHOWN ? text.substring(0, SHOWN) + "..." : text;
            throw new RelayError(ErrorKind.INVALID_INPUT, "\"" + shown + "\" is not " + what, "", hint);
        }
        return matcher;
    }

    /** These types have no empty value, so {@code ""} from a program that quotes every cell can only be NULL. */
    private static CellRule trimmed(UnaryOperator<String> check) {
        return (bytes, offset, length, load) -> {
            String text = new String(bytes, offset, length, UTF_8).strip();
            load.add(text.isEmpty() ? null : check.apply(text));
        };
    }
}
