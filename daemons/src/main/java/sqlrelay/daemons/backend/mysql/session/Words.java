package sqlrelay.daemons.backend.mysql.session;

import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.classify.mysql.MyTextRules;

/** Walks through a text's tokens, looking through executable comments. */
final class Words {
    private final Lexer lexer;

    /** Stands on the first token. */
    Words(String sql, MyTextRules rules) {
        lexer = new Lexer(sql, rules.lexical());
        next();
    }

    Lexer token() {
        return lexer;
    }

    void next() {
        while (lexer.next() == TokenKind.EXECUTABLE_MARK) {
            // Its contents are code.
        }
    }

    boolean hasToken() {
        return lexer.kind() != TokenKind.END;
    }

    boolean is(String... words) {
        return lexer.isAnyWord(words);
    }

    /** Moves past the token if it is one of these words. */
    boolean take(String... words) {
        return takeIf(is(words));
    }

    boolean take(char symbol) {
        return takeIf(lexer.isSymbol(symbol));
    }

    /** Moves past a small whole number and returns it, or returns -1. */
    long takeNumber() {
        String text = lexer.kind() == TokenKind.NUMBER ? lexer.text() : "";
        return takeIf(text.matches("\\d{1,18}")) ? Long.parseLong(text) : -1;
    }

    /** Moves past an identifier and returns it without quotes, or returns an empty string. */
    String takeIdentifier() {
        boolean found = lexer.kind() == TokenKind.WORD || lexer.kind() == TokenKind.QUOTED_IDENTIFIER;
        String name = found ? Unquote.identifierInView(lexer) : "";
        takeIf(found);
        return name;
    }

    /** Whether nothing but a semicolon is left, which it moves past. */
    boolean takeEnd() {
        take(';');
        return !hasToken();
    }

    /** Moves to the next of these words, if there is one. */
    boolean find(String... words) {
        while (hasToken() && !is(words)) {
            next();
        }
        return hasToken();
    }

    private boolean takeIf(boolean matches) {
        if (matches) {
            next();
        }
        return matches;
    }
}
