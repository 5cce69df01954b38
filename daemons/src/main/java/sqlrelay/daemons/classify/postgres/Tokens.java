package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.List;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/** A cursor over a part of a text, with the conveniences that reading PostgreSQL's grammar needs. */
final class Tokens {
    /** The server cuts longer names to this many bytes. */
    static final int NAME_LENGTH = 63;

    private final Lexer lexer;
    private final int limit;
    private TokenKind kind = TokenKind.END;
    private String word = "";
    private boolean operator;

    /** Stands on the first token. */
    Tokens(String sql, LexicalRules rules) {
        this(sql, rules, 0, sql.length());
    }

    Tokens(String sql, LexicalRules rules, StatementSplitter.Statement statement) {
        this(sql, rules, statement.start(), statement.end());
    }

    private Tokens(String sql, LexicalRules rules, int from, int limit) {
        this.lexer = new Lexer(sql, rules).seek(from);
        this.limit = limit;
        advance();
    }

    void advance() {
        boolean unicode = (kind == TokenKind.STRING || kind == TokenKind.QUOTED_IDENTIFIER)
                && (lexer.sql().charAt(lexer.start()) | 0x20) == 'u';
        lexer.next();
        if (unicode && lexer.isWord("uescape")) {
            lexer.next();
            lexer.next();
        }
        kind = lexer.start() < limit ? lexer.kind() : TokenKind.END;
        operator = kind == TokenKind.SYMBOL && lexer.joinOperator();
        word = kind == TokenKind.WORD ? Unquote.lowerCase(lexer.text()) : kind == TokenKind.SYMBOL ? lexer.text() : "";
    }

    TokenKind kind() {
        return kind;
    }

    boolean atEnd() {
        return kind == TokenKind.END;
    }

    int start() {
        return Math.min(lexer.start(), limit);
    }

    int end() {
        return Math.min(lexer.end(), limit);
    }

    LexicalRules rules() {
        return lexer.rules();
    }

    /** An unquoted word in lower case, or a symbol or operator; for any other token, empty. */
    String word() {
        return word;
    }

    boolean is(String expected) {
        return word.equals(expected);
    }

    boolean isOperator() {
        return operator;
    }

    boolean isIdentifier() {
        return kind == TokenKind.WORD || kind == TokenKind.QUOTED_IDENTIFIER;
    }

    /** Whether this can be the name of a table or a column. */
    boolean isName() {
        return isIdentifier() && !Keywords.RESERVED.contains(word) && !Keywords.FUNCTION_ONLY.contains(word);
    }

    /** The name as the server keeps it; empty if this is no identifier. */
    String identifier() {
        if (!isIdentifier()) {
            return "";
        }
        String name = kind == TokenKind.WORD ? word : Unquote.identifierInView(lexer);
        if (name.contains(Name.ANY)) {
            return Name.ANY;
        }
        if (name.length() <= NAME_LENGTH) {
            return name;
        }
        int length = NAME_LENGTH;
        while (length > 0 && (name.charAt(length) & 0xc0) == 0x80) {
            length--;
        }
        return name.substring(0, length);
    }

    String string() {
        return Unquote.stringInView(lexer);
    }

    String text() {
        return lexer.text();
    }

    /** The next token's {@link #word}. */
    String peek() {
        return ahead().word;
    }

    /** A cursor of its own on the next token. */
    Tokens ahead() {
        Tokens copy = copy();
        copy.advance();
        return copy;
    }

    Tokens copy() {
        return new Tokens(lexer.sql(), lexer.rules(), start(), limit);
    }

    /** Passes these words if all of them come next, in order. */
    boolean take(String... words) {
        if (!is(words[0])) {
            return false;
        }
        Tokens probe = words.length > 1 ? copy() : this;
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

    boolean takeAny(String... words) {
        for (String candidate : words) {
            if (take(candidate)) {
                return true;
            }
        }
        return false;
    }

    String takeIdentifier() {
        String name = identifier();
        advance();
        return name;
    }

    /** Passes identifiers joined by dots. */
    List<String> takePath() {
        List<String> path = new ArrayList<>(2);
        do {
            path.add(takeIdentifier());
        } while (take(".") && isIdentifier());
        return path;
    }

    Name takeName() {
        return nameOf(takePath());
    }

    static Name nameOf(List<String> path) {
        return new Name(path.size() > 1 ? path.get(path.size() - 2) : "", path.get(path.size() - 1));
    }

    /** Moves to the first of these words that is outside parentheses, or to the end, and returns what it passed. */
    Tokens takeUntil(String... stops) {
        List<String> stopWords = List.of(stops);
        int from = start();
        int depth = 0;
        boolean afterDot = false;
        while (!atEnd() && (depth > 0 || afterDot || !stopWords.contains(word))) {
            depth += nesting();
            afterDot = is(".");
            advance();
        }
        return new Tokens(lexer.sql(), lexer.rules(), from, start());
    }

    /** Passes the parentheses that open here, if any, and returns their contents. */
    Tokens takeGroup() {
        if (!take("(")) {
            return new Tokens("", lexer.rules());
        }
        Tokens contents = takeUntil(")");
        advance();
        return contents;
    }

    /** 1 on an opening bracket, -1 on a closing one. */
    int nesting() {
        return is("(") || is("[") ? 1 : is(")") || is("]") ? -1 : 0;
    }
}
