package sqlrelay.daemons.endpoints.file;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import sqlrelay.config.Place;
import sqlrelay.config.Problem;
import sqlrelay.config.Problem.Severity;

/** An endpoints file's text, the position reached in it, and the problems found so far. */
final class Source {
    /** Ends the reading of one directive. */
    static final class Fault extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final transient Place place;

        Fault(Place place, String message) {
            super(message, null, false, false);
            this.place = place;
        }
    }

    final String text;
    int at;

    private final String file;
    private final int[] lineStarts;
    private final List<Problem> problems = new ArrayList<>();

    Source(String file, String content) {
        this.file = file;
        this.text = content.replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n");
        this.lineStarts = IntStream.rangeClosed(0, text.length())
                .filter(index -> index == 0 || text.charAt(index - 1) == '\n')
                .toArray();
    }

    Place place() {
        int found = Arrays.binarySearch(lineStarts, at);
        int line = found >= 0 ? found : -found - 2;
        return new Place(file, line + 1, at - lineStarts[line] + 1);
    }

    /** Moves past white space and {@code #} comments, and tells whether anything is left. */
    boolean skipBlanks() {
        while (at < text.length() && (isBlank(text.charAt(at)) || text.charAt(at) == '#')) {
            at = text.charAt(at) == '#' ? lineEnd() : at + 1;
        }
        return at < text.length();
    }

    /** Moves past white space alone. */
    void skipSpace() {
        while (at < text.length() && isBlank(text.charAt(at))) {
            at++;
        }
    }

    /** The rest of the line, and the lines that a final backslash joins to it. */
    String takeLine() {
        StringBuilder line = new StringBuilder();
        while (true) {
            int end = lineEnd();
            boolean continues = end > at && end < text.length() && text.charAt(end - 1) == '\\';
            line.append(text, at, continues ? end - 1 : end);
            at = continues ? end + 1 : end;
            if (!continues) {
                return line.toString().strip();
            }
        }
    }

    /** The letters, digits and hyphens that come next. */
    String peekWord() {
        int end = at;
        while (end < text.length() && (Character.isLetterOrDigit(text.charAt(end)) || text.charAt(end) == '-')) {
            end++;
        }
        return text.substring(at, end);
    }

    boolean isAt(String start) {
        return text.regionMatches(true, at, start, 0, start.length());
    }

    boolean isAtLineStart() {
        int before = at - 1;
        while (before >= 0 && text.charAt(before) != '\n' && isBlank(text.charAt(before))) {
            before--;
        }
        return before < 0 || text.charAt(before) == '\n';
    }

    int lineEnd() {
        int end = text.indexOf('\n', at);
        return end < 0 ? text.length() : end;
    }

    void error(Place place, String message) {
        problems.add(new Problem(Severity.ERROR, place, "", message));
    }

    void warning(Place place, String message) {
        problems.add(new Problem(Severity.WARNING, place, "", message));
    }

    List<Problem> problems() {
        return problems;
    }

    /** No-break spaces come with text that was copied from a web page. */
    static boolean isBlank(char character) {
        return Character.isWhitespace(character) || Character.isSpaceChar(character);
    }
}
