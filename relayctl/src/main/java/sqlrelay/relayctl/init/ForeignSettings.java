package sqlrelay.relayctl.init;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.relayctl.init.ForeignFile.Line;

/** Another pooler's settings. It remembers which were taken, so that none is dropped without a word. */
final class ForeignSettings {
    private static final Pattern TIME = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?) *(ms|s|min|h|d|)");
    private static final Map<String, Long> MILLIS = Map.of("ms", 1L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    private record Entry(String value, Line line) {}

    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private final Set<String> taken = new HashSet<>();

    void put(String key, String value, Line line) {
        entries.put(key.strip().toLowerCase(Locale.ROOT), new Entry(value, line));
    }

    Set<String> keys() {
        return entries.keySet();
    }

    /** The value, unless it is missing or empty. This doesn't count as taking it. */
    Optional<String> peek(String key) {
        return Optional.ofNullable(entries.get(key)).map(Entry::value).filter(value -> !value.isEmpty());
    }

    Optional<String> text(String key) {
        taken.add(key);
        return peek(key);
    }

    Optional<String> word(String key) {
        return text(key).map(value -> value.toLowerCase(Locale.ROOT));
    }

    /** One of the choices, in lower case. */
    Optional<String> choice(String key, String... choices) {
        Optional<String> word = word(key);
        if (word.isPresent() && !List.of(choices).contains(word.get())) {
            throw line(key).fault("one of " + String.join(", ", choices) + " for " + key);
        }
        return word;
    }

    List<String> list(String key) {
        return Arrays.stream(text(key).orElse("").split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** A path, made absolute from the folder of the file that gives it. */
    Optional<String> path(String key) {
        return text(key)
                .map(value ->
                        line(key).file().toAbsolutePath().resolveSibling(value).toString());
    }

    Optional<Integer> number(String key) {
        return text(key).map(value -> {
            if (!value.matches("\\d{1,9}")) {
                throw line(key).fault("a whole number for " + key);
            }
            return Integer.valueOf(value);
        });
    }

    /** A time, rounded up to whole seconds. */
    Optional<Long> seconds(String key) {
        return word(key).map(value -> {
            Matcher time = TIME.matcher(value);
            if (!time.matches()) {
                throw line(key).fault("a number of seconds for " + key);
            }
            return new BigDecimal(time.group(1))
                    .multiply(BigDecimal.valueOf(MILLIS.getOrDefault(time.group(2), 1000L), 3))
                    .setScale(0, RoundingMode.UP)
                    .longValue();
        });
    }

    Line line(String key) {
        return Optional.ofNullable(entries.get(key)).orElseThrow().line();
    }

    /** A line for each setting that has a value and was never taken. */
    List<String> leftOver() {
        return entries.keySet().stream()
                .filter(key -> !taken.contains(key) && peek(key).isPresent())
                .map(key -> line(key).place() + ": " + key)
                .toList();
    }
}
