package sqlrelay.federation.bind;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Operation.Trait;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.sql.Template;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.value.Type.Kind;

/** Comparisons, null tests and CASE. */
final class Comparisons {
    static final Set<String> SYMBOLS = Set.of("=", "<>", "<", "<=", ">", ">=");

    private static final String MIDNIGHT = " 00:00:00";

    private final Binding binding;

    Comparisons(Binding binding) {
        this.binding = binding;
    }

    RexNode compare(String symbol, RexNode left, RexNode right) {
        Optional<List<RexNode>> alike = alike(List.of(left, right));
        boolean isOrdering = !symbol.equals("=") && !symbol.equals("<>");
        String plain = "({0} " + symbol + " {1})";
        if (alike.isEmpty() || (isOrdering && isRanked(Rex.type(alike.get().get(0))))) {
            return binding.server.call(plain, List.of(left, right));
        }
        List<RexNode> operands = alike.get();
        if (isOrdering) {
            String keyed = "({<0} " + symbol + " {<1})";
            return Rex.call(Operation.common(keyed, Trait.STRICT).in(keyed, Dialect.STANDARD), Type.BOOL, operands);
        }
        // With one side binary MySQL compares bytes, and can still use an index on the other.
        boolean isLeftOpen = Rex.columnsIn(operands.subList(1, 2)).isEmpty() || Rex.columnOf(operands.get(0)) >= 0;
        String keyed = "({=0} " + symbol + " {=1})";
        Operation operation = (symbol.equals("=")
                        ? Operation.common(keyed, Trait.STRICT, Trait.EQUALITY)
                        : Operation.common(keyed, Trait.STRICT))
                .in(keyed, Dialect.STANDARD)
                .in(keyed.replace(isLeftOpen ? "{=0}" : "{=1}", isLeftOpen ? "{0}" : "{1}"), Dialect.MYSQL);
        return Rex.call(operation, Type.BOOL, operands);
    }

    RexNode in(RexNode value, List<RexNode> list) {
        List<RexNode> all = new ArrayList<>(List.of(value));
        all.addAll(list);
        if (Rex.isVolatile(value)) {
            // The engine would call it again for each comparison.
            return binding.server.call("({0} IN (" + Template.holes(1, all.size()) + "))", all);
        }
        // PostgreSQL gives the items without columns one type, if there are several, and compares the others singly.
        Map<Boolean, List<RexNode>> plain = list.stream()
                .collect(Collectors.partitioningBy(
                        item -> Rex.columnsIn(List.of(item)).isEmpty()));
        Optional<RexNode> listed = inOneType(value, requireNonNull(plain.get(true)));
        Stream<RexNode> singly = (listed.isPresent() ? requireNonNull(plain.get(false)) : list)
                .stream().map(item -> compare("=", value, item));
        return Rex.or(Stream.concat(listed.stream(), singly).toList());
    }

    private Optional<RexNode> inOneType(RexNode value, List<RexNode> items) {
        if (items.size() < 2) {
            return Optional.empty();
        }
        List<RexNode> all = new ArrayList<>(List.of(value));
        all.addAll(items);
        List<Type> types =
                Rex.types(all).stream().filter(type -> !type.is(Kind.UNKNOWN)).toList();
        if (!types.isEmpty()
                && (types.stream().allMatch(Type::isString)
                        || (types.stream().allMatch(Type::isNumber)
                                && types.stream().anyMatch(Type::isFloat)))) {
            Type common = Casts.commonKind(types, "IN");
            all = new ArrayList<>(all(all, common));
            all.set(0, value);
        }
        Optional<List<RexNode>> alike = alike(all);
        if (alike.isEmpty()) {
            return Optional.empty();
        }
        String keys = " IN (" + Template.holes("=", 1, all.size()) + "))";
        Operation in =
                Operation.common("({=0}" + keys, Trait.EQUALITY).in("({0}" + keys, Dialect.MYSQL, Dialect.STANDARD);
        return Optional.of(Rex.call(in, Type.BOOL, alike.get()));
    }

    RexNode notDistinct(RexNode left, RexNode right) {
        return alike(List.of(left, right))
                .map(operands -> Rex.call(
                        Operation.of("({=0} IS NOT DISTINCT FROM {=1})").inEngine("({=0} IS NOT DISTINCT FROM {=1})"),
                        Type.BOOL,
                        operands))
                .orElseGet(() -> binding.server.call("({0} IS NOT DISTINCT FROM {1})", List.of(left, right)));
    }

    RexNode isNull(RexNode value) {
        String test = "({0} IS NULL)";
        return Rex.call(
                Operation.common(test, Trait.TYPELESS).in(test, Dialect.STANDARD),
                Type.BOOL,
                binding.casts.resolved(value));
    }

    RexNode choose(List<RexNode> conditions, List<RexNode> results, RexNode otherwise) {
        List<RexNode> branches = new ArrayList<>(List.of(otherwise));
        branches.addAll(results);
        List<RexNode> operands = new ArrayList<>(binding.casts.unify(branches, "CASE"));
        StringBuilder template = new StringBuilder("CASE");
        for (int branch = 1; branch <= conditions.size(); branch++) {
            template.append(" WHEN {%d} THEN {%d}".formatted(operands.size(), branch));
            operands.add(conditions.get(branch - 1));
        }
        return Rex.call(Operation.common(template + " ELSE {0} END"), Rex.type(operands.get(0)), operands);
    }

    /** A CASE with a subject that must be computed only once, as only a server does. */
    RexNode chooseByVolatile(RexNode subject, List<RexNode> values, List<RexNode> results, RexNode otherwise) {
        List<RexNode> operands = new ArrayList<>(List.of(subject, otherwise));
        StringBuilder template = new StringBuilder("CASE {0}");
        for (int branch = 0; branch < values.size(); branch++) {
            template.append(" WHEN {%d} THEN {%d}".formatted(operands.size(), operands.size() + 1));
            operands.addAll(List.of(values.get(branch), results.get(branch)));
        }
        return binding.server.call(template + " ELSE {1} END", operands);
    }

    /** The values in types that compare directly; nothing if only a server knows how they compare. */
    Optional<List<RexNode>> alike(List<RexNode> values) {
        List<Type> types = Rex.types(values).stream()
                .filter(type -> !type.is(Kind.UNKNOWN))
                .toList();
        if (types.stream().allMatch(Type::isString)) {
            return Optional.of(strings(values, types));
        }
        Type widest = Collections.max(types, Comparator.comparing(Type::kind));
        if (types.stream().allMatch(Type::isNumber)) {
            boolean isMixed = widest.isFloat() && !types.stream().allMatch(type -> type.is(Kind.FLOAT4));
            return Optional.of(numbers(values, isMixed ? Type.FLOAT8 : widest));
        }
        if (types.stream().allMatch(Type::isMoment)) {
            return Optional.of(moments(values, widest));
        }
        boolean isOneType = types.stream().allMatch(type -> type.sql().equals(widest.sql()));
        boolean isForServer = isRanked(widest)
                && values.stream()
                        .anyMatch(value -> Rex.columnsIn(List.of(value)).isEmpty());
        return isOneType && !isForServer ? Optional.of(all(values, widest)) : Optional.empty();
    }

    private boolean isRanked(Type type) {
        return type.isString()
                ? !binding.catalog.locality().sortsBytewise(type)
                : type.is(Kind.OTHER) || type.is(Kind.INTERVAL);
    }

    private List<RexNode> strings(List<RexNode> values, List<Type> types) {
        boolean isPadded = types.stream().anyMatch(type -> type.is(Kind.BPCHAR))
                && types.stream().noneMatch(type -> type.is(Kind.TEXT));
        String collation = Casts.collationOf(values);
        return values.stream()
                .map(value -> isPadded ? binding.casts.to(value, Type.of(Kind.BPCHAR)) : binding.casts.toText(value))
                .map(value -> Casts.exactly(value, Rex.type(value).collated(collation)))
                .toList();
    }

    private List<RexNode> numbers(List<RexNode> values, Type widest) {
        if (widest.isInteger()) {
            return values.stream()
                    .map(value -> Rex.type(value).isInteger() ? value : binding.casts.to(value, widest))
                    .toList();
        }
        List<RexNode> converted = all(values, widest);
        List<Type> types = Rex.types(converted);
        int digits = types.stream().mapToInt(Type::wholeDigits).max().orElseThrow()
                + types.stream().mapToInt(Type::scale).max().orElseThrow();
        return widest.isFloat() || (types.stream().allMatch(Type::isFixed) && digits <= Type.MOST_DIGITS)
                ? converted
                : converted.stream()
                        .map(value -> Casts.exactly(value, Type.NUMERIC))
                        .toList();
    }

    /** Narrows a constant where that loses nothing, so that the column can stay as it is. */
    private List<RexNode> moments(List<RexNode> values, Type widest) {
        List<RexNode> constants = values.stream()
                .filter(value -> Rex.type(value).kind() == widest.kind())
                .toList();
        String ending = widest.is(Kind.TIMESTAMPTZ) ? "+00" : MIDNIGHT;
        boolean narrows = constants.size() < values.size()
                && !widest.is(Kind.DATE)
                && (widest.is(Kind.TIMESTAMP) || binding.catalog.locality().isUtc())
                && values.stream().noneMatch(value -> Rex.type(value).is(Kind.UNKNOWN))
                && constants.stream()
                        .allMatch(value -> Rex.text(value).orElse("").endsWith(ending));
        if (!narrows) {
            return all(values, widest);
        }
        Type narrower = widest.is(Kind.TIMESTAMPTZ) ? Type.TIMESTAMP : Type.DATE;
        return moments(
                values.stream()
                        .map(value -> constants.contains(value) ? binding.casts.to(value, narrower) : value)
                        .toList(),
                narrower);
    }

    private List<RexNode> all(List<RexNode> values, Type type) {
        return values.stream().map(value -> binding.casts.to(value, type)).toList();
    }
}
