package sqlrelay.federation.bind;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Ordered;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.sql.Template;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Interval;
import sqlrelay.federation.value.Numerics;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;

/** What all parts of one statement's binding share, and the making of constants. */
final class Binding {
    private static final int MOST_STEPS = 500_000;
    private static final int MOST_TABLES = 250;
    private static final Pattern MOVING_MOMENT = Pattern.compile("(?i)now|today|tomorrow|yesterday");
    private static final Operation INTERVAL_LITERAL = Operation.of("{0}::interval", Operation.Trait.STRICT);

    final RelOptCluster cluster = Rel.newCluster();
    final Catalog catalog;
    final Parameters parameters;
    final ServerCalls server = new ServerCalls(this);
    final Casts casts = new Casts(this);
    final Comparisons comparisons = new Comparisons(this);
    final Operators operators = new Operators(this);
    final Functions functions = new Functions(this);

    private @Nullable RexNode now;
    private boolean isReusable = true;
    private int steps;
    private int tables;
    private int outerIds;

    Binding(Catalog catalog, Parameters parameters) {
        this.catalog = catalog;
        this.parameters = parameters;
    }

    /** Counts work, since views, WITH and BETWEEN can each double it. */
    void step() {
        if (++steps > MOST_STEPS) {
            throw Errors.tooComplex("it has over " + MOST_STEPS + " parts");
        }
    }

    void countTables(int more) {
        tables += more;
        if (tables > MOST_TABLES) {
            throw Errors.tooComplex("it reads tables and subqueries over " + MOST_TABLES + " times");
        }
    }

    int newOuterId() {
        return outerIds++;
    }

    boolean isReusable() {
        return isReusable;
    }

    /** The plan has a value in it that may differ the next time. */
    void useOnce() {
        isReusable = false;
    }

    RexNode now() {
        useOnce();
        if (now == null) {
            now = server.isThere() || !catalog.locality().isUtc()
                    ? server.call("now()", List.of())
                    : constant(
                            Texts.of(LocalDateTime.now(ZoneOffset.UTC).truncatedTo(ChronoUnit.MICROS)) + "+00",
                            Type.TIMESTAMPTZ);
        }
        return now;
    }

    /** A projection, behind a barrier if it calls a volatile function: copies of it would each make that call anew. */
    RelNode computedOnce(RelNode input, List<RexNode> values) {
        return values.stream().anyMatch(Rex::isVolatile)
                ? new Ordered(
                        Rel.project(input, values.stream().map(casts::resolved).toList()), List.of(), 0, Ordered.ALL)
                : Rel.project(input, Rex.orOne(values));
    }

    /** A constant, with the narrowest description of a numeric. */
    static RexNode constant(@Nullable String text, Type type) {
        if (text == null || !type.is(Type.Kind.NUMERIC) || !Numerics.isFinite(text)) {
            return Rex.constant(text, type);
        }
        BigDecimal value = new BigDecimal(text);
        return Rex.constant(text, Type.fixed(value.precision() - value.scale(), value.scale()));
    }

    /** The value that a quoted literal has as this type. */
    RexNode literal(@Nullable String text, Type type) {
        if (text == null) {
            return Rex.constant(null, type);
        }
        if (type.is(Type.Kind.INTERVAL) && Interval.parse(text).isPresent()) {
            return Rex.call(INTERVAL_LITERAL, type, Rex.constant(text, Type.TEXT));
        }
        boolean needsZone =
                type.is(Type.Kind.TIMESTAMPTZ) && !catalog.locality().isUtc();
        Optional<String> read = needsZone ? Optional.empty() : Texts.read(text, type);
        if (read.isPresent()) {
            return constant(read.get(), type);
        }
        if (MOVING_MOMENT.matcher(text).find()) {
            useOnce();
        }
        return server.call(
                Template.verbatim(Dialect.POSTGRES.quoted(text) + "::" + type.sql()), List.of(), type.home());
    }

    /** The value of a constant interval in whole units. */
    static Optional<Interval> interval(RexNode node) {
        RexNode literal =
                INTERVAL_LITERAL.equals(Rex.meaning(node)) ? Rex.operands(node).get(0) : node;
        return Rex.type(node).is(Type.Kind.INTERVAL) ? Rex.text(literal).flatMap(Interval::parse) : Optional.empty();
    }

    /** A placeholder. Integers and strings, the usual keys, stay open; other values shape the plan, so they are in it. */
    RexNode parameter(int index, Type type) {
        boolean staysOpen = type.isInteger() || type.isString() || type.is(Type.Kind.UNKNOWN);
        return staysOpen ? Rex.call(new Meaning.Parameter(index), type) : literal(parameters.assume(index), type);
    }

    /** The node, or its value if it is computed from placeholders and constants alone. */
    RexNode settled(RexNode node) {
        if (Rex.meaning(node) instanceof Meaning.Parameter parameter) {
            return literal(parameters.assume(parameter.index()), Rex.type(node));
        }
        return Rex.meaning(node) instanceof Operation operation
                        && operation.code() != null
                        && Rex.columnsIn(List.of(node)).isEmpty()
                ? apply(
                        operation,
                        Rex.type(node),
                        Rex.operands(node).stream().map(this::settled).toArray(RexNode[]::new))
                : node;
    }

    /** A call, or its value if that can be computed now. */
    static RexNode apply(Operation operation, Type result, RexNode... operands) {
        Function<List<String>, String> code = operation.code();
        if (code != null && Arrays.stream(operands).allMatch(Rex::isConstant)) {
            List<String> texts = Arrays.stream(operands)
                    .map(Rex::text)
                    .flatMap(Optional::stream)
                    .toList();
            try {
                return constant(texts.size() < operands.length ? null : code.apply(texts), result);
            } catch (RelayError | DateTimeException onlyIfReached) {
                return Rex.call(operation, result, operands);
            }
        }
        return Rex.call(operation, result, operands);
    }
}
