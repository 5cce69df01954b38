package sqlrelay.daemons.frontend.mysql.neutral;

import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/** A cursor over a statement as MySQL would read it. Each {@code take} moves on only if it finds what it is after. */
final class Words {
    private final Lexer lexer;
    private int previousEnd;

    Words(String sql) {
        lexer = new Lexer(sql, LexicalRules.mysql(false, true));
        advance();
    }

    boolean atEnd() {
        return lexer.kind() == TokenKind.END;
    }

    int position() {
        return lexer.start();
    }

    /** What has been passed since that position, as written. */
    String since(int position) {
        return lexer.sql().substring(position, Math.max(position, previousEnd));
    }

    boolean take(String... anyWord) {
        return lexer.isAnyWord(anyWord) && advance();
    }

    boolean take(char symbol) {
        return lexer.isSymbol(symbol) && advance();
    }

    /** A name, a number or a string; or null. */
    @Nullable
    String takeValue() {
        String value =
                switch (lexer.kind()) {
                    case WORD, QUOTED_IDENTIFIER -> Unquote.identifier(lexer);
                    case STRING -> Unquote.string(lexer);
                    case NUMBER -> lexer.text();
                    case PARAMETER, SYMBOL, COMMENT, EXECUTABLE_MARK, END -> null;
                };
        return value != null && !lexer.unterminated() && advance() ? value : null;
    }

    /** A bare word in lower case, or empty. */
    String takeWord() {
        String word = lexer.kind() == TokenKind.WORD ? Unquote.lowerCase(lexer.text()) : "";
        return !word.isEmpty() && advance() ? word : "";
    }

    /** The name in {@code @@name} or {@code @@session.name}; or empty. */
    String takeVariable() {
        if (!lexer.sql().startsWith("@@", lexer.start())) {
            return "";
        }
        advance();
        advance();
        String name = takeWord();
        return take('.') ? takeWord() : name;
    }

    /** Passes over an expression, up to the comma that ends it. */
    void skipExpression() {
        int depth = 0;
        while (!atEnd() && (depth > 0 || !lexer.isSymbol(','))) {
            depth += lexer.isSymbol('(') ? 1 : 0;
            depth -= lexer.isSymbol(')') ? 1 : 0;
            advance();
        }
    }

    private boolean advance() {
        previousEnd = lexer.end();
        do {
            lexer.next();
        } while (lexer.kind() == TokenKind.EXECUTABLE_MARK);
        return true;
    }
}
