package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.classify.Literal;
import sqlrelay.daemons.classify.Shape;

/** A run of a short statement's tokens, which can be cut up and consumed from the front. */
final class Phrase {
    /**
     * @param word see {@link Tokens#word}
     * @param name the identifier, if it is one
     * @param isName see {@link Tokens#isName}
     * @param ordinal which of the text's literals it is, if it is one
     * @param partner for an opening bracket, the index of the closing one; otherwise its own
     */
    record Token(
            int index,
            TokenKind kind,
            String word,
            String name,
            boolean isName,
            @Nullable Literal literal,
            int ordinal,
            int start,
            int end,
            int partner) {

        Token closedAt(int closer) {
            return new Token(index, kind, word, name, isName, literal, ordinal, start, end, closer);
        }
    }

    private static final Token NONE = new Token(-1, TokenKind.END, "", "", false, null, 0, 0, 0, -1);

    private final List<Token> all;
    private int from;
    private final int to;

    private Phrase(List<Token> all, int from, int to) {
        this.all = all;
        this.from = from;
        this.to = to;
    }

    /** The text's one statement, without its semicolons; or null if its brackets don't match. */
    static @Nullable Phrase of(Tokens tokens, Shape shape) {
        List<Token> all = new ArrayList<>();
        List<Integer> open = new ArrayList<>();
        int ordinal = 0;
        for (; !tokens.atEnd(); tokens.advance()) {
            int index = all.size();
            if (tokens.nesting() > 0) {
                open.add(index);
            } else if (tokens.nesting() < 0) {
                if (open.isEmpty()) {
                    return null;
                }
                int opener = open.remove(open.size() - 1);
                all.set(opener, all.get(opener).closedAt(index));
            }
            boolean isLiteral = tokens.kind() == TokenKind.STRING || tokens.kind() == TokenKind.NUMBER;
            if (!tokens.is(";")) {
                all.add(new Token(
                        index,
                        tokens.kind(),
                        tokens.word(),
                        tokens.identifier(),
                        tokens.isName(),
                        isLiteral ? shape.literalClass(ordinal) : null,
                        ordinal,
                        tokens.start(),
                        tokens.end(),
                        index));
            }
            ordinal += isLiteral ? 1 : 0;
        }
        return open.isEmpty() ? new Phrase(all, 0, all.size()) : null;
    }

    List<Token> tokens() {
        return all.subList(from, to);
    }

    int size() {
        return to - from;
    }

    boolean isEmpty() {
        return from == to;
    }

    /** Past either end, a token that matches nothing. */
    Token get(int offset) {
        return offset >= 0 && offset < size() ? all.get(from + offset) : NONE;
    }

    Token last() {
        return get(size() - 1);
    }

    boolean is(String word) {
        return get(0).word().equals(word);
    }

    boolean take(String word) {
        boolean found = is(word);
        from += found ? 1 : 0;
        return found;
    }

    Token take() {
        Token first = get(0);
        from = Math.min(from + 1, to);
        return first;
    }

    /** Passes names joined by dots; none if no name comes next. */
    List<Token> takePath() {
        List<Token> path = new ArrayList<>();
        if (get(0).isName()) {
            path.add(take());
            while (is(".") && !get(1).name().isEmpty()) {
                take();
                path.add(take());
            }
        }
        return path;
    }

    /** Passes, and returns, what comes before the first matching word outside brackets. */
    Phrase takeUntil(Predicate<String> stops) {
        int start = from;
        while (from < to && !(stops.test(get(0).word()) && !followsDot(from))) {
            from = all.get(from).partner() + 1;
        }
        return new Phrase(all, start, from);
    }

    /** Passes the parentheses that open here and returns their contents; if none do, null. */
    @Nullable
    Phrase takeGroup() {
        if (!is("(")) {
            return null;
        }
        Phrase contents = new Phrase(all, from + 1, get(0).partner());
        from = contents.to + 1;
        return contents;
    }

    List<Phrase> split(String separator) {
        Phrase rest = copy();
        List<Phrase> pieces = new ArrayList<>();
        do {
            pieces.add(rest.takeUntil(separator::equals));
        } while (rest.take(separator));
        return pieces;
    }

    /** Without any parentheses that enclose the whole. */
    Phrase unwrapped() {
        Phrase inner = this;
        while (inner.is("(") && inner.get(0).partner() == inner.to - 1) {
            inner = new Phrase(all, inner.from + 1, inner.to - 1);
        }
        return inner;
    }

    Phrase copy() {
        return new Phrase(all, from, to);
    }

    private boolean followsDot(int index) {
        return index > 0 && all.get(index - 1).word().equals(".");
    }
}
