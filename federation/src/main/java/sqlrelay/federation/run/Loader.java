package sqlrelay.federation.run;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBAppender;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Floats;
import sqlrelay.federation.value.Numerics;
import sqlrelay.federation.value.Type;

/** Appends a source's rows to one of the engine's tables. The usual forms of numbers and dates are read in place. */
final class Loader {
    private static final long UNUSUAL = Long.MIN_VALUE;
    private static final int DATE_LENGTH = 10;
    private static final long MICROS_IN_A_DAY = 86_400_000_000L;
    private static final Pattern MOMENT = Pattern.compile("(\\d+)-(\\d\\d)-(\\d\\d)(?: ([\\d:.]+))?( BC)?");

    private final DuckDBAppender appender;
    private final Type[] types;
    private final Dialect from;
    private final Keys[][] keys;

    /** For each column, the array has the key sets that it fills. */
    Loader(DuckDBAppender appender, List<Type> types, Dialect from, Keys[][] keys) {
        this.appender = appender;
        this.types = types.toArray(Type[]::new);
        this.from = from;
        this.keys = keys;
    }

    void load(Batch batch) {
        try {
            for (int row = 0; row < batch.rows(); row++) {
                appender.beginRow();
                for (int column = 0; column < types.length; column++) {
                    if (!batch.next()) {
                        appender.appendNull();
                        continue;
                    }
                    append(batch, types[column]);
                    for (Keys wanted : keys[column]) {
                        if (wanted.isOpen()) {
                            wanted.add(batch.text(types[column], from));
                        }
                    }
                }
                appender.endRow();
            }
        } catch (SQLException failure) {
            throw EngineErrors.of(failure);
        }
    }

    private void append(Batch value, Type type) throws SQLException {
        switch (type.kind()) {
            case INT2 -> appender.append((short) integer(value, type, Short.MAX_VALUE));
            case INT4 -> appender.append((int) integer(value, type, Integer.MAX_VALUE));
            case INT8 -> appender.append(integer(value, type, Long.MAX_VALUE));
            case NUMERIC -> numeric(value, type);
            case FLOAT4 -> appender.append((float) Floats.parse(floatText(value, type), type));
            case FLOAT8 -> appender.append(Floats.parse(floatText(value, type), type));
            case BOOL -> appender.append(value.text(type, from).equals("t"));
            case DATE -> appender.appendEpochDays(days(value, type));
            case TIMESTAMP -> appender.appendEpochMicros(micros(value, type));
            case VARCHAR, TEXT -> appender.append(value.text());
            default -> appender.append(value.text(type, from));
        }
    }

    private String floatText(Batch value, Type type) {
        String text = value.text();
        return Numerics.isFinite(text) ? text : value.text(type, from);
    }

    private long integer(Batch value, Type type, long most) {
        long number = unscaled(value, 0);
        return number != UNUSUAL && Math.abs(number) <= most ? number : Long.parseLong(value.text(type, from));
    }

    private void numeric(Batch value, Type type) throws SQLException {
        if (!type.isFixed()) {
            appender.append(value.text(type, from));
            return;
        }
        long number = unscaled(value, type.scale());
        boolean isUsual = number != UNUSUAL && value.length() <= type.precision() + 1;
        if (isUsual && Dialect.fitsLong(type)) {
            appender.appendDecimal(number);
        } else {
            appender.append(
                    isUsual
                            ? BigDecimal.valueOf(number, type.scale())
                            : Numerics.parse(value.text(type, from)).setScale(type.scale(), RoundingMode.UNNECESSARY));
        }
    }

    /** The digits of a number that has exactly this many after its point. */
    private static long unscaled(Batch value, int scale) {
        byte[] bytes = value.array();
        int end = value.start() + value.length();
        int point = scale == 0 ? -1 : end - scale - 1;
        boolean isNegative = value.length() > 1 && bytes[value.start()] == '-';
        if (value.length() <= scale || value.length() > Dialect.LONG_DIGITS || (point >= 0 && bytes[point] != '.')) {
            return UNUSUAL;
        }
        long number = 0;
        for (int at = value.start() + (isNegative ? 1 : 0); at < end; at++) {
            int digit = bytes[at] - '0';
            if (digit >= 0 && digit <= 9) {
                number = number * 10 + digit;
            } else if (at != point) {
                return UNUSUAL;
            }
        }
        return isNegative ? -number : number;
    }

    private int days(Batch value, Type type) {
        long usual = value.length() == DATE_LENGTH ? usualDays(value) : UNUSUAL;
        if (usual != UNUSUAL) {
            return (int) usual;
        }
        String text = value.text(type, from);
        return text.endsWith("y")
                ? (text.startsWith("-") ? -1 : 1) * Integer.MAX_VALUE
                : (int) moment(text).toLocalDate().toEpochDay();
    }

    private long micros(Batch value, Type type) {
        long days = value.length() >= 19 && value.length() <= 26 ? usualDays(value) : UNUSUAL;
        if (days != UNUSUAL
                && from != Dialect.SQLITE
                && from != Dialect.STANDARD
                && value.array()[value.start() + value.length() - 1] != 'C') {
            long seconds = digits(value, 11, 2) * 3600L + digits(value, 14, 2) * 60L + digits(value, 17, 2);
            long fraction = 0;
            for (int at = 20; at < 26; at++) {
                fraction = fraction * 10 + (at < value.length() ? digits(value, at, 1) : 0);
            }
            return days * MICROS_IN_A_DAY + seconds * 1_000_000 + fraction;
        }
        String text = value.text(type, from);
        return text.endsWith("y")
                ? (text.startsWith("-") ? -1 : 1) * Long.MAX_VALUE
                : ChronoUnit.MICROS.between(LocalDate.EPOCH.atStartOfDay(), moment(text));
    }

    private static long usualDays(Batch value) {
        int year = digits(value, 0, 4);
        int month = digits(value, 5, 2);
        int day = digits(value, 8, 2);
        boolean isUsual = year > 0
                && month > 0
                && month <= 12
                && day > 0
                && value.array()[value.start() + 4] == '-'
                && value.array()[value.start() + 7] == '-'
                && (day <= 28 || day <= LocalDate.of(year, month, 1).lengthOfMonth());
        return isUsual ? LocalDate.of(year, month, day).toEpochDay() : UNUSUAL;
    }

    /** Negative if one is no digit. */
    private static int digits(Batch value, int offset, int count) {
        int number = 0;
        for (int at = value.start() + offset; at < value.start() + offset + count; at++) {
            int digit = value.array()[at] - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            number = number * 10 + digit;
        }
        return number;
    }

    private static LocalDateTime moment(String text) {
        Matcher parts = MOMENT.matcher(text);
        if (!parts.matches()) {
            throw Errors.unsupported("the date \"" + text + "\"");
        }
        int year = Integer.parseInt(parts.group(1));
        return LocalDate.of(
                        parts.group(5) == null ? year : 1 - year,
                        Integer.parseInt(parts.group(2)),
                        Integer.parseInt(parts.group(3)))
                .atTime(parts.group(4) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(4)));
    }
}
