package sqlrelay.daemons.replication.plan;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.replication.plan.Relation.Column;
import sqlrelay.daemons.replication.plan.Scanner.Source;
import sqlrelay.daemons.replication.plan.Template.Piece;

/** Makes the defaults that a statement leaves to the server come out the same on every copy. */
final class Defaults {
    private final Effects effects;
    private final Set<List<Object>> used = new HashSet<>();

    Defaults(Effects effects) {
        this.effects = effects;
    }

    /** A write that can't be edited may use the defaults of all columns but these. */
    void useAllBut(Relation table, Set<String> given) {
        for (Column column : table.columns()) {
            if (!given.contains(column.name()) && used.add(List.of(table, column))) {
                use(table, column);
            }
        }
    }

    /**
     * A column's default as it must be spelled out in the statement, or null if it can be left to the server.
     *
     * @param once whether this very text is evaluated exactly once
     */
    @Nullable
    List<Piece> spell(Column column, boolean once) {
        if (column.fallback().isEmpty()) {
            return null;
        }
        Words words = new Words(column.fallback(), effects.vocabulary.stored());
        Template template = new Template(column.fallback());
        Scanner scanner = new Scanner(effects, words, Source.CLIENT, template);
        scanner.once = new Words.Span(0, once ? words.size() : 0);
        scanner.scan(0, words.size());
        return template.isEdited() ? template.pieces() : null;
    }

    /** PostgreSQL's default is changed for the length of the statement. */
    private void use(Relation table, Column column) {
        WritePlan plan = effects.plan;
        List<Piece> pieces = spell(column, false);
        if (pieces == null) {
            return;
        }
        if (!effects.vocabulary.isPostgres() || pieces.stream().anyMatch(piece -> piece.question() >= 0)) {
            plan.doubt("it may use the default of " + table + "." + column.sql());
            return;
        }
        String alter = "ALTER TABLE ONLY %s ALTER %s SET DEFAULT ".formatted(table, column.sql());
        plan.before.add(alter + String.join("", pieces.stream().map(Piece::text).toList()));
        plan.after.add(
                column.has('o')
                        ? "ALTER TABLE ONLY %s ALTER %s DROP DEFAULT".formatted(table, column.sql())
                        : alter + column.fallback());
    }
}
