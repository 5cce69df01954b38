package sqlrelay.federation.shard.run;

import java.util.List;
import java.util.stream.IntStream;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.sql.Outline;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Use;

/** Finds where a statement goes by ctid, which names a row on every shard. */
final class Positions {
    private Positions() {}

    /** Whether it looks rows up by a given ctid. */
    static boolean areSought(Span text) {
        return IntStream.range(0, text.size())
                .anyMatch(at -> text.name(at).equals("ctid") && isComparedWithValue(text, at));
    }

    /** Whether a write may compare the ctid of its rows with one that is from another shard. */
    static boolean areMistaken(Plan plan, boolean isOnSeveral) {
        Span text = plan.outline().text();
        List<Use> strangers = plan
                .strangersTo(plan.outline().write().orElseThrow().target())
                .stream()
                .filter(use -> plan.tables().spread(use) == Spread.SHARDED)
                .toList();
        List<Span> fetched = Outline.subqueries(text).stream()
                .filter(query -> query.mentions("ctid") && Gather.readsAny(query, strangers))
                .toList();
        return IntStream.range(0, text.size())
                .filter(at -> text.name(at).equals("ctid"))
                .filter(at -> fetched.stream().noneMatch(query -> query.encloses(text.sub(at, at + 1))))
                .anyMatch(at -> !fetched.isEmpty() || (isOnSeveral && isComparedWithValue(text, at)));
    }

    private static boolean isComparedWithValue(Span text, int column) {
        int after = column + 2;
        while (text.isAny(after, "(", "[", "any", "array", "cast", "values", "tid")) {
            after++;
        }
        int equals = column - 1;
        while (text.has(equals, ".")) {
            equals -= 2;
        }
        int before = equals - (text.has(equals - 2, "::", "tid") ? 3 : 1);
        return (text.isAny(column + 1, "=", "in") && isValue(text, after))
                || (text.has(equals, "=") && isValue(text, before));
    }

    private static boolean isValue(Span text, int at) {
        return text.kind(at) == TokenKind.STRING || text.kind(at) == TokenKind.PARAMETER;
    }
}
