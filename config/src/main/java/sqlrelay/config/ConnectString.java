package sqlrelay.config;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * {@code key=value} pairs with semicolons between. A backslash escapes the next character, and single quotes may wrap a
 * value. {@link #toString} hides secrets; {@link #render} does not.
 */
public final class ConnectString {
    public static final String MASK = "********";

    private static final Pattern SECRET_KEY = Pattern.compile("(?i).*(pass|pwd|secret|token|credential).*(?<!env)");
    private static final Pattern SECRET_PARAMETER =
            Pattern.compile("(?is)((pass|pwd|secret|token|credential)\\w{0,20} ?=).*");
    private static final Pattern LOGIN_IN_URL = Pattern.compile("(?s)^((\\w++:){1,4}+).+@");

    /** A pair with its own spelling, so that changing one pair leaves the others as they were written. */
    private record Pair(String key, String value, String written) {
        static Pair of(String key, String value) {
            return new Pair(key, value, key + "=" + value.replaceAll("[\\\\;]|^'", "\\\\$0"));
        }
    }

    private final List<Pair> pairs;
    private final String ending;

    private ConnectString(List<Pair> pairs, String ending) {
        this.pairs = List.copyOf(pairs);
        this.ending = ending;
    }

    /** Throws {@link IllegalArgumentException} with a message that quotes none of the text. */
    public static ConnectString parse(String text) {
        List<Pair> pairs = new ArrayList<>();
        int start = 0;
        int lastEnd = 0;
        while (start < text.length()) {
            if (text.charAt(start) == ';' || Character.isWhitespace(text.charAt(start))) {
                start++;
                continue;
            }
            int equals = text.indexOf('=', start);
            if (equals <= start || text.substring(start, equals).contains(";")) {
                throw new IllegalArgumentException("expected key=value as part " + (pairs.size() + 1)
                        + "; write a semicolon inside a value as \\;");
            }
            StringBuilder value = new StringBuilder();
            int end = readValue(text, equals + 1, value, pairs.size() + 1);
            String written = text.substring(pairs.isEmpty() ? 0 : lastEnd + 1, end);
            pairs.add(new Pair(text.substring(start, equals).strip(), value.toString(), written));
            lastEnd = end;
            start = end;
        }
        return new ConnectString(pairs, text.substring(lastEnd));
    }

    private static int readValue(String text, int start, StringBuilder value, int part) {
        boolean quoted = text.startsWith("'", start);
        int at = quoted ? start + 1 : start;
        for (; at < text.length() && text.charAt(at) != (quoted ? '\'' : ';'); at++) {
            if (text.charAt(at) == '\\' && ++at == text.length()) {
                throw new IllegalArgumentException("part " + part + " ends in a backslash; write one as \\\\");
            }
            value.append(text.charAt(at));
        }
        if (quoted && at + 1 != text.length() && !text.startsWith("';", at)) {
            throw new IllegalArgumentException(
                    "expected the value of part " + part + " to end at a closing quote; write a quote in it as \\'");
        }
        return quoted ? at + 1 : at;
    }

    /** The key's value, unless it is missing or empty. */
    public Optional<String> get(String key) {
        return Optional.ofNullable(asMap().get(key)).filter(value -> !value.isEmpty());
    }

    /** Every pair in order; of a repeated key, the last value. */
    public Map<String, String> asMap() {
        Map<String, String> map = new LinkedHashMap<>();
        pairs.forEach(pair -> map.put(pair.key, pair.value));
        return Collections.unmodifiableMap(map);
    }

    public ConnectString with(String key, String value) {
        List<Pair> changed = new ArrayList<>(pairs);
        changed.replaceAll(pair -> pair.key.equals(key) && !pair.value.equals(value) ? Pair.of(key, value) : pair);
        if (!asMap().containsKey(key)) {
            changed.add(Pair.of(key, value));
        }
        return new ConnectString(changed, pairs.isEmpty() ? "" : ending);
    }

    public ConnectString without(String key) {
        return new ConnectString(
                pairs.stream().filter(pair -> !pair.key.equals(key)).toList(), ending);
    }

    /** The text for the file, secrets and all. */
    public String render() {
        return pairs.stream().map(Pair::written).collect(Collectors.joining(";", "", ending));
    }

    public static boolean isSecret(String key) {
        return SECRET_KEY.matcher(key).matches();
    }

    /** A value as it may be shown: a password is hidden, and so is one inside a URL. */
    public static String masked(String key, String value) {
        if (isSecret(key)) {
            return value.isEmpty() ? "" : MASK;
        }
        String shown = SECRET_PARAMETER.matcher(value).replaceFirst("$1" + MASK);
        return LOGIN_IN_URL.matcher(shown).replaceFirst("$1" + MASK + "@");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ConnectString that && asMap().equals(that.asMap());
    }

    @Override
    public int hashCode() {
        return asMap().hashCode();
    }

    @Override
    public String toString() {
        List<Pair> shown = new ArrayList<>(pairs);
        shown.replaceAll(pair -> masked(pair.key, pair.value).equals(pair.value)
                ? pair
                : Pair.of(pair.key, masked(pair.key, pair.value)));
        return new ConnectString(shown, ending).render();
    }
}
