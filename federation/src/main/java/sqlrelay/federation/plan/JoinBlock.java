package sqlrelay.federation.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Remote;
import sqlrelay.federation.algebra.Rex;

/**
 * A run of inner joins, filters and projections, taken apart so that the tables of each site can be joined there in
 * whatever order they were written. Its expressions number the columns of all its inputs in one sequence.
 */
final class JoinBlock {
    /** A projection with a larger expression is computed before the block, not copied into it. */
    private static final int LARGEST_COPIED = 200;

    /** Some of the inputs, joined. For each of its columns the list has the block's number. */
    record Part(RelNode plan, List<Integer> columns) {
        boolean covers(RexNode expression) {
            return columns.containsAll(Rex.columnsIn(List.of(expression)).asList());
        }

        RexNode own(RexNode expression) {
            return Rex.substitute(expression, column -> Rex.column(plan, columns.indexOf(column)));
        }

        Part with(RelNode other) {
            return new Part(other, columns);
        }
    }

    /** The right side of a semi-join or an anti-join. */
    private record Existence(Part right, JoinRelType type, List<RexNode> conditions) {}

    private final Splitter splitter;
    private final List<Part> parts = new ArrayList<>();
    private final List<RexNode> conditions = new ArrayList<>();
    private final List<Existence> existences = new ArrayList<>();
    private final List<RexNode> outputs;
    private int width;

    JoinBlock(RelNode root, Splitter splitter) {
        this.splitter = splitter;
        outputs = root instanceof Project ? takeApart(root) : input(root);
        parts.replaceAll(part -> narrowed(filtered(part)));
        boolean hasMerged;
        do {
            hasMerged = mergeTwo();
        } while (hasMerged);
        existences.removeIf(this::attach);
    }

    static boolean takes(RelNode rel) {
        return rel instanceof Project
                || rel instanceof Filter
                || (rel instanceof Join join && !join.getJoinType().isOuterJoin());
    }

    List<Part> parts() {
        return parts;
    }

    List<RexNode> outputs() {
        return outputs;
    }

    /** The conditions that no site has taken. */
    List<RexNode> remaining() {
        return Stream.concat(
                        conditions.stream(), existences.stream().flatMap(existence -> existence.conditions().stream()))
                .toList();
    }

    /** A number for a column that a changed part adds. */
    int newColumn() {
        return width++;
    }

    RelNode plan() {
        return plan(outputs);
    }

    /** The engine chooses its own order for the joins that are left to it. */
    RelNode plan(List<RexNode> values) {
        Part all = parts.stream()
                .reduce((left, right) -> joined(left, right, JoinRelType.INNER, List.of()))
                .orElseThrow();
        all = all.with(Rel.filter(all.plan(), conditions.stream().map(all::own).toList()));
        for (Existence existence : existences) {
            all = joined(all, existence.right(), existence.type(), existence.conditions());
        }
        RelNode projected =
                Rel.project(all.plan(), values.stream().map(all::own).toList());
        return all.plan() instanceof Remote ? splitter.pushed(projected).orElse(projected) : projected;
    }

    private List<RexNode> input(RelNode rel) {
        if (takes(rel) && !(rel instanceof Project && sizeOf(rel) > LARGEST_COPIED)) {
            return takeApart(rel);
        }
        parts.add(part(rel));
        return Rex.columns(rel, width - Rel.width(rel));
    }

    /** A bound on the size of a node's expressions once those below are copied into them. */
    private static long sizeOf(RelNode rel) {
        long below = rel.getInputs().stream()
                .filter(JoinBlock::takes)
                .mapToLong(JoinBlock::sizeOf)
                .max()
                .orElse(1);
        long own = rel instanceof Project project
                ? project.getProjects().stream()
                        .mapToLong(RexNode::nodeCount)
                        .max()
                        .orElse(1)
                : 1;
        return Math.min(own * below, Integer.MAX_VALUE);
    }

    private List<RexNode> takeApart(RelNode rel) {
        List<RexNode> columns = new ArrayList<>(input(rel.getInput(0)));
        if (rel instanceof Project project) {
            return project.getProjects().stream()
                    .map(value -> Rex.substitute(value, columns::get))
                    .toList();
        }
        List<RexNode> terms = Rex.conjuncts(Rel.expressions(rel).get(0));
        if (rel instanceof Join join && !join.getJoinType().projectsRight()) {
            int offset = columns.size();
            Predicate<RexNode> isOnRight = term -> Rex.columnsIn(List.of(term)).nextSetBit(0) >= offset;
            Part right = part(Rules.pushFilters(Rel.filter(
                    join.getRight(),
                    terms.stream()
                            .filter(isOnRight)
                            .map(term -> Rex.shift(term, -offset))
                            .toList())));
            List<RexNode> both = new ArrayList<>(columns);
            both.addAll(Rex.columns(join.getRight(), right.columns().get(0)));
            existences.add(new Existence(
                    right,
                    join.getJoinType(),
                    terms.stream()
                            .filter(isOnRight.negate())
                            .map(term -> Rex.substitute(term, both::get))
                            .toList()));
            return columns;
        }
        if (rel instanceof Join join) {
            columns.addAll(input(join.getRight()));
        }
        terms.forEach(term -> conditions.add(Rex.substitute(term, columns::get)));
        return columns;
    }

    private Part part(RelNode rel) {
        width += Rel.width(rel);
        return new Part(
                splitter.split(rel),
                IntStream.range(width - Rel.width(rel), width).boxed().toList());
    }

    /** The part with every condition on it alone that its site can apply. */
    private Part filtered(Part part) {
        List<RexNode> taken = conditions.stream()
                .filter(condition -> accepts(part, condition))
                .toList();
        conditions.removeAll(taken);
        return where(part, taken);
    }

    /** From an OR that spans parts, what each branch asks of this part can be applied beforehand. */
    private Part narrowed(Part part) {
        List<RexNode> implied = new ArrayList<>();
        for (RexNode condition : conditions) {
            List<RexNode> branches = RelOptUtil.disjunctions(condition).stream()
                    .map(branch -> Rex.and(Rex.conjuncts(branch).stream()
                            .filter(term -> condition.isA(SqlKind.OR) && isSafe(term) && accepts(part, term))
                            .toList()))
                    .toList();
            if (!branches.isEmpty() && branches.stream().noneMatch(RexNode::isAlwaysTrue)) {
                implied.add(Rex.or(branches));
            }
        }
        return where(part, implied);
    }

    /** Whether it may be computed for rows that the query would never have shown it. */
    static boolean isSafe(RexNode expression) {
        return !Rex.contains(
                expression,
                part -> Rex.is(part, Operation.Trait.FALLIBLE) || Rex.meaning(part) instanceof Meaning.Subquery);
    }

    private boolean accepts(Part part, RexNode condition) {
        boolean isForEachJoinedRow = parts.size() > 1
                && Rex.isVolatile(condition)
                && Rex.columnsIn(List.of(condition)).isEmpty();
        return part.covers(condition)
                && !isForEachJoinedRow
                && splitter.pushed(Rel.filter(part.plan(), List.of(part.own(condition))))
                        .isPresent();
    }

    private Part where(Part part, List<RexNode> accepted) {
        RelNode filter =
                Rel.filter(part.plan(), accepted.stream().map(part::own).toList());
        return part.with(splitter.pushed(filter).orElse(filter));
    }

    private boolean mergeTwo() {
        for (int first = 0; first < parts.size(); first++) {
            for (int second = first + 1; second < parts.size(); second++) {
                Optional<Part> merged = merged(parts.get(first), parts.get(second));
                if (merged.isPresent()) {
                    parts.remove(second);
                    parts.set(first, filtered(merged.get()));
                    return true;
                }
            }
        }
        return false;
    }

    private Optional<Part> merged(Part left, Part right) {
        if (!(left.plan() instanceof Remote one
                && right.plan() instanceof Remote other
                && one.site().equals(other.site()))) {
            return Optional.empty();
        }
        splitter.checkTime();
        Part both = joined(left, right, JoinRelType.INNER, List.of());
        RelNode pairs = Rel.withInputs(both.plan(), input -> ((Remote) input).query());
        List<RexNode> links = conditions.stream()
                .filter(condition -> both.covers(condition) && !left.covers(condition) && !right.covers(condition))
                .filter(condition -> splitter.remote(Rel.filter(pairs, List.of(both.own(condition))), one.site(), false)
                        .isPresent())
                .toList();
        if (links.isEmpty() || multiplies(pairs, links.stream().map(both::own).toList())) {
            return Optional.empty();
        }
        Optional<Part> merged = splitter.pushed(
                        joined(left, right, JoinRelType.INNER, links).plan())
                .map(both::with);
        merged.ifPresent(any -> conditions.removeAll(links));
        return merged;
    }

    /** Two tables that have keys, but are joined on neither, give more rows than they have; other parts may cut that. */
    private boolean multiplies(RelNode pairs, List<RexNode> links) {
        List<Estimate.Origin> columns = Rex.columnsIn(links).asList().stream()
                .flatMap(column -> Estimate.origin(pairs, column).stream())
                .toList();
        return parts.size() > 2
                && !columns.isEmpty()
                && columns.stream()
                        .allMatch(origin -> !origin.scan().table().primaryKey().isEmpty() && !origin.leadsKey());
    }

    private boolean attach(Existence existence) {
        for (int at = 0; at < parts.size(); at++) {
            Part part = parts.get(at);
            if (existence.conditions().stream()
                    .allMatch(joined(part, existence.right(), JoinRelType.INNER, List.of())::covers)) {
                Optional<RelNode> pushed =
                        splitter.pushed(joined(part, existence.right(), existence.type(), existence.conditions())
                                .plan());
                if (pushed.isPresent()) {
                    parts.set(at, part.with(pushed.get()));
                    return true;
                }
            }
        }
        return false;
    }

    private static Part joined(Part left, Part right, JoinRelType type, List<RexNode> on) {
        List<Integer> columns =
                Stream.concat(left.columns().stream(), right.columns().stream()).toList();
        Part pairs = new Part(Rel.join(left.plan(), right.plan(), JoinRelType.INNER, List.of()), columns);
        return new Part(
                Rel.join(
                        left.plan(),
                        right.plan(),
                        type,
                        on.stream().map(pairs::own).toList()),
                type.projectsRight() ? columns : left.columns());
    }
}
