package sqlrelay.sqlrsh.shell;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.shell.CommandTable.Call;

/** What follows a command's name. Whatever does not fit is an error that shows the command's usage. */
public final class Arguments {
    private static final Set<String> ON = Set.of("on", "yes", "true");
    private static final Set<String> OFF = Set.of("off", "no", "false");

    private final Call call;
    private final UnaryOperator<String> expand;

    /** The function replaces a word that names a variable. */
    Arguments(Call call, UnaryOperator<String> expand) {
        this.call = call;
        this.expand = expand;
    }

    public static boolean isOnOrOff(String word) {
        String lower = word.toLowerCase(Locale.ROOT);
        return ON.contains(lower) || OFF.contains(lower);
    }

    String text() {
        return call.arguments();
    }

    boolean isEmpty() {
        return text().isEmpty();
    }

    /** The words between spaces. One in single or double quotes may hold spaces, and its own quote doubled. */
    List<String> words() {
        String text = text();
        List<String> words = new ArrayList<>();
        for (int at = 0; at < text.length(); at++) {
            char first = text.charAt(at);
            int start = at;
            if (first == '\'' || first == '"') {
                do {
                    at = text.indexOf(first, at + 1) + 1;
                    if (at == 0) {
                        throw wrong("a quote is not closed");
                    }
                } while (at < text.length() && text.charAt(at) == first);
                words.add(text.substring(start + 1, --at).replace("" + first + first, "" + first));
            } else if (!Character.isWhitespace(first)) {
                while (at < text.length() && !Character.isWhitespace(text.charAt(at))) {
                    at++;
                }
                words.add(expand.apply(text.substring(start, at)));
            }
        }
        return words;
    }

    List<String> words(int fewest, int most) {
        List<String> words = words();
        if (words.size() < fewest || words.size() > most) {
            throw wrong(words.size() < fewest ? "an argument is missing" : "there are too many arguments");
        }
        return words;
    }

    String word() {
        return words(1, 1).get(0);
    }

    /** On or off; without an argument, the opposite of the present value. */
    boolean toggle(boolean present) {
        if (isEmpty()) {
            return !present;
        }
        if (!isOnOrOff(word())) {
            throw wrong("expected on or off");
        }
        return ON.contains(word().toLowerCase(Locale.ROOT));
    }

    <T> T choice(String word, T[] choices) {
        return Arrays.stream(choices)
                .filter(choice -> choice.toString().equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() ->
                        wrong("expected one of " + Arrays.toString(choices).toLowerCase(Locale.ROOT)));
    }

    int number(String word) {
        if (!word.matches("\\d{1,9}")) {
            throw wrong("expected a whole number");
        }
        return Integer.parseInt(word);
    }

    Duration seconds(String word) {
        if (!word.matches("\\d{1,9}(\\.\\d*)?|\\.\\d+")) {
            throw wrong("expected seconds, such as 2.5");
        }
        return Duration.ofMillis(new BigDecimal(word).movePointRight(3).longValue());
    }

    RelayError wrong(String what) {
        String hint = text().contains("\n") ? " (is the delimiter missing at the end of its line?)" : "";
        return new RelayError(
                ErrorKind.INVALID_INPUT,
                call.name() + ": " + what + hint,
                "",
                ("Usage: " + call.name() + " " + call.command().usage()).strip());
    }
}
