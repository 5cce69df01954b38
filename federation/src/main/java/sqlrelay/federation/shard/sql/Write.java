package sqlrelay.federation.shard.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The clauses of an INSERT, UPDATE or DELETE, each without its keyword, and empty if it is not there.
 *
 * @param prefix the WITH clause, whole
 * @param columns an INSERT's list of columns
 * @param overriding {@code system}, {@code user} or empty
 * @param source an INSERT's rows, or the FROM or USING of another
 * @param conflict the ON CONFLICT clause, whole
 * @param assignments those of an UPDATE, or of ON CONFLICT DO UPDATE
 */
public record Write(
        Verb verb,
        Span prefix,
        Use target,
        List<Span> columns,
        String overriding,
        Span source,
        Span conflict,
        List<Assignment> assignments,
        Span where,
        Span returning) {

    public enum Verb {
        INSERT,
        UPDATE,
        DELETE
    }

    /** Its value is empty if the column gets only a part of its value, or gets it from a subquery's row */
    public record Assignment(String column, Span value) {}

    /** @param body the statement from its verb on */
    static Write read(Span prefix, Span body) {
        Verb verb = Verb.valueOf(body.word(0).toUpperCase(Locale.ROOT));
        int returningAt = body.find("returning");
        Span returning = body.after(returningAt + 1);
        Span rest = body.sub(verb == Verb.UPDATE ? 1 : 2, returningAt);
        Span none = rest.after(rest.size());
        Span named = rest.skipping("only");
        Span path = named.has(0, "(") ? named.inside(0) : named.path();
        Span after = named.after(named.has(0, "(") ? named.next(0) : path.size());
        Span item = rest.sub(0, after.from() - rest.from());
        after = after.skipping("*");
        boolean hasAlias = after.has(0, "as")
                || (verb != Verb.INSERT && !after.isEmpty() && !after.isAny(0, "set", "using", "where"));
        after = after.skipping("as");
        Use target = new Use(item, path, hasAlias ? after.name(0) : path.lastName(), Use.Style.WITH_ALIAS, true);
        Span clauses = after.after(hasAlias ? 1 : 0);
        if (verb == Verb.INSERT) {
            return insert(prefix, target, clauses, returning);
        }
        int whereAt = clauses.find("where");
        Span head = clauses.sub(0, whereAt);
        int sourceAt = verb == Verb.UPDATE ? head.find(at -> OutlineReader.startsFrom(head, at)) : 0;
        return new Write(
                verb,
                prefix,
                target,
                List.of(),
                "",
                head.after(sourceAt + 1),
                none,
                assignments(head.sub(1, sourceAt)),
                clauses.after(whereAt + 1),
                returning);
    }

    /** The rows of a plain VALUES list, each as its expressions. DEFAULT VALUES is one row of none. */
    public Optional<List<List<Span>>> rows() {
        if (source.has(0, "default", "values")) {
            return Optional.of(List.of(List.of()));
        }
        List<List<Span>> rows = new ArrayList<>();
        for (Span row : source.has(0, "values") ? source.after(1).items() : List.<Span>of()) {
            if (!row.has(0, "(") || row.next(0) != row.size()) {
                return Optional.empty();
            }
            rows.add(row.inside(0).items());
        }
        return rows.isEmpty() ? Optional.empty() : Optional.of(rows);
    }

    public boolean assigns(String column) {
        return assignments.stream().anyMatch(assignment -> assignment.column().equals(column));
    }

    /** The target and its alias, to follow a verb. */
    public String targetText() {
        return target.item().text() + aliasText();
    }

    /** None if it is the table's name, since a column that is named with its schema can't see through an alias. */
    public String aliasText() {
        return target.alias().equals(target.name()) ? "" : " AS " + Sql.name(target.alias());
    }

    private static Write insert(Span prefix, Use target, Span clauses, Span returning) {
        boolean hasColumns = clauses.has(0, "(") && !OutlineReader.isQuery(clauses.inside(0));
        Span rest = hasColumns ? clauses.after(clauses.next(0)) : clauses;
        String overriding = rest.has(0, "overriding") ? rest.word(1) : "";
        Span source = rest.after(overriding.isEmpty() ? 0 : 3);
        int conflictAt = source.find("on", "conflict");
        Span conflict = source.after(conflictAt);
        Span update = conflict.after(conflict.find("do", "update", "set") + 3);
        int whereAt = update.find("where");
        return new Write(
                Verb.INSERT,
                prefix,
                target,
                hasColumns ? clauses.inside(0).items() : List.of(),
                overriding,
                source.sub(0, conflictAt),
                conflict,
                assignments(update.sub(0, whereAt)),
                update.after(whereAt + 1),
                returning);
    }

    private static List<Assignment> assignments(Span list) {
        List<Assignment> assignments = new ArrayList<>();
        for (Span item : list.items()) {
            int equals = item.find("=");
            Span value = item.after(equals + 1);
            Span unknown = item.after(item.size());
            if (item.has(0, "(")) {
                List<Span> columns = item.inside(0).items();
                Span row = value.skipping("row");
                List<Span> values = OutlineReader.isQuery(row.inside(0))
                        ? List.of()
                        : row.inside(0).items();
                for (int index = 0; index < columns.size(); index++) {
                    boolean isWhole = values.size() == columns.size()
                            && columns.get(index).size() == 1;
                    assignments.add(new Assignment(columns.get(index).name(0), isWhole ? values.get(index) : unknown));
                }
            } else {
                assignments.add(new Assignment(item.name(0), equals == 1 ? value : unknown));
            }
        }
        return assignments;
    }
}
