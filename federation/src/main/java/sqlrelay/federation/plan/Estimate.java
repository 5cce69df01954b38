package sqlrelay.federation.plan;

import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexNode;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Ordered;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.algebra.Scan;

/**
 * A rough guess at the size of a site's query, which only decides which part waits for another's keys.
 *
 * @param share the part of its tables' rows that its conditions let through
 */
record Estimate(double rows, double share) {
    private static final double EQUAL = 0.02;
    private static final double OTHER = 0.3;

    /** A table's column. */
    record Origin(Scan scan, int column) {
        boolean leadsKey() {
            return scan.table().primaryKey().indexOf(column) == 0;
        }

        boolean isUnique() {
            return scan.table().primaryKey().equals(List.of(column));
        }
    }

    static Estimate of(RelNode rel) {
        if (rel instanceof Scan scan) {
            return new Estimate(scan.size(), 1);
        }
        List<Estimate> inputs = rel.getInputs().stream().map(Estimate::of).toList();
        Estimate first = inputs.isEmpty() ? new Estimate(1, 1) : inputs.get(0);
        if (rel instanceof Filter filter) {
            double passing = Rex.conjuncts(filter.getCondition()).stream()
                    .mapToDouble(term -> passing(term, rel))
                    .reduce(1, (a, b) -> a * b);
            return new Estimate(first.rows * passing, first.share * passing);
        }
        if (rel instanceof Join join
                && (join.getJoinType() == JoinRelType.INNER || join.getJoinType() == JoinRelType.SEMI)) {
            Estimate second = inputs.get(1);
            return new Estimate(
                    Math.max(first.rows * second.share, second.rows * first.share), first.share * second.share);
        }
        if (rel instanceof Aggregate aggregate) {
            return new Estimate(aggregate.getGroupCount() == 0 ? 1 : first.rows * OTHER, first.share);
        }
        if (rel instanceof Ordered ordered && ordered.limit() != Ordered.ALL && (double) ordered.limit() < first.rows) {
            return new Estimate((double) ordered.limit(), first.share * (double) ordered.limit() / first.rows);
        }
        return rel instanceof Union
                ? new Estimate(inputs.stream().mapToDouble(Estimate::rows).sum(), 1)
                : first;
    }

    /** The table's column whose values a query's column has. */
    static Optional<Origin> origin(RelNode rel, int column) {
        if (column < 0 || rel instanceof Scan) {
            return column < 0 ? Optional.empty() : Optional.of(new Origin((Scan) rel, column));
        }
        return Rel.step(rel, column).flatMap(below -> origin(below.input(), below.column()));
    }

    private static double passing(RexNode condition, RelNode rel) {
        if (!Rex.is(condition, Operation.Trait.EQUALITY)) {
            return OTHER;
        }
        List<RexNode> operands = Rex.operands(condition);
        double each = origin(rel, Rex.columnOf(operands.get(0)))
                .filter(Origin::isUnique)
                .map(key -> 1 / Math.max(1, key.scan().size()))
                .orElse(EQUAL);
        return Math.min(OTHER, each * (operands.size() - 1));
    }
}
