package sqlrelay.federation.shard.run;

import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.sql.Outline;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Use;

/** Tells a table's system column from anything else that has its name, such as the xmin of a bounding box. */
final class SystemNames {
    private static final String[] BEFORE_EXPRESSION = {"and", "or", "where", "on", "in", "when", "then", "else"};

    private SystemNames() {}

    /** @param part any part of the plan's statement */
    static boolean isColumn(Plan plan, Span part, int place) {
        Span text = plan.outline().text();
        int at = part.from() - text.from() + place;
        if (!Outline.SYSTEM_COLUMNS.contains(part.name(place)) || text.isAny(at + 1, ".", "(", "=>")) {
            return false;
        }
        if (!text.name(at).matches("[xc]m(in|ax)")) {
            return true;
        }
        if (text.has(at - 1, ".")) {
            return !owners(plan, at).isEmpty();
        }
        return !isLabel(text, at) && (seesTable(plan, at) || !mayBeGiven(plan, text.name(at)));
    }

    /** The tables of which a system column may be: those with its qualifier, or else those of the nearest query that has any. */
    static List<Use> owners(Plan plan, int at) {
        Span text = plan.outline().text();
        if (text.has(at - 1, ".")) {
            String alias = text.name(text.has(at - 2, ")") ? at - 3 : at - 2);
            return tables(plan).filter(use -> use.alias().equals(alias)).toList();
        }
        int open = queryAround(text, at);
        while (open >= 0 && tablesOfQuery(plan, open).isEmpty()) {
            open = queryAround(text, open);
        }
        boolean isReturned = open < 0
                && plan.outline()
                        .write()
                        .filter(write -> write.returning().encloses(text.sub(at, at + 1)))
                        .isPresent();
        return tablesOfQuery(plan, open).stream()
                .filter(use -> !isReturned || use.isWritten())
                .toList();
    }

    /** Whether a label, a view or a function in FROM may have a column of this name. */
    private static boolean mayBeGiven(Plan plan, String name) {
        Span text = plan.outline().text();
        return !plan.outline().functions().isEmpty()
                || IntStream.range(0, text.size()).anyMatch(at -> text.name(at).equals(name) && isLabel(text, at))
                || plan.outline().uses().stream()
                        .flatMap(use -> plan.tables().of(use).stream())
                        .anyMatch(view -> view.column(name).isPresent());
    }

    /** Whether the name is being given, alone or in an alias's list of columns. */
    private static boolean isLabel(Span text, int at) {
        int open = opening(text, at, any -> true);
        boolean isInList = open > 0
                && text.isAny(at - 1, "(", ",")
                && !text.name(open - 1).isEmpty()
                && !text.isAny(open - 1, BEFORE_EXPRESSION)
                && (text.isAny(open - 2, "as", ")") || text.has(text.next(open), "as", "("));
        return isInList || text.isAny(at - 1, "as", ")") || text.kind(at - 1) == TokenKind.NUMBER;
    }

    /** Whether the query around a name has a table of its own. A join hides the system columns of its tables. */
    private static boolean seesTable(Plan plan, int at) {
        Span text = plan.outline().text();
        int open = queryAround(text, at);
        Span query = open < 0 ? text : text.inside(open);
        List<Span> from = query.sub(query.find("from"), query.find("where")).items();
        boolean isJoin = query.contains("select")
                && !query.contains("union")
                && from.size() == 1
                && from.get(0).contains("join");
        boolean looksOutside = from.isEmpty();
        return looksOutside || (!isJoin && !tablesOfQuery(plan, open).isEmpty());
    }

    private static List<Use> tablesOfQuery(Plan plan, int open) {
        Span text = plan.outline().text();
        return tables(plan)
                .filter(use -> queryAround(text, use.item().from() - text.from()) == open)
                .toList();
    }

    private static int queryAround(Span text, int at) {
        return opening(text, at, open -> text.isAny(open + 1, "select", "with"));
    }

    /** The innermost of the parentheses around a place that pass the test, or -1. */
    private static int opening(Span text, int at, IntPredicate test) {
        int open = at - 1;
        while (open >= 0 && !(text.has(open, "(") && text.next(open) > at && test.test(open))) {
            open--;
        }
        return open;
    }

    private static Stream<Use> tables(Plan plan) {
        return plan.outline().uses().stream()
                .filter(use -> plan.tables().of(use).filter(Relation::isView).isEmpty());
    }
}
