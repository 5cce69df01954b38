package sqlrelay.daemons.frontend.postgres.neutral;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.pgwire.PgType;

/** Dates and times, between ISO text and PostgreSQL's binary forms, which count from the year 2000. */
final class DateTimes {
    private static final LocalDateTime EPOCH = LocalDateTime.of(2000, 1, 1, 0, 0);
    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final Pattern FORM = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)?[ T]?(\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?)? ?(Z|[+-]\\d\\d(?::?\\d\\d){0,2})?");
    private static final int DATE = 1;
    private static final int TIME = 2;
    private static final int ZONE = 3;
    private static final int MAX_LENGTH = 40;

    private DateTimes() {}

    /** Whether this is a date or a time with an offset. */
    static boolean hasZone(byte[] text) {
        if (text.length > MAX_LENGTH) {
            return false;
        }
        Matcher parts = FORM.matcher(new String(text, ISO_8859_1));
        return parts.matches() && parts.group(ZONE) != null && (parts.group(DATE) != null || parts.group(TIME) != null);
    }

    /** Keeps only the parts that the type has, as PostgreSQL does: pgjdbc sends an offset with every date. */
    static String fit(String text, ValueType type) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches() || parts.group(type == ValueType.TIME ? TIME : DATE) == null) {
            return text;
        }
        if (type == ValueType.TIME) {
            return parts.group(TIME);
        }
        return type == ValueType.DATE || parts.group(TIME) == null
                ? parts.group(DATE)
                : parts.group(DATE) + " " + parts.group(TIME);
    }

    static void write(String text, PgType type, ByteBuf out) {
        if (text.equals("infinity") || text.equals("-infinity")) {
            writeInfinity(text.startsWith("-"), type, out);
            return;
        }
        Matcher parts = FORM.matcher(text);
        boolean isTime = type == PgType.TIME || type == PgType.TIMETZ;
        if (!parts.matches() || parts.group(isTime ? TIME : DATE) == null) {
            throw new IllegalArgumentException("not a date or time");
        }
        LocalTime time = parts.group(TIME) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(TIME));
        int offset =
                parts.group(ZONE) == null ? 0 : ZoneOffset.of(parts.group(ZONE)).getTotalSeconds();
        long micros = time.toNanoOfDay() / 1000;
        long days = isTime
                ? 0
                : LocalDate.parse(parts.group(DATE)).toEpochDay()
                        - EPOCH.toLocalDate().toEpochDay();
        switch (type) {
            case DATE -> out.writeInt((int) days);
            case TIME -> out.writeLong(micros);
            case TIMETZ -> out.writeLong(micros).writeInt(-offset);
            case TIMESTAMP -> out.writeLong(TimeUnit.DAYS.toMicros(days) + micros);
            default -> out.writeLong(TimeUnit.DAYS.toMicros(days) + micros - offset * MICROS_PER_SECOND);
        }
    }

    static String read(ByteBuffer in, PgType type) {
        return switch (type) {
            case DATE -> date(EPOCH.toLocalDate().plusDays(in.getInt()));
            case TIME -> time(in.getLong());
            case TIMETZ ->
                time(in.getLong())
                        + ZoneOffset.ofTotalSeconds(-in.getInt()).getId().replace("Z", "+00:00");
            case TIMESTAMP -> timestamp(in.getLong());
            case TIMESTAMPTZ -> timestamp(in.getLong()) + "+00:00";
            default -> interval(in.getLong(), in.getInt(), in.getInt());
        };
    }

    private static void writeInfinity(boolean isPast, PgType type, ByteBuf out) {
        switch (type) {
            case DATE -> out.writeInt(isPast ? Integer.MIN_VALUE : Integer.MAX_VALUE);
            case TIMESTAMP, TIMESTAMPTZ -> out.writeLong(isPast ? Long.MIN_VALUE : Long.MAX_VALUE);
            default -> throw new IllegalArgumentException("not a time");
        }
    }

    private static String timestamp(long micros) {
        long day = TimeUnit.DAYS.toMicros(1);
        return date(EPOCH.toLocalDate().plusDays(Math.floorDiv(micros, day))) + " " + time(Math.floorMod(micros, day));
    }

    private static String date(LocalDate date) {
        if (date.getYear() < 1 || date.getYear() > 9999) {
            throw Errors.of("22008", "only dates in the years 1 to 9999 can be passed to this database");
        }
        return date.toString();
    }

    private static String time(long micros) {
        return DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(Math.multiplyExact(micros, 1000)));
    }

    private static String interval(long micros, int days, int months) {
        return months + " mons " + days + " days "
                + BigDecimal.valueOf(micros, 6).toPlainString() + " secs";
    }
}
