package sqlrelay.federation.bind;

import java.math.RoundingMode;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.rex.RexNode;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Operation.Trait;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.sql.Expression;
import sqlrelay.federation.sql.Template;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Floats;
import sqlrelay.federation.value.Numerics;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.value.Type.Kind;

/** Conversions between types, by PostgreSQL's rules. */
final class Casts {
    private static final String COLLATE = "({0} COLLATE ";

    private final Binding binding;

    Casts(Binding binding) {
        this.binding = binding;
    }

    /** A cast as it was written. */
    RexNode cast(RexNode value, Expression.TypeName name) {
        Optional<Type> known =
                name.builtIn().filter(type -> name.modifiers().isEmpty() || type.isString() || type.is(Kind.NUMERIC));
        if (known.isEmpty()) {
            return binding.server.call("CAST({0} AS " + Template.verbatim(name.sql()) + ")", List.of(value));
        }
        RexNode converted = to(value, known.get());
        if (name.modifiers().isEmpty()) {
            return converted;
        }
        int size = name.modifiers().get(0);
        Type result = known.get().collated(Rex.type(converted).collation());
        if (result.is(Kind.NUMERIC)) {
            int scale = name.modifiers().size() > 1 ? name.modifiers().get(1) : 0;
            Operation constrain =
                    Operation.of("CAST({0} AS numeric(" + size + "," + scale + "))", Trait.STRICT, Trait.FALLIBLE);
            return exactly(
                    Binding.apply(
                            constrain.computed(texts -> Numerics.constrain(texts.get(0), size, scale)),
                            result,
                            converted),
                    result);
        }
        String cut = result.is(Kind.BPCHAR) ? "rpad({0}, " + size + ", ' ')" : "left({0}, " + size + ")";
        return Rex.call(
                Operation.of("CAST({0} AS " + result.sql() + "(" + size + "))", Trait.STRICT)
                        .inEngine(cut),
                result,
                converted);
    }

    /** The value as one of the target's kind, whatever the target's length or scale. */
    RexNode to(RexNode value, Type sizedTarget) {
        Type from = Rex.type(value);
        Type target = sizedTarget.is(Kind.OTHER) ? sizedTarget : Type.of(sizedTarget.kind());
        if (from.sql().equals(target.sql()) && from.kind() == target.kind()) {
            return value;
        }
        if (from.is(Kind.UNKNOWN)) {
            if (Rex.meaning(value) instanceof Meaning.Parameter parameter) {
                binding.parameters.infer(parameter.index(), target);
                return binding.parameter(parameter.index(), target);
            }
            return binding.literal(Rex.text(value).orElse(null), target);
        }
        Operation cast =
                Operation.of("CAST({0} AS " + Template.verbatim(target.sql()) + ")", Trait.STRICT, Trait.FALLIBLE);
        if (from.isNumber() && target.isNumber()) {
            return number(value, target, cast);
        }
        if (from.isString() && target.isString()) {
            return string(value, target.collated(from.collation()));
        }
        if (target.isString() && !EnumSet.of(Kind.OTHER, Kind.INTERVAL).contains(from.kind())) {
            boolean isBool = from.is(Kind.BOOL);
            return Binding.apply(
                    cast.computed(
                            texts -> isBool ? Boolean.toString(texts.get(0).equals("t")) : texts.get(0)),
                    target,
                    value);
        }
        if (from.isString() && (target.isNumber() || target.is(Kind.BOOL))) {
            return Binding.apply(
                    cast.computed(texts -> Texts.read(texts.get(0), target).orElseThrow()), target, value);
        }
        if (from.is(Kind.BOOL) && target.is(Kind.INT4)) {
            return Rex.call(cast.inEngine("CAST({0} AS INT4)"), target, value);
        }
        if (from.isMoment() && target.isMoment() && !target.is(Kind.TIMESTAMPTZ)) {
            return moment(value, target, cast);
        }
        if ((from.isString() || from.isMoment())
                && target.isMoment()
                && !binding.server.isThere()
                && (!target.is(Kind.TIMESTAMPTZ) || binding.catalog.locality().isUtc())) {
            return Binding.apply(cast.computed(texts -> readMoment(texts.get(0), target)), target, value);
        }
        return binding.server.call(cast.postgres(), List.of(value), target.home());
    }

    /** The value as a column of this type stores it. Not every database would refuse what does not fit. */
    RexNode assign(RexNode value, Type column) {
        Type from = Rex.type(value);
        boolean isConvertible = from.is(Kind.UNKNOWN)
                || column.isString()
                || column.is(Kind.OTHER)
                || from.kind() == column.kind()
                || (from.isNumber() && column.isNumber())
                || (from.isMoment() && column.isMoment())
                || (from.is(Kind.BOOL) && column.isInteger());
        if (!isConvertible) {
            throw Errors.of(
                    "42804",
                    "a column is of type %s but its expression is of type %s".formatted(column.sql(), from.sql()),
                    "Cast the expression.");
        }
        if (column.is(Kind.OTHER)) {
            return from.isNumber() && column.sql().equals("money") ? asMoney(value, column.home()) : resolved(value);
        }
        RexNode converted = to(from.is(Kind.BOOL) && column.isInteger() ? to(value, Type.INT4) : value, column);
        if (column.precision() == 0) {
            return converted;
        }
        Function<List<String>, String> fit = texts -> column.isFixed()
                ? Numerics.constrain(texts.get(0), column.precision(), column.scale())
                : Texts.fitted(texts.get(0), column);
        Type given = Rex.type(converted);
        boolean fits =
                given.precision() > 0 && given.scale() == column.scale() && given.precision() <= column.precision();
        return fits
                ? converted
                : Rex.call(new Operation(Map.of(), fit, Set.of(Trait.FALLIBLE), Type.ANY_SOURCE), column, converted);
    }

    RexNode toText(RexNode value) {
        return Rex.type(value).is(Kind.VARCHAR) ? value : to(value, Type.TEXT);
    }

    /** The value, as text if nothing has given it a type. */
    RexNode resolved(RexNode value) {
        return Rex.type(value).is(Kind.UNKNOWN) ? to(value, Type.TEXT) : value;
    }

    RexNode condition(RexNode value, String clause) {
        if (!Rex.type(value).is(Kind.BOOL) && !Rex.type(value).is(Kind.UNKNOWN)) {
            throw Errors.of(
                    "42804",
                    "argument of " + clause + " must be type boolean, not type "
                            + Rex.type(value).sql());
        }
        return to(value, Type.BOOL);
    }

    /** The values in one type, as the branches of CASE or UNION take it. */
    List<RexNode> unify(List<RexNode> values, String clause) {
        Type kind = commonKind(Rex.types(values), clause);
        List<RexNode> converted = values.stream().map(value -> to(value, kind)).toList();
        List<Type> types = converted.stream()
                .filter(value -> !Rex.isConstant(value) || Rex.text(value).isPresent())
                .map(Rex::type)
                .toList();
        Type common = types.isEmpty() ? kind : commonShape(types).collated(collationOf(converted));
        return converted.stream().map(value -> exactly(value, common)).toList();
    }

    /** The value in a type of its own kind that can hold it. */
    static RexNode exactly(RexNode value, Type type) {
        Type from = Rex.type(value);
        if (from.equals(type)) {
            return value;
        }
        if (Rex.isConstant(value)) {
            return Rex.constant(Rex.text(value).orElse(null), type);
        }
        String postgres = from.collation().equals(type.collation()) ? "{0}" : collation(type.collation());
        boolean keepsForm = !from.is(Kind.BPCHAR) && from.isFixed() == type.isFixed();
        Operation same =
                keepsForm ? Operation.of(postgres, Trait.STRICT, Trait.RELABEL) : Operation.of(postgres, Trait.STRICT);
        return Rex.call(same.inEngine("CAST({0} AS " + Dialect.engineType(type) + ")"), type, value);
    }

    RexNode collate(RexNode given, String name) {
        RexNode value = resolved(given);
        if (!Rex.type(value).isString()) {
            throw Errors.of(
                    "42804",
                    "collations are not supported by type " + Rex.type(value).sql());
        }
        Type type = Rex.type(value).collated(name.equals("\"default\"") ? "" : name);
        if (!binding.catalog.locality().sortsBytewise(type)) {
            String check = "(SELECT collisdeterministic FROM pg_collation WHERE oid = {0}::regcollation)";
            if (Rex.text(binding.server.call(check, List.of(Rex.constant(name, Type.UNKNOWN))))
                    .orElse("")
                    .equals("f")) {
                throw Errors.unsupported("COLLATE with a collation that is not deterministic");
            }
        }
        return Rex.call(
                Operation.of(collation(type.collation()), Trait.STRICT, Trait.RELABEL)
                        .inEngine("{0}"),
                type,
                value);
    }

    /** The collation that an expression of these operands has. */
    static String collationOf(List<RexNode> operands) {
        for (RexNode operand : operands) {
            if (Rex.meaning(operand) instanceof Operation operation
                    && operation.digest().startsWith(COLLATE)) {
                return Rex.type(operand).collation();
            }
        }
        List<String> implied = operands.stream()
                .map(operand -> Rex.type(operand).collation())
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
        if (implied.size() > 1) {
            throw Errors.of(
                    "42P22", "collation mismatch between " + String.join(" and ", implied), "Choose one with COLLATE.");
        }
        return implied.isEmpty() ? "" : implied.get(0);
    }

    private static String collation(String name) {
        return COLLATE + (name.isEmpty() ? "\"default\"" : Template.verbatim(name)) + ")";
    }

    static Type commonKind(List<Type> types, String clause) {
        Type common = Type.UNKNOWN;
        for (Type type : types) {
            boolean widens = (type.isNumber() && common.isNumber()) || (type.isMoment() && common.isMoment());
            if (common.is(Kind.UNKNOWN) || (widens && type.kind().compareTo(common.kind()) > 0)) {
                common = type;
            } else if (!widens
                    && !type.is(Kind.UNKNOWN)
                    && !(type.isString() && common.isString())
                    && !type.sql().equals(common.sql())) {
                throw Errors.of(
                        "42804",
                        "%s types %s and %s cannot be matched".formatted(clause, common.sql(), type.sql()),
                        "Cast them to one type.");
            }
        }
        return common.is(Kind.UNKNOWN) ? Type.TEXT : common;
    }

    private static Type commonShape(List<Type> types) {
        Type first = types.get(0);
        if (types.stream().allMatch(type -> type.isFixed() && type.scale() == first.scale())) {
            return Type.fixed(types.stream().mapToInt(Type::wholeDigits).max().orElseThrow(), first.scale());
        }
        return first.is(Kind.OTHER) || types.stream().allMatch(first::equals) ? first : Type.of(first.kind());
    }

    private static RexNode number(RexNode value, Type target, Operation cast) {
        Type from = Rex.type(value);
        Function<List<String>, String> reread =
                texts -> Texts.read(texts.get(0), target).orElseThrow();
        if (from.isInteger() && target.is(Kind.NUMERIC)) {
            Type fixed = Type.fixed(from.wholeDigits(), 0);
            Operation widen = Operation.of(cast.postgres(), Trait.STRICT)
                    .inEngine("CAST({0} AS " + Dialect.engineType(fixed) + ")")
                    .in("CAST({0} AS DECIMAL(19,0))", Dialect.MYSQL);
            return Binding.apply(widen.computed(reread), fixed, value);
        }
        String direct = "CAST({0} AS " + Dialect.engineType(target) + ")";
        if (from.isInteger() && target.isInteger()) {
            boolean widens = from.kind().compareTo(target.kind()) < 0;
            Operation resize = widens ? Operation.of(cast.postgres(), Trait.STRICT, Trait.RELABEL) : cast;
            return Binding.apply(resize.inEngine(direct).computed(reread), target, value);
        }
        if (target.isInteger()) {
            RoundingMode mode = from.isFloat() ? RoundingMode.HALF_EVEN : RoundingMode.HALF_UP;
            Operation round = cast.computed(texts -> reread.apply(List.of(Numerics.round(texts.get(0), 0, mode))));
            return Binding.apply(from.isFixed() || from.isFloat() ? round.inEngine(direct) : round, target, value);
        }
        if (target.is(Kind.NUMERIC)) {
            return Binding.apply(cast.computed(texts -> Floats.toNumeric(texts.get(0), from)), target, value);
        }
        if (from.isFloat()) {
            Operation resize = cast.computed(texts -> Floats.text(
                    Floats.compute('*', Floats.parse(texts.get(0), from), 1, target.is(Kind.FLOAT4)), target));
            return Binding.apply(target.is(Kind.FLOAT8) ? resize.inEngine(direct) : resize, target, value);
        }
        // The engine rounds a decimal correctly only by way of its text.
        String engine = from.isInteger() ? direct : "CAST(CAST({0} AS VARCHAR) AS " + Dialect.engineType(target) + ")";
        return Binding.apply(
                from.isInteger() || from.isFixed() ? cast.computed(reread).inEngine(engine) : cast.computed(reread),
                target,
                value);
    }

    private static RexNode string(RexNode value, Type target) {
        String postgres = "CAST({0} AS " + target.sql() + ")";
        if (Rex.type(value).is(Kind.BPCHAR)) {
            Operation trim = Operation.of(postgres, Trait.STRICT)
                    .in("{0}", Dialect.MYSQL, Dialect.SQLITE)
                    .inEngine("rtrim({0}, ' ')");
            return Binding.apply(trim.computed(texts -> Texts.withoutPadding(texts.get(0))), target, value);
        }
        Operation same = target.is(Kind.BPCHAR)
                ? Operation.of(postgres, Trait.STRICT)
                : Operation.of(postgres, Trait.STRICT, Trait.RELABEL);
        return Binding.apply(same.inEngine("{0}").computed(texts -> texts.get(0)), target, value);
    }

    /** A moment with a zone is kept as its text in the session's zone, so its local part can be read off. */
    private static RexNode moment(RexNode value, Type target, Operation cast) {
        Operation read = cast.computed(texts -> readMoment(texts.get(0), target));
        if (Rex.type(value).is(Kind.TIMESTAMPTZ)) {
            return Binding.apply(read, target, value);
        }
        String mysql = target.is(Kind.DATE) ? "CAST({0} AS DATE)" : "CAST({0} AS DATETIME)";
        return Binding.apply(
                read.inEngine("CAST({0} AS " + target.kind() + ")").in(mysql, Dialect.MYSQL), target, value);
    }

    private static String readMoment(String text, Type target) {
        return text.endsWith("infinity")
                ? text
                : Texts.read(text, target)
                        .orElseThrow(() -> Errors.unsupported(
                                "reading \"" + text + "\" as a " + target.sql(), "Write it as YYYY-MM-DD HH:MM:SS."));
    }

    /** A number's text would be read with the separators of the server's lc_monetary. */
    private RexNode asMoney(RexNode number, int home) {
        RexNode money = binding.server.call("CAST({0} AS money)", List.of(number), home);
        // A constant may pass through another source, which must not read it as its own money.
        return Rex.text(money).map(text -> Rex.constant(text, Type.TEXT)).orElse(money);
    }
}
