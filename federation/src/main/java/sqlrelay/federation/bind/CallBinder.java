package sqlrelay.federation.bind;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.algebra.Aggregation;
import sqlrelay.federation.algebra.Aggregation.Method;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Ordered;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.algebra.Windows;
import sqlrelay.federation.bind.Catalog.FunctionTrait;
import sqlrelay.federation.sql.Expression;
import sqlrelay.federation.sql.Template;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Numerics;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.value.Type.Kind;

/** Binds calls of functions. Those of aggregates and window functions stay pending, for {@link Grouping}. */
final class CallBinder {
    /** Stands for {@code grouping(...)} until the grouping sets are known. */
    static final Operation GROUPING = Operation.of("grouping");

    /** Raises PostgreSQL's error where the engine's nth_value would give NULL. */
    private static final Operation POSITIVE_PLACE = Operation.of(
                    "(+ {0})", Operation.Trait.STRICT, Operation.Trait.FALLIBLE)
            .computed(texts -> {
                requirePositive("nth_value", Rex.constant(texts.get(0), Type.INT4));
                return texts.get(0);
            });

    /** Digits enough for the sum of any number of rows that a query could read. */
    private static final int SUM_DIGITS = 12;

    private final Binding binding;
    private final ExpressionBinder expressions;
    private final Map<String, Expression.Window> windows;
    private @Nullable RexNode place;

    CallBinder(Binding binding, ExpressionBinder expressions, Map<String, Expression.Window> windows) {
        this.binding = binding;
        this.expressions = expressions;
        this.windows = windows;
    }

    /** Has aggregates such as string_agg take their rows in the order of this column, unless they name another. */
    void follow(RexNode place) {
        this.place = place;
    }

    RexNode bind(Expression.Call call) {
        List<RexNode> arguments = expressions.bindAll(call.arguments());
        Expression.Clauses clauses = call.clauses();
        boolean isBuiltIn = call.schema().isEmpty() || call.schema().equals("pg_catalog");
        if (isBuiltIn && call.name().equals("grouping")) {
            return Rex.call(GROUPING, Type.INT4, arguments);
        }
        Optional<RexNode> known = !isBuiltIn || clauses.isWithinGroup()
                ? Optional.empty()
                : Optional.ofNullable(aggregate(call, arguments))
                        .or(() -> Optional.ofNullable(clauses.over() == null ? null : windowFunction(call, arguments)))
                        .or(() -> clauses.equals(Expression.Clauses.NONE)
                                ? binding.functions.known(call.name(), arguments)
                                : Optional.empty());
        return known.orElseGet(() -> onServer(call, arguments));
    }

    private RexNode onServer(Expression.Call call, List<RexNode> arguments) {
        Set<FunctionTrait> traits = binding.server.traits(call, arguments);
        if (traits.contains(FunctionTrait.RETURNS_SET)) {
            throw Errors.unsupported("the set-returning function " + call.name() + "() outside FROM");
        }
        Expression.Clauses clauses = call.clauses();
        String list = (clauses.isDistinct() ? "(DISTINCT " : "(") + Template.holes(0, arguments.size());
        if (!traits.contains(FunctionTrait.AGGREGATE) && clauses.equals(Expression.Clauses.NONE)) {
            return binding.server.call(binding.server.function(call, list + ")", traits, arguments), arguments);
        }
        if (clauses.isWithinGroup() && !Rex.columnsIn(arguments).isEmpty()) {
            throw Errors.unsupported("a column in the arguments before WITHIN GROUP");
        }
        List<RexNode> operands = new ArrayList<>(arguments);
        StringJoiner order = new StringJoiner(
                        ", ", clauses.isWithinGroup() ? ") WITHIN GROUP (ORDER BY " : " ORDER BY ", "")
                .setEmptyValue("");
        for (Expression.SortKey key : clauses.order()) {
            order.add(
                    "{" + operands.size() + "}" + new Ordered.Key(0, key.isDescending(), key.nullsFirst()).direction());
            operands.add(expressions.bind(key.value()));
        }
        boolean isAnyOrder = clauses.order().isEmpty() && !clauses.isDistinct() && clauses.over() == null;
        if (place != null && isAnyOrder && !Rex.columnsIn(arguments).isEmpty()) {
            order.add("{" + operands.size() + "}");
            operands.add(place);
        }
        String rest = list + order + ")";
        if (clauses.filter() != null) {
            rest += " FILTER (WHERE {" + operands.size() + "})";
            RexNode filter = expressions.condition(clauses.filter(), "FILTER");
            // What could fail must not be computed for the rows that the filter leaves out.
            operands.replaceAll(operand -> !Rex.isVolatile(filter)
                            && !Rex.columnsIn(List.of(operand)).isEmpty()
                            && Rex.contains(operand, part -> Rex.is(part, Operation.Trait.FALLIBLE))
                    ? onlyIf(filter, operand)
                    : operand);
            operands.add(filter);
        }
        ServerCalls.Typed typed = binding.server.typed(binding.server.function(call, rest, traits, operands), operands);
        return pending(
                call, new Aggregation(Method.SERVER, typed.result(), typed.operation()), typed.operands(), false);
    }

    private @Nullable RexNode aggregate(Expression.Call call, List<RexNode> arguments) {
        if (arguments.size() != 1) {
            return call.name().equals("count") && arguments.isEmpty()
                    ? simple(
                            call,
                            Method.COUNT,
                            Type.INT8,
                            call.clauses().filter() == null ? null : Rex.constant("1", Type.INT4))
                    : null;
        }
        Type type = Rex.type(arguments.get(0));
        boolean isFree = type.is(Kind.NUMERIC) && !type.isFixed();
        boolean isSummable = type.isNumber() && !(isFree && call.clauses().isDistinct());
        return switch (call.name()) {
            case "count" -> simple(call, Method.COUNT, Type.INT8, binding.casts.resolved(arguments.get(0)));
            case "sum" -> isSummable ? sum(call, arguments.get(0)) : null;
            case "avg" ->
                isSummable
                        ? average(
                                call,
                                type.isFloat() ? binding.casts.to(arguments.get(0), Type.FLOAT8) : arguments.get(0))
                        : null;
            case "min", "max" -> {
                if (EnumSet.of(Kind.BOOL, Kind.UUID, Kind.BYTEA, Kind.OTHER).contains(type.kind())) {
                    yield null;
                }
                RexNode value = type.is(Kind.VARCHAR) || type.is(Kind.UNKNOWN)
                        ? binding.casts.to(arguments.get(0), Type.TEXT)
                        : arguments.get(0);
                yield simple(call, call.name().equals("min") ? Method.MIN : Method.MAX, Rex.type(value), value);
            }
            case "bool_and", "every", "bool_or" ->
                simple(
                        call,
                        call.name().equals("bool_or") ? Method.BOOL_OR : Method.BOOL_AND,
                        Type.BOOL,
                        binding.casts.condition(arguments.get(0), call.name()));
            default -> null;
        };
    }

    private RexNode sum(Expression.Call call, RexNode value) {
        Type type = Rex.type(value);
        Type result = type.is(Kind.INT2) || type.is(Kind.INT4)
                ? Type.INT8
                : type.is(Kind.INT8) || type.isFixed()
                        ? Type.fixed(
                                Math.min(type.wholeDigits() + SUM_DIGITS, Type.MOST_DIGITS - type.scale()),
                                type.scale())
                        : type;
        return simple(call, Method.SUM, result, value);
    }

    /** PostgreSQL too divides the sum by the count, so the scale comes out the same. */
    private RexNode average(Expression.Call call, RexNode value) {
        RexNode sum = sum(call, value);
        RexNode dividend = Rex.type(sum).isFloat() ? sum : binding.casts.to(sum, Type.NUMERIC);
        return binding.operators.infix("/", dividend, simple(call, Method.COUNT, Type.INT8, value));
    }

    /** An aggregate that skips NULLs, so that its FILTER can become a CASE. */
    private RexNode simple(Expression.Call call, Method method, Type result, @Nullable RexNode given) {
        Expression filter = call.clauses().filter();
        RexNode value =
                filter == null || given == null ? given : onlyIf(expressions.condition(filter, "FILTER"), given);
        boolean isDistinct = call.clauses().isDistinct() && (method == Method.COUNT || method == Method.SUM);
        return pending(call, new Aggregation(method, result), value == null ? List.of() : List.of(value), isDistinct);
    }

    private RexNode onlyIf(RexNode condition, RexNode value) {
        return binding.comparisons.choose(List.of(condition), List.of(value), Rex.constant(null, Type.UNKNOWN));
    }

    private @Nullable RexNode windowFunction(Expression.Call call, List<RexNode> given) {
        List<RexNode> arguments = new ArrayList<>(given);
        int count = arguments.size();
        Type type =
                switch (call.name()) {
                    case "row_number", "rank", "dense_rank" -> count == 0 ? Type.INT8 : null;
                    case "percent_rank", "cume_dist" -> count == 0 ? Type.FLOAT8 : null;
                    case "ntile" -> count == 1 ? Type.INT4 : null;
                    case "first_value", "last_value" -> count == 1 ? Type.UNKNOWN : null;
                    case "nth_value" -> count == 2 ? Type.UNKNOWN : null;
                    case "lag", "lead" -> count >= 1 && count <= 3 ? Type.UNKNOWN : null;
                    default -> null;
                };
        if (type == null) {
            return null;
        }
        if (call.clauses().filter() != null) {
            throw Errors.unsupported("FILTER on a window function that is no aggregate");
        }
        if (count == 3) {
            List<RexNode> values = binding.casts.unify(List.of(arguments.get(0), arguments.get(2)), call.name());
            arguments.set(0, values.get(0));
            arguments.set(2, values.get(1));
        }
        if (count > 0) {
            arguments.set(
                    0,
                    type.is(Kind.INT4)
                            ? binding.casts.to(arguments.get(0), Type.INT4)
                            : binding.casts.resolved(arguments.get(0)));
        }
        if (count > 1) {
            arguments.set(1, binding.casts.to(arguments.get(1), Type.INT4));
        }
        if (call.name().equals("ntile") && !Rex.columnsIn(arguments).isEmpty()) {
            throw Errors.unsupported("a column as the argument of ntile");
        }
        if (call.name().equals("ntile") || call.name().equals("nth_value")) {
            requirePositive(call.name(), binding.settled(arguments.get(count - 1)));
        }
        if (call.name().equals("nth_value") && !Rex.isConstant(arguments.get(1))) {
            arguments.set(1, Rex.call(POSITIVE_PLACE, Type.INT4, arguments.get(1)));
        }
        Operation operation = Operation.of(call.name() + "(" + Template.holes(0, count) + ")");
        Type result = type.is(Kind.UNKNOWN) ? Rex.type(arguments.get(0)) : type;
        return pending(call, new Aggregation(Method.WINDOW, result, operation), arguments, false);
    }

    private static void requirePositive(String function, RexNode argument) {
        if (Rex.text(argument).filter(text -> Integer.parseInt(text) <= 0).isPresent()) {
            throw Errors.of(
                    function.equals("ntile") ? "22014" : "22016",
                    "argument of " + function + " must be greater than zero");
        }
    }

    private RexNode pending(Expression.Call call, Aggregation function, List<RexNode> arguments, boolean isDistinct) {
        Expression.Window over = call.clauses().over();
        if (over == null) {
            boolean isOuter = Rex.columnsIn(arguments).isEmpty()
                    && arguments.stream()
                            .anyMatch(argument ->
                                    Rex.contains(argument, part -> Rex.meaning(part) instanceof Meaning.Outer));
            if (isOuter) {
                throw Errors.unsupported("an aggregate of an outer query's columns inside a subquery");
            }
            return Rex.call(new Meaning.Pending(function, isDistinct, null), function.type(), arguments);
        }
        if (call.clauses().isDistinct() || !call.clauses().order().isEmpty()) {
            throw Errors.unsupported("DISTINCT or ORDER BY inside a window function's call");
        }
        Expression.Window window = inherited(over, 0);
        if (window.frame().startsWith("GROUPS") && window.order().isEmpty()) {
            throw Errors.of("42P20", "GROUPS mode requires an ORDER BY clause");
        }
        List<RexNode> operands = new ArrayList<>(arguments);
        window.partition().forEach(key -> operands.add(expressions.typed(key)));
        List<Ordered.Key> order = new ArrayList<>();
        for (Expression.SortKey key : window.order()) {
            order.add(new Ordered.Key(operands.size(), key.isDescending(), key.nullsFirst()));
            RexNode value = expressions.typed(key.value());
            // The engine adds an offset in the key's own type, where it could overflow.
            boolean widens = Rex.type(value).isInteger()
                    && window.frame().startsWith("RANGE")
                    && !window.offsets().isEmpty();
            operands.add(widens ? binding.casts.to(value, Type.INT8) : value);
        }
        Type sorted = order.isEmpty()
                ? Type.UNKNOWN
                : Rex.type(operands.get(order.get(0).column()));
        String frame = Template.fill(
                window.frame(), (index, form) -> offset(window, window.offsets().get(index), sorted));
        Windows.Shape shape =
                new Windows.Shape(arguments.size(), window.partition().size(), order, frame);
        return Rex.call(new Meaning.Pending(function, false, shape), function.type(), operands);
    }

    private Expression.Window inherited(Expression.Window window, int depth) {
        if (window.base().isEmpty()) {
            return window;
        }
        Expression.Window named = windows.get(window.base());
        if (named == null || depth > windows.size()) {
            throw Errors.of("42704", "window \"" + window.base() + "\" does not exist");
        }
        Expression.Window base = inherited(named, depth + 1);
        if (!window.partition().isEmpty()
                || (!window.order().isEmpty() && !base.order().isEmpty())) {
            throw Errors.of(
                    "42P20", "cannot override the PARTITION BY or ORDER BY of window \"" + window.base() + "\"");
        }
        Expression.Window framed = window.frame().isEmpty() ? base : window;
        return new Expression.Window(
                "",
                base.partition(),
                window.order().isEmpty() ? base.order() : window.order(),
                framed.frame(),
                framed.offsets());
    }

    private String offset(Expression.Window window, Expression distance, Type sorted) {
        boolean isRange = window.frame().startsWith("RANGE");
        if (isRange && (sorted.is(Kind.DATE) || sorted.is(Kind.TIMESTAMP))) {
            return Binding.interval(binding.casts.to(expressions.bind(distance), Type.INTERVAL))
                    .filter(interval -> interval.months() >= 0 && interval.days() >= 0 && interval.seconds() >= 0)
                    .orElseThrow(() -> Errors.unsupported(
                            "a RANGE offset other than a constant, positive interval in whole units"))
                    .sql();
        }
        if (isRange && !sorted.isInteger() && !sorted.isFixed() && !sorted.is(Kind.FLOAT8)) {
            throw Errors.unsupported("a RANGE offset on a " + sorted.sql() + " column without a declared precision");
        }
        RexNode given = binding.settled(expressions.bind(distance));
        if (isRange
                && sorted.isInteger()
                && Rex.type(given).isNumber()
                && !Rex.type(given).isInteger()) {
            throw Errors.unsupported("a RANGE offset of type " + Rex.type(given).sql() + " on an integer");
        }
        RexNode value = binding.settled(binding.casts.to(given, isRange ? sorted : Type.INT8));
        if (!Rex.isConstant(value)) {
            throw Errors.unsupported("a frame offset that is not a constant");
        }
        String text = Rex.text(value).orElseThrow(() -> Errors.of("22004", "frame offset must not be null"));
        if (!Numerics.isFinite(text) || text.startsWith("-")) {
            throw Errors.of("22013", "invalid preceding or following size in window function");
        }
        return text;
    }
}
