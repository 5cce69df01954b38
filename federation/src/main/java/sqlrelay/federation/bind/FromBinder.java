package sqlrelay.federation.bind;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.database.Database;
import sqlrelay.federation.Placement;
import sqlrelay.federation.algebra.Lateral;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.algebra.Rows;
import sqlrelay.federation.algebra.Scan;
import sqlrelay.federation.algebra.Table;
import sqlrelay.federation.bind.Scope.Correlation;
import sqlrelay.federation.bind.Scope.Range;
import sqlrelay.federation.bind.Scope.Slot;
import sqlrelay.federation.sql.Expression;
import sqlrelay.federation.sql.Query;
import sqlrelay.federation.sql.QueryParser;
import sqlrelay.federation.sql.Template;
import sqlrelay.federation.value.Errors;

/** Binds FROM and WHERE. */
final class FromBinder {
    /** Rows, and the names of their columns. */
    record Input(RelNode plan, Scope scope) {}

    private static final double ROWS_OF_A_FUNCTION = 100;

    private final Binding binding;
    private final QueryBinder queries;
    private final @Nullable Correlation outer;

    /** What a LATERAL table sees: all the tables before it, and then the outer query. */
    private final @Nullable Correlation earlier;

    FromBinder(Binding binding, QueryBinder queries, @Nullable Correlation outer) {
        this(binding, queries, outer, outer);
    }

    private FromBinder(
            Binding binding, QueryBinder queries, @Nullable Correlation outer, @Nullable Correlation earlier) {
        this.binding = binding;
        this.queries = queries;
        this.outer = outer;
        this.earlier = earlier;
    }

    Input bind(Query.@Nullable From from) {
        if (from instanceof Query.Joined joined) {
            return join(joined);
        }
        if (from instanceof Query.Derived derived) {
            return aliased(
                    queries.bind(derived.query(), derived.isLateral() ? earlier : outer),
                    derived.alias(),
                    List.of(""),
                    List.of());
        }
        if (from instanceof Query.Named named) {
            return named(named);
        }
        return from instanceof Query.Produced produced
                ? produced(produced)
                : new Input(Rows.one(binding.cluster), Scope.empty(outer));
    }

    /** The rows that meet the conditions. EXISTS becomes a join where it can, so that it may run where its tables are. */
    static RelNode where(RelNode input, List<RexNode> conditions) {
        RelNode plan = input;
        List<RexNode> rest = new ArrayList<>();
        for (RexNode condition : conditions) {
            Optional<RelNode> joined = asJoin(plan, condition);
            plan = joined.orElse(plan);
            if (joined.isEmpty()) {
                rest.add(condition);
            }
        }
        return Rel.filter(plan, rest);
    }

    private static Optional<RelNode> asJoin(RelNode left, RexNode condition) {
        boolean isNegated = condition.isA(SqlKind.NOT);
        RexNode call = isNegated ? Rex.operands(condition).get(0) : condition;
        if (!(Rex.meaning(call) instanceof Meaning.Subquery subquery)
                || subquery.use() != Meaning.Subquery.Use.EXISTS) {
            return Optional.empty();
        }
        RelNode right = subquery.plan();
        List<RexNode> terms = new ArrayList<>();
        for (; right instanceof Project || right instanceof Filter; right = right.getInput(0)) {
            List<RexNode> expressions = Rel.expressions(right);
            if (right instanceof Filter) {
                terms.addAll(Rex.conjuncts(expressions.get(0)));
            } else {
                terms.replaceAll(term -> Rex.substitute(term, expressions::get));
            }
        }
        Predicate<RexNode> isOuter = part -> Rex.meaning(part) instanceof Meaning.Outer;
        if (Rel.contains(right, isOuter)
                || terms.stream()
                        .noneMatch(term -> Rex.is(term, Operation.Trait.EQUALITY) && Rex.contains(term, isOuter))) {
            return Optional.empty();
        }
        terms.replaceAll(term -> Rex.replace(
                Rex.shift(term, Rel.width(left)),
                part -> Rex.meaning(part) instanceof Meaning.Outer reference
                        ? Rex.operands(call).get(subquery.outerIds().indexOf(reference.id()))
                        : null));
        return Optional.of(Rel.join(left, right, isNegated ? JoinRelType.ANTI : JoinRelType.SEMI, terms));
    }

    private Input named(Query.Named named) {
        Optional<Relation> common =
                named.parts().size() == 1 ? queries.common(named.parts().get(0), outer) : Optional.empty();
        if (common.isPresent()) {
            return aliased(common.get(), named.alias(), named.parts(), List.of());
        }
        Table table;
        try {
            table = binding.catalog.table(named.parts());
        } catch (RelayError missing) {
            throw missing.withPosition(named.position());
        }
        List<String> name = named.parts().size() == 1
                ? List.of(table.schema(), named.parts().get(0))
                : named.parts();
        if (!table.view().isEmpty()) {
            Relation view = new QueryBinder(binding)
                    .bind(QueryParser.parse(table.view()).query(), null);
            return aliased(
                    renamed(view, table.fields().stream().map(Table.Field::name).toList()),
                    named.alias(),
                    name,
                    List.of());
        }
        return aliased(
                scan(table, binding.catalog.placement(table), binding.catalog.size(table)),
                named.alias(),
                name,
                table.primaryKey());
    }

    private Input produced(Query.Produced produced) {
        Expression.Call call = produced.call();
        List<RexNode> arguments;
        try {
            arguments = new ExpressionBinder(binding, queries, Scope.empty(null), Map.of()).bindAll(call.arguments());
        } catch (RelayError failure) {
            throw failure.sqlState().equals("42703")
                    ? Errors.unsupported("a function in FROM that takes columns")
                    : failure;
        }
        Operation function = binding.server.function(
                call,
                "(" + Template.holes(0, arguments.size()) + ")",
                binding.server.traits(call, arguments),
                arguments);
        String name = produced.alias().name().isEmpty()
                ? call.name()
                : produced.alias().name();
        String sql = "SELECT * FROM %s %s"
                .formatted(
                        binding.server
                                .constantSql(function, arguments)
                                .orElseThrow(() ->
                                        Errors.unsupported("a function in FROM whose arguments are not constants")),
                        Database.POSTGRESQL.quote(name));
        Table table = new Table(
                binding.catalog.reference().orElseThrow(),
                "",
                name,
                "(" + sql + ")",
                binding.catalog.describe(sql),
                List.of(),
                "");
        return aliased(
                scan(table, new Placement.Copied(), ROWS_OF_A_FUNCTION), produced.alias(), List.of(name), List.of());
    }

    private Relation scan(Table table, Placement placement, double size) {
        binding.countTables(1);
        Scan scan = new Scan(binding.cluster, table, placement, size);
        List<Slot> slots = new ArrayList<>();
        table.fields()
                .forEach(field ->
                        slots.add(new Slot(field.name(), field.original(), Rex.column(scan, slots.size()), true)));
        return new Relation(scan, slots);
    }

    private Input aliased(Relation relation, Query.Alias alias, List<String> ownName, List<Integer> key) {
        List<Slot> slots = renamed(relation, alias.columns()).slots();
        Range range = new Range(alias.name().isEmpty() ? ownName : List.of(alias.name()), slots, key);
        return new Input(relation.plan(), new Scope(slots, List.of(range), outer));
    }

    static Relation renamed(Relation relation, List<String> names) {
        List<Slot> slots = new ArrayList<>(relation.slots());
        if (names.size() > slots.size()) {
            throw Errors.of(
                    "42P10",
                    "a table has %d columns available but %d columns specified".formatted(slots.size(), names.size()));
        }
        for (int at = 0; at < names.size(); at++) {
            slots.set(at, slots.get(at).renamed(names.get(at)));
        }
        return new Relation(relation.plan(), slots);
    }

    private Input join(Query.Joined joined) {
        Input left = bind(joined.left());
        Correlation lateral = new Correlation(
                binding, new Scope(left.scope().visible(), left.scope().ranges(), earlier), true);
        Input right = new FromBinder(binding, queries, outer, lateral).bind(joined.right());
        int width = Rel.width(left.plan());
        List<RexNode> conditions = new ArrayList<>();
        Scope scope = merge(joined, left.scope(), right.scope().shifted(width), conditions);
        if (joined.on() != null) {
            conditions.addAll(Grouping.plain(
                    new ExpressionBinder(binding, queries, scope, Map.of()).filter(joined.on(), "JOIN/ON"),
                    "JOIN conditions"));
        }
        JoinRelType type = JoinRelType.valueOf(joined.kind().name());
        if (lateral.ids.isEmpty()) {
            return new Input(Rel.join(left.plan(), right.plan(), type, conditions), scope);
        }
        if (type.generatesNullsOnLeft()) {
            throw Errors.of("42P10", "the combining JOIN type must be INNER or LEFT for a LATERAL reference");
        }
        conditions.replaceAll(condition -> Rex.replace(
                condition,
                part -> part instanceof RexInputRef column
                        ? column.getIndex() < width ? lateral.capture(part) : Rex.shift(part, -width)
                        : null));
        Map<Integer, Integer> passed = new HashMap<>();
        lateral.ids.forEach((column, id) -> passed.put(id, Rex.columnOf(column)));
        return new Input(
                new Lateral(left.plan(), Rel.filter(right.plan(), conditions), type == JoinRelType.LEFT, passed),
                scope);
    }

    /** The columns of both sides, with those of USING merged; their equalities are added to the conditions. */
    private Scope merge(Query.Joined joined, Scope left, Scope right, List<RexNode> conditions) {
        List<String> shared = joined.isNatural()
                ? left.visible().stream()
                        .map(Slot::name)
                        .filter(name -> right.visible().stream().anyMatch(slot -> slot.isCalled(name)))
                        .toList()
                : joined.using();
        List<Slot> visible = new ArrayList<>();
        List<Slot> others = new ArrayList<>(left.visible());
        others.addAll(right.visible());
        for (String name : shared) {
            Slot first = new Scope(left.visible(), List.of(), null).column(new Expression.Name(List.of(name), 0));
            Slot second = new Scope(right.visible(), List.of(), null).column(new Expression.Name(List.of(name), 0));
            List.of(first, second).forEach(slot -> binding.catalog.use(Rex.type(slot.value())));
            conditions.add(binding.comparisons.compare("=", first.value(), second.value()));
            List<RexNode> both = binding.casts.unify(List.of(first.value(), second.value()), "JOIN/USING");
            RexNode merged = joined.kind() == Query.JoinKind.FULL
                    ? binding.functions.coalesce(both)
                    : both.get(joined.kind() == Query.JoinKind.RIGHT ? 1 : 0);
            visible.add(new Slot(
                    first.name(),
                    first.original(),
                    merged,
                    first.isDeclared() && first.value().equals(both.get(0))));
            others.removeAll(List.of(first, second));
        }
        visible.addAll(others);
        return new Scope(
                visible,
                Stream.concat(left.ranges().stream(), right.ranges().stream()).toList(),
                outer);
    }
}
