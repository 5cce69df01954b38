package sqlrelay.daemons.replication.plan;

import java.util.regex.Pattern;
import sqlrelay.daemons.classify.postgres.Repeatable;

/** Finds {@code now} and its kin in a text, which each PostgreSQL server reads by its own clock. */
public final class ClockWords {
    /** A text of this length is taken for prose or a document, unless it is an array or a row. */
    public static final int LONG_TEXT = 64;

    private static final String WORD = "(" + String.join("|", Repeatable.CLOCK_WORDS) + ")";

    /** The server passes over punctuation, as in 'now()'. The second form is a range, an array or a row. */
    private static final Pattern MOMENT =
            Pattern.compile("(?is)[\\d\\W]*%1$s(\\W*|\\s+(\\d|allballs|[ap]m\\b|utc\\b).*)"
                    .concat("|\\s*[\\[({](.*[,:])?[\\d\\W]*%1$s\\b.*")
                    .formatted(WORD));

    private static final Pattern JSON_OBJECT = Pattern.compile("\\{\\s*+\"[^\"]*+\"\\s*+:");
    private static final Pattern ELEMENT =
            Pattern.compile("(?i)[{(\\[,][\\s\"\\\\]*+%s(\\(\\))?[\\s\\d:.+\"\\\\-]*+[,)\\]}]".formatted(WORD));

    private static final Pattern JSON_STRING =
            Pattern.compile("(?i)\"\\s*+%s(\\(\\))?[\\s\\d:.+\\\\-]*+\"".formatted(WORD));

    private ClockWords() {}

    /** Whether a text with this length and first character needs to be read at all. */
    public static boolean mayBeIn(int length, int first) {
        return length < LONG_TEXT || first == '{' || first == '(';
    }

    /** Whether this text holds JSON with such a string, whatever its length. */
    public static boolean areInJson(String text) {
        return JSON_STRING.matcher(text).find();
    }

    /** Whether PostgreSQL may read this text, or an element of it, as the present time. */
    public static boolean areIn(String text) {
        if (text.length() < LONG_TEXT) {
            return MOMENT.matcher(text).matches();
        }
        return mayBeIn(text.length(), text.charAt(0))
                && !JSON_OBJECT.matcher(text).lookingAt()
                && ELEMENT.matcher(text).find();
    }
}
