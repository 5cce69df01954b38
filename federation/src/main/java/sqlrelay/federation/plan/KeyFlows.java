package sqlrelay.federation.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import sqlrelay.federation.algebra.Lateral;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Ordered;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Remote;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.algebra.Types;
import sqlrelay.federation.algebra.Windows;
import sqlrelay.federation.value.Type;

/** Finds where one remote query's values can filter another's rows without changing the answer. */
final class KeyFlows {
    /** A remote query's column. */
    record End(Remote remote, int column) {
        Type type() {
            return Types.of(remote).get(column);
        }
    }

    record Flow(End from, End to) {}

    private final List<Remote> remotes = new ArrayList<>();
    private final List<Flow> flows = new ArrayList<>();
    private final Map<Integer, End> outer = new HashMap<>();

    KeyFlows(RelNode plan) {
        visit(plan);
    }

    List<Remote> remotes() {
        return remotes;
    }

    List<Flow> flows() {
        return flows;
    }

    private void visit(RelNode rel) {
        if (rel instanceof Remote remote) {
            remotes.add(remote);
        }
        if (rel instanceof Lateral lateral) {
            lateral.passed()
                    .forEach((id, column) ->
                            trace(lateral.getLeft(), column, false).ifPresent(end -> outer.put(id, end)));
        }
        rel.getInputs().forEach(this::visit);
        for (RexNode expression : Rel.expressions(rel)) {
            Rex.parts(expression).forEach(part -> visitSubquery(rel, part));
            if (rel instanceof Filter || rel instanceof Join) {
                Rex.conjuncts(expression).stream()
                        .filter(term -> Rex.is(term, Operation.Trait.EQUALITY)
                                && Rex.operands(term).size() == 2)
                        .map(Rex::operands)
                        .forEach(pair -> {
                            link(rel, pair.get(0), pair.get(1));
                            link(rel, pair.get(1), pair.get(0));
                        });
            }
        }
    }

    private void visitSubquery(RelNode rel, RexNode call) {
        if (Rex.meaning(call) instanceof Meaning.Subquery subquery) {
            List<RexNode> operands = Rex.operands(call);
            int first = operands.size() - subquery.outerIds().size();
            for (int at = first; at < operands.size(); at++) {
                int id = subquery.outerIds().get(at - first);
                outer.remove(id);
                end(rel, operands.get(at), false).ifPresent(end -> outer.put(id, end));
            }
            visit(subquery.plan());
        }
    }

    private void link(RelNode rel, RexNode source, RexNode target) {
        if (rel instanceof Join join && join.getJoinType() != JoinRelType.INNER) {
            int width = Rel.width(join.getLeft());
            boolean isTargetOnRight = Rex.columnOf(target) >= width;
            boolean crosses = isTargetOnRight != (Rex.columnOf(source) >= width);
            if (!crosses
                    || join.getJoinType() == JoinRelType.FULL
                    || !(isTargetOnRight || join.getJoinType() == JoinRelType.SEMI)) {
                return;
            }
        }
        end(rel, source, false)
                .ifPresent(from -> end(rel, target, true)
                        .filter(to -> !to.remote().equals(from.remote())
                                && (from.type().hasPlainEquality()
                                        || from.type().is(Type.Kind.BPCHAR)))
                        .ifPresent(to -> flows.add(new Flow(from, to))));
    }

    /** Follows an operand of one of the node's expressions. */
    private Optional<End> end(RelNode rel, RexNode value, boolean isTarget) {
        if (Rex.meaning(value) instanceof Meaning.Outer reference) {
            return Optional.ofNullable(isTarget ? null : outer.get(reference.id()));
        }
        int column = Rex.columnOf(value);
        if (column < 0) {
            return Optional.empty();
        }
        int width = Rel.width(rel.getInput(0));
        return column < width
                ? trace(rel.getInput(0), column, isTarget)
                : trace(rel.getInput(1), column - width, isTarget);
    }

    /** Rows may be taken from a target only where that changes none of the rows that remain. */
    private static Optional<End> trace(RelNode rel, int column, boolean isTarget) {
        if (rel instanceof Remote remote) {
            return Optional.of(new End(remote, column));
        }
        boolean dependsOnOthers = rel instanceof Ordered
                || rel instanceof Windows
                || rel instanceof Lateral
                || (rel instanceof Join join
                        && join.getJoinType().isOuterJoin()
                        && (join.getJoinType() != JoinRelType.LEFT || column >= Rel.width(join.getLeft())));
        return isTarget && dependsOnOthers
                ? Optional.empty()
                : Rel.step(rel, column).flatMap(below -> trace(below.input(), below.column(), isTarget));
    }
}
