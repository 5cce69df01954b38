package sqlrelay.sqlrsh.shell;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.core.sql.TokenKind;

/** Cuts input into statements and backslash commands, one at a time, since each may change how the rest is read. */
final class InputScanner {
    /** Commands that need no delimiter: the one that sets it, a script to run, and the ways out for a newcomer. */
    private static final Pattern LINE_COMMAND =
            Pattern.compile("(?im)delimiter[ \\t]+\\S+|(help|quit|exit)(?=[ \\t]*$)|@[^;\\n]+(?=\\n)");

    private static final String SANDBOX = "!999999\\-";

    private static final Pattern BACKSLASH_NAME = Pattern.compile("\\\\([a-zA-Z]+\\+?|\\S?)");

    /**
     * A statement without its delimiter, or a backslash command with its arguments.
     *
     * @param line where it starts, from 1
     */
    record Unit(String text, int line) {
        boolean isBackslash() {
            return text.startsWith("\\");
        }
    }

    private String text = "";
    private int position;
    private int line = 1;
    private boolean ended;
    private char openQuote;

    /** The part of a statement that stood before the last backslash command. */
    private @Nullable Unit interrupted;

    /** Adds whole lines. */
    void add(String lines) {
        text = text.substring(position) + lines;
        position = 0;
    }

    /** Says that no more will come, so that a last statement needs no delimiter. */
    void end() {
        ended = true;
    }

    int line() {
        return line;
    }

    /** What is left after {@link #next} gave null: the beginning of a statement, or nothing. */
    String rest() {
        return text.substring(position);
    }

    /** The character that opened the string, name or comment in which {@link #rest} stops; otherwise 0. */
    char openQuote() {
        return openQuote;
    }

    boolean isAtEndOfInput() {
        return text.substring(position).isBlank();
    }

    /** The unfinished statement before the backslash command just given, or empty. */
    String buffer() {
        return interrupted == null ? "" : interrupted.text().strip();
    }

    /** As {@link #buffer}, and that statement does not go on after the command. */
    String takeBuffer() {
        String buffer = buffer();
        interrupted = null;
        return buffer;
    }

    /** The text up to and with the next line feed, unscanned; empty if more input is needed. */
    String takeLine() {
        int end = Math.max(position, text.indexOf('\n', position) + 1);
        return take(end, end).text();
    }

    /** The next unit, or null if more input is needed. */
    @Nullable
    Unit next(LexicalRules rules, String delimiter) {
        if (interrupted != null) {
            text = interrupted.text() + text.substring(position);
            position = 0;
            line = interrupted.line();
            interrupted = null;
        }
        openQuote = 0;
        Lexer lexer = new Lexer(text, rules).seek(position);
        while (lexer.next() != TokenKind.END && text.startsWith(delimiter, lexer.start())) {
            lexer.seek(lexer.start() + delimiter.length());
        }
        moveTo(lexer.kind() == TokenKind.END ? text.length() : lexer.start());
        if (lexer.kind() == TokenKind.END) {
            return null;
        }
        Matcher command = LINE_COMMAND.matcher(text).region(position, text.length());
        if (command.lookingAt()
                && !(command.group().startsWith("@") && command.group().contains(delimiter))) {
            return take(command.end(), command.end());
        }
        return scanStatement(lexer, delimiter);
    }

    private @Nullable Unit scanStatement(Lexer lexer, String delimiter) {
        int bodyEnd = -1;
        int lastEnd = position;
        for (; lexer.kind() != TokenKind.END; lexer.next()) {
            if (lexer.isSymbol('\\') && !isMySqls(lexer.start())) {
                return backslashCommand(lexer.start());
            }
            int at = findDelimiter(lexer, delimiter);
            if (at >= 0 && bodyEnd < 0 && delimiter.equals(";")) {
                bodyEnd = findSemicolon(at, lexer.rules());
            }
            if (at >= 0 && at >= bodyEnd) {
                return take(at == lexer.start() ? lastEnd : at, at + delimiter.length());
            }
            lastEnd = lexer.end();
            if (lexer.unterminated()) {
                return stopInside(lexer.start());
            }
        }
        return ended ? take(lastEnd, text.length()) : null;
    }

    /** MySQL spells NULL with a backslash, and MariaDB's dumps open with a comment that only its own shell obeys. */
    private boolean isMySqls(int backslash) {
        return text.startsWith("\\N", backslash) || text.startsWith(SANDBOX, backslash - SANDBOX.indexOf('\\'));
    }

    /** A delimiter such as {@code $$} may be the tail of a word. */
    private int findDelimiter(Lexer lexer, String delimiter) {
        boolean word = lexer.kind() == TokenKind.WORD || lexer.kind() == TokenKind.NUMBER;
        for (int at = lexer.start(); at < (word ? lexer.end() : lexer.start() + 1); at++) {
            if (text.startsWith(delimiter, at)) {
                return at;
            }
        }
        return -1;
    }

    /** The semicolon that ends the statement: the first, unless that is inside a routine's body. */
    private int findSemicolon(int first, LexicalRules rules) {
        String shortest = text.substring(position, first + 1);
        if (shortest.equalsIgnoreCase("begin;")
                || StatementSplitter.split(shortest, rules).get(0).terminated()) {
            return first;
        }
        StatementSplitter.Statement whole =
                StatementSplitter.split(rest(), rules).get(0);
        return whole.terminated() ? position + whole.next() - 1 : text.length();
    }

    private @Nullable Unit stopInside(int start) {
        openQuote =
                text.charAt(start) == '/' ? '*' : Character.isLetter(text.charAt(start)) ? '\'' : text.charAt(start);
        if (!ended) {
            return null;
        }
        moveTo(start);
        position = text.length();
        throw new RelayError(
                ErrorKind.INVALID_INPUT, "a quote or comment that starts here never ends", "", "Close it.");
    }

    private Unit backslashCommand(int start) {
        Unit before = start > position ? new Unit(text.substring(position, start), line) : null;
        moveTo(start);
        int lineEnd = text.indexOf('\n', start) < 0 ? text.length() : text.indexOf('\n', start);
        Matcher name = BACKSLASH_NAME.matcher(text).region(start, lineEnd);
        int nameEnd = name.lookingAt() ? name.end() : lineEnd;
        String written = text.substring(start, nameEnd);
        int end = written.equals("\\copy") || written.equals("\\!") ? lineEnd : nextCommand(nameEnd, lineEnd);
        String arguments = text.substring(nameEnd, end).strip();
        boolean habitual = arguments.endsWith(";") && !written.equals("\\!");
        interrupted = before;
        position = end;
        return new Unit(
                (written + " " + arguments.substring(0, arguments.length() - (habitual ? 1 : 0))).strip(), line);
    }

    /** Another command may follow on the line, as in {@code \bind 7 \g}. */
    private int nextCommand(int from, int lineEnd) {
        char quote = 0;
        for (int at = from; at < lineEnd; at++) {
            char character = text.charAt(at);
            if (quote == 0 && character == '\\' && text.charAt(at - 1) == ' ') {
                return at;
            }
            if (character == quote || (quote == 0 && (character == '\'' || character == '"'))) {
                quote = quote == 0 ? character : 0;
            }
        }
        return lineEnd;
    }

    private Unit take(int end, int next) {
        Unit unit = new Unit(text.substring(position, end), line);
        moveTo(next);
        return unit;
    }

    private void moveTo(int target) {
        for (; position < target; position++) {
            line += text.charAt(position) == '\n' ? 1 : 0;
        }
    }
}
