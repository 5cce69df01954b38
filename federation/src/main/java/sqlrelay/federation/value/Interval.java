package sqlrelay.federation.value;

import java.time.LocalDateTime;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An interval in whole units, which the relay can add to a date without asking a server. */
public record Interval(long months, long days, long seconds) {
    private static final Pattern PART = Pattern.compile(
            "\\G\\s*([+-]?\\d{1,6})\\s*(year|month|mon|week|day|hour|minute|min|second|sec)s?(?![a-z])");

    /** Reads texts such as {@code 1 year 3 days}; gives nothing for any other form. */
    public static Optional<Interval> parse(String text) {
        String words = text.strip().toLowerCase(Locale.ROOT);
        Matcher part = PART.matcher(words);
        Set<String> units = new HashSet<>();
        long months = 0;
        long days = 0;
        long seconds = 0;
        int end = -1;
        while (part.find() && units.add(part.group(2).substring(0, 3))) {
            long count = Long.parseLong(part.group(1));
            switch (part.group(2)) {
                case "year" -> months += 12 * count;
                case "month", "mon" -> months += count;
                case "week" -> days += 7 * count;
                case "day" -> days += count;
                case "hour" -> seconds += 3600 * count;
                case "minute", "min" -> seconds += 60 * count;
                default -> seconds += count;
            }
            end = part.end();
        }
        return end == words.length() ? Optional.of(new Interval(months, days, seconds)) : Optional.empty();
    }

    public Interval negated() {
        return new Interval(-months, -days, -seconds);
    }

    public LocalDateTime after(LocalDateTime moment) {
        return moment.plusMonths(months).plusDays(days).plusSeconds(seconds);
    }

    /** An expression that both PostgreSQL and the engine read. */
    public String sql() {
        StringJoiner sum = new StringJoiner(" + ", "(", ")").setEmptyValue("INTERVAL '0 days'");
        new TreeMap<>(Map.of("months", months, "days", days, "seconds", seconds)).forEach((unit, count) -> {
            if (count != 0) {
                sum.add("INTERVAL '" + count + " " + unit + "'");
            }
        });
        return sum.toString();
    }
}
