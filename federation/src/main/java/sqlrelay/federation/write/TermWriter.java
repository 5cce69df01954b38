package sqlrelay.federation.write;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.sql.Template.Form;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.write.Block.Stage;
import sqlrelay.federation.write.Block.Term;

/** Writes the expressions of one statement. */
final class TermWriter {
    private static final int MOST_CHARACTERS = 16 << 20;

    private final Target target;
    private final Dialect dialect;
    private final SqlWriter queries;
    private final Map<Integer, Term> outer = new HashMap<>();

    /** @param queries writes its subqueries */
    TermWriter(Target target, SqlWriter queries) {
        this.target = target;
        this.dialect = target.dialect();
        this.queries = queries;
    }

    /** Gives an outer reference its value. */
    void pass(int id, Term value) {
        outer.put(id, value);
    }

    boolean mayHaveOuterReferences() {
        return !outer.isEmpty();
    }

    List<String> conditions(RexNode condition, List<Term> inputs) {
        return RelOptUtil.conjunctions(condition).stream()
                .map(part -> condition(part, inputs))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private String condition(RexNode node, List<Term> inputs) {
        Unwritable.unless(dialect != Dialect.STANDARD || !Rex.operands(node).isEmpty());
        return term(node, inputs).sql();
    }

    Term term(RexNode node, List<Term> inputs) {
        if (node instanceof RexInputRef column) {
            return inputs.get(column.getIndex());
        }
        if (Rex.is(node, Operation.Trait.RELABEL) && dialect != Dialect.POSTGRES && dialect != Dialect.ENGINE) {
            Term same = term(Rex.operands(node).get(0), inputs);
            return new Term(same.sql(), Rex.type(node), same.isPlain(), same.isNullable());
        }
        String sql = sql(node, inputs);
        if (sql.length() > MOST_CHARACTERS) {
            throw Errors.tooComplex("its SQL grows to over " + MOST_CHARACTERS + " characters");
        }
        return Term.computed(sql, Rex.type(node));
    }

    private String sql(RexNode node, List<Term> inputs) {
        Type type = Rex.type(node);
        Meaning meaning = Rex.meaning(node);
        if (node instanceof RexLiteral) {
            return !type.is(Type.Kind.BOOL) ? "0" : node.isAlwaysTrue() ? "(1 = 1)" : "(1 = 0)";
        }
        if (meaning == null) {
            Unwritable.unless(node.isA(Set.of(SqlKind.AND, SqlKind.OR, SqlKind.NOT)));
            return Rex.operands(node).stream()
                    .map(operand -> condition(operand, inputs))
                    .collect(
                            Collectors.joining(" " + node.getKind() + " ", node.isA(SqlKind.NOT) ? "(NOT " : "(", ")"));
        }
        List<Term> operands = Rex.operands(node).stream()
                .map(operand -> term(operand, inputs))
                .toList();
        if (meaning instanceof Operation operation) {
            return target.indirect(operation, operands, type)
                    .orElseGet(
                            () -> target.fill(requireNonNull(operation.forms().get(dialect)), operands));
        }
        if (meaning instanceof Meaning.Constant constant) {
            return dialect.literal(constant.text(), type).orElseThrow(Unwritable::new);
        }
        if (meaning instanceof Meaning.Parameter parameter) {
            Unwritable.unless(dialect.computesWith(type));
            return Holes.parameter(parameter.index(), type);
        }
        if (meaning instanceof Meaning.KeyFilter filter) {
            Unwritable.unless(dialect.computesWith(operands.get(0).type()));
            return Holes.keyFilter(filter.link(), operands.get(0).sql());
        }
        if (meaning instanceof Meaning.Outer reference) {
            return Optional.ofNullable(outer.get(reference.id()))
                    .orElseThrow(Unwritable::new)
                    .sql();
        }
        return subquery((Meaning.Subquery) meaning, operands);
    }

    private String subquery(Meaning.Subquery subquery, List<Term> operands) {
        Unwritable.unless(dialect.isComplete());
        int first = operands.size() - subquery.outerIds().size();
        for (int at = first; at < operands.size(); at++) {
            pass(subquery.outerIds().get(at - first), operands.get(at));
        }
        Block block = queries.block(subquery.plan());
        return switch (subquery.use()) {
            case SCALAR -> "(" + block.sql() + ")";
            case EXISTS -> "(EXISTS (" + block.sql() + "))";
            case IN -> {
                Block rows = queries.nestedIf(block.stage != Stage.FILTERED, block);
                String sought = target.key(operands.get(0), Form.EQUALITY);
                yield "(" + sought + " IN (" + rows.sql(target.key(rows.terms.get(0), Form.EQUALITY)) + "))";
            }
        };
    }
}
