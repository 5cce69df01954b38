package sqlrelay.sqlrsh.tool;

import java.io.BufferedReader;
import java.io.IOException;

/**
 * Gives text in whole lines, each ended by a line feed. The first line tells how lines end: a file from Windows loses its
 * carriage returns, while in a Unix file they are data, as in a dumped string.
 */
public final class Lines {
    /** The longest statement, in characters. */
    private static final int LONGEST = 64 << 20;

    private enum Ending {
        UNKNOWN,
        LINE_FEED,
        CARRIAGE_RETURN,
        BOTH
    }

    private final BufferedReader reader;
    private Ending ending = Ending.UNKNOWN;

    public Lines(BufferedReader reader) {
        this.reader = reader;
    }

    /** One line, and further ones up to about this many characters if they need no waiting. Empty at the end. */
    public String read(int wanted) throws IOException {
        StringBuilder text = new StringBuilder();
        boolean more;
        do {
            more = appendLine(text);
        } while (more && text.length() < wanted && reader.ready());
        return text.toString();
    }

    public static void checkLength(int characters) throws IOException {
        if (characters > LONGEST) {
            throw new IOException("a statement is longer than " + (LONGEST >> 20) + " MB");
        }
    }

    private boolean appendLine(StringBuilder text) throws IOException {
        int start = text.length();
        int character = reader.read();
        while (character >= 0 && !endsLine(character)) {
            checkLength(text.append((char) character).length() - start);
            character = reader.read();
        }
        if (character >= 0 || text.length() > start) {
            text.append('\n');
        }
        return character >= 0;
    }

    private boolean endsLine(int character) throws IOException {
        if (character != '\r' || ending == Ending.LINE_FEED) {
            ending = character == '\n' && ending == Ending.UNKNOWN ? Ending.LINE_FEED : ending;
            return character == '\n';
        }
        reader.mark(1);
        boolean pair = reader.read() == '\n';
        if (!pair) {
            reader.reset();
        }
        if (ending == Ending.UNKNOWN) {
            ending = pair ? Ending.BOTH : Ending.CARRIAGE_RETURN;
        }
        return pair || ending == Ending.CARRIAGE_RETURN;
    }
}
