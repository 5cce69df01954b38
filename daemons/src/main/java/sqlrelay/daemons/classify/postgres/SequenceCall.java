package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.List;
import sqlrelay.core.sql.StatementSplitter;

/**
 * A call of {@code lastval()} or {@code currval(argument)} in a client's own text.
 *
 * @param start the position of the function's name, or of the schema before it
 * @param end the position after the closing parenthesis
 * @param argument currval's argument as written, from its first token to its last; empty for lastval
 * @param statementEnd the position after the statement that it is in
 */
public record SequenceCall(boolean lastval, int start, int end, String argument, int statementEnd, Place place) {
    public enum Place {
        EXPRESSION,
        /** In a FROM list, with no alias. */
        TABLE,
        ALIASED_TABLE
    }

    /** The calls in order. One inside another's argument is left there. */
    public static List<SequenceCall> find(String sql, TextRules rules) {
        List<SequenceCall> calls = new ArrayList<>();
        for (StatementSplitter.Statement statement : StatementSplitter.split(sql, rules.lexical())) {
            Tokens tokens = new Tokens(sql, rules.lexical(), statement);
            while (!tokens.atEnd()) {
                boolean table = !tokens.take("distinct", "from") && tokens.takeAny("from", "join");
                if (!tokens.isIdentifier()) {
                    tokens.advance();
                    continue;
                }
                int start = tokens.start();
                Name name = tokens.takeName();
                boolean lastval = name.name().equals("lastval");
                if ((lastval || name.name().equals("currval")) && name.mayBeBuiltIn() && tokens.take("(")) {
                    Tokens argument = tokens.takeUntil(")");
                    if (!tokens.atEnd() && argument.atEnd() == lastval) {
                        Place place = table ? placeBefore(tokens.ahead()) : Place.EXPRESSION;
                        calls.add(new SequenceCall(
                                lastval, start, tokens.end(), textOf(argument, sql), statement.end(), place));
                    }
                }
            }
        }
        return calls;
    }

    /** What can stand in the call's place, under its name, and gives this expression's value. */
    public String returning(String expression) {
        String name = lastval ? "lastval" : "currval";
        return switch (place) {
            case EXPRESSION -> "(SELECT %s AS %s)".formatted(expression, name);
            case TABLE -> "COALESCE(%s) AS %s".formatted(expression, name);
            case ALIASED_TABLE -> "COALESCE(%s)".formatted(expression);
        };
    }

    private static Place placeBefore(Tokens next) {
        boolean alias = next.is("as") || (next.isName() && !Keywords.FUNCTION_ONLY.contains(next.word()));
        return alias ? Place.ALIASED_TABLE : Place.TABLE;
    }

    private static String textOf(Tokens tokens, String sql) {
        int start = tokens.start();
        int end = start;
        for (; !tokens.atEnd(); tokens.advance()) {
            end = tokens.end();
        }
        return sql.substring(start, end);
    }
}
