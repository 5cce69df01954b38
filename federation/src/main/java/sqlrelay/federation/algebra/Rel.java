package sqlrelay.federation.algebra;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.rel.RelDistributions;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.ProxyingMetadataHandlerProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.util.ImmutableBitSet;

/** Builds and inspects Calcite's relational expressions. */
public final class Rel {
    public record Step(RelNode input, int column) {}

    private Rel() {}

    /** What the nodes of one plan share. It is for one thread. */
    public static RelOptCluster newCluster() {
        RelOptCluster cluster =
                RelOptCluster.create(new HepPlanner(HepProgram.builder().build()), Rex.BUILDER);
        // The usual provider compiles Java source on first use, which takes seconds.
        ProxyingMetadataHandlerProvider metadata =
                new ProxyingMetadataHandlerProvider(DefaultRelMetadataProvider.INSTANCE);
        cluster.setMetadataQuerySupplier(() -> new Metadata(metadata));
        return cluster;
    }

    public static int width(RelNode rel) {
        return rel.getRowType().getFieldCount();
    }

    public static RelNode project(RelNode input, List<RexNode> values) {
        if (values.equals(Rex.columns(input))) {
            return input;
        }
        return new LogicalProject(
                input.getCluster(), traits(input), List.of(), input, values, Types.row(Rex.types(values)), Set.of());
    }

    /** The input's column that one of the node's columns has its values from, if it is not computed. */
    public static Optional<Step> step(RelNode rel, int column) {
        if (rel.getInputs().isEmpty() || rel instanceof Union) {
            return Optional.empty();
        }
        int width = width(rel.getInput(0));
        int below = column;
        if (rel instanceof Project project) {
            below = Rex.columnOf(project.getProjects().get(column));
        } else if (rel instanceof Aggregate aggregate) {
            below = column < aggregate.getGroupCount() ? aggregate.getGroupSet().nth(column) : -1;
        } else if (column >= width) {
            return rel instanceof Windows ? Optional.empty() : Optional.of(new Step(rel.getInput(1), column - width));
        }
        return below < 0 ? Optional.empty() : Optional.of(new Step(rel.getInput(0), below));
    }

    public static RelNode firstColumns(RelNode input, int count) {
        return project(input, Rex.columns(input).subList(0, count));
    }

    public static RelNode filter(RelNode input, List<RexNode> conditions) {
        return conditions.isEmpty()
                ? input
                : new LogicalFilter(input.getCluster(), traits(input), input, Rex.and(conditions), ImmutableSet.of());
    }

    public static RelNode join(RelNode left, RelNode right, JoinRelType type, List<RexNode> conditions) {
        return LogicalJoin.create(left, right, List.of(), Rex.and(conditions), Set.of(), type);
    }

    /** Groups by the input's first columns. */
    public static RelNode aggregate(RelNode input, int keyCount, List<AggregateCall> calls) {
        return LogicalAggregate.create(input, List.of(), ImmutableBitSet.range(keyCount), null, calls);
    }

    public static RelNode distinct(RelNode input) {
        return aggregate(input, width(input), List.of());
    }

    public static RelNode union(List<RelNode> inputs) {
        return inputs.size() == 1 ? inputs.get(0) : LogicalUnion.create(inputs, true);
    }

    public static RelNode withInputs(RelNode rel, UnaryOperator<RelNode> change) {
        return rel.getInputs().isEmpty()
                ? rel
                : rel.copy(
                        rel.getTraitSet(), rel.getInputs().stream().map(change).toList());
    }

    /** The expressions of this node alone. */
    public static List<RexNode> expressions(RelNode rel) {
        if (rel instanceof Project project) {
            return project.getProjects();
        }
        if (rel instanceof Rows rows) {
            return rows.rows().stream().flatMap(List::stream).toList();
        }
        return rel instanceof Filter filter
                ? List.of(filter.getCondition())
                : rel instanceof Join join ? List.of(join.getCondition()) : List.of();
    }

    /** Whether any expression at or below the node has such a part, leaving out the plans of subqueries. */
    public static boolean contains(RelNode rel, Predicate<RexNode> wanted) {
        return expressions(rel).stream().anyMatch(expression -> Rex.contains(expression, wanted))
                || rel.getInputs().stream().anyMatch(input -> contains(input, wanted));
    }

    /** The whole tree with each subquery's plan changed. */
    public static RelNode withSubqueries(RelNode rel, UnaryOperator<RelNode> change) {
        return withInputs(rel, input -> withSubqueries(input, change)).accept(new RexShuttle() {
            @Override
            public RexNode visitCall(RexCall call) {
                RexNode visited = super.visitCall(call);
                if (!(Rex.meaning(visited) instanceof Meaning.Subquery old)) {
                    return visited;
                }
                Meaning changed = new Meaning.Subquery(old.use(), change.apply(old.plan()), old.outerIds());
                return Rex.call(changed, Rex.type(call), Rex.operands(visited));
            }
        });
    }

    static RelTraitSet traits(RelNode rel) {
        return rel.getCluster().traitSetOf(Convention.NONE);
    }

    /** Plans state their order with nodes of their own, and claim no keys, so Calcite need not look for either. */
    private static final class Metadata extends RelMetadataQuery {
        Metadata(ProxyingMetadataHandlerProvider provider) {
            super(provider);
        }

        @Override
        public ImmutableList<RelCollation> collations(RelNode rel) {
            return ImmutableList.of();
        }

        @Override
        public RelDistribution distribution(RelNode rel) {
            return RelDistributions.ANY;
        }
    }
}
