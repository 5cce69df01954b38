package sqlrelay.federation.bind;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.sql.Expression;
import sqlrelay.federation.value.Errors;

/** The columns that an expression can name. */
record Scope(
        List<Slot> visible, List<Range> ranges, @Nullable Correlation outer) {
    /**
     * A named value.
     *
     * @param original another spelling of its name
     * @param isDeclared whether its type's length or precision is one that PostgreSQL would report
     */
    record Slot(String name, String original, RexNode value, boolean isDeclared) {
        boolean isCalled(String wanted) {
            return name.equals(wanted) || original.equals(wanted);
        }

        Slot with(RexNode other) {
            return new Slot(name, original, other, isDeclared);
        }

        Slot renamed(String other) {
            return new Slot(other, other, value, isDeclared);
        }
    }

    /** A table in FROM, under the parts of its name, with the numbers of the slots that are its primary key. */
    record Range(List<String> name, List<Slot> slots, List<Integer> key) {
        boolean isCalled(List<String> wanted) {
            return wanted.size() <= name.size()
                    && name.subList(name.size() - wanted.size(), name.size()).equals(wanted);
        }
    }

    /** The values that a subquery takes from the query around it. */
    static final class Correlation {
        final Map<RexNode, Integer> ids = new LinkedHashMap<>();

        private final Binding binding;
        private final Scope scope;
        private final boolean isLateral;
        private boolean isOutOfReach;

        /** A lateral table is part of the same query, so references to queries further out pass through it. */
        Correlation(Binding binding, Scope scope, boolean isLateral) {
            this.binding = binding;
            this.scope = scope;
            this.isLateral = isLateral;
        }

        /** For a WITH query that is used further down, where the queries between would not pass the values on. */
        Correlation outOfReach() {
            Correlation distant = new Correlation(binding, scope, isLateral);
            distant.isOutOfReach = true;
            return distant;
        }

        RexNode capture(RexNode value) {
            if (isOutOfReach) {
                throw Errors.unsupported(
                        "a WITH query that takes an outer query's columns, inside a deeper subquery,",
                        "Move the WITH into the subquery that uses it.");
            }
            return Rex.replace(
                    value,
                    part -> part instanceof RexInputRef || (!isLateral && Rex.meaning(part) instanceof Meaning.Outer)
                            ? pass(part)
                            : null);
        }

        /** Has the outer query compute the whole value. */
        RexNode pass(RexNode value) {
            return Rex.call(
                    new Meaning.Outer(ids.computeIfAbsent(value, any -> binding.newOuterId())), Rex.type(value));
        }
    }

    static Scope empty(@Nullable Correlation outer) {
        return new Scope(List.of(), List.of(), outer);
    }

    /** Its columns where they stand after this many others. */
    Scope shifted(int offset) {
        UnaryOperator<List<Slot>> shift = slots -> slots.stream()
                .map(slot -> slot.with(Rex.shift(slot.value(), offset)))
                .toList();
        return new Scope(
                shift.apply(visible),
                ranges.stream()
                        .map(range -> new Range(range.name(), shift.apply(range.slots()), range.key()))
                        .toList(),
                outer);
    }

    Slot column(Expression.Name name) {
        List<String> parts = name.parts();
        return find(name)
                .orElseThrow(() -> (parts.size() == 1 && hasTable(parts)
                                ? wholeRow()
                                : Errors.of("42703", "column \"" + String.join(".", parts) + "\" does not exist"))
                        .withPosition(name.position()));
    }

    static RelayError wholeRow() {
        return Errors.unsupported("a whole row as a value", "Name its columns one by one.");
    }

    private boolean hasTable(List<String> name) {
        return ranges.stream().anyMatch(range -> range.isCalled(name)) || (outer != null && outer.scope.hasTable(name));
    }

    List<Slot> star(List<String> qualifier) {
        return slots(qualifier)
                .orElseThrow(() -> Errors.of(
                        "42P01", "missing FROM-clause entry for table \"" + String.join(".", qualifier) + "\""));
    }

    private Optional<Slot> find(Expression.Name name) {
        List<String> qualifier = name.parts().subList(0, name.parts().size() - 1);
        String last = name.parts().get(qualifier.size());
        Optional<List<Slot>> candidates = slots(qualifier);
        List<Slot> found = candidates.orElse(List.of()).stream()
                .filter(slot -> slot.isCalled(last))
                .toList();
        if (found.size() > 1) {
            throw Errors.of("42702", "column reference \"" + last + "\" is ambiguous")
                    .withPosition(name.position());
        }
        if (!found.isEmpty() || outer == null || (candidates.isPresent() && !qualifier.isEmpty())) {
            return found.stream().findFirst();
        }
        return outer.scope.find(name).map(slot -> slot.with(outer.capture(slot.value())));
    }

    private Optional<List<Slot>> slots(List<String> qualifier) {
        if (qualifier.isEmpty()) {
            return Optional.of(visible);
        }
        List<Range> found =
                ranges.stream().filter(range -> range.isCalled(qualifier)).toList();
        if (found.size() > 1) {
            throw Errors.of(
                    "42P09",
                    "table reference \"" + String.join(".", qualifier) + "\" is ambiguous",
                    "Give each table an alias.");
        }
        return found.stream().findFirst().map(Range::slots);
    }
}
