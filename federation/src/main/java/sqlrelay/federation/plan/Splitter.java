package sqlrelay.federation.plan;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import sqlrelay.federation.algebra.Locality;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Ordered;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Remote;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.algebra.Scan;
import sqlrelay.federation.algebra.Site;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.write.SqlWriter;

/** Divides a plan between the sources, which get all that they can do exactly, and the engine. */
final class Splitter {
    private static final Duration LONGEST = Duration.ofSeconds(10);

    private final Supplier<Locality> locality;
    private final long start = System.nanoTime();

    Splitter(Supplier<Locality> locality) {
        this.locality = locality;
    }

    /** The plan for the engine, with remote queries for its leaves. */
    RelNode prepare(RelNode plan) {
        RelNode split = Rules.trimColumns(split(Rules.trimColumns(Rules.pushFilters(plan))));
        return Rel.withSubqueries(split, this::prepare);
    }

    RelNode split(RelNode rel) {
        if (rel instanceof Scan scan) {
            return new Remote(scan, scan.table().site(), false);
        }
        if (rel instanceof Aggregate aggregate) {
            return Aggregates.split(aggregate, this);
        }
        if (JoinBlock.takes(rel)) {
            return new JoinBlock(rel, this).plan();
        }
        if (rel instanceof Join join && join.getJoinType() == JoinRelType.RIGHT) {
            return split(mirrored(join));
        }
        RelNode local = Rel.withInputs(rel, this::split);
        if (local instanceof Ordered ordered) {
            return ordered(ordered);
        }
        // PostgreSQL can do a full join only on equalities.
        boolean isPossible = !(rel instanceof Join join && join.getJoinType() == JoinRelType.FULL)
                || Rex.conjuncts(Rel.expressions(rel).get(0)).stream()
                        .allMatch(term -> isEquality(term, Rel.width(rel.getInput(0))));
        return isPossible ? pushed(local).orElse(local) : local;
    }

    /** The node as one remote query, if its inputs are at one site that can do its work too. */
    Optional<RelNode> pushed(RelNode rel) {
        List<RelNode> inputs = rel.getInputs();
        if (rel instanceof Remote
                || inputs.isEmpty()
                || !inputs.stream().allMatch(input -> input instanceof Remote remote && !remote.isPartial())) {
            return Optional.of(rel).filter(Remote.class::isInstance);
        }
        RelNode query = Rel.withInputs(rel, input -> ((Remote) input).query());
        Site site = ((Remote) inputs.get(0)).site();
        // The others may drop a sort that ends up in a subquery, or in a branch of a joint statement.
        boolean losesOrder = rel instanceof Ordered ordered
                && !ordered.keys().isEmpty()
                && !site.dialect().isComplete();
        return !losesOrder && Location.of(query).isWhole() ? remote(query, site, false) : Optional.empty();
    }

    /** Trying every pair of a great many tables would otherwise go on for minutes. */
    void checkTime() {
        if (System.nanoTime() - start > LONGEST.toNanos()) {
            throw Errors.tooComplex("planning it takes over " + LONGEST.toSeconds() + " seconds");
        }
    }

    Optional<RelNode> remote(RelNode query, Site site, boolean isPartial) {
        checkTime();
        return SqlWriter.write(query, site, locality).map(sql -> new Remote(query, site, isPartial));
    }

    /** Where a site can't give the very rows, each of its servers gives its best, and the engine chooses among them. */
    private RelNode ordered(Ordered ordered) {
        RelNode input = ordered.getInput();
        Optional<RelNode> whole = pushed(ordered);
        if (whole.isPresent() || ordered.limit() == Ordered.ALL) {
            return whole.orElse(ordered);
        }
        RelNode below = input instanceof Project ? input.getInput(0) : input;
        List<Ordered.Key> keys = ordered.keys().stream()
                .map(key -> input instanceof Project project
                        ? key.on(
                                project.getProjects().get(key.column()) instanceof RexInputRef ref
                                        ? ref.getIndex()
                                        : -1)
                        : key)
                .toList();
        if (!(below instanceof Remote remote)
                || remote.isPartial()
                || keys.stream().anyMatch(key -> key.column() < 0)) {
            return ordered;
        }
        return remote(new Ordered(remote.query(), keys, 0, ordered.offset() + ordered.limit()), remote.site(), true)
                .map(best -> input instanceof Project ? Rel.withInputs(input, old -> best) : best)
                .map(best -> Rel.withInputs(ordered, old -> best))
                .orElse(ordered);
    }

    private static boolean isEquality(RexNode term, int leftWidth) {
        List<RexNode> operands = Rex.operands(term);
        return Rex.is(term, Operation.Trait.EQUALITY)
                && operands.size() == 2
                && operands.stream().allMatch(operand -> Rex.columnOf(operand) >= 0)
                && (Rex.columnOf(operands.get(0)) < leftWidth) != (Rex.columnOf(operands.get(1)) < leftWidth);
    }

    private static RelNode mirrored(Join join) {
        List<RexNode> columns = Rex.columns(join.getLeft(), Rel.width(join.getRight()));
        columns.addAll(Rex.columns(join.getRight()));
        RexNode condition = Rex.substitute(join.getCondition(), columns::get);
        RelNode kept = join.getRight();
        RelNode optional = join.getLeft();
        return Rel.project(Rel.join(kept, optional, JoinRelType.LEFT, List.of(condition)), columns);
    }
}
