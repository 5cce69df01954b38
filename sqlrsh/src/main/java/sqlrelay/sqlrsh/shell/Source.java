package sqlrelay.sqlrsh.shell;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import sqlrelay.sqlrsh.tool.Lines;

/**
 * Input that is being run.
 *
 * @param name empty unless it is a file or a stream
 * @param lines where more comes from; null if the scanner has it all
 */
record Source(String name, InputScanner scanner, @Nullable Lines lines) {
    private static final int CHUNK = 8192;

    Source(InputScanner whole) {
        this("", whole, null);
    }

    /** Gives the scanner more lines, or tells it that there are none. */
    boolean readMore() throws IOException {
        // An unfinished statement is scanned again each time, so each read doubles it.
        int unfinished = scanner.rest().length();
        Lines.checkLength(unfinished);
        String text = lines == null ? "" : lines.read(Math.max(CHUNK, unfinished));
        scanner.add(text);
        if (text.isEmpty()) {
            scanner.end();
        }
        return !text.isEmpty();
    }

    /** The next line as data, with its line feed. Empty at the end. */
    String takeLine() throws IOException {
        String line = scanner.takeLine();
        return line.isEmpty() && readMore() ? scanner.takeLine() : line;
    }
}
