package sqlrelay.federation.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import sqlrelay.federation.algebra.Aggregation;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Remote;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.algebra.Types;
import sqlrelay.federation.plan.JoinBlock.Part;
import sqlrelay.federation.value.Type;

/**
 * Pushes grouping down. If a site can't do all of it, because the groups span shards or a join comes first, the part that
 * holds the aggregates' arguments is grouped there by everything else that is needed of it, and the engine merges.
 */
final class Aggregates {
    /** Grouping by more columns than this, before a join, is unlikely to save rows. */
    private static final int MOST_EARLY_KEYS = 3;

    private final Aggregate aggregate;
    private final Splitter splitter;
    private final JoinBlock block;
    private final Part part;
    private final Remote remote;
    private final boolean isAlone;
    private final List<RexNode> keys = new ArrayList<>();
    private boolean groupsByMore;

    private Aggregates(Aggregate aggregate, Splitter splitter, JoinBlock block, Part part) {
        this.aggregate = aggregate;
        this.splitter = splitter;
        this.block = block;
        this.part = part;
        this.remote = (Remote) part.plan();
        this.isAlone = block.parts().size() == 1 && block.remaining().isEmpty();
    }

    static RelNode split(Aggregate aggregate, Splitter splitter) {
        JoinBlock block = new JoinBlock(aggregate.getInput(), splitter);
        RelNode local = Rel.withInputs(aggregate, input -> block.plan());
        return splitter.pushed(local)
                .or(() -> List.copyOf(block.parts()).stream()
                        .filter(part -> part.plan() instanceof Remote remote && !remote.isPartial())
                        .max(Comparator.comparingDouble(part ->
                                Estimate.of(((Remote) part.plan()).query()).rows()))
                        .flatMap(largest -> new Aggregates(aggregate, splitter, block, largest).inTwoSteps()))
                .orElse(local);
    }

    private Optional<RelNode> inTwoSteps() {
        List<AggregateCall> early =
                aggregate.getAggCallList().stream().filter(this::isEarly).toList();
        List<RexNode> carried = new ArrayList<>(values(aggregate.getGroupSet().asList()));
        for (AggregateCall call : aggregate.getAggCallList()) {
            if (!early.contains(call) && !ignoresRepeats(call)) {
                return Optional.empty();
            }
            carried.addAll(early.contains(call) ? List.of() : values(call.getArgList()));
        }
        carried.forEach(value -> need(value, isComputable(value)));
        block.remaining().forEach(condition -> need(condition, false));
        if (!isWorthwhile(early)) {
            return Optional.empty();
        }
        List<RexNode> inputs = new ArrayList<>(keys);
        List<AggregateCall> partials = early.stream()
                .map(call -> Aggregation.of(call)
                        .on(
                                values(call.getArgList()).stream()
                                        .map(value -> Rex.indexIn(inputs, value))
                                        .toList(),
                                false))
                .toList();
        RelNode query = Rel.aggregate(
                Rel.project(
                        remote.query(), Rex.orOne(inputs.stream().map(part::own).toList())),
                keys.size(),
                partials);
        return splitter.remote(query, remote.site(), true).map(partial -> merged(partial, early));
    }

    private RelNode merged(RelNode partial, List<AggregateCall> early) {
        List<Integer> columns = new ArrayList<>();
        keys.forEach(key -> columns.add(key instanceof RexInputRef column ? column.getIndex() : block.newColumn()));
        early.forEach(call -> columns.add(block.newColumn()));
        block.parts().set(block.parts().indexOf(part), new Part(partial, columns));
        UnaryOperator<RexNode> fetched =
                value -> keys.contains(value) ? Rex.column(columns.get(keys.indexOf(value)), Rex.type(value)) : value;

        List<RexNode> inputs = new ArrayList<>(
                values(aggregate.getGroupSet().asList()).stream().map(fetched).toList());
        List<AggregateCall> calls = new ArrayList<>();
        for (AggregateCall call : aggregate.getAggCallList()) {
            Aggregation function = Aggregation.of(call);
            boolean isEarly = early.contains(call);
            RexNode argument = isEarly
                    ? Rex.column(columns.get(keys.size() + early.indexOf(call)), function.type())
                    : fetched.apply(values(call.getArgList()).get(0));
            calls.add((isEarly ? function.merger().orElseThrow() : function)
                    .on(List.of(Rex.indexIn(inputs, argument)), call.isDistinct()));
        }
        RelNode merged = Rel.aggregate(block.plan(inputs), aggregate.getGroupCount(), calls);
        List<RexNode> results = Rex.columns(merged);
        for (int at = 0; at < calls.size(); at++) {
            if (Aggregation.of(aggregate.getAggCallList().get(at)).method() == Aggregation.Method.COUNT) {
                int column = aggregate.getGroupCount() + at;
                results.set(column, Rex.call(Operation.common("COALESCE({0}, 0)"), Type.INT8, results.get(column)));
            }
        }
        return Rel.project(merged, results);
    }

    private boolean isEarly(AggregateCall call) {
        return !call.isDistinct()
                && Aggregation.of(call).merger().isPresent()
                && values(call.getArgList()).stream().allMatch(this::isComputable);
    }

    private static boolean ignoresRepeats(AggregateCall call) {
        return call.isDistinct()
                || EnumSet.of(Aggregation.Method.MIN, Aggregation.Method.MAX)
                        .contains(Aggregation.of(call).method());
    }

    private boolean isComputable(RexNode value) {
        return part.covers(value)
                && (isAlone || JoinBlock.isSafe(value))
                && splitter.pushed(Rel.project(remote, List.of(part.own(value))))
                        .isPresent();
    }

    private void need(RexNode value, boolean isWhole) {
        if (isWhole) {
            Rex.indexIn(keys, value);
            return;
        }
        for (int column : Rex.columnsIn(List.of(value))) {
            if (part.columns().contains(column)) {
                Rex.indexIn(
                        keys,
                        Rex.column(column, Types.of(remote).get(part.columns().indexOf(column))));
                groupsByMore = true;
            }
        }
    }

    private boolean isWorthwhile(List<AggregateCall> early) {
        if (keys.isEmpty()) {
            // It would give a row even for no rows, which only the query's own total may.
            return isAlone && aggregate.getGroupCount() == 0 && early.equals(aggregate.getAggCallList());
        }
        boolean onlyEqualities = block.remaining().stream()
                .allMatch(condition -> Rex.is(condition, Operation.Trait.EQUALITY)
                        || Rex.columnsIn(List.of(condition)).asList().stream().noneMatch(part.columns()::contains));
        return (isAlone && !groupsByMore)
                || (onlyEqualities
                        && keys.size() <= MOST_EARLY_KEYS
                        && keys.stream().allMatch(this::repeats));
    }

    /** Whether a key is likely to have far fewer values than there are rows. */
    private boolean repeats(RexNode key) {
        Type type = Rex.type(key);
        boolean isUnique = Estimate.origin(remote.query(), Rex.columnOf(part.own(key)))
                .filter(Estimate.Origin::isUnique)
                .isPresent();
        return !isUnique
                && (type.isInteger()
                        || type.isString()
                        || type.is(Type.Kind.DATE)
                        || type.is(Type.Kind.BOOL)
                        || type.is(Type.Kind.UUID));
    }

    private List<RexNode> values(List<Integer> columns) {
        return columns.stream().map(block.outputs()::get).toList();
    }
}
