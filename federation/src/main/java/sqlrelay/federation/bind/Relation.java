package sqlrelay.federation.bind;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexNode;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.bind.Scope.Slot;

/** A query's plan, with a slot for the name of each of its columns. */
record Relation(RelNode plan, List<Slot> slots) {
    /** What its columns are computed from, which for a literal may still be without a type. */
    List<RexNode> values() {
        return plan instanceof Project project ? project.getProjects() : Rex.columns(plan);
    }

    /** The plan that has these, made from {@link #values}, for its columns. */
    RelNode withValues(List<RexNode> values) {
        return Rel.project(plan instanceof Project project ? project.getInput() : plan, values);
    }

    Relation over(RelNode other) {
        return new Relation(
                other,
                IntStream.range(0, slots.size())
                        .mapToObj(at -> slots.get(at).with(Rex.column(other, at)))
                        .toList());
    }
}
