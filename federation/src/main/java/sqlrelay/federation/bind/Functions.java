package sqlrelay.federation.bind;

import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Locality;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Operation.Trait;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.sql.Template;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Numerics;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.value.Type.Kind;

/** The scalar functions that the relay computes itself. For other functions and arguments it asks a server. */
final class Functions {
    private static final Set<String> DATE_FIELDS =
            Set.of("year", "quarter", "month", "week", "day", "dow", "isodow", "doy");
    private static final Set<String> TRUNCATIONS =
            Set.of("year", "quarter", "month", "week", "day", "hour", "minute", "second");

    private final Binding binding;

    Functions(Binding binding) {
        this.binding = binding;
    }

    Optional<RexNode> known(String name, List<RexNode> arguments) {
        int count = arguments.size();
        if (count == 0) {
            return Optional.of(name)
                    .filter(Set.of("now", "transaction_timestamp")::contains)
                    .map(any -> binding.now());
        }
        RexNode first = arguments.get(0);
        return Optional.ofNullable(
                switch (name) {
                    case "coalesce" -> coalesce(arguments);
                    case "greatest", "least" -> extreme(name, arguments);
                    case "nullif" -> count == 2 ? nullIf(first, arguments.get(1)) : null;
                    case "mod" -> count == 2 ? binding.operators.infix("%", first, arguments.get(1)) : null;
                    case "abs" -> count == 1 && Rex.type(first).isNumber() ? abs(first) : null;
                    case "round", "trunc", "ceil", "ceiling", "floor" -> count <= 2 ? round(name, arguments) : null;
                    case "extract", "date_part" ->
                        count == 2 ? field(name, binding.settled(first), arguments.get(1)) : null;
                    case "date_trunc" -> count == 2 ? truncated(binding.settled(first), arguments.get(1)) : null;
                    case "lower", "upper" -> count == 1 && Operators.isTextual(first) ? letterCase(name, first) : null;
                    case "length", "char_length", "character_length" -> onText("length", arguments, "t", Type.INT4);
                    case "strpos", "position" -> onText("strpos", arguments, "tt", Type.INT4);
                    case "replace" -> onText(name, arguments, "ttt", Type.TEXT);
                    case "left", "right" -> onText(name, arguments, "ti", Type.TEXT);
                    case "btrim", "ltrim", "rtrim" ->
                        onText(
                                name,
                                count == 1 ? List.of(first, Rex.constant(" ", Type.TEXT)) : arguments,
                                "tt",
                                Type.TEXT);
                    case "substr", "substring" -> substring(arguments);
                    case "concat" -> concat(arguments);
                    default -> null;
                });
    }

    RexNode sessionValue(String word) {
        if (Set.of("current_timestamp", "localtimestamp", "current_date").contains(word)) {
            Type type = word.equals("current_date")
                    ? Type.DATE
                    : word.startsWith("local") ? Type.TIMESTAMP : Type.TIMESTAMPTZ;
            return binding.casts.to(binding.now(), type);
        }
        binding.useOnce();
        return binding.server.call(word, List.of());
    }

    RexNode coalesce(List<RexNode> arguments) {
        List<RexNode> values = binding.casts.unify(arguments, "COALESCE");
        Operation first = Operation.common("COALESCE(" + Template.holes(0, values.size()) + ")");
        return values.size() == 1 ? values.get(0) : Rex.call(first, Rex.type(values.get(0)), values);
    }

    private RexNode extreme(String name, List<RexNode> arguments) {
        List<RexNode> values = binding.casts.unify(arguments, name.toUpperCase(Locale.ROOT));
        Type type = Rex.type(values.get(0));
        String template = name + "(" + Template.holes(0, values.size()) + ")";
        if (type.is(Kind.NUMERIC)
                && !type.isFixed()
                && values.size() == 2
                && values.stream().noneMatch(Rex::isVolatile)) {
            RexNode isBetter =
                    binding.comparisons.compare(name.equals("least") ? "<" : ">", values.get(1), values.get(0));
            return binding.comparisons.choose(List.of(isBetter), List.of(values.get(1)), coalesce(values));
        }
        boolean isDirect = type.isString()
                ? type.hasPlainEquality() && binding.catalog.locality().sortsBytewise(type)
                : type.hasPlainEquality() || type.isFloat();
        Operation operation = type.isString() ? Operation.of(template, Trait.LOCAL) : Operation.of(template);
        return isDirect ? Rex.call(operation.inEngine(template), type, values) : binding.server.call(template, values);
    }

    private RexNode nullIf(RexNode value, RexNode unwanted) {
        if (Rex.isVolatile(value)) {
            return binding.server.call("NULLIF({0}, {1})", List.of(value, unwanted));
        }
        Type type = Rex.type(value);
        boolean keepsType = type.isFloat() || type.isMoment();
        RexNode promoted = keepsType
                ? value
                : binding.comparisons
                        .alike(List.of(value, unwanted))
                        .map(both -> both.get(0))
                        .orElse(value);
        RexNode result = Rex.type(promoted).is(Kind.VARCHAR) ? binding.casts.to(promoted, Type.TEXT) : promoted;
        RexNode isUnwanted = binding.comparisons.compare("=", value, unwanted);
        return binding.comparisons.choose(List.of(isUnwanted), List.of(Rex.constant(null, Type.UNKNOWN)), result);
    }

    private static RexNode abs(RexNode value) {
        Type type = Rex.type(value);
        Operation abs = Operation.of("abs({0})", Trait.STRICT, Trait.FALLIBLE);
        return type.is(Kind.NUMERIC) && !type.isFixed()
                ? Binding.apply(abs.computed(texts -> texts.get(0).replace("-", "")), type, value)
                : Rex.call(abs.inEngine("abs({0})"), type, value);
    }

    private @Nullable RexNode round(String name, List<RexNode> arguments) {
        Type type = Rex.type(arguments.get(0));
        boolean hasScale = arguments.size() == 2;
        if (!type.isNumber() || (hasScale && (type.isFloat() || !(name.equals("round") || name.equals("trunc"))))) {
            return null;
        }
        if (!hasScale && !type.is(Kind.NUMERIC)) {
            String engine = name.equals("round") ? "round_even({0}, 0)" : name + "({0})";
            return Rex.call(
                    Operation.of(name + "({0})", Trait.STRICT).inEngine(engine),
                    Type.FLOAT8,
                    binding.casts.to(arguments.get(0), Type.FLOAT8));
        }
        RexNode value = binding.casts.to(arguments.get(0), Type.NUMERIC);
        RexNode digits = hasScale ? integer(arguments.get(1)) : Rex.constant("0", Type.INT4);
        if (digits == null) {
            return null;
        }
        digits = binding.settled(digits);
        RoundingMode mode =
                switch (name) {
                    case "round" -> RoundingMode.HALF_UP;
                    case "trunc" -> RoundingMode.DOWN;
                    case "floor" -> RoundingMode.FLOOR;
                    default -> RoundingMode.CEILING;
                };
        Operation round = Operation.of(name + (hasScale ? "({0}, {1})" : "({0})"), Trait.STRICT)
                .computed(texts -> Numerics.round(texts.get(0), Integer.parseInt(texts.get(1)), mode));
        int scale = Rex.text(digits).map(Integer::valueOf).orElse(-1);
        Type result = Rex.type(value).isFixed() && scale < Type.MOST_DIGITS
                ? Type.fixed(Rex.type(value).wholeDigits() + 1, scale)
                : Type.NUMERIC;
        if (result.isFixed() && name.equals("round")) {
            round = round.inEngine("CAST({0} AS " + Dialect.engineType(result) + ")")
                    .in("ROUND({0}, {1})", Dialect.MYSQL);
        }
        return Binding.apply(round, result, value, digits);
    }

    private @Nullable RexNode field(String function, RexNode fieldName, RexNode moment) {
        String field = Rex.text(fieldName).orElse("").toLowerCase(Locale.ROOT);
        boolean isClock = Rex.type(moment).is(Kind.TIMESTAMP) && (field.equals("hour") || field.equals("minute"));
        if (!isClock
                && !(DATE_FIELDS.contains(field)
                        && EnumSet.of(Kind.DATE, Kind.TIMESTAMP)
                                .contains(Rex.type(moment).kind()))) {
            return null;
        }
        Type digits = Type.fixed(7, 0);
        // The engine has a year 0, and no year for infinity.
        String engine = field.equals("year")
                ? "CASE WHEN isinf({0}) THEN error('the year of an infinite date is not supported') ELSE year({0}) - CAST(year({0}) <= 0 AS INT4) END"
                : "extract(" + field + " FROM {0})";
        String plain = "EXTRACT(" + field + " FROM {0})";
        Operation extract = Operation.of(plain, Trait.STRICT)
                .inEngine("CAST(" + engine + " AS " + Dialect.engineType(digits) + ")");
        boolean isInMysql = isClock || Set.of("year", "quarter", "month", "day").contains(field);
        RexNode number = Rex.call(isInMysql ? extract.in(plain, Dialect.MYSQL) : extract, digits, moment);
        return function.equals("extract") ? number : binding.casts.to(number, Type.FLOAT8);
    }

    private static @Nullable RexNode truncated(RexNode fieldName, RexNode moment) {
        String field = Rex.text(fieldName).orElse("").toLowerCase(Locale.ROOT);
        String plain = "date_trunc('" + field + "', {0})";
        return TRUNCATIONS.contains(field) && Rex.type(moment).is(Kind.TIMESTAMP)
                ? Rex.call(
                        Operation.of(plain, Trait.STRICT).inEngine("CAST(" + plain + " AS TIMESTAMP)"),
                        Type.TIMESTAMP,
                        moment)
                : null;
    }

    private @Nullable RexNode letterCase(String name, RexNode given) {
        RexNode value = binding.casts.toText(given);
        Type type = Type.TEXT.collated(Rex.type(value).collation());
        boolean hasServer = binding.server.isThere();
        return binding.catalog
                .locality()
                .caseMapping(type, name.equals("upper"))
                .map(mapping -> Operation.of(name + "({0})", Trait.STRICT, Trait.LOCAL)
                        .computed(texts -> {
                            int[] letters =
                                    texts.get(0).codePoints().map(mapping).toArray();
                            if (hasServer && Arrays.stream(letters).anyMatch(Locality::mayBeNewLetter)) {
                                throw Errors.unsupported("a letter that is newer than the relay's Java");
                            }
                            return new String(letters, 0, letters.length);
                        }))
                .map(operation -> Binding.apply(operation, type, value))
                .orElse(null);
    }

    /** A function that the engine has too. The signature has t for each text and i for each integer. */
    private @Nullable RexNode onText(String name, List<RexNode> arguments, String signature, Type result) {
        List<RexNode> converted = converted(arguments, signature);
        if (converted == null) {
            return null;
        }
        String list = "(" + Template.holes(0, converted.size()) + ")";
        String engine =
                "CAST(" + (name.equals("btrim") ? "trim" : name) + list + " AS " + Dialect.engineType(result) + ")";
        Type type = result.isString() ? result.collated(Casts.collationOf(converted)) : result;
        return Rex.call(Operation.of(name + list, Trait.STRICT).inEngine(engine), type, converted);
    }

    private @Nullable RexNode substring(List<RexNode> arguments) {
        boolean mayBePattern =
                arguments.size() > 1 && Rex.isConstant(arguments.get(1)) && Operators.isTextual(arguments.get(1));
        List<RexNode> converted = mayBePattern ? null : converted(arguments, arguments.size() == 2 ? "ti" : "tii");
        if (converted == null) {
            return null;
        }
        String plain = "substr(" + Template.holes(0, converted.size()) + ")";
        // The engine counts from the end when a number is negative.
        boolean isPositive = converted.stream()
                .skip(1)
                .allMatch(number -> Rex.text(number).orElse("0").matches("[1-9]\\d*"));
        Operation cut = (isPositive
                        ? Operation.of(plain, Trait.STRICT).inEngine(plain)
                        : Operation.of(plain, Trait.STRICT, Trait.FALLIBLE))
                .computed(Functions::cut);
        return Binding.apply(cut, Type.TEXT.collated(Casts.collationOf(converted)), converted.toArray(RexNode[]::new));
    }

    private static String cut(List<String> texts) {
        long start = Long.parseLong(texts.get(1)) - 1;
        long length = texts.size() > 2 ? Long.parseLong(texts.get(2)) : Long.MAX_VALUE / 2;
        if (length < 0) {
            throw Errors.of("22011", "negative substring length not allowed");
        }
        int[] letters = texts.get(0)
                .codePoints()
                .skip(Math.max(start, 0))
                .limit(Math.max(0, length + Math.min(start, 0)))
                .toArray();
        return new String(letters, 0, letters.length);
    }

    private @Nullable RexNode concat(List<RexNode> arguments) {
        List<RexNode> values = arguments.stream().map(binding.casts::resolved).toList();
        String plain = "concat(" + Template.holes(0, values.size()) + ")";
        return Rex.types(values).stream().allMatch(type -> type.isString() || type.isInteger() || type.isFixed())
                ? Rex.call(Operation.of(plain).inEngine(plain), Type.TEXT.collated(Casts.collationOf(values)), values)
                : null;
    }

    private @Nullable List<RexNode> converted(List<RexNode> arguments, String signature) {
        if (arguments.size() != signature.length()) {
            return null;
        }
        List<RexNode> converted = new ArrayList<>();
        for (RexNode argument : arguments) {
            RexNode value = signature.charAt(converted.size()) == 'i'
                    ? integer(argument)
                    : Operators.isTextual(argument) ? binding.casts.toText(argument) : null;
            if (value == null) {
                return null;
            }
            converted.add(value);
        }
        return converted;
    }

    private @Nullable RexNode integer(RexNode value) {
        return EnumSet.of(Kind.INT2, Kind.INT4, Kind.UNKNOWN)
                        .contains(Rex.type(value).kind())
                ? binding.casts.to(value, Type.INT4)
                : null;
    }
}
