package sqlrelay.config;

import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The minutes in which a schedule's rule applies, as in {@code * * * 2-6 8:00-11:59,13:00-16:59}. */
public record Times(String text, List<List<Range>> fields) {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,4})(?::([0-5]\\d))?(?:-(\\d{1,4})(?::([0-5]\\d))?)?");
    private static final List<Field> FIELDS = List.of(
            new Field("years", 1970, 9999),
            new Field("months", 1, 12),
            new Field("days of the month", 1, 31),
            new Field("days of the week", 1, 7),
            new Field("times of day", 0, 24 * 60));
    private static final int TIME_OF_DAY = 4;

    private record Field(String name, int min, int max) {}

    /** Both ends count. */
    public record Range(int from, int to) {}

    static Times parse(String text) {
        String[] parts = text.strip().replaceAll("\\s*,\\s*", ",").split("\\s+", -1);
        if (parts.length != FIELDS.size()) {
            throw new IllegalArgumentException("expected years, months, days of the month, days of the week and times,"
                    + " as in * * * 2-6 8:00-16:59");
        }
        List<List<Range>> fields = new ArrayList<>();
        for (int index = 0; index < parts.length; index++) {
            List<Range> ranges = new ArrayList<>();
            for (String range : parts[index].split(",", -1)) {
                ranges.add(range(range, FIELDS.get(index), index == TIME_OF_DAY));
            }
            fields.add(List.copyOf(ranges));
        }
        return new Times(String.join(" ", parts), List.copyOf(fields));
    }

    public boolean includes(LocalDateTime time) {
        int[] values = {
            time.getYear(),
            time.getMonthValue(),
            time.getDayOfMonth(),
            time.getDayOfWeek().getValue() % 7 + 1,
            time.getHour() * 60 + time.getMinute()
        };
        for (int index = 0; index < values.length; index++) {
            int value = values[index];
            if (fields.get(index).stream().noneMatch(range -> range.from <= value && value <= range.to)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public String toString() {
        return text;
    }

    private static Range range(String text, Field field, boolean isTime) {
        if (text.equals("*")) {
            return new Range(field.min, field.max);
        }
        Matcher range = RANGE.matcher(text);
        if (range.matches() && (isTime || !text.contains(":"))) {
            int from = value(range, 1, isTime);
            int to = range.group(3) == null ? from : value(range, 3, isTime);
            if (field.min <= from && from <= to && to <= field.max) {
                return new Range(from, to);
            }
        }
        throw new IllegalArgumentException(
                "expected %s as *, or as values and rising ranges from %s, with commas between"
                        .formatted(field.name, isTime ? "0:00 to 23:59" : field.min + " to " + field.max));
    }

    private static int value(Matcher range, int group, boolean isTime) {
        int number = Integer.parseInt(range.group(group));
        String minutes = range.group(group + 1);
        return isTime ? number * 60 + (minutes == null ? 0 : Integer.parseInt(minutes)) : number;
    }
}
