package sqlrelay.daemons.frontend.sqlrclient;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/** SQL that is nothing but a transaction command, and so is treated as that command on every database. */
enum TransactionText {
    BEGIN,
    COMMIT,
    ROLLBACK,
    AUTOCOMMIT_ON,
    AUTOCOMMIT_OFF;

    private static final String[] NOISE = {"work", "transaction", "tran"};

    /** Null for any other SQL. */
    static @Nullable TransactionText of(String sql, LexicalRules rules) {
        Lexer lexer = new Lexer(sql, rules);
        lexer.next();
        TransactionText found;
        if (lexer.isWord("start")) {
            lexer.next();
            found = skip(lexer, "transaction") ? BEGIN : null;
        } else if (lexer.isAnyWord("begin", "commit", "rollback")) {
            found = valueOf(lexer.text().toUpperCase(Locale.ROOT));
            lexer.next();
            skip(lexer, NOISE);
        } else {
            found = autocommitSwitch(lexer);
        }
        while (found != null && lexer.isSymbol(';')) {
            lexer.next();
        }
        return lexer.kind() == TokenKind.END ? found : null;
    }

    private static @Nullable TransactionText autocommitSwitch(Lexer lexer) {
        skip(lexer, "set");
        if (!skip(lexer, "autocommit")) {
            return null;
        }
        if (lexer.isSymbol('=') || lexer.isWord("to")) {
            lexer.next();
        }
        String value = Unquote.lowerCase(lexer.text());
        lexer.next();
        return switch (value) {
            case "on", "1", "true" -> AUTOCOMMIT_ON;
            case "off", "0", "false" -> AUTOCOMMIT_OFF;
            default -> null;
        };
    }

    private static boolean skip(Lexer lexer, String... words) {
        boolean found = lexer.isAnyWord(words);
        if (found) {
            lexer.next();
        }
        return found;
    }
}
