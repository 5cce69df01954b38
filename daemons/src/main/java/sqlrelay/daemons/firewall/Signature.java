package sqlrelay.daemons.firewall;

import static sqlrelay.daemons.firewall.Statement.words;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import sqlrelay.core.sql.LexicalRules.Family;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.core.sql.TokenKind;

/**
 * The fingerprint by which the allow-list knows a statement. Unlike the one that operators are shown it is never cut
 * short, and case, spacing, the style of placeholder and the number of rows don't count. It is its own signature.
 */
final class Signature {
    private static final String OPERATORS = "<>=!|&~#%^*/+-";
    private static final Set<String> BEFORE_A_VALUE =
            words("select where and or not between when then else limit offset by like values interval");

    private final Statement statement;
    private final String sql;
    private final StringBuilder text;
    private boolean afterOpening = true;

    private Signature(Statement statement) {
        this.statement = statement;
        this.sql = statement.tokens().sql;
        this.text = new StringBuilder(96);
    }

    static String of(Statement statement) {
        return new Signature(statement).write();
    }

    private String write() {
        Deque<Integer> rows = null;
        for (int at = 0; at < statement.size(); at++) {
            if (isValue(at)) {
                space(true).append('?');
            } else if (statement.kind(at) != TokenKind.SYMBOL) {
                writeName(at);
                rows = rows == null && statement.is(at, "values") ? new ArrayDeque<>() : rows;
            } else if (statement.isSymbol(at, '(') && statement.is(at - 1, "in") && endOfValues(at + 1) > at + 1) {
                space(true).append("(...)");
                at = endOfValues(at + 1);
            } else if (!isSign(at)) {
                writeSymbol(at);
                if (rows != null && statement.isSymbol(at, '(')) {
                    rows.push(text.length() - 1);
                } else if (rows != null && statement.isSymbol(at, ')') && !rows.isEmpty()) {
                    dropIfRepeated(rows.pop());
                }
            }
        }
        return text.toString();
    }

    private boolean isValue(int at) {
        return switch (statement.kind(at)) {
            case STRING, NUMBER, PARAMETER -> true;
            case SYMBOL -> statement.isSymbol(at, '?');
            case WORD ->
                (statement.is(at, "null") || statement.is(at, "true") || statement.is(at, "false"))
                        && !statement.is(at - 1, "is")
                        && !statement.is(at - 1, "not");
            case QUOTED_IDENTIFIER, COMMENT, EXECUTABLE_MARK, END -> false;
        };
    }

    private boolean isSign(int at) {
        if (!statement.isSymbol(at, '-') || statement.kind(at + 1) != TokenKind.NUMBER) {
            return false;
        }
        return statement.kind(at - 1) == TokenKind.SYMBOL
                ? ")]?".indexOf(sql.charAt(statement.start(at - 1))) < 0
                : BEFORE_A_VALUE.contains(statement.word(at - 1));
    }

    /** The closing parenthesis if only values come before it, or else -1. */
    private int endOfValues(int from) {
        int at = from;
        while (isValue(at) || isSign(at) || statement.isSymbol(at, ',')) {
            at++;
        }
        return statement.isSymbol(at, ')') ? at : -1;
    }

    private void writeName(int at) {
        space(true);
        if (statement.kind(at) == TokenKind.WORD) {
            for (int index = statement.start(at); index < statement.end(at); index++) {
                char c = sql.charAt(index);
                text.append(c >= 'A' && c <= 'Z' ? (char) (c | 0x20) : (char) (c & 0xff));
            }
        } else {
            // The file is read without the session's sql_mode, and has a line for each statement.
            String quote = statement.family() == Family.MYSQL ? "`" : "\"";
            String name = statement.value(at).replace(quote, quote + quote);
            text.append(quote).append(SecondBytes.unmask(name)).append(quote);
        }
    }

    private void writeSymbol(int at) {
        char symbol = sql.charAt(statement.start(at));
        boolean isCast = symbol == ':' && statement.end(at) - statement.start(at) > 1;
        boolean continuesOperator = symbol != '-'
                && symbol != '+'
                && OPERATORS.indexOf(symbol) >= 0
                && statement.kind(at - 1) == TokenKind.SYMBOL
                && statement.end(at - 1) == statement.start(at)
                && OPERATORS.indexOf(sql.charAt(statement.start(at - 1))) >= 0;
        space(!isCast && !continuesOperator && ",).[]".indexOf(symbol) < 0)
                .append(sql, statement.start(at), statement.end(at));
        afterOpening = isCast || "(.[@".indexOf(symbol) >= 0;
    }

    private StringBuilder space(boolean isWanted) {
        if (isWanted && !afterOpening) {
            text.append(' ');
        }
        afterOpening = false;
        return text;
    }

    private void dropIfRepeated(int start) {
        int length = text.length() - start;
        int earlier = start - 2 - length;
        if (earlier < 0 || text.charAt(start - 2) != ',') {
            return;
        }
        for (int index = length - 1; index >= 0; index--) {
            if (text.charAt(earlier + index) != text.charAt(start + index)) {
                return;
            }
        }
        text.setLength(start - 2);
    }
}
