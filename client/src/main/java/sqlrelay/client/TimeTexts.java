package sqlrelay.client;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/** Dates and times to and from the text that {@link ValueType} describes. */
public final class TimeTexts {
    private static final Pattern FORM = Pattern.compile("(?:(?<year>\\d{4,9})-(?<month>\\d\\d)-(?<day>\\d\\d)[ T]?)?"
            + "(?:(?<time>\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?)"
            + " ?(?<zone>[+-]\\d\\d(?::?\\d\\d){0,2}|(?!BC$)[A-Z][\\w/+-]*)?)?(?<era> ?BC)?");

    private TimeTexts() {}

    /**
     * The {@link LocalDate}, {@link LocalTime}, {@link LocalDateTime}, {@link OffsetTime} or {@link OffsetDateTime}
     * that the text holds. PostgreSQL's infinities are {@link LocalDateTime#MAX} and {@link LocalDateTime#MIN}.
     */
    public static Temporal parse(String text) {
        if (text.equals("infinity") || text.equals("-infinity")) {
            return text.startsWith("-") ? LocalDateTime.MIN : LocalDateTime.MAX;
        }
        Matcher parts = FORM.matcher(text);
        try {
            if (parts.matches() && parts.group("time") != null) {
                return withTime(parts);
            }
            if (parts.matches() && parts.group("year") != null) {
                return date(parts);
            }
        } catch (DateTimeException impossibleDate) {
            throw Texts.notA("date or time that Java can hold");
        }
        throw Texts.notA("date or time");
    }

    public static Value toValue(Temporal moment) {
        if (moment instanceof LocalDate date) {
            return dated(ValueType.DATE, date, "");
        } else if (moment instanceof LocalTime time) {
            return Value.of(ValueType.TIME, text(time));
        } else if (moment instanceof OffsetTime time) {
            return Value.of(ValueType.TIME_WITH_ZONE, text(time.toLocalTime()) + text(time.getOffset()));
        } else if (moment instanceof LocalDateTime stamp) {
            return dated(ValueType.TIMESTAMP, stamp.toLocalDate(), " " + text(stamp.toLocalTime()));
        } else if (moment instanceof OffsetDateTime stamp) {
            String time = " " + text(stamp.toLocalTime()) + text(stamp.getOffset());
            return dated(ValueType.TIMESTAMP_WITH_ZONE, stamp.toLocalDate(), time);
        } else if (moment instanceof ZonedDateTime stamp) {
            return toValue(stamp.toOffsetDateTime());
        } else if (moment instanceof Instant instant) {
            return toValue(instant.atOffset(ZoneOffset.UTC));
        }
        throw new RelayError(ErrorKind.UNSUPPORTED, "a " + moment.getClass().getName() + " has no SQL type");
    }

    private static Temporal withTime(Matcher parts) {
        String clock = parts.group("time");
        LocalTime time = clock.equals("24:00:00") ? LocalTime.MAX : LocalTime.parse(clock);
        String zone = parts.group("zone");
        if (parts.group("year") == null) {
            return zone == null
                    ? time
                    : time.atOffset(ZoneId.of(zone).getRules().getOffset(Instant.now()));
        }
        LocalDateTime stamp = date(parts).atTime(time);
        return zone == null ? stamp : stamp.atZone(ZoneId.of(zone)).toOffsetDateTime();
    }

    private static LocalDate date(Matcher parts) {
        int year = Integer.parseInt(parts.group("year"));
        return LocalDate.of(
                parts.group("era") == null ? year : 1 - year,
                Integer.parseInt(parts.group("month")),
                Integer.parseInt(parts.group("day")));
    }

    private static Value dated(ValueType type, LocalDate date, String time) {
        if (date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN)) {
            return Value.of(type, date.getYear() > 0 ? "infinity" : "-infinity");
        }
        int year = date.getYear();
        String day = String.format(
                Locale.ROOT, "%04d-%02d-%02d", year > 0 ? year : 1 - year, date.getMonthValue(), date.getDayOfMonth());
        return Value.of(type, day + time + (year > 0 ? "" : " BC"));
    }

    private static String text(LocalTime time) {
        return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }

    private static String text(ZoneOffset offset) {
        return offset.getTotalSeconds() == 0 ? "+00:00" : offset.getId();
    }
}
