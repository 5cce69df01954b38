package sqlrelay.federation.write;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import sqlrelay.daemons.database.Database;
import sqlrelay.federation.algebra.Aggregation;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Locality;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Remote;
import sqlrelay.federation.sql.Template;
import sqlrelay.federation.sql.Template.Form;
import sqlrelay.federation.value.Numerics;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.write.Block.Term;

/** Writes for the engine, with callouts for whatever it would compute otherwise than PostgreSQL. */
public final class EngineTarget implements Target {
    public static final String CALLOUT = "relay_call";
    public static final String VOLATILE_CALLOUT = "relay_call_volatile";
    public static final String FLOAT_ARITHMETIC = "relay_float";

    private static final Callout NUMERIC_KEY =
            new Callout.InJava(texts -> Numerics.sortKey(texts.get(0)), List.of(Type.NUMERIC), Type.TEXT);
    private static final Callout TOTAL =
            new Callout.InJava(Numerics::total, Collections.nCopies(4, Type.TEXT), Type.NUMERIC);

    private final Supplier<Locality> locality;
    private final Function<Remote, Integer> numbers;
    private final List<Callout> callouts = new ArrayList<>();

    /** The function numbers the tables that remote queries fill. */
    public EngineTarget(Supplier<Locality> locality, Function<Remote, Integer> numbers) {
        this.locality = locality;
        this.numbers = numbers;
    }

    public static String tableName(String run, int number) {
        return "fetch" + (number + 1) + "_" + run;
    }

    /** The query, with its columns as texts. */
    public String write(RelNode plan) {
        return new SqlWriter(this).asTexts(plan);
    }

    public List<Callout> callouts() {
        return callouts;
    }

    @Override
    public Dialect dialect() {
        return Dialect.ENGINE;
    }

    @Override
    public String table(RelNode leaf) {
        return tableName(Holes.RUN, numbers.apply((Remote) leaf));
    }

    @Override
    public String quote(String name) {
        return Database.POSTGRESQL.quote(name);
    }

    @Override
    public String key(Term term, Form form) {
        Type type = term.type();
        if (type.isString()) {
            String text = type.is(Type.Kind.BPCHAR) ? "rtrim(" + term.sql() + ", ' ')" : term.sql();
            return form == Form.ORDER && !locality.get().sortsBytewise(type)
                    ? rank(text, Type.TEXT.collated(type.collation()))
                    : text;
        }
        return switch (type.kind()) {
            case NUMERIC -> type.isFixed() ? term.sql() : callout(NUMERIC_KEY, List.of(term.sql()));
            case TIMESTAMPTZ -> "CAST(" + term.sql() + " AS TIMESTAMPTZ)";
            case INTERVAL, OTHER -> rank(term.sql(), type);
            default -> term.sql();
        };
    }

    @Override
    public Optional<String> indirect(Operation operation, List<Term> operands, Type result) {
        if (operation.forms().containsKey(Dialect.ENGINE)) {
            return Optional.empty();
        }
        List<Type> types = operands.stream().map(Term::type).toList();
        Function<List<String>, String> code = operation.code();
        Callout.OnServer onServer = code == null || operation.is(Operation.Trait.LOCAL)
                ? new Callout.OnServer(operation.home(), operation.postgres(), types, result)
                : null;
        Callout callout = code == null ? requireNonNull(onServer) : new Callout.InJava(code, types, result, onServer);
        String function = operation.is(Operation.Trait.VOLATILE) ? VOLATILE_CALLOUT : CALLOUT;
        return Optional.of(as(
                result,
                callout(function, callout, operands.stream().map(Term::sql).toList())));
    }

    @Override
    public String aggregate(Aggregation function, List<Term> arguments, boolean isDistinct, String over) {
        Type type = function.type();
        return switch (function.method()) {
            case COUNT ->
                fill(arguments.isEmpty() ? "count(*)" : isDistinct ? "count(DISTINCT {=0})" : "count({0})", arguments)
                        + over;
            case SUM ->
                type.is(Type.Kind.NUMERIC) && !type.isFixed()
                        ? sumOfTexts(arguments.get(0).sql(), over)
                        : as(
                                type,
                                "sum(" + (isDistinct ? "DISTINCT " : "")
                                        + arguments.get(0).sql() + ")" + over);
            case MIN, MAX -> {
                String value = arguments.get(0).sql();
                String key = key(arguments.get(0), Form.ORDER);
                yield (key.equals(value) ? function.method() + "(" : "ARG_" + function.method() + "(" + value + ", ")
                        + key + ")" + over;
            }
            case BOOL_AND, BOOL_OR -> function.method() + "(" + arguments.get(0).sql() + ")" + over;
            case WINDOW -> as(type, fill(function.call().postgres(), arguments) + over);
            case SERVER -> as(type, onServer(function, arguments, over));
        };
    }

    /** Adds up the whole parts and two pieces of the fractions as 128-bit integers. */
    private String sumOfTexts(String text, String over) {
        int digits = Numerics.FRACTION_PART_DIGITS;
        String fraction = "split_part(" + text + ", '.', 2)";
        String sign = "(CASE WHEN starts_with(" + text + ", '-') THEN -1 ELSE 1 END)";
        List<String> sums = new ArrayList<>(List.of("sum(CAST(split_part(" + text + ", '.', 1) AS HUGEINT))" + over));
        for (int start : List.of(1, 1 + digits)) {
            sums.add("sum(%s * CAST(rpad(substr(%s, %d, %d), %d, '0') AS HUGEINT))%s"
                    .formatted(sign, fraction, start, digits, digits, over));
        }
        sums.add("max(length(" + fraction + "))" + over);
        return callout(TOTAL, sums);
    }

    /** Sends the group's rows as one JSON array. */
    private String onServer(Aggregation function, List<Term> arguments, String over) {
        String row = arguments.stream().map(argument -> text(argument.sql())).collect(Collectors.joining(", "));
        String columns = IntStream.range(0, arguments.size())
                .mapToObj(at -> "(e ->> " + at + ")"
                        + Template.verbatim(arguments.get(at).type().castSuffix()) + " AS g" + at)
                .collect(Collectors.joining(", "));
        String template = "(SELECT " + Template.rewrite(function.call().postgres(), at -> "g" + at) + " FROM (SELECT "
                + columns + " FROM json_array_elements({0}::json) e) g)";
        Callout callout = new Callout.OnServer(function.call().home(), template, List.of(Type.TEXT), function.type());
        return callout(callout, List.of("to_json(list([" + row + "])" + over + ")"));
    }

    private String rank(String sql, Type type) {
        return as(Type.INT4, callout(new Callout.Rank(type), List.of(sql)));
    }

    private String callout(Callout callout, List<String> arguments) {
        return callout(CALLOUT, callout, arguments);
    }

    private String callout(String function, Callout callout, List<String> arguments) {
        if (!callouts.contains(callout)) {
            callouts.add(callout);
        }
        StringBuilder call = new StringBuilder(function + "(" + Holes.RUN + ", " + callouts.indexOf(callout));
        arguments.forEach(argument -> call.append(", ").append(text(argument)));
        return call.append(')').toString();
    }

    static String text(String sql) {
        return as(Type.TEXT, sql);
    }

    private static String as(Type type, String sql) {
        return "CAST(" + sql + " AS " + Dialect.engineType(type) + ")";
    }
}
