package sqlrelay.sqlrsh.tool;

import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.format.Printable;

/** An error or notice for people: printable lines, with a caret under the place in the statement. */
public final class ErrorText {
    private static final int CONTEXT = 60;

    private ErrorText() {}

    /**
     * The lines, each with its line feed.
     *
     * @param sql the statement that the error's position refers to, or empty
     */
    public static String of(String severity, RelayError error, String sql) {
        StringBuilder text = new StringBuilder(severity);
        if (error.kind() == ErrorKind.DATABASE && severity.equals("ERROR")) {
            text.append(' ').append(error.sqlState());
            text.append(error.number() == 0 || error.number() == 1 ? "" : " (" + error.number() + ")");
        }
        text.append(": ").append(error.getMessage().strip()).append('\n');
        int characters = sql.codePointCount(0, sql.length());
        if (error.position() > 0 && error.position() <= characters + 1 && !sql.isEmpty()) {
            text.append(
                    Statements.mayHoldSecret(sql) ? "" : excerpt(sql, sql.offsetByCodePoints(0, error.position() - 1)));
        }
        if (!error.detail().isEmpty()) {
            text.append("DETAIL: ").append(error.detail()).append('\n');
        }
        if (!error.hint().isEmpty()) {
            text.append("HINT: ").append(error.hint()).append('\n');
        }
        return Printable.text(text.toString());
    }

    private static String excerpt(String sql, int at) {
        int start = sql.lastIndexOf('\n', at - 1) + 1;
        int end = sql.indexOf('\n', at) < 0 ? sql.length() : sql.indexOf('\n', at);
        long line = sql.substring(0, start).chars().filter(c -> c == '\n').count() + 1;
        boolean cutBefore = sql.codePointCount(start, at) > CONTEXT;
        boolean cutAfter = sql.codePointCount(at, end) > CONTEXT;
        String before = shown("LINE " + line + ": "
                + (cutBefore
                        ? "..." + sql.substring(sql.offsetByCodePoints(at, -CONTEXT), at)
                        : sql.substring(start, at)));
        String after =
                cutAfter ? sql.substring(at, sql.offsetByCodePoints(at, CONTEXT)) + "..." : sql.substring(at, end);
        int width = before.codePoints().map(new TerminalWidth()).sum();
        return before + shown(after) + "\n" + " ".repeat(width) + "^\n";
    }

    private static String shown(String text) {
        return Printable.text(text.replace('\t', ' '));
    }
}
