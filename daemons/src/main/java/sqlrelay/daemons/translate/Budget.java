package sqlrelay.daemons.translate;

import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Bounds the characters that patterns look at in one statement, since they run on a thread that serves many clients. */
public final class Budget {
    private static final long BASE = 10_000_000;
    private static final long PER_CHARACTER = 16;

    private final String kindOfPattern;
    private long left = BASE;

    public Budget(String kindOfPattern) {
        this.kindOfPattern = kindOfPattern;
    }

    /** Lets one more pattern pass over a text. */
    public void allowFor(String text) {
        left += PER_CHARACTER * text.length();
    }

    /** The text, which throws when the budget is spent. */
    public CharSequence meter(String text, int line) {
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

    public RelayError spent(int line) {
        return new RelayError(
                ErrorKind.LIMIT_EXCEEDED,
                "the %s on line %d takes too many steps".formatted(kindOfPattern, line),
                "The statement was not run.",
                "Anchor or simplify that regular expression in sqlrelay.conf.");
    }
}
