package sqlrelay.daemons.firewall;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.core.sql.TokenKind;

/**
 * A statement as filters see it: one blank for any space or comment, names without their quotes, and empty literals.
 *
 * @param inner the statements within it, to which a pattern's anchors refer too
 */
record CodeView(String text, List<Span> inner) {
    record Span(int start, int end) {}

    private record Open(int start, int depth) {}

    static CodeView of(Statement statement) {
        StringBuilder text = new StringBuilder();
        List<Span> inner = new ArrayList<>();
        Deque<Open> open = new ArrayDeque<>();
        int depth = 0;
        for (int at = 0; at < statement.size(); at++) {
            if (statement.isSymbol(at, ')')) {
                close(open, depth--, text.length(), inner);
            }
            if (at > 0 && hasSpaceBefore(statement, at)) {
                text.append(' ');
            }
            if (statement.startsInner(at)) {
                open.push(new Open(text.length(), depth));
            }
            depth += statement.isSymbol(at, '(') ? 1 : 0;
            TokenKind kind = statement.kind(at);
            text.append(
                    kind == TokenKind.STRING
                            ? "''"
                            : kind == TokenKind.QUOTED_IDENTIFIER ? statement.value(at) : statement.text(at));
        }
        close(open, Integer.MIN_VALUE, text.length(), inner);
        return new CodeView(SecondBytes.unmask(text.toString()), inner);
    }

    /** A whole text as it was written, but for empty literals: what a pattern for comments or semicolons needs. */
    static String withComments(Tokens tokens) {
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.kind(at) == TokenKind.STRING) {
                text.append(tokens.sql, copied, tokens.start(at)).append("''");
                copied = tokens.end(at);
            }
        }
        return text.append(tokens.sql, copied, tokens.sql.length()).toString();
    }

    private static void close(Deque<Open> open, int depth, int end, List<Span> inner) {
        while (!open.isEmpty() && open.element().depth >= depth) {
            inner.add(new Span(open.pop().start, end));
        }
    }

    private static boolean hasSpaceBefore(Statement statement, int at) {
        if (statement.isSymbol(at, '.') || statement.isSymbol(at - 1, '.')) {
            return false;
        }
        return statement.end(at - 1) < statement.start(at)
                || (statement.kind(at) != TokenKind.SYMBOL && statement.kind(at - 1) != TokenKind.SYMBOL);
    }
}
