package sqlrelay.federation.bind;

import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Operation.Trait;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.sql.Template;
import sqlrelay.federation.value.Floats;
import sqlrelay.federation.value.Interval;
import sqlrelay.federation.value.Numerics;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.value.Type.Kind;
import sqlrelay.federation.write.EngineTarget;

/** Arithmetic, concatenation and LIKE. */
final class Operators {
    private static final Set<String> ARITHMETIC = Set.of("+", "-", "*", "/", "%");

    private final Binding binding;

    Operators(Binding binding) {
        this.binding = binding;
    }

    RexNode prefix(String symbol, RexNode value) {
        Type type = Rex.type(value);
        if (symbol.equals("+") && type.isNumber()) {
            return value;
        }
        if (!symbol.equals("-") || !type.isNumber()) {
            return binding.server.call("(" + symbol + " {0})", List.of(value));
        }
        return type.isFloat()
                ? Rex.call(Operation.of("(- {0})", Trait.STRICT).inEngine("(- {0})"), type, value)
                : infix("-", Binding.constant("0", Type.of(type.kind())), value);
    }

    RexNode infix(String symbol, RexNode left, RexNode right) {
        if (Comparisons.SYMBOLS.contains(symbol)) {
            return binding.comparisons.compare(symbol, left, right);
        }
        Optional<RexNode> known = ARITHMETIC.contains(symbol)
                ? arithmetic(symbol, left, right)
                : switch (symbol) {
                    case "||" -> concatenation(left, right);
                    case "~~" -> like(left, right);
                    case "~~*" -> binding.server.isThere() ? Optional.empty() : like(lower(left), lower(right));
                    default -> Optional.empty();
                };
        return known.orElseGet(() -> binding.server.call("({0} " + symbol + " {1})", List.of(left, right)));
    }

    static boolean isTextual(RexNode value) {
        return Rex.type(value).isString() || Rex.type(value).is(Kind.UNKNOWN);
    }

    private RexNode lower(RexNode value) {
        RexNode padded = Rex.type(value).is(Kind.BPCHAR)
                ? Rex.call(Operation.of("{0}").inEngine("{0}"), Type.TEXT, value)
                : value;
        return binding.functions.known("lower", List.of(padded)).orElse(value);
    }

    private Optional<RexNode> arithmetic(String symbol, RexNode left, RexNode right) {
        Type leftType = Rex.type(left).is(Kind.UNKNOWN) ? Rex.type(right) : Rex.type(left);
        Type rightType = Rex.type(right).is(Kind.UNKNOWN) ? leftType : Rex.type(right);
        if (!leftType.isNumber() || !rightType.isNumber()) {
            boolean isSwapped = symbol.equals("+") && Rex.type(right).isMoment();
            return symbol.equals("+") || symbol.equals("-")
                    ? calendar(symbol, isSwapped ? right : left, isSwapped ? left : right)
                    : Optional.empty();
        }
        Type widest = Type.of(Collections.max(List.of(leftType.kind(), rightType.kind())));
        Type type = widest.isFloat() && leftType.kind() != rightType.kind() ? Type.FLOAT8 : widest;
        RexNode first = binding.casts.to(left, type);
        RexNode second = binding.casts.to(right, type);
        if (type.isFloat()) {
            return symbol.equals("%") ? Optional.empty() : Optional.of(floats(symbol, first, second));
        }
        return Optional.of(type.isInteger() ? integers(symbol, first, second) : numerics(symbol, first, second));
    }

    /** MySQL and SQLite compute in 64 bits and divide by zero without an error, so they get only what can't fail. */
    private static RexNode integers(String symbol, RexNode left, RexNode right) {
        Type type = Rex.type(left);
        String plain = "({0} " + symbol + " {1})";
        boolean isSafe = symbol.equals("%")
                && Rex.text(right).filter(text -> Long.parseLong(text) > 0).isPresent();
        // In the operands' own type, the engine would overflow on the lowest number % -1.
        String engine = symbol.equals("%")
                ? "CAST(CAST({0} AS " + (type.is(Kind.INT8) ? "HUGEINT" : "INT8") + ") % {1} AS "
                        + Dialect.engineType(type) + ")"
                : plain.replace("/", "//");
        Operation operation = isSafe
                ? Operation.common(plain, Trait.STRICT)
                : Operation.of(plain, Trait.STRICT, Trait.FALLIBLE).inEngine(engine);
        return Binding.apply(
                operation.computed(texts -> {
                    String exact = Numerics.compute(symbol, texts.get(0), texts.get(1));
                    String whole = symbol.equals("/")
                            ? new BigInteger(texts.get(0))
                                    .divide(new BigInteger(texts.get(1)))
                                    .toString()
                            : exact;
                    return Texts.read(whole, type).orElseThrow();
                }),
                type,
                left,
                right);
    }

    private static RexNode floats(String symbol, RexNode left, RexNode right) {
        Type type = Rex.type(left);
        boolean isReal = type.is(Kind.FLOAT4);
        String engine = "CAST(%s(%d, {0}, {1}, %s) AS %s)"
                .formatted(EngineTarget.FLOAT_ARITHMETIC, (int) symbol.charAt(0), isReal, type.kind());
        Operation operation = Operation.of("({0} " + symbol + " {1})", Trait.STRICT, Trait.FALLIBLE)
                .inEngine(engine)
                .computed(texts -> Floats.text(
                        Floats.compute(
                                symbol.charAt(0),
                                Floats.parse(texts.get(0), type),
                                Floats.parse(texts.get(1), type),
                                isReal),
                        type));
        return Binding.apply(operation, type, left, right);
    }

    private static RexNode numerics(String symbol, RexNode left, RexNode right) {
        Type first = Rex.type(left);
        Type second = Rex.type(right);
        String plain = "({0} " + symbol + " {1})";
        Function<List<String>, String> code = texts -> Numerics.compute(symbol, texts.get(0), texts.get(1));
        if (symbol.equals("/") || symbol.equals("%")) {
            return Binding.apply(
                    Operation.of(plain, Trait.STRICT, Trait.FALLIBLE).computed(code), Type.NUMERIC, left, right);
        }
        Operation operation = Operation.of(plain, Trait.STRICT).computed(code);
        Type result = !first.isFixed() || !second.isFixed()
                ? Type.NUMERIC
                : symbol.equals("*")
                        ? Type.fixed(first.wholeDigits() + second.wholeDigits(), first.scale() + second.scale())
                        : Type.fixed(
                                Math.max(first.wholeDigits(), second.wholeDigits()) + 1,
                                Math.max(first.scale(), second.scale()));
        if (result.isFixed()) {
            String widened = Dialect.fitsLong(result) ? "{0}" : "CAST({0} AS DECIMAL(38," + first.scale() + "))";
            operation = operation
                    .inEngine("CAST(" + widened + " " + symbol + " {1} AS " + Dialect.engineType(result) + ")")
                    .in("(CAST({0} AS DECIMAL(38," + first.scale() + ")) " + symbol + " {1})", Dialect.MYSQL);
            operation = first.scale() + second.scale() > 0 ? operation.in(plain, Dialect.MYSQL) : operation;
        }
        return Binding.apply(operation, result, left, right);
    }

    private Optional<RexNode> calendar(String symbol, RexNode moment, RexNode distance) {
        Type type = Rex.type(moment);
        String plain = "({0} " + symbol + " {1})";
        Operation operation = Operation.of(plain, Trait.STRICT, Trait.FALLIBLE);
        if (type.is(Kind.DATE) && Rex.type(distance).is(Kind.DATE) && symbol.equals("-")) {
            String engine =
                    "CASE WHEN isinf({0})::INT4 + isinf({1})::INT4 > 0 THEN error('cannot subtract infinite dates') ELSE CAST({0} - {1} AS INT4) END";
            return Optional.of(Rex.call(operation.inEngine(engine), Type.INT4, moment, distance));
        }
        if (type.is(Kind.DATE)
                && EnumSet.of(Kind.INT2, Kind.INT4).contains(Rex.type(distance).kind())) {
            Operation days = operation.inEngine(plain).computed(texts -> {
                long count = Long.parseLong(texts.get(1)) * (symbol.equals("-") ? -1 : 1);
                return Texts.of(LocalDate.parse(texts.get(0)).plusDays(count).atStartOfDay())
                        .substring(0, 10);
            });
            return Optional.of(Binding.apply(days, type, moment, distance));
        }
        boolean isZoned = type.is(Kind.TIMESTAMPTZ);
        if (!type.isMoment()
                || (isZoned
                        && (binding.server.isThere()
                                || !binding.catalog.locality().isUtc()))) {
            return Optional.empty();
        }
        return Binding.interval(distance)
                .map(interval -> shifted(moment, symbol.equals("-") ? interval.negated() : interval));
    }

    private RexNode shifted(RexNode moment, Interval interval) {
        boolean isZoned = Rex.type(moment).is(Kind.TIMESTAMPTZ);
        String plain = "({0} + " + interval.sql() + ")";
        Operation shift = Operation.of(plain, Trait.STRICT)
                .inEngine(plain)
                .computed(texts ->
                        Texts.of(interval.after(LocalDateTime.parse(texts.get(0).replace(' ', 'T')))));
        RexNode local = Binding.apply(shift, Type.TIMESTAMP, binding.casts.to(moment, Type.TIMESTAMP));
        return isZoned ? binding.casts.to(local, Type.TIMESTAMPTZ) : local;
    }

    private Optional<RexNode> concatenation(RexNode left, RexNode right) {
        boolean isOpaque =
                Stream.of(left, right).map(Rex::type).anyMatch(type -> type.is(Kind.OTHER) || type.is(Kind.BYTEA));
        if (isOpaque || !(isTextual(left) || isTextual(right))) {
            return Optional.empty();
        }
        Operation join = Operation.of("({0} || {1})", Trait.STRICT)
                .inEngine("({0} || {1})")
                .computed(texts -> texts.get(0) + texts.get(1));
        Type type = Type.TEXT.collated(Casts.collationOf(List.of(left, right)));
        return Optional.of(Binding.apply(join, type, binding.casts.toText(left), binding.casts.toText(right)));
    }

    private Optional<RexNode> like(RexNode given, RexNode givenPattern) {
        if (!isTextual(given) || !isTextual(givenPattern)) {
            return Optional.empty();
        }
        RexNode value = binding.casts.resolved(given);
        RexNode pattern = binding.settled(binding.casts.toText(givenPattern));
        String plain = "({0} LIKE {1})";
        Operation like = Operation.of(plain, Trait.STRICT).inEngine("({0} LIKE {1} ESCAPE '\\')");
        String text = Rex.text(pattern).orElse("\\");
        if (!text.contains("\\")) {
            like = like.inEngine(plain);
            Type type = Rex.type(value);
            boolean isPadded = type.is(Kind.BPCHAR);
            String exact = "CONVERT(" + (isPadded ? "RPAD({0}, " + type.precision() + ", ' ')" : "{0}")
                    + " USING utf8mb4) COLLATE utf8mb4_bin LIKE {1})";
            // The loose test lets MySQL use an index.
            like = like.in((!isPadded && text.matches("\\w+%") ? "({0} LIKE {1} AND " : "(") + exact, Dialect.MYSQL);
            String glob = text.replaceAll("[*?\\[]", "[$0]").replace('%', '*').replace('_', '?');
            like = isPadded
                    ? like
                    : like.in("({0} GLOB " + Template.verbatim(Dialect.SQLITE.quoted(glob)) + ")", Dialect.SQLITE);
        }
        return Optional.of(Rex.call(like, Type.BOOL, value, pattern));
    }
}
