package sqlrelay.federation.bind;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.federation.algebra.Aggregation;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Ordered;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.algebra.Rows;
import sqlrelay.federation.algebra.Windows;
import sqlrelay.federation.bind.Scope.Correlation;
import sqlrelay.federation.bind.Scope.Slot;
import sqlrelay.federation.sql.Expression;
import sqlrelay.federation.sql.Query;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Type;

/** Turns a query into Calcite's algebra, with the names that WITH has defined so far. */
public final class QueryBinder {
    /**
     * A statement's query.
     *
     * @param isReusable false if the plan holds a value, such as the time, that is not the same for the next run
     */
    public record Bound(RelNode plan, List<Column> columns, boolean isReusable) {}

    /** An entry of WITH, which is bound afresh for each use. */
    private record Definition(
            Query.Common common,
            QueryBinder binder,
            @Nullable Correlation outer,
            AtomicInteger uses) {}

    private final Binding binding;
    private final Map<String, Definition> definitions;

    QueryBinder(Binding binding) {
        this(binding, Map.of());
    }

    private QueryBinder(Binding binding, Map<String, Definition> definitions) {
        this.binding = binding;
        this.definitions = definitions;
    }

    /** Binds a whole query. If its rows are to be stored, the types of the columns that take them are given. */
    public static Bound bind(Query query, List<Type> stored, Catalog catalog, Parameters parameters) {
        Binding binding = new Binding(catalog, parameters);
        Relation relation = stored.isEmpty()
                ? new QueryBinder(binding).bind(query, null)
                : new QueryBinder(binding).assigned(query, stored);
        List<Column> columns = new ArrayList<>();
        for (Slot slot : relation.slots()) {
            Type type = Rex.type(slot.value());
            int size = slot.isDeclared() ? type.precision() : 0;
            int scale = type.is(Type.Kind.TIMESTAMP) || type.is(Type.Kind.TIMESTAMPTZ) || type.is(Type.Kind.TIME)
                    ? 6
                    : size > 0 ? type.scale() : 0;
            columns.add(new Column(
                    slot.name(),
                    "",
                    type.valueType(),
                    type.sql(),
                    size,
                    type.isFixed() ? size : 0,
                    scale,
                    Set.of(Column.Flag.NULLABLE)));
        }
        return new Bound(relation.plan(), columns, binding.isReusable());
    }

    Relation bind(Query query, @Nullable Correlation outer) {
        return resolved(open(query, outer));
    }

    Optional<Relation> common(String name, @Nullable Correlation outer) {
        return Optional.ofNullable(definitions.get(name)).map(definition -> {
            int before = binding.server.volatileCalls();
            Correlation around = definition.outer();
            Relation relation = definition
                    .binder()
                    .bind(
                            definition.common().query(),
                            around == null || around.equals(outer) ? around : around.outOfReach());
            if (definition.uses().incrementAndGet() > 1 && binding.server.volatileCalls() > before) {
                throw Errors.unsupported("a second use of a WITH query that calls a volatile function");
            }
            return FromBinder.renamed(relation, definition.common().alias().columns());
        });
    }

    /** The input, and then each row's number within its partition. */
    static RelNode numbered(RelNode input, List<Integer> partition, List<Ordered.Key> order) {
        List<Integer> operands = new ArrayList<>(partition);
        List<Ordered.Key> keys = new ArrayList<>();
        for (Ordered.Key key : order) {
            keys.add(key.on(operands.size()));
            operands.add(key.column());
        }
        Aggregation number = new Aggregation(Aggregation.Method.WINDOW, Type.INT8, Operation.of("row_number()"));
        return new Windows(
                input, List.of(new Windows.Call(number, new Windows.Shape(0, partition.size(), keys, ""), operands)));
    }

    private Relation assigned(Query query, List<Type> stored) {
        Relation relation = open(query, null);
        if (relation.slots().size() > stored.size()) {
            throw Errors.of("42601", "INSERT has more expressions than target columns");
        }
        List<RexNode> values = new ArrayList<>();
        for (RexNode value : relation.values()) {
            values.add(binding.casts.assign(value, stored.get(values.size())));
        }
        return relation.over(relation.withValues(values));
    }

    private Relation resolved(Relation relation) {
        return relation.over(relation.withValues(
                relation.values().stream().map(binding.casts::resolved).toList()));
    }

    /** A query whose bare literals have no type yet. */
    private Relation open(Query query, @Nullable Correlation outer) {
        binding.countTables(query.body() instanceof Query.Select select && select.from() == null ? 0 : 1);
        binding.step();
        QueryBinder binder = this;
        for (Query.Common common : query.with()) {
            Map<String, Definition> more = new HashMap<>(binder.definitions);
            more.put(common.alias().name(), new Definition(common, binder, outer, new AtomicInteger()));
            binder = new QueryBinder(binding, more);
        }
        SelectBinder.Sorted sorted = query.body() instanceof Query.Select select
                ? new SelectBinder(binding, binder, select, outer).bind(query.order())
                : binder.sorted(binder.body(query.body(), outer), query.order());
        long offset = Math.max(0, count(query.offset(), "OFFSET"));
        long limit = count(query.limit(), "LIMIT");
        Relation relation = sorted.relation();
        RelNode plan = sorted.keys().isEmpty() && offset == 0 && limit == Ordered.ALL
                ? relation.plan()
                : new Ordered(resolved(relation).plan(), sorted.keys(), offset, limit);
        return relation.over(Rel.firstColumns(plan, Math.max(1, relation.slots().size())));
    }

    private SelectBinder.Sorted sorted(Relation body, List<Expression.SortKey> order) {
        if (order.isEmpty()) {
            return new SelectBinder.Sorted(body, List.of());
        }
        Relation relation = resolved(body);
        ExpressionBinder expressions =
                new ExpressionBinder(binding, this, new Scope(relation.slots(), List.of(), null), Map.of());
        List<RexNode> values = Rex.columns(relation.plan());
        List<Ordered.Key> keys = new ArrayList<>();
        for (Expression.SortKey key : order) {
            int column = SelectBinder.output(relation.slots(), key.value())
                    .orElseGet(() -> Rex.indexIn(values, expressions.typed(key.value())));
            keys.add(new Ordered.Key(column, key.isDescending(), key.nullsFirst()));
        }
        return new SelectBinder.Sorted(
                new Relation(Rel.project(relation.plan(), Grouping.plain(values, "ORDER BY")), relation.slots()), keys);
    }

    private long count(@Nullable Expression given, String clause) {
        if (given == null) {
            return Ordered.ALL;
        }
        RexNode written = new ExpressionBinder(binding, this, Scope.empty(null), Map.of()).bind(given);
        RexNode value = binding.settled(binding.casts.to(written, Type.INT8));
        if (!Rex.isConstant(value)) {
            throw Errors.unsupported("a " + clause + " that is not a constant or a bound value");
        }
        if (Rex.text(value).orElse("").startsWith("-")) {
            throw Errors.of(clause.equals("LIMIT") ? "2201W" : "2201X", clause + " must not be negative");
        }
        // The engine takes no more, and no table is that long.
        return Rex.text(value)
                .map(text -> Math.min(Long.parseLong(text), 1L << 60))
                .orElse(Ordered.ALL);
    }

    private Relation body(Query.Body body, @Nullable Correlation outer) {
        if (body instanceof Query.SetOperation operation) {
            return combined(operation, open(operation.left(), outer), open(operation.right(), outer));
        }
        ExpressionBinder expressions = new ExpressionBinder(binding, this, Scope.empty(outer), Map.of());
        List<List<RexNode>> rows = ((Query.ValuesList) body)
                .rows().stream()
                        .map(row -> Grouping.plain(expressions.bindAll(row), "VALUES"))
                        .toList();
        RelNode plan = rows.size() == 1
                ? binding.computedOnce(Rows.one(binding.cluster), rows.get(0))
                : new Rows(binding.cluster, unified(rows, "VALUES"));
        List<Slot> slots = new ArrayList<>();
        for (RexNode column : Rex.columns(plan)) {
            String name = "column" + (slots.size() + 1);
            slots.add(new Slot(name, name, column, false));
        }
        return new Relation(plan, slots);
    }

    private Relation combined(Query.SetOperation operation, Relation first, Relation second) {
        List<List<RexNode>> values = unified(
                List.of(first.values(), second.values()), operation.word().toUpperCase(Locale.ROOT));
        RelNode left = first.withValues(values.get(0));
        RelNode right = second.withValues(values.get(1));
        int width = Rel.width(left);
        List<Slot> slots = new ArrayList<>();
        for (Slot slot : first.slots()) {
            Slot other = second.slots().get(slots.size());
            slots.add(new Slot(
                    slot.name(),
                    slot.original(),
                    slot.value(),
                    slot.isDeclared()
                            && other.isDeclared()
                            && Rex.type(slot.value()).equals(Rex.type(other.value()))));
        }
        if (operation.word().equals("union")) {
            RelNode all = Rel.union(List.of(left, right));
            return new Relation(all, slots).over(operation.isAll() ? all : Rel.distinct(all));
        }
        // With ALL, the nth copy of a row on one side is matched with its nth copy on the other.
        List<Integer> every = IntStream.range(0, width).boxed().toList();
        left = operation.isAll() ? numbered(left, every, List.of()) : Rel.distinct(left);
        right = operation.isAll() ? numbered(right, every, List.of()) : right;
        List<RexNode> matches = new ArrayList<>();
        for (RexNode column : Rex.columns(right, Rel.width(left))) {
            // PostgreSQL would join on this by comparing every pair, so it has no form there.
            Operation same = new Operation(
                    Map.of(Dialect.ENGINE, "({=0} IS NOT DISTINCT FROM {=1})"), null, Set.of(), Type.ANY_SOURCE);
            matches.add(Rex.call(same, Type.BOOL, Rex.column(left, matches.size()), column));
        }
        RelNode plan = Rel.firstColumns(
                Rel.join(left, right, operation.word().equals("except") ? JoinRelType.ANTI : JoinRelType.SEMI, matches),
                width);
        return new Relation(plan, slots).over(plan);
    }

    private List<List<RexNode>> unified(List<List<RexNode>> rows, String clause) {
        if (rows.stream().map(List::size).distinct().count() > 1) {
            throw Errors.of("42601", "each part of " + clause + " must have the same number of columns");
        }
        List<List<RexNode>> columns = IntStream.range(0, rows.get(0).size())
                .mapToObj(at -> binding.casts.unify(
                        rows.stream().map(row -> row.get(at)).toList(), clause))
                .toList();
        return IntStream.range(0, rows.size())
                .mapToObj(at -> columns.stream().map(column -> column.get(at)).toList())
                .toList();
    }
}
