package sqlrelay.federation.plan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.Placement;
import sqlrelay.federation.algebra.Lateral;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Ordered;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.algebra.Scan;
import sqlrelay.federation.algebra.Table;
import sqlrelay.federation.algebra.Windows;

/**
 * Which servers of a site a query must run on.
 *
 * @param partitioning how its rows are spread, if they are
 * @param keys its columns that hold the value by which each row is placed
 * @param pins constants and placeholders, one of which every row has for its key; or none
 * @param isWhole whether the servers' results, put end to end, are what one server with all the rows would give
 */
public record Location(
        boolean isCopied,
        Placement.@Nullable Partitioned partitioning,
        ImmutableBitSet keys,
        List<RexNode> pins,
        boolean isWhole) {
    private static final Location FIRST = new Location(false, null, ImmutableBitSet.of(), List.of(), true);
    private static final Location COPIED = new Location(true, null, ImmutableBitSet.of(), List.of(), true);

    static Location of(RelNode rel) {
        Location location = ofRows(rel);
        for (RexNode part : Rel.expressions(rel).stream().flatMap(Rex::parts).toList()) {
            if (Rex.meaning(part) instanceof Meaning.Subquery subquery) {
                location = location.besides(of(subquery.plan()));
            } else if (location.isCopied && Rex.is(part, Operation.Trait.VOLATILE)) {
                location = FIRST.wholeIf(location.isWhole);
            }
        }
        return location;
    }

    private static Location ofRows(RelNode rel) {
        if (rel instanceof Scan scan) {
            if (!(scan.placement() instanceof Placement.Partitioned partitioned)) {
                return scan.placement() instanceof Placement.Copied ? COPIED : FIRST;
            }
            List<Table.Field> fields = scan.table().fields();
            return new Location(
                    false,
                    partitioned,
                    where(fields.size(), at -> fields.get(at).name().equals(partitioned.key())),
                    List.of(),
                    true);
        }
        if (rel.getInputs().isEmpty()) {
            return COPIED;
        }
        Location first = of(rel.getInput(0));
        if (rel instanceof Filter filter) {
            return first.pinnedBy(Rex.conjuncts(filter.getCondition()));
        }
        if (rel instanceof Project project) {
            return first.withKeys(where(
                    Rel.width(rel), at -> first.isKey(project.getProjects().get(at))));
        }
        if (rel instanceof Join join) {
            return first.joined(of(join.getRight()), join);
        }
        if (rel instanceof Lateral) {
            return first.besides(of(rel.getInput(1)));
        }
        if (rel instanceof Union) {
            return rel.getInputs().stream().skip(1).map(Location::of).reduce(first, Location::united);
        }
        if (first.partitioning == null) {
            return first;
        }
        if (rel instanceof Aggregate aggregate) {
            ImmutableBitSet keys = where(
                    aggregate.getGroupCount(),
                    at -> first.keys.get(aggregate.getGroupSet().nth(at)));
            return first.withKeys(keys).wholeIf(!keys.isEmpty());
        }
        if (rel instanceof Windows windows) {
            return first.wholeIf(windows.calls().stream()
                    .allMatch(call -> call.partition().stream().anyMatch(first.keys::get)));
        }
        Ordered ordered = (Ordered) rel;
        return first.wholeIf(ordered.keys().isEmpty() && ordered.offset() == 0 && ordered.limit() == Ordered.ALL);
    }

    /** With rows that each of these must be able to see in full. */
    private Location besides(Location other) {
        if (other.isCopied) {
            return wholeIf(other.isWhole);
        }
        return FIRST.wholeIf(isWhole && other.isWhole && partitioning == null && other.partitioning == null);
    }

    private Location united(Location other) {
        return partitioning == null || other.partitioning == null
                ? besides(other).wholeIf(partitioning == null)
                : new Location(false, partitioning, ImmutableBitSet.of(), List.of(), isWhole && other.isWhole);
    }

    private Location joined(Location right, Join join) {
        int offset = Rel.width(join.getLeft());
        JoinRelType type = join.getJoinType();
        Location shifted = right.withKeys(right.keys.shift(offset));
        if (partitioning == null || right.partitioning == null) {
            return right.partitioning == null
                    ? besides(right).wholeIf(partitioning == null || !type.generatesNullsOnLeft())
                    : shifted.besides(this).wholeIf(type == JoinRelType.INNER);
        }
        boolean isColocated = partitioning.group().equals(right.partitioning.group())
                && Rex.conjuncts(join.getCondition()).stream()
                        .filter(term -> Rex.is(term, Operation.Trait.EQUALITY)
                                && Rex.operands(term).size() == 2)
                        .anyMatch(term -> Rex.operands(term).stream().anyMatch(this::isKey)
                                && Rex.operands(term).stream().anyMatch(shifted::isKey));
        boolean isWholeToo = isWhole && right.isWhole && isColocated;
        if (type == JoinRelType.INNER) {
            return new Location(
                    false, partitioning, keys.union(shifted.keys), pins.isEmpty() ? right.pins : pins, isWholeToo);
        }
        return type.generatesNullsOnLeft()
                ? new Location(false, partitioning, ImmutableBitSet.of(), List.of(), isWholeToo)
                : wholeIf(isWholeToo);
    }

    private Location pinnedBy(List<RexNode> conditions) {
        for (RexNode condition : conditions) {
            List<RexNode> operands = new ArrayList<>(Rex.operands(condition));
            if (operands.size() == 2 && isKey(operands.get(1))) {
                Collections.reverse(operands);
            }
            if (Rex.is(condition, Operation.Trait.EQUALITY)
                    && isKey(operands.get(0))
                    && operands.stream().skip(1).allMatch(Location::isKnown)) {
                return new Location(false, partitioning, keys, operands.subList(1, operands.size()), isWhole);
            }
        }
        return this;
    }

    private static boolean isKnown(RexNode value) {
        return Rex.type(value).hasPlainEquality()
                && !Rex.type(value).isFixed()
                && (Rex.isConstant(value) || Rex.meaning(value) instanceof Meaning.Parameter);
    }

    private boolean isKey(RexNode value) {
        return Rex.columnOf(value) >= 0 && keys.get(Rex.columnOf(value));
    }

    private Location withKeys(ImmutableBitSet others) {
        return new Location(isCopied, partitioning, others, pins, isWhole);
    }

    private Location wholeIf(boolean holds) {
        return new Location(isCopied, partitioning, keys, pins, isWhole && holds);
    }

    private static ImmutableBitSet where(int count, IntPredicate test) {
        return ImmutableBitSet.of(IntStream.range(0, count).filter(test).toArray());
    }
}
