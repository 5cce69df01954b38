package sqlrelay.federation.write;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import sqlrelay.federation.algebra.Aggregation;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Lateral;
import sqlrelay.federation.algebra.Locality;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Ordered;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Remote;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.algebra.Rows;
import sqlrelay.federation.algebra.Scan;
import sqlrelay.federation.algebra.Site;
import sqlrelay.federation.algebra.Types;
import sqlrelay.federation.algebra.Windows;
import sqlrelay.federation.sql.Template;
import sqlrelay.federation.sql.Template.Form;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.write.Block.Stage;
import sqlrelay.federation.write.Block.Term;

/** Writes a plan as one statement, with as few nested queries as keep its meaning. */
public final class SqlWriter {

    /** A longer expression gets a name, so that repeating it can't multiply the text. */
    private static final int LONGEST_REPEATED = 1000;

    private final Target target;
    private final Dialect dialect;
    private final TermWriter expressions;
    private int aliases;

    SqlWriter(Target target) {
        this.target = target;
        this.dialect = target.dialect();
        this.expressions = new TermWriter(target, this);
    }

    /** The plan in a site's SQL, with {@link Holes}; nothing if the site would not give PostgreSQL's answer. */
    public static Optional<String> write(RelNode plan, Site site, Supplier<Locality> locality) {
        try {
            return Optional.of(
                    new SqlWriter(new SourceTarget(site, locality)).block(plan).sql());
        } catch (Unwritable notThere) {
            return Optional.empty();
        }
    }

    String asTexts(RelNode plan) {
        Block block = block(plan);
        block.terms = block.terms.stream()
                .map(term -> Term.computed(EngineTarget.text(term.sql()), Type.TEXT))
                .toList();
        return block.sql();
    }

    Block block(RelNode rel) {
        if (rel instanceof Project project) {
            return project(project);
        }
        if (rel instanceof Filter filter) {
            Block block = open(filter.getInput());
            block.conditions.addAll(expressions.conditions(filter.getCondition(), block.terms));
            return block;
        }
        if (rel instanceof Join join) {
            return join(join);
        }
        if (rel instanceof Aggregate aggregate) {
            return aggregate(aggregate);
        }
        if (rel instanceof Ordered ordered) {
            return ordered(ordered);
        }
        if (rel instanceof Scan || rel instanceof Remote) {
            return leaf(rel);
        }
        Unwritable.unless(dialect.isComplete());
        if (rel instanceof Windows windows) {
            return windows(windows);
        }
        if (rel instanceof Lateral lateral) {
            return lateral(lateral);
        }
        Stream<String> parts = rel instanceof Union
                ? rel.getInputs().stream().map(input -> "(" + block(input).sql() + ")")
                : rows(rel).stream()
                        .map(row -> row.stream()
                                .map(value -> expressions.term(value, List.of()).sql())
                                .collect(Collectors.joining(", ", "(", ")")));
        String query = rel instanceof Union
                ? parts.collect(Collectors.joining(" UNION ALL "))
                : parts.collect(Collectors.joining(", ", "VALUES ", ""));
        Block block = named("(" + query + ")", Types.of(rel));
        block.from += IntStream.range(0, Rel.width(rel))
                .mapToObj(at -> "c" + at)
                .collect(Collectors.joining(", ", " (", ")"));
        return block;
    }

    /** Calcite makes a list of its own from an aggregate that nothing reads. */
    private static List<? extends List<? extends RexNode>> rows(RelNode rel) {
        return rel instanceof Rows rows ? rows.rows() : ((Values) rel).getTuples();
    }

    private Block leaf(RelNode rel) {
        if (!(rel instanceof Scan scan)) {
            return named(target.table(rel), Types.of(rel));
        }
        String alias = "t" + aliases++;
        List<Term> terms = scan.table().fields().stream()
                .map(field -> new Term(
                        Template.fill(field.reading(), (index, form) -> alias + "." + target.quote(field.original())),
                        field.type(),
                        true,
                        field.isNullable()))
                .toList();
        return new Block(target.table(rel) + " " + alias, terms);
    }

    private Block named(String table, List<Type> types) {
        String alias = "t" + aliases++;
        return new Block(
                table + " " + alias,
                IntStream.range(0, types.size())
                        .mapToObj(at -> new Term(alias + ".c" + at, types.get(at), true, true))
                        .toList());
    }

    private Block nested(Block block) {
        return named(
                "(" + block.sql() + ")", block.terms.stream().map(Term::type).toList());
    }

    Block nestedIf(boolean isNeeded, Block block) {
        return isNeeded ? nested(block) : block;
    }

    /** A block to which conditions and joins can still be added. */
    private Block open(RelNode rel) {
        Block block = block(rel);
        return nestedIf(block.stage != Stage.FILTERED || isLong(block), block);
    }

    private static boolean isLong(Block block) {
        return block.terms.stream().anyMatch(term -> term.sql().length() > LONGEST_REPEATED);
    }

    private Block project(Project project) {
        Block input = block(project.getInput());
        boolean onlyPicks = project.getProjects().stream().allMatch(RexInputRef.class::isInstance);
        boolean hasSubquery = project.getProjects().stream()
                .anyMatch(value -> Rex.contains(value, part -> Rex.meaning(part) instanceof Meaning.Subquery));
        boolean isComputedInPlace =
                switch (input.stage) {
                    case FILTERED -> onlyPicks || !isLong(input);
                    case GROUPED -> onlyPicks || (!hasSubquery && !isLong(input));
                    case SORTED -> onlyPicks;
                    case SEALED -> false;
                };
        Block block = nestedIf(!isComputedInPlace, input);
        Unwritable.unless(dialect != Dialect.STANDARD
                || project.getProjects().stream()
                        .allMatch(value ->
                                Rex.columnOf(value) >= 0 || Rex.text(value).isPresent()));
        List<Term> inputs = block.terms;
        block.terms = project.getProjects().stream()
                .map(value -> expressions.term(value, inputs))
                .toList();
        return block;
    }

    private Block join(Join join) {
        JoinRelType type = join.getJoinType();
        Unwritable.unless(type != JoinRelType.FULL || dialect.isComplete());
        Block left = open(join.getLeft());
        left = nestedIf(type.generatesNullsOnLeft() && !(left.isPlain() && left.conditions.isEmpty()), left);
        Block right = open(join.getRight());
        boolean rightMerges = right.isPlain() && (type != JoinRelType.FULL || right.conditions.isEmpty());
        right = nestedIf(type.generatesNullsOnRight() && !rightMerges, right);
        List<Term> both = new ArrayList<>();
        left.terms.forEach(term -> both.add(type.generatesNullsOnLeft() ? term.nullable() : term));
        right.terms.forEach(term -> both.add(type.generatesNullsOnRight() ? term.nullable() : term));
        List<String> on = expressions.conditions(join.getCondition(), both);
        if (!type.projectsRight()) {
            right.conditions.addAll(on);
            left.conditions.add((type == JoinRelType.ANTI ? "NOT " : "") + "EXISTS (" + right.sql("1") + ")");
            return left;
        }
        (type == JoinRelType.LEFT ? on : left.conditions).addAll(right.conditions);
        left.from += " " + type + " JOIN " + right.fromAsOperand() + " ON "
                + (on.isEmpty() ? "1 = 1" : String.join(" AND ", on));
        left.isJoin = true;
        left.terms = both;
        return left;
    }

    private Block lateral(Lateral lateral) {
        Block left = nested(block(lateral.getLeft()));
        lateral.passed().forEach((id, column) -> expressions.pass(id, left.terms.get(column)));
        Block right = nested(block(lateral.getRight()));
        left.from += (lateral.isOuter() ? " LEFT" : "") + " JOIN LATERAL " + right.from + " ON TRUE";
        left.isJoin = true;
        left.terms = Stream.concat(left.terms.stream(), right.terms.stream()).toList();
        return left;
    }

    /** An open block in which these terms are columns, since a constant in GROUP BY or ORDER BY is a position. */
    private Block withColumns(RelNode rel, Collection<Integer> columns) {
        Block block = open(rel);
        // An aggregate of outer references alone would belong to the outer query.
        return nestedIf(
                expressions.mayHaveOuterReferences()
                        ? !block.isPlain()
                        : !columns.stream().allMatch(at -> block.terms.get(at).isPlain()),
                block);
    }

    private Block aggregate(Aggregate aggregate) {
        Block block = withColumns(aggregate.getInput(), aggregate.getGroupSet().asList());
        List<Term> terms = new ArrayList<>();
        List<String> keys = new ArrayList<>();
        for (int column : aggregate.getGroupSet()) {
            Term term = block.terms.get(column);
            Unwritable.unless(dialect.sortsBy(term.type()));
            String key = target.key(term, Form.EQUALITY);
            keys.add(key);
            String member = (dialect == Dialect.ENGINE ? "any_value(" : "MIN(") + term.sql() + ")";
            terms.add(key.equals(term.sql()) ? term : Term.computed(member, term.type()));
        }
        for (AggregateCall call : aggregate.getAggCallList()) {
            Aggregation function = Aggregation.of(call);
            List<Term> arguments =
                    call.getArgList().stream().map(block.terms::get).toList();
            terms.add(Term.computed(target.aggregate(function, arguments, call.isDistinct(), ""), function.type()));
        }
        block.terms = terms;
        block.ending = keys.isEmpty() ? "" : " GROUP BY " + String.join(", ", keys);
        // Without keys it gives one row only as long as an aggregate stays in its list.
        block.stage = keys.isEmpty() ? Stage.SEALED : Stage.GROUPED;
        if (terms.isEmpty()) {
            block.terms = List.of(Term.computed("COUNT(*)", Type.INT8));
        }
        return block;
    }

    private Block windows(Windows windows) {
        Block block = withColumns(
                windows.getInput(),
                windows.calls().stream()
                        .flatMap(call -> call.operands().stream())
                        .toList());
        List<Term> terms = new ArrayList<>(block.terms);
        for (Windows.Call call : windows.calls()) {
            List<Term> operands = call.operands().stream().map(block.terms::get).toList();
            String partition = call.partition().stream()
                    .map(column -> target.key(block.terms.get(column), Form.EQUALITY))
                    .collect(Collectors.joining(", "));
            String clauses = (partition.isEmpty() ? "" : "PARTITION BY " + partition)
                    + orderBy(call.shape().order(), operands) + " "
                    + call.shape().frame();
            List<Term> arguments = operands.subList(0, call.shape().argumentCount());
            String sql = target.aggregate(call.function(), arguments, false, " OVER (" + clauses.strip() + ")");
            terms.add(Term.computed(sql, call.function().type()));
        }
        block.terms = terms;
        block.stage = Stage.SEALED;
        return block;
    }

    private Block ordered(Ordered ordered) {
        Unwritable.unless(dialect != Dialect.STANDARD);
        Block block = withColumns(
                ordered.getInput(),
                ordered.keys().stream().map(Ordered.Key::column).toList());
        block.ending = orderBy(ordered.keys(), block.terms);
        boolean isBarrier = ordered.keys().isEmpty() && ordered.limit() == Ordered.ALL;
        if (ordered.limit() != Ordered.ALL) {
            block.ending += " LIMIT " + ordered.limit();
        }
        if (ordered.offset() > 0 || isBarrier) {
            Unwritable.unless(dialect.isComplete() || ordered.limit() != Ordered.ALL);
            block.ending += " OFFSET " + ordered.offset();
        }
        block.stage = isBarrier ? Stage.SEALED : Stage.SORTED;
        return block;
    }

    private String orderBy(List<Ordered.Key> keys, List<Term> terms) {
        List<String> parts = new ArrayList<>();
        for (Ordered.Key key : keys) {
            Term term = terms.get(key.column());
            Unwritable.unless(dialect.sortsBy(term.type()));
            if (dialect != Dialect.MYSQL) {
                parts.add(target.key(term, Form.ORDER) + key.direction());
                continue;
            }
            if (term.isNullable() && key.nullsFirst() == key.isDescending()) {
                parts.add(term.sql() + (key.nullsFirst() ? " IS NOT NULL" : " IS NULL"));
            }
            parts.add(target.key(term, Form.ORDER) + (key.isDescending() ? " DESC" : ""));
        }
        return parts.isEmpty() ? "" : " ORDER BY " + String.join(", ", parts);
    }
}
