package sqlrelay.federation.sql;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.sql.Expression.SortKey;
import sqlrelay.federation.sql.Expression.Window;
import sqlrelay.federation.value.Errors;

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

    /** As in PostgreSQL, the clauses around a query in parentheses become its own, whatever their order. */
    Query adding(
            List<Common> moreWith,
            List<SortKey> moreOrder,
            @Nullable Expression moreOffset,
            @Nullable Expression moreLimit) {
        refuseTwice("WITH", !with.isEmpty() && !moreWith.isEmpty());
        refuseTwice("ORDER BY", !order.isEmpty() && !moreOrder.isEmpty());
        refuseTwice("OFFSET", offset != null && moreOffset != null);
        refuseTwice("LIMIT", limit != null && moreLimit != null);
        return new Query(
                with.isEmpty() ? moreWith : with,
                body,
                order.isEmpty() ? moreOrder : order,
                offset == null ? moreOffset : offset,
                limit == null ? moreLimit : limit);
    }

    private static void refuseTwice(String clause, boolean isTwice) {
        if (isTwice) {
            throw Errors.of("42601", "multiple " + clause + " clauses not allowed");
        }
    }
}
