package sqlrelay.daemons.endpoints.plan;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.Database;

/** Dates and times in ISO order, with any separator or none. */
final class Times {
    private static final String DAY =
            "(?<year>\\d{4})(?:\\D(?=\\d\\d?\\D\\d)|(?=\\d{4}))(?<month>\\d\\d?)\\D?(?<day>\\d\\d?+)";
    private static final String REST = "(?:[:.-]?(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?";
    private static final Pattern DATE = Pattern.compile(DAY);
    private static final Pattern TIME = Pattern.compile(
            "(?<sign>-?)(?<hour>\\d{1,3}(?=[:.-])|\\d{2,3}(?=\\d{4}(?!\\d)))[:.-]?(?<minute>\\d\\d)" + REST);
    private static final Pattern TIMESTAMP = Pattern.compile(DAY + "(?:\\D?(?<hour>\\d\\d)[:.]?(?<minute>\\d\\d)"
            + REST.replace("[:.-]", "[:.]") + " ?(?<zone>[Zz]|[+-]\\d\\d(?::?\\d\\d){0,2})?)?");
    private static final int MOST_FRACTION_DIGITS = 6;
    private static final int MYSQL_HOURS = 838;

    private Times() {}

    /** The value in its canonical form. */
    static String read(Field field, String text, Database database) {
        try {
            return switch (field.type()) {
                case DATE -> date(match(DATE, text));
                case TIME -> time(field, match(TIME, text), database);
                default -> timestamp(field, match(TIMESTAMP, text));
            };
        } catch (DateTimeException malformed) {
            throw new Misfit(
                    switch (field.type()) {
                        case DATE -> "must be a date, such as 2024-03-09";
                        case TIME -> "must be a time, such as 08:05:00";
                        default -> "must be a date and time, such as 2024-03-09 08:05:00";
                    });
        }
    }

    /** For other Unix seconds FROM_UNIXTIME gives NULL, which no row compares with. */
    static boolean isMysqlTimestamp(Value seconds) {
        double number = Double.parseDouble(new String(requireNonNull(seconds.bytes()), US_ASCII));
        return number >= 1 && number <= Integer.MAX_VALUE;
    }

    private static Matcher match(Pattern pattern, String text) {
        Matcher match = pattern.matcher(text);
        require(match.matches());
        return match;
    }

    private static String date(Matcher match) {
        require(number(match, "year") > 0);
        return LocalDate.of(number(match, "year"), number(match, "month"), number(match, "day"))
                .toString();
    }

    private static String time(Field field, Matcher match, Database database) {
        boolean isInterval = database == Database.MYSQL;
        require(isInterval || match.group("sign").isEmpty());
        return match.group("sign") + clock(field, match, isInterval ? MYSQL_HOURS : 23);
    }

    private static String timestamp(Field field, Matcher match) {
        String local = date(match) + " " + clock(field, match, 23);
        String zone = match.group("zone");
        if (zone == null) {
            return local;
        } else if (field.type() != ValueType.TIMESTAMP_WITH_ZONE) {
            throw new Misfit("keeps no time zone, so its value can't have one");
        }
        return local + ZoneOffset.of(zone.toUpperCase(Locale.ROOT));
    }

    private static String clock(Field field, Matcher match, int mostHours) {
        require(number(match, "hour") <= mostHours && number(match, "minute") < 60 && number(match, "second") < 60);
        String fraction =
                match.group("fraction") == null ? "" : match.group("fraction").replaceFirst("0+$", "");
        int digits = field.scale() < 0 ? MOST_FRACTION_DIGITS : field.scale();
        if (fraction.length() > digits) {
            throw new Misfit("takes at most " + digits + " digits after the seconds");
        }
        return String.format(
                        Locale.ROOT,
                        "%02d:%02d:%02d",
                        number(match, "hour"),
                        number(match, "minute"),
                        number(match, "second"))
                + (fraction.isEmpty() ? "" : "." + fraction);
    }

    private static int number(Matcher match, String group) {
        String digits = match.group(group);
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new DateTimeException("malformed");
        }
    }
}
