package sqlrelay.daemons.classify.postgres;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.classify.Literal;
import sqlrelay.daemons.classify.postgres.Phrase.Token;
import sqlrelay.daemons.classify.postgres.Scope.ColumnUse;
import sqlrelay.daemons.classify.postgres.Scope.Source;

/** Reads WHERE and ON clauses: notes their equalities, lifts their literals and guards their untyped values. */
final class Conditions {
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "!=", "<", "<=", ">", ">=");
    private static final Set<Long> INTEGER_TYPES = Set.of(20L, 21L, 23L);

    private final Scope scope;
    private final PlanText text;
    private final boolean liftsStrings;
    private final Set<Token> comparedPlaceholders = new HashSet<>();

    Conditions(Scope scope, PlanText text, boolean liftsStrings) {
        this.scope = scope;
        this.text = text;
        this.liftsStrings = liftsStrings;
    }

    /** The class of the literal that is the whole phrase, with a minus sign if it is a number. */
    static @Nullable Literal literal(Phrase value) {
        Literal literal = value.last().literal();
        boolean signed = value.size() == 2 && value.is("-") && value.last().kind() == TokenKind.NUMBER;
        return value.size() == 1 || signed ? literal : null;
    }

    static boolean isInteger(Relation.Column column) {
        return INTEGER_TYPES.contains(column.type());
    }

    /** Returns false if the clause can't be taken apart at its ANDs. */
    boolean readWhere(Phrase clause) {
        text.placeGuardsAfter(clause.last());
        return read(clause, true, null);
    }

    /** @param outerJoined the table that a LEFT JOIN adds, which is the only one that its ON narrows */
    boolean readOn(Phrase clause, @Nullable Source outerJoined) {
        return read(clause, false, outerJoined);
    }

    /** Whether the placeholder is compared with a column, so that its type is either safe or guarded. */
    boolean isCompared(Token placeholder) {
        return comparedPlaceholders.contains(placeholder);
    }

    private boolean read(Phrase clause, boolean inWhere, @Nullable Source only) {
        if (clause.isEmpty() || !isConjunction(clause)) {
            return false;
        }
        Deque<Phrase> pending = new ArrayDeque<>(clause.split("and"));
        while (!pending.isEmpty()) {
            Phrase term = pending.remove().unwrapped();
            if (!isConjunction(term)) {
                continue;
            }
            List<Phrase> terms = term.split("and");
            if (terms.size() > 1) {
                pending.addAll(terms);
                continue;
            }
            Phrase right = term.copy();
            Phrase left = right.takeUntil(COMPARISONS::contains);
            boolean equal = right.take().word().equals("=");
            readComparison(left, right, equal, inWhere, only);
            readComparison(right, left, equal, inWhere, only);
        }
        return true;
    }

    /** OR binds looser than AND, and BETWEEN and CASE can hold an AND that joins nothing. */
    private static boolean isConjunction(Phrase phrase) {
        Phrase rest = phrase.copy();
        rest.takeUntil(word -> word.equals("or") || word.equals("between") || word.equals("case"));
        return rest.isEmpty();
    }

    private void readComparison(Phrase side, Phrase other, boolean equal, boolean inWhere, @Nullable Source only) {
        ColumnUse column = scope.column(side);
        if (column == null) {
            return;
        }
        Phrase value = other.unwrapped();
        ColumnUse otherColumn = scope.column(value);
        Literal literal = literal(value);
        boolean placeholder = value.get(0).kind() == TokenKind.PARAMETER;
        boolean lifts = text.isLifted() && equal && inWhere;
        if (placeholder && value.size() == 1) {
            comparedPlaceholders.add(value.get(0));
            if (!isInteger(column.column())) {
                guard(column);
            }
        } else if (lifts && literal != null && literal.isInteger()) {
            text.lift(value, literal);
        } else if (lifts && literal == Literal.STRING && liftsStrings) {
            text.lift(value, literal);
            guard(column);
        }
        boolean constant = literal != null || (placeholder && isBareOrCast(value)) || isBoolean(value);
        if (equal && (constant || otherColumn != null) && (only == null || only.equals(column.source()))) {
            scope.addEquality(column, otherColumn == null ? null : otherColumn.source());
        }
    }

    private void guard(ColumnUse column) {
        text.guard(column.source().alias, column.name(), column.column().baseType());
    }

    private static boolean isBareOrCast(Phrase placeholder) {
        return placeholder.size() == 1
                || (placeholder.size() == 3 && placeholder.get(1).word().equals("::"));
    }

    private static boolean isBoolean(Phrase value) {
        return value.size() == 1 && (value.is("true") || value.is("false"));
    }
}
