package sqlrelay.federation.bind;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.algebra.Rows;
import sqlrelay.federation.algebra.Windows;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Type;

/** Gives the pending aggregates and window functions among a query's values their own nodes. */
final class Grouping {
    /** A plan, and values that are computed from its columns. */
    record Lowered(RelNode plan, List<RexNode> values) {}

    private static final Pattern WITHOUT_EQUALITY = Pattern.compile("(json|xml|point|polygon)(\\[])?");

    private final Binding binding;
    private final Scope scope;
    private final List<RexNode> keys = new ArrayList<>();
    private final List<Set<RexNode>> sets = new ArrayList<>();
    private final List<RexNode> calls = new ArrayList<>();

    /** Keys that only come along with their table's primary key, and that PostgreSQL can't group by. */
    private final Set<RexNode> passengers = new HashSet<>();

    private Grouping(Binding binding, Scope scope) {
        this.binding = binding;
        this.scope = scope;
    }

    static boolean isAggregate(RexNode node) {
        Meaning meaning = Rex.meaning(node);
        return (meaning instanceof Meaning.Pending pending && pending.window() == null)
                || CallBinder.GROUPING.equals(meaning);
    }

    static boolean isWindow(RexNode node) {
        return Rex.meaning(node) instanceof Meaning.Pending pending && pending.window() != null;
    }

    static void forbid(List<RexNode> values, Predicate<RexNode> unwanted, String clause) {
        for (RexNode value : values) {
            if (Rex.contains(value, unwanted.and(Grouping::isAggregate))) {
                throw Errors.of("42803", "aggregate functions are not allowed in " + clause);
            }
            if (Rex.contains(value, unwanted.and(Grouping::isWindow))) {
                throw Errors.of("42P20", "window functions are not allowed in " + clause);
            }
        }
    }

    static List<RexNode> plain(List<RexNode> values, String clause) {
        forbid(values, any -> true, clause);
        return values;
    }

    static Lowered aggregate(
            Binding binding, RelNode input, Scope scope, List<List<RexNode>> sets, List<RexNode> values) {
        Grouping grouping = new Grouping(binding, scope);
        for (List<RexNode> set : sets) {
            grouping.sets.add(new HashSet<>(plain(set, "GROUP BY")));
            set.forEach(key -> Rex.indexIn(grouping.keys, key));
        }
        if (grouping.keys.stream()
                .anyMatch(key -> Rex.isConstant(key) && !sets.stream().allMatch(set -> set.contains(key)))) {
            throw Errors.unsupported("a constant in only some of the grouping sets", "Select it in a subquery first.");
        }
        binding.countTables(sets.size() - 1);
        values.forEach(grouping::collect);
        List<RexNode> columns = new ArrayList<>(grouping.keys);
        columns.addAll(grouping.calls);
        return new Lowered(
                grouping.plan(input),
                values.stream().map(value -> referTo(columns, value)).toList());
    }

    static Lowered windows(Binding binding, Lowered grouped) {
        List<RexNode> calls = new ArrayList<>();
        List<RexNode> inputs = new ArrayList<>();
        for (RexNode value : grouped.values()) {
            Rex.replace(value, part -> {
                if (isWindow(part)) {
                    Rex.indexIn(calls, part);
                    plain(Rex.operands(part), "a window function's arguments")
                            .forEach(operand -> Rex.indexIn(inputs, operand));
                } else if (part instanceof RexInputRef) {
                    Rex.indexIn(inputs, part);
                }
                return isWindow(part) ? part : null;
            });
        }
        if (calls.isEmpty()) {
            return grouped;
        }
        List<Windows.Call> lowered = new ArrayList<>();
        for (RexNode call : calls) {
            Meaning.Pending pending = (Meaning.Pending) requireNonNull(Rex.meaning(call));
            lowered.add(new Windows.Call(
                    pending.function(),
                    requireNonNull(pending.window()),
                    Rex.operands(call).stream().map(inputs::indexOf).toList()));
        }
        RelNode plan = new Windows(binding.computedOnce(grouped.plan(), inputs), lowered);
        List<RexNode> columns = new ArrayList<>(Rex.orOne(inputs));
        columns.addAll(calls);
        return new Lowered(
                plan,
                grouped.values().stream().map(value -> referTo(columns, value)).toList());
    }

    /** Finds the aggregates in a value, and checks that its other columns are grouped. */
    private void collect(RexNode node) {
        if (isAggregate(node)) {
            plain(Rex.operands(node), "an aggregate's arguments");
            if (CallBinder.GROUPING.equals(Rex.meaning(node)) && !keys.containsAll(Rex.operands(node))) {
                throw Errors.of(
                        "42803", "arguments to GROUPING must be grouping expressions of the associated query level");
            }
            Rex.indexIn(calls, node);
        } else if (node instanceof RexInputRef && !keys.contains(node)) {
            requireDependent(node);
            keys.add(node);
            sets.forEach(set -> set.add(node));
            if (WITHOUT_EQUALITY.matcher(Rex.type(node).sql()).matches()) {
                passengers.add(node);
            }
        } else if (!keys.contains(node)) {
            Rex.operands(node).forEach(this::collect);
        }
    }

    /** A column is as good as grouped if its table's primary key is. */
    private void requireDependent(RexNode column) {
        String name = "";
        for (Scope.Range range : scope.ranges()) {
            for (Scope.Slot slot : range.slots()) {
                if (slot.value().equals(column)) {
                    List<RexNode> key = range.key().stream()
                            .map(at -> range.slots().get(at).value())
                            .toList();
                    if (!key.isEmpty() && sets.stream().allMatch(set -> set.containsAll(key))) {
                        return;
                    }
                    name = range.name().get(range.name().size() - 1) + "." + slot.name();
                }
            }
        }
        throw Errors.of(
                "42803",
                "column \"" + name + "\" must appear in the GROUP BY clause or be used in an aggregate function");
    }

    /** Its columns are the keys and then the calls. */
    private RelNode plan(RelNode input) {
        List<RelNode> branches = new ArrayList<>();
        for (Set<RexNode> set : sets) {
            List<RexNode> grouped = keys.stream().filter(set::contains).toList();
            List<RexNode> inputs =
                    new ArrayList<>(grouped.stream().map(this::comparable).toList());
            List<AggregateCall> aggregates = new ArrayList<>();
            List<RexNode> outputs = new ArrayList<>();
            keys.forEach(key -> outputs.add(
                    set.contains(key) ? restored(key, grouped.indexOf(key)) : Rex.constant(null, Rex.type(key))));
            for (RexNode call : calls) {
                if (Rex.meaning(call) instanceof Meaning.Pending pending) {
                    outputs.add(Rex.column(grouped.size() + aggregates.size(), Rex.type(call)));
                    aggregates.add(pending.function()
                            .on(
                                    Rex.operands(call).stream()
                                            .map(operand -> Rex.indexIn(inputs, operand))
                                            .toList(),
                                    pending.isDistinct()));
                } else {
                    int absent = Rex.operands(call).stream()
                            .mapToInt(key -> set.contains(key) ? 0 : 1)
                            .reduce(0, (bits, bit) -> 2 * bits + bit);
                    outputs.add(Rex.constant(Integer.toString(absent), Type.INT4));
                }
            }
            RelNode rows = grouped.isEmpty() && aggregates.isEmpty()
                    ? Rows.one(input.getCluster())
                    : Rel.aggregate(binding.computedOnce(input, inputs), grouped.size(), aggregates);
            branches.add(Rel.project(rows, Rex.orOne(outputs)));
        }
        return Rel.union(branches);
    }

    private RexNode comparable(RexNode key) {
        return passengers.contains(key) ? viaText(key, Type.TEXT) : key;
    }

    private RexNode restored(RexNode key, int column) {
        return passengers.contains(key)
                ? viaText(Rex.column(column, Type.TEXT), Rex.type(key))
                : Rex.column(column, Rex.type(key));
    }

    /** The engine keeps both types as the same text. */
    private static RexNode viaText(RexNode value, Type target) {
        return Rex.call(Operation.of("CAST({0} AS " + target.sql() + ")").inEngine("{0}"), target, value);
    }

    private static RexNode referTo(List<RexNode> columns, RexNode value) {
        return Rex.replace(
                value,
                part -> columns.contains(part) && !Rex.isConstant(part)
                        ? Rex.column(columns.indexOf(part), Rex.type(part))
                        : null);
    }
}
