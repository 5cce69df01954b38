package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import sqlrelay.daemons.classify.Literal;
import sqlrelay.daemons.classify.postgres.Phrase.Token;

/** A statement's text on its way to being a {@link ReusePlan}: without comments, with literals lifted and guards. */
final class PlanText {
    /**
     * The CASE folds to a null of the column's base type, so the server checks this once, before it reads any row. It
     * needs no privilege beyond the comparison's own.
     */
    private static final String GUARD =
            " AND 1/(pg_catalog.pg_typeof(CASE WHEN false THEN %s END)::pg_catalog.oid = %d::pg_catalog.oid)::pg_catalog.int4 = 1";

    private record Lift(Token token, Literal literal, boolean negative) {}

    private final String sql;
    private final List<Token> tokens;
    private final boolean lifted;
    /** By the index of the first token that each replaces. */
    private final Map<Integer, Lift> lifts = new TreeMap<>();

    private final Set<String> guards = new LinkedHashSet<>();
    private int guardsAfter = -1;

    PlanText(String sql, Phrase statement, boolean lifted) {
        this.sql = sql;
        this.tokens = statement.tokens();
        this.lifted = lifted;
    }

    boolean isLifted() {
        return lifted;
    }

    /** Makes a parameter of a literal, which may have a minus sign before it. */
    void lift(Phrase value, Literal literal) {
        lifts.put(value.get(0).index(), new Lift(value.last(), literal, value.size() > 1));
    }

    /** Makes the statement fail unless the column still has the type that an untyped value was given. */
    void guard(Token table, Token column, long type) {
        guards.add(GUARD.formatted(textOf(table) + "." + textOf(column), type));
    }

    boolean hasGuards() {
        return !guards.isEmpty();
    }

    void placeGuardsAfter(Token endOfWhere) {
        guardsAfter = endOfWhere.index();
    }

    String textOf(Token token) {
        return sql.substring(token.start(), token.end());
    }

    List<Token> stayingTokens() {
        Set<Token> gone = lifts.values().stream().map(Lift::token).collect(Collectors.toSet());
        return tokens.stream()
                .filter(t -> t.literal() != null && !gone.contains(t))
                .toList();
    }

    int[] stayingLiterals() {
        return stayingTokens().stream().mapToInt(Token::ordinal).toArray();
    }

    /** The ordinals in the parameters' order, each complemented if the literal is negative. */
    int[] liftedLiterals() {
        return lifts.values().stream()
                .mapToInt(lift ->
                        lift.negative() ? ~lift.token().ordinal() : lift.token().ordinal())
                .toArray();
    }

    ReusePlan toPlan() {
        StringBuilder text = new StringBuilder();
        List<Integer> types = new ArrayList<>();
        int index = 0;
        while (index < tokens.size()) {
            Lift lift = lifts.get(index);
            if (index > 0
                    && (lift != null
                            || tokens.get(index).start() > tokens.get(index - 1).end())) {
                text.append(' ');
            }
            if (lift == null) {
                text.append(textOf(tokens.get(index)));
            } else {
                types.add(lift.literal().type());
                text.append('$').append(types.size());
                index = lift.token().index();
                if (index + 1 < tokens.size() && touchesWord(index)) {
                    text.append(' ');
                }
            }
            if (index++ == guardsAfter && hasGuards()) {
                guards.forEach(text::append);
                text.append(index < tokens.size() && touchesWord(index - 1) ? " " : "");
            }
        }
        return new ReusePlan(text.toString(), List.copyOf(types), lifted);
    }

    /** As in {@code 'a'AND}, where what replaces the first token would run into the second. */
    private boolean touchesWord(int index) {
        Token next = tokens.get(index + 1);
        return next.start() == tokens.get(index).end() && !next.name().isEmpty();
    }
}
