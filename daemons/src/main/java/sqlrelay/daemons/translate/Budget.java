package sqlrelay.daemons.translate;

import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Bounds the characters that patterns look at in one statement, since they run on a thread that serves many clients. */
final class Budget {
    private static final long BASE = 10_000_000;
    private static final long PER_CHARACTER = 16;

    private long left = BASE;

    /** Lets one more pattern pass over a text. */
    void allowFor(String text) {
        left += PER_CHARACTER * text.length();
    }

    /** The text, which throws when the budget is spent. */
    CharSequence meter(String text, int line) {
        return new CharSequence() {
            @Override
            public char charAt(int index) {
                if (--left < 0) {
                    throw spent(line);
                }
                return text.charAt(index);
            }

            @Override
            public int length() {
                return text.length();
            }

            @Override
            public CharSequence subSequence(int start, int end) {
                return text.substring(start, end);
            }

            @Override
            public String toString() {
                return text;
            }
        };
    }

    static RelayError spent(int line) {
        return new RelayError(
                ErrorKind.LIMIT_EXCEEDED,
                "the translation pattern on line %d takes too many steps".formatted(line),
                "The statement was not run.",
                "Anchor or simplify that regular expression in sqlrelay.conf.");
    }
}
