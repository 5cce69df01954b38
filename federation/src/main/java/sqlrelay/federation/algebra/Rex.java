package sqlrelay.federation.algebra;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Type;

/** Builds and inspects Calcite's row expressions. */
public final class Rex {
    static final RexBuilder BUILDER = new RexBuilder(Types.FACTORY);

    private static final int MOST_NODES = 200_000;

    private Rex() {}

    public static RexNode call(Meaning meaning, Type type, RexNode... operands) {
        return call(meaning, type, List.of(operands));
    }

    public static RexNode call(Meaning meaning, Type type, List<RexNode> operands) {
        return limited(BUILDER.makeCall(Types.wrap(type), new Opaque(meaning, type), operands));
    }

    public static RexNode constant(@Nullable String text, Type type) {
        return call(new Meaning.Constant(text), type);
    }

    public static RexNode column(int index, Type type) {
        return new RexInputRef(index, Types.wrap(type));
    }

    public static RexNode column(RelNode input, int index) {
        return RexInputRef.of(index, input.getRowType());
    }

    public static List<RexNode> columns(RelNode input) {
        return columns(input, 0);
    }

    /** References to all of a node's columns, where they begin at this offset. */
    public static List<RexNode> columns(RelNode input, int offset) {
        return input.getRowType().getFieldList().stream()
                .<RexNode>map(field -> new RexInputRef(offset + field.getIndex(), field.getType()))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    public static RexNode and(List<RexNode> conditions) {
        return limited(RexUtil.composeConjunction(BUILDER, conditions));
    }

    public static RexNode or(List<RexNode> conditions) {
        return limited(RexUtil.composeDisjunction(BUILDER, conditions));
    }

    public static RexNode not(RexNode condition) {
        return BUILDER.makeCall(SqlStdOperatorTable.NOT, condition);
    }

    /** The terms of a condition, with those that all branches of an OR share taken out of it. */
    public static List<RexNode> conjuncts(RexNode condition) {
        List<RexNode> terms = new ArrayList<>();
        for (RexNode term : RelOptUtil.conjunctions(condition)) {
            terms.addAll(RelOptUtil.conjunctions(term.isA(SqlKind.OR) ? RexUtil.pullFactors(BUILDER, term) : term));
        }
        return terms;
    }

    public static Type type(RexNode node) {
        return Types.unwrap(node.getType());
    }

    public static List<Type> types(List<RexNode> nodes) {
        return nodes.stream().map(Rex::type).toList();
    }

    public static @Nullable Meaning meaning(RexNode node) {
        return node instanceof RexCall call && call.getOperator() instanceof Opaque opaque ? opaque.meaning : null;
    }

    public static List<RexNode> operands(RexNode node) {
        return node instanceof RexCall call ? call.getOperands() : List.of();
    }

    public static boolean isConstant(RexNode node) {
        return meaning(node) instanceof Meaning.Constant;
    }

    /** The text of a constant that is not NULL. */
    public static Optional<String> text(RexNode node) {
        return meaning(node) instanceof Meaning.Constant constant
                ? Optional.ofNullable(constant.text())
                : Optional.empty();
    }

    public static boolean is(RexNode node, Operation.Trait trait) {
        return meaning(node) instanceof Operation operation && operation.is(trait);
    }

    /** Whether it calls a volatile function, other than in a subquery. */
    public static boolean isVolatile(RexNode node) {
        return !RexUtil.isDeterministic(node);
    }

    /** The column whose value this is, or -1. */
    public static int columnOf(RexNode node) {
        if (is(node, Operation.Trait.RELABEL)) {
            return columnOf(operands(node).get(0));
        }
        return node instanceof RexInputRef column ? column.getIndex() : -1;
    }

    public static ImmutableBitSet columnsIn(List<RexNode> nodes) {
        return RelOptUtil.InputFinder.bits(nodes, null);
    }

    public static boolean contains(RexNode node, Predicate<RexNode> wanted) {
        return wanted.test(node) || operands(node).stream().anyMatch(operand -> contains(operand, wanted));
    }

    /** Replaces each outermost part for which the function gives something. */
    public static RexNode replace(RexNode node, Function<RexNode, @Nullable RexNode> replacement) {
        RexNode replaced = replacement.apply(node);
        if (replaced != null || operands(node).isEmpty()) {
            return replaced == null ? node : replaced;
        }
        List<RexNode> operands = operands(node).stream()
                .map(operand -> replace(operand, replacement))
                .toList();
        return switch (node.getKind()) {
            case AND -> and(operands);
            case OR -> or(operands);
            default -> limited(((RexCall) node).clone(node.getType(), operands));
        };
    }

    /** Puts an expression in the place of each column. */
    public static RexNode substitute(RexNode node, IntFunction<RexNode> column) {
        return replace(node, part -> part instanceof RexInputRef ref ? column.apply(ref.getIndex()) : null);
    }

    public static RexNode shift(RexNode node, int offset) {
        return RexUtil.shift(node, offset);
    }

    /** A node needs at least one column. */
    public static List<RexNode> orOne(List<RexNode> values) {
        return values.isEmpty() ? List.of(constant("1", Type.INT4)) : values;
    }

    /** Its place in the list, to which it is added if need be. */
    public static int indexIn(List<RexNode> list, RexNode node) {
        if (!list.contains(node)) {
            list.add(node);
        }
        return list.indexOf(node);
    }

    /** The expression and all that is in it. */
    public static Stream<RexNode> parts(RexNode node) {
        return Stream.concat(Stream.of(node), operands(node).stream().flatMap(Rex::parts));
    }

    /** An expression that names one part twice can double in size with each level. */
    private static RexNode limited(RexNode node) {
        if (node.nodeCount() > MOST_NODES) {
            throw Errors.tooComplex("an expression has over " + MOST_NODES + " parts");
        }
        return node;
    }

    /** Calcite tells operators apart by name. */
    private static final class Opaque extends SqlOperator {
        private final Meaning meaning;

        Opaque(Meaning meaning, Type type) {
            super(
                    meaning.digest() + ":" + type.sql() + type.precision() + "," + type.scale(),
                    SqlKind.OTHER_FUNCTION,
                    0,
                    true,
                    ReturnTypes.explicit(Types.wrap(type)),
                    null,
                    null);
            this.meaning = meaning;
        }

        @Override
        public SqlSyntax getSyntax() {
            return SqlSyntax.FUNCTION;
        }

        @Override
        public boolean isDeterministic() {
            return !(meaning instanceof Operation operation && operation.is(Operation.Trait.VOLATILE));
        }

        @Override
        public Supplier<Strong.Policy> getStrongPolicyInference() {
            boolean isStrict = meaning instanceof Operation operation && operation.is(Operation.Trait.STRICT);
            return () -> isStrict ? Strong.Policy.ANY : Strong.Policy.AS_IS;
        }
    }
}
