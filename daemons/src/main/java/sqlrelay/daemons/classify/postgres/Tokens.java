package sqlrelay.daemons.classify.postgres;

import java.util.List;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.classify.TokenCursor;

/** A cursor that knows PostgreSQL's operators and names. */
final class Tokens extends TokenCursor<Tokens> {
    /** The server cuts longer names to this many bytes. */
    static final int NAME_LENGTH = 63;

    private boolean operator;

    /** Stands on the first token. */
    Tokens(String sql, LexicalRules rules) {
        this(sql, rules, 0, sql.length());
    }

    Tokens(String sql, LexicalRules rules, StatementSplitter.Statement statement) {
        this(sql, rules, statement.start(), statement.end());
    }

    private Tokens(String sql, LexicalRules rules, int from, int limit) {
        super(sql, rules, from, limit);
        advance();
    }

    @Override
    protected Tokens over(String sql, int from, int to) {
        return new Tokens(sql, rules(), from, to);
    }

    @Override
    protected void step() {
        boolean unicode = (kind() == TokenKind.STRING || kind() == TokenKind.QUOTED_IDENTIFIER)
                && (lexer.sql().charAt(lexer.start()) | 0x20) == 'u';
        lexer.next();
        if (unicode && lexer.isWord("uescape")) {
            lexer.next();
            lexer.next();
        }
        operator = lexer.joinOperator();
    }

    boolean isOperator() {
        return operator && !atEnd();
    }

    /** Whether this can be the name of a table or a column. */
    boolean isName() {
        return isIdentifier() && !Keywords.RESERVED.contains(word()) && !Keywords.FUNCTION_ONLY.contains(word());
    }

    @Override
    public String identifier() {
        if (!isIdentifier()) {
            return "";
        }
        String name = kind() == TokenKind.WORD ? word() : Unquote.identifierInView(lexer);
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

    Name takeName() {
        return nameOf(takePath());
    }

    static Name nameOf(List<String> path) {
        return new Name(path.size() > 1 ? path.get(path.size() - 2) : "", path.get(path.size() - 1));
    }
}
