package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.List;

/**
 * A call of {@code lastval()} or {@code currval(argument)} in a client's own text.
 *
 * @param start the position of the function's name, or of the schema before it
 * @param end the position after the closing parenthesis
 * @param argument currval's argument as written, from its first token to its last; empty for lastval
 */
public record SequenceCall(boolean lastval, int start, int end, String argument) {
    /** The calls in order. One inside another's argument is left there. */
    public static List<SequenceCall> find(String sql, TextRules rules) {
        List<SequenceCall> calls = new ArrayList<>();
        Tokens tokens = new Tokens(sql, rules.lexical());
        while (!tokens.atEnd()) {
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
                    calls.add(new SequenceCall(lastval, start, tokens.end(), textOf(argument, sql)));
                }
            }
        }
        return calls;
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
