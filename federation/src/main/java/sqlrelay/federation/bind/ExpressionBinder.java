package sqlrelay.federation.bind;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import sqlrelay.federation.algebra.Aggregation;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Meaning.Subquery.Use;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.algebra.Types;
import sqlrelay.federation.bind.Scope.Correlation;
import sqlrelay.federation.sql.Expression;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Type;

/** Resolves the names in expressions, and gives them PostgreSQL's types. */
final class ExpressionBinder {
    private final Binding binding;
    private final QueryBinder queries;
    private final Scope scope;
    private final CallBinder calls;

    /** A subquery that is written again is the same value, as GROUP BY and DISTINCT need to know. */
    private final Map<List<?>, RexNode> subqueries = new HashMap<>();

    ExpressionBinder(Binding binding, QueryBinder queries, Scope scope, Map<String, Expression.Window> windows) {
        this.binding = binding;
        this.queries = queries;
        this.scope = scope;
        this.calls = new CallBinder(binding, this, windows);
    }

    CallBinder calls() {
        return calls;
    }

    List<RexNode> bindAll(List<Expression> expressions) {
        return expressions.stream().map(this::bind).toList();
    }

    /** A value that has a type, even if it is a bare literal. */
    RexNode typed(Expression expression) {
        return binding.casts.resolved(bind(expression));
    }

    RexNode condition(Expression expression, String clause) {
        return binding.casts.condition(bind(expression), clause);
    }

    /** The terms of a condition for which NULL is as good as false, so that each IN can become a join. */
    List<RexNode> filter(Expression expression, String clause) {
        if (expression instanceof Expression.Operator operator
                && operator.symbol().equals("and")) {
            return operator.operands().stream()
                    .flatMap(term -> filter(term, clause).stream())
                    .toList();
        }
        if (expression instanceof Expression.Quantified any && !any.isAll()) {
            Correlation correlation = correlation();
            RelNode rows = queries.bind(any.rows().query(), correlation).plan();
            return List.of(subquery(
                    Use.EXISTS, Rel.filter(rows, Rex.conjuncts(test(any, rows, correlation))), correlation, Type.BOOL));
        }
        return List.of(condition(expression, clause));
    }

    RexNode bind(Expression expression) {
        binding.step();
        if (expression instanceof Expression.Name name) {
            RexNode column = scope.column(name).value();
            binding.catalog.use(Rex.type(column));
            return column;
        }
        if (expression instanceof Expression.Operator operator) {
            return operator(operator);
        }
        if (expression instanceof Expression.Call call) {
            return calls.bind(call);
        }
        if (expression instanceof Expression.Cast cast) {
            return binding.casts.cast(bind(cast.value()), cast.type());
        }
        if (expression instanceof Expression.Collate collate) {
            return binding.casts.collate(bind(collate.value()), collate.collation());
        }
        if (expression instanceof Expression.InList in) {
            return in.value() instanceof Expression.Tuple
                    ? Rex.or(in.list().stream()
                            .map(row -> compare("=", fields(in.value()), fields(row)))
                            .toList())
                    : binding.comparisons.in(bind(in.value()), bindAll(in.list()));
        }
        if (expression instanceof Expression.Case choice) {
            return choice(choice);
        }
        if (expression instanceof Expression.Special special) {
            return binding.server.call(special.template(), bindAll(special.operands()));
        }
        if (expression instanceof Expression.Quantified quantified) {
            return once(
                    List.of(
                            quantified.rows().words(),
                            quantified.symbol(),
                            quantified.isAll(),
                            fields(quantified.value())),
                    () -> quantified(quantified));
        }
        if (expression instanceof Expression.Exists exists) {
            return once(List.of(exists.rows().words(), Use.EXISTS), () -> exists(exists.rows()));
        }
        if (expression instanceof Expression.Scalar scalar) {
            return once(List.of(scalar.words(), Use.SCALAR), () -> scalar(scalar));
        }
        return leaf(expression);
    }

    private RexNode once(List<?> identity, Supplier<RexNode> subquery) {
        RexNode known = subqueries.get(identity);
        if (known != null) {
            return known;
        }
        int before = binding.server.volatileCalls();
        RexNode value = subquery.get();
        if (binding.server.volatileCalls() == before) {
            subqueries.put(identity, value);
        }
        return value;
    }

    private RexNode exists(Expression.Scalar rows) {
        Correlation correlation = correlation();
        return subquery(Use.EXISTS, queries.bind(rows.query(), correlation).plan(), correlation, Type.BOOL);
    }

    private RexNode scalar(Expression.Scalar scalar) {
        Correlation correlation = correlation();
        RelNode plan = queries.bind(scalar.query(), correlation).plan();
        if (Rel.width(plan) != 1) {
            throw Errors.of("42601", "subquery must return only one column");
        }
        return subquery(Use.SCALAR, plan, correlation, Types.of(plan).get(0));
    }

    private RexNode leaf(Expression expression) {
        if (expression instanceof Expression.Untyped literal) {
            return Rex.constant(literal.text(), Type.UNKNOWN);
        }
        if (expression instanceof Expression.Numeral numeral) {
            boolean isWhole = numeral.text().matches("-?\\d{1,19}");
            int bits = isWhole ? new BigInteger(numeral.text()).bitLength() : Long.SIZE;
            return binding.literal(
                    numeral.text(), bits < Integer.SIZE ? Type.INT4 : bits < Long.SIZE ? Type.INT8 : Type.NUMERIC);
        }
        if (expression instanceof Expression.Truth truth) {
            return Rex.constant(truth.value() ? "t" : "f", Type.BOOL);
        }
        if (expression instanceof Expression.Placeholder placeholder) {
            return binding.parameter(placeholder.index(), binding.parameters.type(placeholder.index()));
        }
        if (expression instanceof Expression.SessionValue value) {
            return binding.functions.sessionValue(value.word());
        }
        throw Scope.wholeRow();
    }

    private RexNode choice(Expression.Case choice) {
        List<RexNode> subject = choice.subject() == null ? List.of() : fields(choice.subject());
        if (subject.size() == 1 && Rex.isVolatile(subject.get(0))) {
            return binding.comparisons.chooseByVolatile(
                    subject.get(0), bindAll(choice.conditions()), bindAll(choice.results()), bind(choice.otherwise()));
        }
        List<RexNode> conditions = choice.conditions().stream()
                .map(each -> subject.isEmpty() ? condition(each, "CASE/WHEN") : compare("=", subject, fields(each)))
                .toList();
        return binding.comparisons.choose(conditions, bindAll(choice.results()), bind(choice.otherwise()));
    }

    private RexNode operator(Expression.Operator operator) {
        String symbol = operator.symbol();
        Expression first = operator.operands().get(0);
        if (symbol.equals("and") || symbol.equals("or") || symbol.equals("not")) {
            List<RexNode> terms = operator.operands().stream()
                    .map(term -> condition(term, symbol.toUpperCase(Locale.ROOT)))
                    .toList();
            return symbol.equals("and") ? Rex.and(terms) : symbol.equals("or") ? Rex.or(terms) : Rex.not(terms.get(0));
        }
        if (operator.operands().size() == 1) {
            return switch (symbol) {
                case "is null" -> binding.comparisons.isNull(bind(first));
                case "is true", "is false" ->
                    Rex.call(
                            Operation.common("({0} " + symbol.toUpperCase(Locale.ROOT) + ")"),
                            Type.BOOL,
                            condition(first, "IS"));
                default -> binding.operators.prefix(symbol, bind(first));
            };
        }
        Expression second = operator.operands().get(1);
        if (first instanceof Expression.Tuple && second instanceof Expression.Scalar) {
            throw Errors.unsupported("comparing a row with a subquery's one row", "Use IN, or ANY.");
        }
        return symbol.equals("is not distinct from")
                ? binding.comparisons.notDistinct(bind(first), bind(second))
                : compare(symbol, fields(first), fields(second));
    }

    private List<RexNode> fields(Expression expression) {
        return expression instanceof Expression.Tuple tuple ? bindAll(tuple.values()) : List.of(bind(expression));
    }

    /** Applies an operator to two values, or compares two rows. */
    private RexNode compare(String symbol, List<RexNode> left, List<RexNode> right) {
        if (left.size() != right.size() || (left.size() > 1 && !Comparisons.SYMBOLS.contains(symbol))) {
            throw Errors.of(
                    "42601",
                    "the two sides of " + symbol + " have %d and %d columns".formatted(left.size(), right.size()));
        }
        if (left.size() == 1) {
            return binding.operators.infix(symbol, left.get(0), right.get(0));
        }
        RexNode rest = compare(symbol, left.subList(1, left.size()), right.subList(1, right.size()));
        Function<String, RexNode> head = each -> binding.comparisons.compare(each, left.get(0), right.get(0));
        return switch (symbol) {
            case "=" -> Rex.and(List.of(head.apply(symbol), rest));
            case "<>" -> Rex.or(List.of(head.apply(symbol), rest));
            default -> Rex.or(List.of(head.apply(symbol.substring(0, 1)), Rex.and(List.of(head.apply("="), rest))));
        };
    }

    private RexNode quantified(Expression.Quantified quantified) {
        Correlation correlation = correlation();
        RelNode rows = queries.bind(quantified.rows().query(), correlation).plan();
        boolean isMembership = quantified.symbol().equals(quantified.isAll() ? "<>" : "=");
        if (isMembership && Rel.width(rows) == 1 && !(quantified.value() instanceof Expression.Tuple)) {
            Optional<List<RexNode>> alike =
                    binding.comparisons.alike(List.of(bind(quantified.value()), Rex.column(rows, 0)));
            if (alike.isPresent()) {
                RexNode in = subquery(
                        Use.IN,
                        Rel.project(rows, alike.get().subList(1, 2)),
                        correlation,
                        Type.BOOL,
                        alike.get().get(0));
                return quantified.isAll() ? Rex.not(in) : in;
            }
        }
        // ANY is true if some test is, else NULL if some test is, else false. ALL is NOT ANY NOT.
        RexNode test =
                quantified.isAll() ? Rex.not(test(quantified, rows, correlation)) : test(quantified, rows, correlation);
        Aggregation some = new Aggregation(Aggregation.Method.BOOL_OR, Type.BOOL);
        RelNode tests = Rel.project(rows, List.of(test, binding.comparisons.isNull(test)));
        RelNode summary = Rel.aggregate(tests, 0, List.of(some.on(List.of(0), false), some.on(List.of(1), false)));
        RexNode verdict = binding.comparisons.choose(
                Rex.columns(summary),
                List.of(Rex.constant("t", Type.BOOL), Rex.constant(null, Type.BOOL)),
                Rex.constant("f", Type.BOOL));
        RexNode any = subquery(Use.SCALAR, Rel.project(summary, List.of(verdict)), correlation, Type.BOOL);
        return quantified.isAll() ? Rex.not(any) : any;
    }

    /** The comparison with one of the subquery's rows, as seen from inside it. */
    private RexNode test(Expression.Quantified quantified, RelNode rows, Correlation correlation) {
        List<RexNode> left = new ArrayList<>();
        for (RexNode value : fields(quantified.value())) {
            if (Rex.isVolatile(value)) {
                throw Errors.unsupported(
                        "comparing a volatile function with a subquery's rows",
                        "Select its value in a subquery first.");
            }
            boolean isAggregate = Rex.contains(value, part -> Rex.meaning(part) instanceof Meaning.Pending);
            left.add(
                    isAggregate || !Rex.columnsIn(List.of(value)).isEmpty()
                            ? correlation.pass(value)
                            : correlation.capture(value));
        }
        return binding.casts.condition(compare(quantified.symbol(), left, Rex.columns(rows)), "ANY");
    }

    private Correlation correlation() {
        return new Correlation(binding, scope, false);
    }

    private static RexNode subquery(Use use, RelNode plan, Correlation correlation, Type type, RexNode... sought) {
        List<RexNode> operands = new ArrayList<>(List.of(sought));
        operands.addAll(correlation.ids.keySet());
        RelNode needed = use == Use.EXISTS ? Rel.project(plan, Rex.orOne(List.of())) : plan;
        return Rex.call(new Meaning.Subquery(use, needed, List.copyOf(correlation.ids.values())), type, operands);
    }
}
