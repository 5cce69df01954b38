package sqlrelay.daemons.mywire;

import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/** A cursor over SQL as MySQL reads it, through executable comments. Each {@code take} moves only if it finds its token. */
public final class Words {
    private final Lexer lexer;
    private int previousEnd;

    /** Stands on the first token. */
    public Words(String sql, LexicalRules rules) {
        lexer = new Lexer(sql, rules);
        next();
    }

    public Lexer token() {
        return lexer;
    }

    public void next() {
        previousEnd = lexer.end();
        while (lexer.next() == TokenKind.EXECUTABLE_MARK) {
            // Its contents are code.
        }
    }

    public boolean hasToken() {
        return lexer.kind() != TokenKind.END;
    }

    public boolean is(String... words) {
        return lexer.isAnyWord(words);
    }

    public boolean isIdentifier() {
        return lexer.kind() == TokenKind.WORD || lexer.kind() == TokenKind.QUOTED_IDENTIFIER;
    }

    /** Moves past the token if it is one of these words. */
    public boolean take(String... words) {
        return takeIf(is(words));
    }

    public boolean take(char symbol) {
        return takeIf(lexer.isSymbol(symbol));
    }

    /** Moves past a small whole number and returns it, or returns -1. */
    public long takeNumber() {
        String text = lexer.kind() == TokenKind.NUMBER ? lexer.text() : "";
        return takeIf(text.matches("\\d{1,18}")) ? Long.parseLong(text) : -1;
    }

    /** Moves past an identifier in raw text and returns it without quotes, or returns an empty string. */
    public String takeIdentifier() {
        String name = isIdentifier() ? Unquote.identifierInView(lexer) : "";
        takeIf(isIdentifier());
        return name;
    }

    /** Whether nothing but a semicolon is left, which it moves past. */
    public boolean takeEnd() {
        take(';');
        return !hasToken();
    }

    /** Moves to the next of these words, if there is one. */
    public boolean find(String... words) {
        while (hasToken() && !is(words)) {
            next();
        }
        return hasToken();
    }

    public int position() {
        return lexer.start();
    }

    /** What has been passed since that position, as written. */
    public String since(int position) {
        return lexer.sql().substring(position, Math.max(position, previousEnd));
    }

    /** A name, a number or a string; or null. */
    public @Nullable String takeValue() {
        String value =
                switch (lexer.kind()) {
                    case WORD, QUOTED_IDENTIFIER -> Unquote.identifier(lexer);
                    case STRING -> Unquote.string(lexer);
                    case NUMBER -> lexer.text();
                    case PARAMETER, SYMBOL, COMMENT, EXECUTABLE_MARK, END -> null;
                };
        return takeIf(value != null && !lexer.unterminated()) ? value : null;
    }

    /** A bare word in lower case, or empty. */
    public String takeWord() {
        String word = lexer.kind() == TokenKind.WORD ? Unquote.lowerCase(lexer.text()) : "";
        return takeIf(!word.isEmpty()) ? word : "";
    }

    /** The name in {@code @@name} or {@code @@session.name}; or empty. */
    public String takeVariable() {
        if (!lexer.sql().startsWith("@@", lexer.start())) {
            return "";
        }
        next();
        next();
        String name = takeWord();
        return take('.') ? takeWord() : name;
    }

    /** Passes over an expression, up to the comma that ends it. */
    public void skipExpression() {
        int depth = 0;
        while (hasToken() && (depth > 0 || !lexer.isSymbol(','))) {
            depth += lexer.isSymbol('(') ? 1 : 0;
            depth -= lexer.isSymbol(')') ? 1 : 0;
            next();
        }
    }

    private boolean takeIf(boolean matches) {
        if (matches) {
            next();
        }
        return matches;
    }
}
