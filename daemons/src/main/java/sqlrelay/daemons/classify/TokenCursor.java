package sqlrelay.daemons.classify;

import java.util.ArrayList;
import java.util.List;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.core.sql.Utf8View;

/**
 * A cursor over a part of a text, with the conveniences that reading a grammar needs.
 *
 * @param <T> the dialect's own cursor
 */
public abstract class TokenCursor<T extends TokenCursor<T>> {
    protected final Lexer lexer;
    private final int limit;
    private TokenKind kind = TokenKind.END;
    private String word = "";

    /** Stands before the first token. */
    protected TokenCursor(String sql, LexicalRules rules, int from, int limit) {
        this.lexer = new Lexer(sql, rules).seek(from);
        this.limit = limit;
    }

    /** Catalogs' names are in UTF-8, so in another encoding such a name can't be looked up. */
    public static boolean hasWideName(String sql, LexicalRules rules) {
        Lexer names = new Lexer(sql, rules);
        for (TokenKind found; (found = names.next()) != TokenKind.END; ) {
            if ((found == TokenKind.WORD || found == TokenKind.QUOTED_IDENTIFIER) && !Utf8View.isAscii(names.text())) {
                return true;
            }
        }
        return false;
    }

    /** Whether every literal, name and comment in the text ends. */
    public static boolean isWhole(String sql, LexicalRules rules) {
        Lexer tokens = new Lexer(sql, rules);
        while (tokens.next() != TokenKind.END) {
            if (tokens.unterminated()) {
                return false;
            }
        }
        return true;
    }

    /** A cursor with the same rules, on the first token of this range. */
    protected abstract T over(String sql, int from, int to);

    /** Moves the lexer over one token as the dialect counts them. */
    protected abstract void step();

    /** The name as it is looked up; empty if this is no identifier. */
    public abstract String identifier();

    public final void advance() {
        step();
        kind = lexer.start() < limit ? lexer.kind() : TokenKind.END;
        word = kind == TokenKind.WORD ? Unquote.lowerCase(lexer.text()) : kind == TokenKind.SYMBOL ? lexer.text() : "";
    }

    public final TokenKind kind() {
        return kind;
    }

    public final boolean atEnd() {
        return kind == TokenKind.END;
    }

    public final int start() {
        return Math.min(lexer.start(), limit);
    }

    public final int end() {
        return Math.min(lexer.end(), limit);
    }

    public final LexicalRules rules() {
        return lexer.rules();
    }

    /** An unquoted word in lower case, or a symbol or operator; for any other token, empty. */
    public final String word() {
        return word;
    }

    public final boolean is(String expected) {
        return word.equals(expected);
    }

    public final boolean isIdentifier() {
        return kind == TokenKind.WORD || kind == TokenKind.QUOTED_IDENTIFIER;
    }

    public final String string() {
        return Unquote.stringInView(lexer);
    }

    public final String text() {
        return lexer.text();
    }

    /** The text from this token to the end. */
    public final String rest() {
        return lexer.sql().substring(start(), limit).strip();
    }

    /** The next token's {@link #word}. */
    public final String peek() {
        return ahead().word();
    }

    /** A cursor of its own on the next token. */
    public final T ahead() {
        T copy = copy();
        copy.advance();
        return copy;
    }

    public final T copy() {
        return over(lexer.sql(), start(), limit);
    }

    /** Passes these words if all of them come next, in order. */
    public final boolean take(String... words) {
        if (!is(words[0])) {
            return false;
        }
        TokenCursor<T> probe = words.length > 1 ? copy() : this;
        for (int i = 1; i < words.length; i++) {
            probe.advance();
            if (!probe.is(words[i])) {
                return false;
            }
        }
        for (int i = 0; i < words.length; i++) {
            advance();
        }
        return true;
    }

    public final boolean takeAny(String... words) {
        for (String candidate : words) {
            if (take(candidate)) {
                return true;
            }
        }
        return false;
    }

    public final String takeIdentifier() {
        String name = identifier();
        advance();
        return name;
    }

    /** Passes identifiers joined by dots. */
    public final List<String> takePath() {
        List<String> path = new ArrayList<>(2);
        do {
            path.add(takeIdentifier());
        } while (take(".") && isIdentifier());
        return path;
    }

    /** Moves to the first of these words that is outside parentheses, or to the end, and returns what it passed. */
    public final T takeUntil(String... stops) {
        List<String> stopWords = List.of(stops);
        int from = start();
        int depth = 0;
        boolean afterDot = false;
        while (!atEnd() && (depth > 0 || afterDot || !stopWords.contains(word))) {
            depth += nesting();
            afterDot = is(".");
            advance();
        }
        return over(lexer.sql(), from, start());
    }

    /** Passes the parentheses that open here, if any, and returns their contents. */
    public final T takeGroup() {
        if (!take("(")) {
            return over("", 0, 0);
        }
        T contents = takeUntil(")");
        advance();
        return contents;
    }

    /** 1 on an opening bracket, -1 on a closing one. */
    public final int nesting() {
        return is("(") || is("[") ? 1 : is(")") || is("]") ? -1 : 0;
    }
}
