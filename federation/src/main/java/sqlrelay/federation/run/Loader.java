package sqlrelay.federation.run;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBDataChunkWriter;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Floats;
import sqlrelay.federation.value.Numerics;
import sqlrelay.federation.value.Type;

/** Turns a source's rows into the engine's values. The usual forms of numbers and dates are read in place. */
final class Loader {
    private static final long UNUSUAL = Long.MIN_VALUE;
    private static final int DATE_LENGTH = 10;
    private static final long MICROS_IN_A_DAY = 86_400_000_000L;
    private static final Pattern MOMENT = Pattern.compile("(\\d+)-(\\d\\d)-(\\d\\d)(?: ([\\d:.]+))?( BC)?");

    private final Queue<Batch> waiting = new ArrayDeque<>();
    private final Type[] types;
    private final Dialect from;
    private final Keys[][] keys;
    private int rowsRead;
    private volatile @Nullable RuntimeException failure;

    /** For each column, the array has the key sets that it fills. */
    Loader(List<Type> types, Dialect from, Keys[][] keys) {
        this.types = types.toArray(Type[]::new);
        this.from = from;
        this.keys = keys;
    }

    List<Type> types() {
        return List.of(types);
    }

    void add(Batch batch) {
        if (batch.rows() > 0) {
            waiting.add(batch);
        }
    }

    int waitingBytes() {
        return waiting.stream().mapToInt(Batch::size).sum();
    }

    /** The error that a value ended the engine's statement with, if one did. */
    Optional<RuntimeException> failure() {
        return Optional.ofNullable(failure);
    }

    /** Moves waiting rows to the chunk, and returns their number. One of the engine's threads may call it. */
    int fill(DuckDBDataChunkWriter chunk) {
        EngineColumn[] columns = new EngineColumn[types.length];
        Arrays.setAll(columns, at -> new EngineColumn(chunk.vector(at)));
        int row = 0;
        try {
            for (int room = (int) chunk.capacity(); row < room && !waiting.isEmpty(); ) {
                Batch batch = waiting.element();
                int end = Math.min(room, row + batch.rows() - rowsRead);
                rowsRead += end - row;
                while (row < end) {
                    readRow(batch, columns, row++);
                }
                if (rowsRead == batch.rows()) {
                    waiting.remove();
                    rowsRead = 0;
                }
            }
        } catch (RuntimeException problem) {
            failure = problem;
            throw problem;
        }
        for (EngineColumn column : columns) {
            column.finish(row);
        }
        return row;
    }

    private void readRow(Batch batch, EngineColumn[] columns, int row) {
        for (int at = 0; at < types.length; at++) {
            if (!batch.next()) {
                columns[at].setNull(row);
                continue;
            }
            set(columns[at], row, batch, types[at]);
            for (Keys wanted : keys[at]) {
                if (wanted.isOpen()) {
                    wanted.add(batch.text(types[at], from));
                }
            }
        }
    }

    private void set(EngineColumn column, int row, Batch value, Type type) {
        switch (type.kind()) {
            case INT2 -> column.setShort(row, (short) integer(value, type, Short.MAX_VALUE));
            case INT4 -> column.setInt(row, (int) integer(value, type, Integer.MAX_VALUE));
            case INT8 -> column.setLong(row, integer(value, type, Long.MAX_VALUE));
            case NUMERIC -> {
                if (!type.isFixed()) {
                    column.setText(row, value.text(type, from));
                } else if (Dialect.fitsLong(type)) {
                    column.setLong(row, shortDecimal(value, type));
                } else {
                    column.setWideDecimal(row, decimal(value, type));
                }
            }
            case FLOAT4 -> column.setFloat(row, (float) Floats.parse(floatText(value, type), type));
            case FLOAT8 -> column.setDouble(row, Floats.parse(floatText(value, type), type));
            case BOOL -> column.setBoolean(row, value.text(type, from).equals("t"));
            case DATE -> column.setInt(row, days(value, type));
            case TIMESTAMP -> column.setLong(row, micros(value, type));
            case VARCHAR, TEXT -> column.setText(row, value.text());
            default -> column.setText(row, value.text(type, from));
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

    private long shortDecimal(Batch value, Type type) {
        long number = usualDecimal(value, type);
        return number != UNUSUAL ? number : decimal(value, type).unscaledValue().longValueExact();
    }

    private BigDecimal decimal(Batch value, Type type) {
        long number = usualDecimal(value, type);
        return number != UNUSUAL
                ? BigDecimal.valueOf(number, type.scale())
                : Numerics.parse(value.text(type, from)).setScale(type.scale(), RoundingMode.UNNECESSARY);
    }

    /** One that may have too many digits for its type is unusual. */
    private static long usualDecimal(Batch value, Type type) {
        return value.length() <= type.precision() + Integer.signum(type.scale())
                ? unscaled(value, type.scale())
                : UNUSUAL;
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
