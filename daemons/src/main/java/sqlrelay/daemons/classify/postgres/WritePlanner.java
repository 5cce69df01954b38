package sqlrelay.daemons.classify.postgres;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.Literal;
import sqlrelay.daemons.classify.postgres.Relation.Column;
import sqlrelay.daemons.classify.postgres.Scope.ColumnUse;
import sqlrelay.daemons.classify.postgres.Scope.Source;

/**
 * Recognises writes of one row whose integers can be lifted. A write in a transaction can't be run again after an
 * error, so nothing is allowed that could make the plan fail where the text wouldn't: no guard, no RETURNING, and no
 * constant whose conversion the server would reject while planning, even with no row to write.
 */
final class WritePlanner {
    private static final Set<String> FIXED_WORDS =
            Keywords.words("null true false default current_timestamp current_date localtimestamp");

    private final Scope scope;
    private final PlanText text;

    WritePlanner(PgCatalog catalog, PlanText text) {
        this.scope = new Scope(catalog);
        this.text = text;
    }

    boolean read(Phrase statement) {
        Phrase rest = statement.copy();
        String verb = rest.take().word();
        if (!verb.equals("update") && !rest.take(verb.equals("insert") ? "into" : "from")) {
            return false;
        }
        Source table = scope.takeTable(rest);
        if (table == null || table.candidates.stream().anyMatch(t -> t.interceptsWrites || t.kind() != 'r')) {
            return false;
        }
        boolean recognised =
                switch (verb) {
                    case "insert" -> readRow(table, rest);
                    case "update" ->
                        rest.take("set") && readAssignments(rest.takeUntil("where"::equals)) && readKey(rest);
                    case "delete" -> readKey(rest);
                    default -> false;
                };
        return recognised && text.stayingTokens().isEmpty();
    }

    private boolean readKey(Phrase rest) {
        if (!rest.take("where")) {
            return false;
        }
        Phrase clause = rest.takeUntil("returning"::equals);
        return rest.isEmpty() && new Conditions(scope, text, false).readWhere(clause) && scope.reachesEveryTableByKey();
    }

    private boolean readAssignments(Phrase list) {
        for (Phrase assignment : list.split(",")) {
            ColumnUse target = scope.column(assignment.takeUntil("="::equals));
            if (target == null || !assignment.take("=") || !readValue(target.column(), assignment.unwrapped())) {
                return false;
            }
        }
        return true;
    }

    private boolean readRow(Source table, Phrase rest) {
        Phrase names = rest.takeGroup();
        Phrase row = rest.take("values") ? rest.takeGroup() : null;
        if (row == null || !rest.isEmpty()) {
            return false;
        }
        List<Phrase> values = row.split(",");
        List<Column> columns = names == null ? allColumns(table) : namedColumns(names.split(","));
        if (columns.size() != values.size()) {
            return false;
        }
        for (int i = 0; i < values.size(); i++) {
            if (!readValue(columns.get(i), values.get(i).unwrapped())) {
                return false;
            }
        }
        return true;
    }

    private static List<Column> allColumns(Source table) {
        List<Column> first = table.candidates.get(0).columns;
        return table.candidates.stream().allMatch(other -> other.columns.equals(first)) ? first : List.of();
    }

    private List<Column> namedColumns(List<Phrase> names) {
        List<Column> columns = names.stream()
                .flatMap(name -> Stream.ofNullable(scope.column(name)))
                .map(ColumnUse::column)
                .toList();
        return columns.size() == names.size() ? columns : List.of();
    }

    private boolean readValue(Column target, Phrase value) {
        Literal literal = Conditions.literal(value);
        if (literal != null) {
            return holds(target, literal) && liftInteger(value, literal);
        }
        if (value.size() == 1 && FIXED_WORDS.contains(value.get(0).word())) {
            return true;
        }
        if (value.size() == 3 && value.is("now") && value.get(1).word().equals("(")) {
            return true;
        }
        Phrase amount = value.copy();
        ColumnUse operand = scope.column(amount.takeUntil(word -> word.equals("+") || word.equals("-")));
        if (operand == null || amount.isEmpty()) {
            return operand != null;
        }
        amount.take();
        Phrase number = amount.unwrapped();
        boolean arithmetic =
                Conditions.isInteger(operand.column()) || operand.column().type() == Literal.NUMERIC.type();
        return arithmetic && liftInteger(number, Conditions.literal(number));
    }

    private boolean liftInteger(Phrase value, @Nullable Literal literal) {
        if (literal == null || !literal.isInteger()) {
            return false;
        }
        text.lift(value, literal);
        return true;
    }

    /** Whether every integer of this class converts to the column's type. */
    private static boolean holds(Column column, Literal literal) {
        return !column.hasModifier()
                && (column.type() == literal.type()
                        || column.type() == Literal.NUMERIC.type()
                        || (column.type() == Literal.INT8.type() && literal == Literal.INT4));
    }
}
