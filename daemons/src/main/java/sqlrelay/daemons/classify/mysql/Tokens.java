package sqlrelay.daemons.classify.mysql;

import java.util.List;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.classify.TokenCursor;

/** A cursor over {@link PlainText} that knows MySQL's names and variables. */
final class Tokens extends TokenCursor<Tokens> {
    /** Stands on the first token. */
    Tokens(String sql, LexicalRules rules, int from, int limit) {
        super(sql, rules, from, limit);
        advance();
    }

    @Override
    protected Tokens over(String sql, int from, int to) {
        return new Tokens(sql, rules(), from, to);
    }

    @Override
    protected void step() {
        lexer.next();
    }

    @Override
    public String identifier() {
        return isIdentifier() ? Unquote.identifierInView(lexer) : "";
    }

    /** A table's or routine's name. One that starts with a dot is in the current database. */
    Name takeName() {
        take(".");
        List<String> path = takePath();
        return Name.of(path.size() > 1 ? path.get(0) : "", path.get(Math.min(1, path.size() - 1)));
    }

    /** Passes one of these words unless it is a variable that is being assigned, as a routine's {@code role} may be. */
    boolean takeKeyword(String... words) {
        return !peek().equals("=") && !peek().equals(":") && takeAny(words);
    }

    /** Passes the name that follows an at sign. */
    String takeVariable() {
        if (kind() != TokenKind.STRING && !isIdentifier()) {
            return "";
        }
        String name = kind() == TokenKind.STRING ? string() : identifier();
        advance();
        return Unquote.lowerCase(name);
    }

    /** Passes the statement and its semicolon, heedless of blocks. */
    Tokens takeStatement() {
        int from = start();
        while (!atEnd() && !is(";")) {
            advance();
        }
        Tokens statement = since(from);
        advance();
        return statement;
    }

    /** What has been passed since this position. */
    Tokens since(int from) {
        return over(lexer.sql(), from, start());
    }
}
