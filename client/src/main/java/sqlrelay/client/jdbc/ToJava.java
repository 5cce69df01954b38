package sqlrelay.client.jdbc;

import java.math.BigDecimal;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.Calendar;
import java.util.TimeZone;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.Texts;
import sqlrelay.client.TimeTexts;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;

/** Makes Java objects of the database's text. A time without a zone is taken to be in the given one. */
final class ToJava {
    private ToJava() {}

    /** What {@code getObject} gives. */
    static Class<?> usualClass(ValueType type) {
        return switch (type) {
            case BOOLEAN -> Boolean.class;
            case SMALLINT, INTEGER -> Integer.class;
            case BIGINT -> Long.class;
            case DECIMAL -> BigDecimal.class;
            case REAL -> Float.class;
            case DOUBLE -> Double.class;
            case BINARY -> byte[].class;
            case DATE -> Date.class;
            case TIME, TIME_WITH_ZONE -> Time.class;
            case TIMESTAMP, TIMESTAMP_WITH_ZONE -> Timestamp.class;
            case UUID -> UUID.class;
            case UNKNOWN, CHAR, VARCHAR, TEXT, INTERVAL, JSON -> String.class;
        };
    }

    /** The type's usual class, or the text itself where that can't hold it, as with NaN or SQLite's loose types. */
    static Object natural(String text, ValueType type) {
        try {
            Class<?> usual = usualClass(type);
            if (usual == Integer.class || usual == Long.class) {
                long number = Long.parseLong(text);
                return usual == Integer.class && number == (int) number ? (Object) (int) number : (Object) number;
            }
            return as(text, usual, ZoneId.systemDefault());
        } catch (RelayError | NumberFormatException unfit) {
            return text;
        }
    }

    static Object as(String text, Class<?> type, ZoneId zone) {
        return switch (type.getName()) {
            case "java.lang.String" -> text;
            case "java.lang.Boolean", "boolean" -> Texts.toBoolean(text);
            case "java.lang.Byte", "byte" -> (byte) narrow(Texts.toLong(text), Byte.MAX_VALUE, "byte");
            case "java.lang.Short", "short" -> (short) narrow(Texts.toLong(text), Short.MAX_VALUE, "short");
            case "java.lang.Integer", "int" -> narrow(Texts.toLong(text), Integer.MAX_VALUE, "int");
            case "java.lang.Long", "long" -> Texts.toLong(text);
            case "java.lang.Float", "float" -> (float) Texts.toDouble(text);
            case "java.lang.Double", "double" -> Texts.toDouble(text);
            case "java.math.BigDecimal" -> Texts.toDecimal(text);
            case "java.math.BigInteger" -> Texts.toDecimal(text).toBigInteger();
            case "java.util.UUID" -> uuid(text);
            case "java.time.LocalDate" -> local(text).toLocalDate();
            case "java.time.LocalTime" -> local(text).toLocalTime();
            case "java.time.LocalDateTime" -> local(text);
            case "java.time.OffsetTime" -> withOffset(text, zone).toOffsetTime();
            case "java.time.OffsetDateTime" -> withOffset(text, zone);
            case "java.time.ZonedDateTime" -> withOffset(text, zone).toZonedDateTime();
            case "java.time.Instant" -> withOffset(text, zone).toInstant();
            case "java.sql.Timestamp", "java.util.Date" -> timestamp(text, zone);
            case "java.sql.Date" ->
                new Date(millis(inZone(text, zone).toLocalDate().atStartOfDay(), zone));
            case "java.sql.Time" -> new Time(millis(inZone(text, zone).with(LocalDate.EPOCH), zone));
            default -> throw new RelayError(ErrorKind.UNSUPPORTED, "a value can't be read as " + type.getName());
        };
    }

    static int narrow(long value, int max, String javaType) {
        if (value > max || value < -1L - max) {
            throw Texts.outOfRange(javaType);
        }
        return (int) value;
    }

    static ZoneId zoneOf(@Nullable Calendar calendar) {
        return calendar == null
                ? ZoneId.systemDefault()
                : calendar.getTimeZone().toZoneId();
    }

    private static UUID uuid(String text) {
        try {
            return UUID.fromString(text);
        } catch (IllegalArgumentException malformed) {
            throw Texts.notA("UUID");
        }
    }

    /** The fields as they are written, whatever the zone. */
    private static LocalDateTime local(String text) {
        return withOffset(text, ZoneOffset.UTC).toLocalDateTime();
    }

    private static OffsetDateTime withOffset(String text, ZoneId zone) {
        Temporal parsed = TimeTexts.parse(text);
        if (parsed instanceof OffsetDateTime stamp) {
            return stamp;
        } else if (parsed instanceof OffsetTime time) {
            return time.atDate(LocalDate.EPOCH);
        } else if (parsed.equals(LocalDateTime.MAX) || parsed.equals(LocalDateTime.MIN)) {
            return parsed.equals(LocalDateTime.MAX) ? OffsetDateTime.MAX : OffsetDateTime.MIN;
        }
        LocalDateTime stamp = parsed instanceof LocalDate date
                ? date.atStartOfDay()
                : parsed instanceof LocalTime time ? time.atDate(LocalDate.EPOCH) : (LocalDateTime) parsed;
        return stamp.atZone(zone).toOffsetDateTime();
    }

    private static LocalDateTime inZone(String text, ZoneId zone) {
        if (text.endsWith("infinity")) {
            throw Texts.outOfRange("java.sql's dates");
        }
        return withOffset(text, zone).atZoneSameInstant(zone).toLocalDateTime();
    }

    private static Timestamp timestamp(String text, ZoneId zone) {
        LocalDateTime fields = inZone(text, zone);
        boolean hasOffset = TimeTexts.parse(text) instanceof OffsetDateTime;
        // The old time zones take an offset that has seconds, as those before standard time do, for GMT.
        Timestamp stamp = new Timestamp(
                hasOffset
                        ? millis(local(text), ZoneOffset.UTC)
                                - 1000L * withOffset(text, zone).getOffset().getTotalSeconds()
                        : millis(fields, zone));
        stamp.setNanos(fields.get(ChronoField.NANO_OF_SECOND));
        return stamp;
    }

    /** Goes through the old calendar, which java.sql's classes show their fields by. */
    private static long millis(LocalDateTime fields, ZoneId zone) {
        return new Calendar.Builder()
                .setCalendarType("gregory")
                .setTimeZone(TimeZone.getTimeZone(zone))
                .setDate(fields.getYear(), fields.getMonthValue() - 1, fields.getDayOfMonth())
                .setTimeOfDay(
                        fields.getHour(),
                        fields.getMinute(),
                        fields.getSecond(),
                        fields.get(ChronoField.MILLI_OF_SECOND))
                .build()
                .getTimeInMillis();
    }
}
