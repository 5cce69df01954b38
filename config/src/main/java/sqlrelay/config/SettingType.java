package sqlrelay.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * How an attribute's text becomes a value.
 *
 * @param name a word or two for the manual
 * @param choices every value, for a type that has few
 * @param parser throws {@link IllegalArgumentException} with what it expected, never quoting the text
 */
public record SettingType<T>(String name, List<String> choices, Function<String, T> parser) {
    private static final Set<String> YES = Set.of("yes", "true", "on", "y", "t", "1");
    private static final Set<String> NO = Set.of("no", "false", "off", "n", "f", "0");
    private static final Pattern SECONDS_TEXT = Pattern.compile("-1|\\d{1,10}(\\.\\d{1,3})?");

    public static final SettingType<String> TEXT = of("text", text -> text);
    /** The loader resolves a relative path against the folder of the file that holds it. */
    public static final SettingType<String> PATH = of("path", String::strip);

    public static final SettingType<String> PATTERN = of("regular expression", SettingType::pattern);
    public static final SettingType<Boolean> FLAG = new SettingType<>("flag", List.of("yes", "no"), SettingType::flag);
    /** -1, the original's "never", reads as zero. */
    public static final SettingType<Duration> SECONDS = of("seconds", SettingType::seconds);

    public static final SettingType<Instant> MOMENT = of("date and time", SettingType::moment);
    public static final SettingType<List<String>> LIST = of("list", SettingType::list);
    public static final SettingType<ConnectString> CONNECT_STRING = of("connect string", ConnectString::parse);

    static <T> SettingType<T> of(String name, Function<String, T> parser) {
        return new SettingType<>(name, List.of(), parser);
    }

    static SettingType<Integer> atLeast(int min) {
        return number(min, Integer.MAX_VALUE);
    }

    static SettingType<Integer> number(int min, int max) {
        return of("number", text -> {
            String digits = text.strip();
            if (!digits.matches("[+-]?\\d{1,18}")) {
                throw new IllegalArgumentException("expected a whole number");
            }
            long value = Long.parseLong(digits);
            if (value < min || value > max) {
                throw new IllegalArgumentException("expected a whole number from " + min + " to " + max);
            }
            return (int) value;
        });
    }

    static SettingType<String> oneOf(String... choices) {
        List<String> words = List.of(choices);
        return new SettingType<>("choice", words, text -> {
            if (!words.contains(word(text))) {
                throw new IllegalArgumentException("expected " + Names.either(words));
            }
            return word(text);
        });
    }

    /** The constants in lower case, with dashes for underscores. */
    static <E extends Enum<E>> SettingType<E> oneOf(Class<E> constants) {
        E[] values = constants.getEnumConstants();
        SettingType<String> words = oneOf(Arrays.stream(values)
                .map(value -> word(value.name()).replace('_', '-'))
                .toArray(String[]::new));
        return new SettingType<>(words.name, words.choices, text -> values[words.choices.indexOf(words.parse(text))]);
    }

    /** This type, also taking older words for its values. */
    SettingType<T> withSynonyms(Map<String, String> synonyms) {
        return new SettingType<>(name, choices, text -> parse(synonyms.getOrDefault(word(text), text)));
    }

    /** This type, answering values that only the original has with the way forward. */
    SettingType<T> without(Map<String, String> waysForward) {
        return new SettingType<>(name, choices, text -> {
            String wayForward = waysForward.get(word(text));
            if (wayForward != null) {
                throw new IllegalArgumentException(wayForward);
            }
            return parse(text);
        });
    }

    public T parse(String text) {
        return parser.apply(text);
    }

    static boolean isYes(String text) {
        return YES.contains(word(text));
    }

    static boolean isNo(String text) {
        return NO.contains(word(text));
    }

    private static String word(String text) {
        return text.strip().toLowerCase(Locale.ROOT);
    }

    private static boolean flag(String text) {
        if (!isYes(text) && !isNo(text)) {
            throw new IllegalArgumentException("expected yes or no");
        }
        return isYes(text);
    }

    private static Duration seconds(String text) {
        if (!SECONDS_TEXT.matcher(text.strip()).matches()) {
            throw new IllegalArgumentException("expected a number of seconds");
        }
        long millis = new BigDecimal(text.strip()).movePointRight(3).longValue();
        // A century is for ever, and still fits the nanoseconds that timers count in.
        return Duration.ofMillis(
                Math.max(0, Math.min(millis, Duration.ofDays(36_500).toMillis())));
    }

    private static Instant moment(String text) {
        if (word(text).equals("infinity")) {
            return Instant.MAX;
        }
        String iso = text.strip().replace(' ', 'T');
        String timed = iso.contains("T") ? iso : iso + "T00:00";
        try {
            return OffsetDateTime.parse(timed.matches(".*T[\\d:.]*") ? timed + "Z" : timed)
                    .toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("expected a date such as 2030-01-31, or 2030-01-31T18:00+01:00", e);
        }
    }

    private static List<String> list(String text) {
        return Arrays.stream(text.split("[,;\\s]+"))
                .filter(item -> !item.isEmpty())
                .toList();
    }

    private static String pattern(String text) {
        try {
            return Pattern.compile(text).pattern();
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("expected a regular expression (" + e.getDescription() + ")", e);
        }
    }
}
