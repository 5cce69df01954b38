package sqlrelay.federation.sql;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.value.Type;

/** An expression as it was written. */
public sealed interface Expression {
    /** A quoted string, or NULL. */
    record Untyped(@Nullable String text) implements Expression {}

    record Numeral(String text) implements Expression {}

    record Truth(boolean value) implements Expression {}

    /** Counts from 0. */
    record Placeholder(int index) implements Expression {}

    record Name(List<String> parts, int position) implements Expression {}

    record Star(List<String> qualifier) implements Expression {}

    record Cast(Expression value, TypeName type) implements Expression {}

    record Collate(Expression value, String collation) implements Expression {}

    /** A symbol, or words such as {@code and} and {@code is null}. */
    record Operator(String symbol, List<Expression> operands) implements Expression {
        static Operator of(String symbol, Expression... operands) {
            return new Operator(symbol, List.of(operands));
        }
    }

    record InList(Expression value, List<Expression> list) implements Expression {}

    /** A comparison with ANY or ALL of a subquery's rows. */
    record Quantified(Expression value, String symbol, boolean isAll, Scalar rows) implements Expression {}

    /** A subquery, with the words by which a repetition of it is known. */
    record Scalar(Query query, List<String> words) implements Expression {}

    record Exists(Scalar rows) implements Expression {}

    /** With a subject, the conditions are the values that it is compared with. */
    record Case(
            @Nullable Expression subject, List<Expression> conditions, List<Expression> results, Expression otherwise)
            implements Expression {}

    record Tuple(List<Expression> values) implements Expression {}

    /** Syntax that only a PostgreSQL server evaluates, with <code>{0}</code> for the first operand. */
    record Special(String template, List<Expression> operands, String label) implements Expression {}

    /** One of the words, such as {@code current_date}, that stand for a value of the session. */
    record SessionValue(String word) implements Expression {}

    /** {@code count(*)} has no arguments. */
    record Call(String schema, String name, List<Expression> arguments, Clauses clauses) implements Expression {
        static Call of(String name, List<Expression> arguments) {
            return new Call("", name, arguments, Clauses.NONE);
        }
    }

    /** What only aggregates and window functions take. */
    record Clauses(
            boolean isDistinct,
            List<SortKey> order,
            boolean isWithinGroup,
            @Nullable Expression filter,
            @Nullable Window over) {
        public static final Clauses NONE = new Clauses(false, List.of(), false, null, null);
    }

    record SortKey(Expression value, boolean isDescending, boolean nullsFirst) {}

    /**
     * A window.
     *
     * @param base the named window that it builds on, or empty
     * @param frame its words, with <code>{0}</code> for the first of the offsets; or empty
     */
    record Window(
            String base, List<Expression> partition, List<SortKey> order, String frame, List<Expression> offsets) {}

    /**
     * A type as written.
     *
     * @param name its name in the catalog, which a cast's column takes
     * @param sql the whole of it, with any modifiers and array bounds
     * @param isPlain whether the name and the modifiers say it all
     */
    record TypeName(String name, List<Integer> modifiers, String sql, boolean isPlain) {
        public Optional<Type> builtIn() {
            return isPlain ? Type.builtIn(name, modifiers) : Optional.empty();
        }
    }
}
