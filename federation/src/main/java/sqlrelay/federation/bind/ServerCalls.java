package sqlrelay.federation.bind;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.database.Database;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Operation.Trait;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.bind.Catalog.FunctionTrait;
import sqlrelay.federation.sql.Expression;
import sqlrelay.federation.sql.Template;
import sqlrelay.federation.sql.TypeParser;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Interval;
import sqlrelay.federation.value.Type;

/** Whatever the relay does not compute itself: a PostgreSQL source tells its type, and later evaluates it. */
final class ServerCalls {
    /** The volatile functions that change nothing, and give like results on any server. */
    private static final Set<String> HARMLESS = Set.of("random", "clock_timestamp", "gen_random_uuid", "pg_sleep");

    /** A call with its constants written into it. */
    record Typed(Operation operation, Type result, List<RexNode> operands) {}

    private final Binding binding;
    private int volatileCalls;

    ServerCalls(Binding binding) {
        this.binding = binding;
    }

    /** How many have been bound so far, at any depth of subqueries. */
    int volatileCalls() {
        return volatileCalls;
    }

    boolean isThere() {
        return binding.catalog.reference().isPresent();
    }

    RexNode call(String template, List<RexNode> operands) {
        return call(template, operands, Type.ANY_SOURCE);
    }

    RexNode call(String template, List<RexNode> operands, int home) {
        return call(Operation.of(template, Trait.FALLIBLE, Trait.LOCAL).at(home), operands);
    }

    RexNode call(Operation written, List<RexNode> operands) {
        Typed inlined = inline(written, operands);
        int home = inlined.operation().home();
        if (!inlined.operands().isEmpty() || written.is(Trait.VOLATILE)) {
            Typed typed = typed(written, operands);
            return Rex.call(typed.operation(), typed.result(), typed.operands());
        }
        String sql = Template.fill(inlined.operation().postgres(), (index, form) -> "");
        List<@Nullable String> row =
                binding.catalog.ask(home, "SELECT v, format_type(pg_typeof(v), -1) FROM (SELECT " + sql + " AS v) s");
        return Binding.constant(row.get(0), resultType(requireNonNull(row.get(1)), home, operands));
    }

    /** Finds the type of a call without making it. */
    Typed typed(Operation written, List<RexNode> operands) {
        Typed inlined = inline(written, operands);
        int home = inlined.operation().home();
        String columns = IntStream.range(0, inlined.operands().size())
                .mapToObj(at -> "NULL::" + Rex.type(inlined.operands().get(at)).sql() + " AS a" + at)
                .collect(Collectors.joining(", "));
        String sql = Template.fill(inlined.operation().postgres(), (index, form) -> "a" + index);
        String query = "SELECT format_type(pg_typeof((SELECT %s FROM (SELECT %s OFFSET 0) s WHERE false)), -1)";
        String name = requireNonNull(
                binding.catalog.ask(home, query.formatted(sql, columns)).get(0));
        return new Typed(inlined.operation(), resultType(name, home, operands), inlined.operands());
    }

    /** The call's SQL, if all its operands are constants. */
    Optional<String> constantSql(Operation written, List<RexNode> operands) {
        Typed inlined = inline(written, operands);
        return Optional.of(inlined)
                .filter(call -> call.operands().isEmpty())
                .map(call -> Template.fill(call.operation().postgres(), (index, form) -> ""));
    }

    /** A function that the server has, and that is safe to run on any part of the rows. */
    Set<FunctionTrait> traits(Expression.Call call, List<RexNode> arguments) {
        require(call.name() + "()");
        Set<FunctionTrait> traits =
                binding.catalog.function(home(Type.ANY_SOURCE, arguments), call.schema(), call.name());
        boolean isAdded = traits.contains(FunctionTrait.ADDED);
        if (traits.contains(FunctionTrait.VOLATILE) && (isAdded || !HARMLESS.contains(call.name()))) {
            throw Errors.unsupported("the volatile function " + call.name() + "()");
        }
        if (traits.contains(FunctionTrait.STABLE) && isAdded) {
            throw Errors.unsupported(
                    "the function " + call.name() + "(), which may read tables,",
                    "If it reads none, declare it IMMUTABLE.");
        }
        if (traits.contains(FunctionTrait.STABLE)
                && arguments.stream().map(binding::settled).allMatch(Rex::isConstant)) {
            binding.useOnce();
        }
        return traits;
    }

    /** A function's name with this list of arguments, as an operation. */
    Operation function(Expression.Call call, String rest, Set<FunctionTrait> traits, List<RexNode> arguments) {
        String name = (call.schema().isEmpty() ? "" : Database.POSTGRESQL.quote(call.schema()) + ".")
                + (call.name().matches("[a-z_0-9]+") && !call.name().matches("extract|position|overlay|substring|trim")
                        ? call.name()
                        : Database.POSTGRESQL.quote(call.name()));
        String template = Template.verbatim(name) + rest;
        volatileCalls += traits.contains(FunctionTrait.VOLATILE) ? 1 : 0;
        Operation operation = traits.contains(FunctionTrait.VOLATILE)
                ? Operation.of(template, Trait.FALLIBLE, Trait.LOCAL, Trait.VOLATILE)
                : Operation.of(template, Trait.FALLIBLE, Trait.LOCAL);
        return traits.contains(FunctionTrait.ADDED)
                ? operation.at(definer(home(Type.ANY_SOURCE, arguments)))
                : operation;
    }

    private Typed inline(Operation written, List<RexNode> given) {
        require(Template.fill(
                written.postgres(), (index, form) -> Rex.type(given.get(index)).sql()));
        List<RexNode> kept = new ArrayList<>();
        String template = Template.rewrite(written.postgres(), index -> {
            RexNode operand = binding.settled(given.get(index));
            if (Rex.isConstant(operand)) {
                String literal = Dialect.POSTGRES
                        .literal(Rex.text(operand).orElse(null), Rex.type(operand))
                        .orElseThrow();
                return Template.verbatim(literal);
            }
            return Binding.interval(operand).map(Interval::sql).orElseGet(() -> {
                if (!kept.contains(operand) || Rex.isVolatile(operand)) {
                    kept.add(operand);
                }
                return "{" + kept.lastIndexOf(operand) + "}";
            });
        });
        Operation operation =
                new Operation(Map.of(Dialect.POSTGRES, template), null, written.traits(), home(written.home(), given));
        return new Typed(operation, Type.UNKNOWN, kept);
    }

    private Type resultType(String name, int home, List<RexNode> operands) {
        Type type = TypeParser.parse(name, definer(home));
        if (!type.isString()) {
            return type;
        }
        // Text in a collation that is not deterministic stays out of the relay's hands.
        boolean isOpaque = operands.stream()
                .map(Rex::type)
                .anyMatch(operand ->
                        operand.is(Type.Kind.OTHER) && !operand.collation().isEmpty());
        return (isOpaque ? Type.other(type.sql(), definer(home)) : type).collated(Casts.collationOf(operands));
    }

    private int definer(int home) {
        return home == Type.ANY_SOURCE
                ? binding.catalog.reference().orElseThrow().source()
                : home;
    }

    private static int home(int required, List<RexNode> operands) {
        return Stream.concat(
                        Stream.of(required),
                        operands.stream().map(operand -> Rex.type(operand).home()))
                .filter(home -> home != Type.ANY_SOURCE)
                .findFirst()
                .orElse(Type.ANY_SOURCE);
    }

    private void require(String what) {
        if (!isThere()) {
            throw Errors.unsupported(
                    what,
                    "The relay has a PostgreSQL source evaluate this, and you have none. Add one, or rewrite the query.");
        }
    }
}
