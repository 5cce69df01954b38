package sqlrelay.federation.bind;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.algebra.Ordered;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.bind.Scope.Slot;
import sqlrelay.federation.sql.Expression;
import sqlrelay.federation.sql.Query;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Type;

/** Binds one SELECT, with the ORDER BY that follows it. */
final class SelectBinder {
    /** Columns beyond the relation's slots are there only to sort by. */
    record Sorted(Relation relation, List<Ordered.Key> keys) {}

    private static final String NO_NAME = "?column?";

    private final Binding binding;
    private final Query.Select select;
    private final FromBinder.Input input;
    private final ExpressionBinder expressions;
    private final List<Slot> outputs = new ArrayList<>();
    private final List<RexNode> values = new ArrayList<>();

    SelectBinder(Binding binding, QueryBinder queries, Query.Select select, Scope.@Nullable Correlation outer) {
        this.binding = binding;
        this.select = select;
        this.input = new FromBinder(binding, queries, outer).bind(select.from());
        this.expressions = new ExpressionBinder(binding, queries, input.scope(), select.windows());
        withPlaces(input.plan()).ifPresent(placed -> expressions.calls().follow(last(placed)));
    }

    Sorted bind(List<Expression.SortKey> order) {
        select.items().forEach(this::addItem);
        List<RexNode> where = select.where() == null
                ? List.of()
                : Grouping.plain(expressions.filter(select.where(), "WHERE"), "WHERE");
        List<Ordered.Key> keys = new ArrayList<>();
        order.forEach(key -> keys.add(new Ordered.Key(column(key.value()), key.isDescending(), key.nullsFirst())));
        List<Integer> distinctOn =
                select.distinctOn().stream().map(this::column).toList();
        // PostgreSQL sorts by these too.
        for (int column : distinctOn) {
            if (keys.stream().noneMatch(key -> key.column() == column)) {
                keys.add(new Ordered.Key(column, false, false));
            }
        }
        if (select.isDistinct() && values.size() > outputs.size()) {
            throw Errors.of("42P10", "for SELECT DISTINCT, ORDER BY expressions must appear in select list");
        }
        Grouping.Lowered lowered = Grouping.windows(binding, grouped(where));
        boolean isFinal = !select.isDistinct() && distinctOn.isEmpty();
        RelNode plan = binding.computedOnce(
                lowered.plan(),
                isFinal
                        ? lowered.values()
                        : lowered.values().stream().map(binding.casts::resolved).toList());
        if (select.isDistinct()) {
            plan = Rel.distinct(plan);
        } else if (!distinctOn.isEmpty()) {
            RelNode numbered = QueryBinder.numbered(plan, distinctOn, keys);
            RexNode isFirst = binding.comparisons.compare(
                    "=", Rex.column(numbered, Rel.width(plan)), Rex.constant("1", Type.INT8));
            plan = Rel.filter(numbered, List.of(isFirst));
        }
        return new Sorted(new Relation(plan, outputs), keys);
    }

    private Grouping.Lowered grouped(List<RexNode> where) {
        List<List<RexNode>> sets = select.groupingSets().stream()
                .map(set -> set.stream().map(this::groupKey).toList())
                .toList();
        List<RexNode> all = new ArrayList<>(values);
        if (select.having() != null) {
            all.add(expressions.condition(select.having(), "HAVING"));
            Grouping.forbid(all.subList(values.size(), all.size()), Grouping::isWindow, "HAVING");
        } else if (sets.isEmpty() && values.stream().noneMatch(value -> Rex.contains(value, Grouping::isAggregate))) {
            return new Grouping.Lowered(FromBinder.where(input.plan(), where), values);
        }
        RelNode rows = withPlaces(input.plan())
                .filter(placed -> Rex.columnsIn(all).get(Rel.width(input.plan())))
                .orElse(input.plan());
        RelNode plan = FromBinder.where(rows, where);
        Grouping.Lowered lowered =
                Grouping.aggregate(binding, plan, input.scope(), sets.isEmpty() ? List.of(List.of()) : sets, all);
        return new Grouping.Lowered(
                Rel.filter(lowered.plan(), lowered.values().subList(values.size(), all.size())),
                lowered.values().subList(0, values.size()));
    }

    /** If the rows come from a sorted subquery, them and then each one's place: the engine aggregates in any order. */
    private static Optional<RelNode> withPlaces(RelNode rows) {
        if (rows instanceof Ordered ordered && !ordered.keys().isEmpty()) {
            return Optional.of(QueryBinder.numbered(rows, List.of(), ordered.keys()));
        }
        if (rows instanceof Filter filter) {
            return withPlaces(filter.getInput()).map(placed -> Rel.filter(placed, List.of(filter.getCondition())));
        }
        if (rows instanceof Project project) {
            return withPlaces(project.getInput())
                    .map(placed -> Rel.project(
                            placed,
                            Stream.concat(project.getProjects().stream(), Stream.of(last(placed)))
                                    .toList()));
        }
        return Optional.empty();
    }

    private static RexNode last(RelNode rows) {
        return Rex.column(rows, Rel.width(rows) - 1);
    }

    private void addItem(Query.Item item) {
        List<Slot> slots;
        if (item.value() instanceof Expression.Star star) {
            slots = input.scope().star(star.qualifier());
        } else if (item.value() instanceof Expression.Name name) {
            Slot slot = input.scope().column(name);
            slots = List.of(slot.renamed(
                    item.alias().isEmpty() ? name.parts().get(name.parts().size() - 1) : item.alias()));
        } else {
            String name = item.alias().isEmpty() ? nameOf(item.value(), true) : item.alias();
            boolean isDeclared = item.value() instanceof Expression.Cast cast
                    && !cast.type().modifiers().isEmpty();
            slots = List.of(new Slot(name, name, expressions.bind(item.value()), isDeclared));
        }
        slots.forEach(slot -> binding.catalog.use(Rex.type(slot.value())));
        outputs.addAll(slots);
        slots.forEach(slot -> values.add(slot.value()));
    }

    /** The name that PostgreSQL gives to a column without an alias. A weak name yields to that of a cast around it. */
    private static String nameOf(Expression expression, boolean mayBeWeak) {
        if (expression instanceof Expression.Name name) {
            return name.parts().get(name.parts().size() - 1);
        }
        if (expression instanceof Expression.Cast cast) {
            String inner = nameOf(cast.value(), false);
            return inner.equals(NO_NAME) && mayBeWeak ? cast.type().name() : inner;
        }
        if (expression instanceof Expression.Case choice) {
            String inner = nameOf(choice.otherwise(), false);
            return inner.equals(NO_NAME) && mayBeWeak ? "case" : inner;
        }
        if (expression instanceof Expression.Collate collate) {
            return nameOf(collate.value(), mayBeWeak);
        }
        if (expression instanceof Expression.Scalar scalar) {
            return nameOf(scalar.query());
        }
        if (expression instanceof Expression.Special special && !special.label().isEmpty()) {
            return special.label();
        }
        if (expression instanceof Expression.SessionValue value) {
            return value.word();
        }
        return expression instanceof Expression.Call call
                ? call.name()
                : expression instanceof Expression.Exists ? "exists" : NO_NAME;
    }

    private static String nameOf(Query query) {
        if (query.body() instanceof Query.SetOperation operation) {
            return nameOf(operation.left());
        }
        if (!(query.body() instanceof Query.Select select)) {
            return "column1";
        }
        return select.items().stream()
                .findFirst()
                .map(item -> item.alias().isEmpty() ? nameOf(item.value(), true) : item.alias())
                .orElse(NO_NAME);
    }

    /** In GROUP BY a bare name means an input column first, and only then an output. */
    private RexNode groupKey(Expression key) {
        boolean isInput = key instanceof Expression.Name name
                && input.scope().visible().stream()
                        .anyMatch(slot -> slot.isCalled(name.parts().get(0)));
        OptionalInt output = isInput ? OptionalInt.empty() : output(outputs, key);
        return output.isPresent() ? resolve(output.getAsInt()) : expressions.typed(key);
    }

    private int column(Expression key) {
        int column = output(outputs, key).orElseGet(() -> Rex.indexIn(values, expressions.typed(key)));
        resolve(column);
        return column;
    }

    private RexNode resolve(int column) {
        values.set(column, binding.casts.resolved(values.get(column)));
        return values.get(column);
    }

    /** The output column that a position or a bare name stands for. */
    static OptionalInt output(List<Slot> outputs, Expression key) {
        if (key instanceof Expression.Numeral numeral) {
            int position = numeral.text().matches("\\d{1,6}") ? Integer.parseInt(numeral.text()) : 0;
            if (position < 1 || position > outputs.size()) {
                throw Errors.of("42P10", "position " + numeral.text() + " is not in select list");
            }
            return OptionalInt.of(position - 1);
        }
        if ((key instanceof Expression.Untyped literal && literal.text() != null) || key instanceof Expression.Truth) {
            throw Errors.of(
                    "42601",
                    "non-integer constant in ORDER BY, GROUP BY or DISTINCT ON",
                    "Name a column, or give its position.");
        }
        if (!(key instanceof Expression.Name name) || name.parts().size() > 1) {
            return OptionalInt.empty();
        }
        int[] found = IntStream.range(0, outputs.size())
                .filter(at -> outputs.get(at).isCalled(name.parts().get(0)))
                .toArray();
        if (Arrays.stream(found)
                        .mapToObj(at -> outputs.get(at).value())
                        .distinct()
                        .count()
                > 1) {
            throw Errors.of("42702", "column reference \"" + name.parts().get(0) + "\" is ambiguous")
                    .withPosition(name.position());
        }
        return Arrays.stream(found).findFirst();
    }
}
