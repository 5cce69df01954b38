package sqlrelay.daemons.frontend.mysql.neutral;

import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_NO_BACKSLASH_ESCAPES;

import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.database.Database;

/**
 * Keeps pasted values from becoming SQL. Clients are told when a backslash does not escape, but some write {@code \'}
 * regardless, and the database would take that quote for the end of the string.
 */
final class Quoting {
    private Quoting() {}

    static int status(Database database) {
        return database.rules().backslashEscapes() ? 0 : SERVER_STATUS_NO_BACKSLASH_ESCAPES;
    }

    /** Throws if the text is also complete by MySQL's usual rules, but has its strings end elsewhere. */
    static void requireOneReading(String sql, LexicalRules rules) {
        if (rules.backslashEscapes() || !(sql.contains("\\'") || sql.contains("\\\""))) {
            return;
        }
        Lexer escaping = new Lexer(sql, new LexicalRules(rules.family(), true, true));
        Lexer plain = new Lexer(sql, new LexicalRules(rules.family(), false, true));
        boolean differs = false;
        while (escaping.next() != TokenKind.END) {
            if (escaping.unterminated()) {
                return;
            }
            plain.next();
            differs |= plain.end() != escaping.end();
        }
        if (differs) {
            throw Errors.of(
                    1064,
                    "42000",
                    "A backslash does not escape a quote in this database, so this statement has two readings. Double"
                            + " the quote, or pass the value to a server-side prepared statement");
        }
    }
}
