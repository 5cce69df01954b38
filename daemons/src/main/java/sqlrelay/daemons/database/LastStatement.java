package sqlrelay.daemons.database;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;

/**
 * What was made of a client's last text of one statement. A client tends to repeat it, as it is or with other values
 * pasted in, and comparing costs far less than reading it again.
 */
public final class LastStatement {
    private record Literal(int start, int end) {}

    private String text = "";
    private LexicalRules rules = LexicalRules.STANDARD;
    private @Nullable SqlText statement;

    /** Found when they are first needed. */
    private @Nullable List<Literal> literals;

    public void remember(String sql, LexicalRules readBy, SqlText read) {
        if (SqlText.isWorthKeeping(sql)) {
            text = sql;
            rules = readBy;
            statement = read;
            literals = null;
        }
    }

    /** The text's one statement, or null if it has to be read. */
    public @Nullable SqlText recall(String sql, LexicalRules readBy) {
        if (statement == null || !rules.equals(readBy)) {
            return null;
        }
        if (text.equals(sql)) {
            return statement;
        }
        boolean isWhole = statement.text().equals(text);
        return isWhole && (statement.isQuery() || statement.changesRows()) && differsOnlyInValues(sql)
                ? statement.withText(sql)
                : null;
    }

    private boolean differsOnlyInValues(String sql) {
        if (literals == null) {
            literals = findLiterals();
        }
        Lexer lexer = new Lexer(sql, rules);
        int from = 0;
        for (Literal literal : literals) {
            int start = lexer.end() + literal.start() - from;
            if (start >= sql.length()
                    || !sql.regionMatches(lexer.end(), text, from, literal.start() - from)
                    || kindAt(sql, start) != kindAt(text, literal.start())
                    || lexer.seek(start).next() != kindAt(sql, start)
                    || lexer.unterminated()) {
                return false;
            }
            from = literal.end();
        }
        int rest = text.length() - from;
        return sql.length() - lexer.end() == rest && sql.regionMatches(lexer.end(), text, from, rest);
    }

    /** A string before a dot or a parenthesis is left out, since SQLite takes it for a name. */
    private List<Literal> findLiterals() {
        List<Literal> found = new ArrayList<>();
        Lexer lexer = new Lexer(text, rules);
        for (lexer.next(); lexer.kind() != TokenKind.END; ) {
            Literal literal = lexer.kind() == kindAt(text, lexer.start()) && !lexer.unterminated()
                    ? new Literal(lexer.start(), lexer.end())
                    : null;
            lexer.next();
            if (literal != null && !lexer.isSymbol('.') && !lexer.isSymbol('(')) {
                found.add(literal);
            }
        }
        return found;
    }

    /** The kind of plain literal that may start here, or else END. */
    private static TokenKind kindAt(String sql, int at) {
        char first = sql.charAt(at);
        return first == '\'' ? TokenKind.STRING : first >= '0' && first <= '9' ? TokenKind.NUMBER : TokenKind.END;
    }
}
