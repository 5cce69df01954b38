package sqlrelay.federation.sql;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.sql.Expression.SortKey;
import sqlrelay.federation.sql.Expression.Window;

/** A query as it was written. */
public record Query(
        List<Common> with,
        Body body,
        List<SortKey> order,
        @Nullable Expression offset,
        @Nullable Expression limit) {

    /** An entry of WITH. */
    public record Common(Alias alias, Query query) {}

    /** A name for a table and for its first columns; the name is empty if there is none. */
    public record Alias(String name, List<String> columns) {}

    public sealed interface Body {}

    /**
     * A SELECT.
     *
     * @param groupingSets none without GROUP BY, and one for a plain GROUP BY
     */
    public record Select(
            boolean isDistinct,
            List<Expression> distinctOn,
            List<Item> items,
            @Nullable From from,
            @Nullable Expression where,
            List<List<Expression>> groupingSets,
            @Nullable Expression having,
            Map<String, Window> windows)
            implements Body {}

    /** The alias is empty if there is none. */
    public record Item(Expression value, String alias) {}

    public record ValuesList(List<List<Expression>> rows) implements Body {}

    public record SetOperation(String word, boolean isAll, Query left, Query right) implements Body {}

    /** A query in parentheses with clauses of its own. */
    public record Nested(Query query) implements Body {}

    public sealed interface From {}

    public record Named(List<String> parts, Alias alias, int position) implements From {}

    public record Derived(Query query, Alias alias, boolean isLateral) implements From {}

    public record Produced(Expression.Call call, Alias alias) implements From {}

    public record Joined(
            JoinKind kind, From left, From right, @Nullable Expression on, List<String> using, boolean isNatural)
            implements From {}

    public enum JoinKind {
        INNER,
        LEFT,
        RIGHT,
        FULL
    }

    static Query of(Body body) {
        return new Query(List.of(), body, List.of(), null, null);
    }

    boolean hasClauses() {
        return !with.isEmpty() || !order.isEmpty() || offset != null || limit != null;
    }
}
