package sqlrelay.federation.shard.sql;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.federation.shard.sql.Outline.ColumnName;
import sqlrelay.federation.shard.sql.Outline.Equality;
import sqlrelay.federation.shard.sql.Outline.Scope;

/**
 * Finds a statement's tables, and the equalities that tie their rows down. It must miss no table of a valid statement,
 * but may miss an equality. It takes any text, and leaves errors to the server.
 */
final class OutlineReader {
    private static final Set<String> JOIN_WORDS = Set.of("natural", "inner", "left", "right", "full", "cross", "outer");

    private final List<Use> uses = new ArrayList<>();
    private final List<Span> functions = new ArrayList<>();
    private final List<Equality> equalities = new ArrayList<>();
    private final List<Write> writes = new ArrayList<>();
    private final List<String> visibleQueries = new ArrayList<>();
    private List<Use> drivers = List.of();
    private Set<String> outputCalls = Set.of();
    private boolean isWrite;
    private boolean locksRows;

    Outline read(Span text) {
        statement(text.bare(), null, true);
        return new Outline(
                text, uses, functions, equalities, writes, isWrite, calls(text), drivers, outputCalls, locksRows);
    }

    static boolean isQuery(Span text) {
        if (text.has(0, "(")) {
            int after = text.next(0);
            return isQuery(text.inside(0))
                    && (after == text.size() || startsSetPart(text, after) || startsTail(text, after));
        }
        return text.isAny(0, "select", "with", "table") || text.has(0, "values", "(");
    }

    static boolean startsFrom(Span text, int at) {
        return text.has(at, "from") && !text.has(at - 1, "distinct");
    }

    private static boolean startsSetPart(Span text, int at) {
        return text.isAny(at, "union", "intersect", "except");
    }

    private static boolean startsLocking(Span text, int at) {
        return text.has(at, "for") && text.isAny(at + 1, "update", "share", "no", "key", "read");
    }

    private static boolean startsTail(Span text, int at) {
        return text.isAny(at, "order", "limit", "offset", "fetch") || startsLocking(text, at);
    }

    private static boolean startsLateClause(Span text, int at) {
        return text.has(at, "group", "by") || text.isAny(at, "having", "window") || startsTail(text, at);
    }

    private static Set<String> calls(Span text) {
        Set<String> calls = new HashSet<>();
        for (int at = 0; at < text.size(); at++) {
            if (text.has(at + 1, "(") && !text.name(at).isEmpty()) {
                calls.add(text.name(at));
            } else if (text.kind(at) == TokenKind.SYMBOL) {
                calls.add(text.word(at));
            }
        }
        return calls;
    }

    private void statement(Span text, @Nullable Scope outer, boolean isOutermost) {
        int visible = visibleQueries.size();
        Span body = text.has(0, "with") ? with(text.after(1), outer) : text;
        if (body.isAny(0, "insert", "update", "delete")) {
            write(Write.read(text.sub(0, body.from() - text.from()), body), body, outer);
            isWrite |= isOutermost;
        } else if (body.has(0, "merge")) {
            merge(body.after(2), outer);
        } else {
            boolean isSingle = body.find(at -> startsSetPart(body, at)) == body.size();
            for (Span rest = body; !rest.isEmpty(); ) {
                Span left = rest;
                int end = left.find(at -> startsSetPart(left, at));
                query(left.sub(0, end), outer, isOutermost && isSingle);
                rest = left.after(end + 1).skipping("all").skipping("distinct");
            }
        }
        visibleQueries.subList(visible, visibleQueries.size()).clear();
    }

    /** Returns what follows the clause. */
    private Span with(Span clause, @Nullable Scope outer) {
        boolean isRecursive = clause.has(0, "recursive") && !clause.isAny(1, "as", "(");
        List<String> names = new ArrayList<>();
        List<Span> bodies = new ArrayList<>();
        Span rest = clause.after(isRecursive ? 1 : 0);
        for (boolean hasMore = true; hasMore; rest = rest.skipping(",")) {
            names.add(rest.name(0));
            Span definition = rest.after(rest.find("as"));
            int open = definition.find("(");
            bodies.add(definition.inside(open));
            rest = definition.after(definition.next(open));
            rest = rest.has(0, "search") ? rest.after(rest.find("set") + 2) : rest;
            rest = rest.has(0, "cycle") ? rest.after(rest.find("using") + 2) : rest;
            hasMore = rest.has(0, ",");
        }
        visibleQueries.addAll(isRecursive ? names : List.of());
        for (int index = 0; index < names.size(); index++) {
            statement(bodies.get(index), outer, false);
            visibleQueries.add(names.get(index));
        }
        return rest;
    }

    private void query(Span text, @Nullable Scope outer, boolean isOutermost) {
        Scope scope = new Scope(new ArrayList<>(), new ArrayList<>(), outer);
        Span late = text.after(text.find(at -> startsLateClause(text, at)));
        Span early = text.sub(0, late.from() - text.from());
        int locking = late.find(at -> startsLocking(late, at));
        locksRows |= locking < late.size();
        List<Use> preserved = List.of();
        int whereAt = early.find("where");
        int fromAt = Math.min(whereAt, early.find(at -> startsFrom(early, at)));
        if (text.has(0, "(")) {
            statement(text.inside(0), outer, false);
        } else if (text.has(0, "table")) {
            Span path = early.after(1).skipping("only").bare().path();
            preserved = add(new Use(early, path, path.lastName(), Use.Style.WHOLE_QUERY, false), scope);
        } else {
            preserved = from(early.sub(fromAt + 1, whereAt), scope);
            expressions(early.sub(0, fromAt), scope);
            condition(early.after(whereAt + 1), scope, scope.uses());
        }
        expressions(late, scope);
        boolean cutsRows = locking > 0 || late.find(at -> late.isAny(at, "limit", "offset", "fetch")) < late.size();
        if (isOutermost && !cutsRows && !text.has(1, "distinct")) {
            drivers = preserved;
            outputCalls = calls(early.sub(0, fromAt));
        }
    }

    private void write(Write write, Span body, @Nullable Scope outer) {
        Scope scope = new Scope(new ArrayList<>(List.of(write.target())), new ArrayList<>(), outer);
        uses.add(write.target());
        if (write.verb() == Write.Verb.INSERT) {
            statement(write.source(), outer, false);
            expressions(write.conflict(), scope);
        } else {
            from(write.source(), scope);
            int setAt = body.find("set");
            if (write.verb() == Write.Verb.UPDATE) {
                expressions(body.sub(setAt, write.source().from() - body.from()), scope);
            }
            condition(write.where(), scope, scope.uses());
        }
        expressions(write.returning(), scope);
        writes.add(write);
    }

    /** Only its tables are of use: it runs if they are all on one shard. */
    private void merge(Span text, @Nullable Scope outer) {
        Scope scope = new Scope(new ArrayList<>(), new ArrayList<>(), outer);
        Span path = text.skipping("only").path();
        uses.add(new Use(path, path, path.lastName(), Use.Style.WITH_ALIAS, true));
        int whenAt = text.find("when");
        int known = equalities.size();
        from(text.sub(text.find("using") + 1, whenAt), scope);
        expressions(text.after(whenAt), scope);
        equalities.subList(known, equalities.size()).clear();
    }

    /** Returns the tables that no outer join extends with nulls. */
    private List<Use> from(Span list, Scope scope) {
        List<Use> preserved = new ArrayList<>();
        list.items().forEach(item -> preserved.addAll(joins(item, scope)));
        return preserved;
    }

    private List<Use> joins(Span chain, Scope scope) {
        int first = scope.uses().size();
        List<Use> preserved = new ArrayList<>();
        List<Equality> found = new ArrayList<>();
        // In "a JOIN b JOIN c ON x ON y" the joins nest to the right, which is not worked out here.
        boolean isLeftDeep = true;
        Span kind = chain.sub(0, 0);
        for (Span rest = chain; !rest.isEmpty(); ) {
            int joinAt = rest.find("join");
            int end = joinAt;
            while (joinAt < rest.size() && JOIN_WORDS.contains(rest.word(end - 1))) {
                end--;
            }
            Span part = rest.sub(0, end);
            int onAt = part.find(at -> part.isAny(at, "on", "using"));
            Span qualifier = part.after(onAt + 1);
            isLeftDeep &= qualifier.find(at -> qualifier.isAny(at, "on", "using")) == qualifier.size();
            int middle = scope.uses().size();
            List<Use> right = item(part.sub(0, onAt), scope);
            boolean keepsLeft = kind.contains("left") || kind.contains("full");
            boolean keepsRight = kind.contains("right") || kind.contains("full");
            List<Use> leftUses = List.copyOf(scope.uses().subList(first, middle));
            List<Use> rightUses =
                    List.copyOf(scope.uses().subList(middle, scope.uses().size()));
            List<Use> filtered = new ArrayList<>(keepsLeft ? List.of() : leftUses);
            filtered.addAll(keepsRight ? List.of() : rightUses);
            if (part.has(onAt, "using") && leftUses.size() == 1 && rightUses.size() == 1) {
                for (Span column : qualifier.inside(0).items()) {
                    found.add(
                            new Equality(columnOf(leftUses, column), columnOf(rightUses, column), List.of(), filtered));
                }
            } else if (part.has(onAt, "on")) {
                List<Use> joined =
                        List.copyOf(scope.uses().subList(first, scope.uses().size()));
                conjuncts(qualifier, new Scope(joined, scope.otherAliases(), scope.outer()), filtered, found);
            }
            expressions(qualifier, scope);
            preserved.removeIf(use -> keepsRight);
            preserved.addAll(keepsLeft ? List.of() : right);
            kind = rest.sub(end, joinAt);
            rest = rest.after(joinAt + 1);
        }
        equalities.addAll(isLeftDeep ? found : List.of());
        return isLeftDeep ? preserved : List.of();
    }

    private static ColumnName columnOf(List<Use> side, Span column) {
        return new ColumnName("", "", column.name(0), new Scope(side, List.of(), null));
    }

    private List<Use> item(Span written, Scope scope) {
        Span text = written.skipping("lateral");
        if (text.has(0, "(") && !isQuery(text.inside(0))) {
            Span alias = text.after(text.next(0)).skipping("as");
            if (alias.isEmpty()) {
                return joins(text.inside(0), scope);
            }
            // The alias hides the names inside.
            joins(text.inside(0), new Scope(new ArrayList<>(), new ArrayList<>(), scope.outer()));
            scope.otherAliases().add(alias.name(0));
            return List.of();
        }
        boolean isEnclosed = text.has(0, "only", "(");
        Span named = text.skipping("only");
        Span path = isEnclosed ? named.inside(0) : named.path();
        Span after = named.after(isEnclosed ? named.next(0) : path.size()).skipping("*");
        if (path.isEmpty() || after.has(0, "(") || text.has(0, "rows", "from")) {
            expressions(text, written.has(0, "lateral") || !path.isEmpty() ? scope : scope.outer());
            if (!path.isEmpty()) {
                functions.add(text);
            }
            text.find(at -> !scope.otherAliases().add(text.name(at)));
            return List.of();
        }
        expressions(after, scope);
        Span alias = after.sub(0, after.find("tablesample")).skipping("as");
        Use.Style style =
                alias.isEmpty() ? Use.Style.WITHOUT_ALIAS : alias.size() > 1 ? Use.Style.RENAMED : Use.Style.WITH_ALIAS;
        Span item = text.sub(0, after.from() - text.from());
        return add(new Use(item, path, alias.isEmpty() ? path.lastName() : alias.name(0), style, false), scope);
    }

    private List<Use> add(Use use, Scope scope) {
        if (use.path().size() == 1 && visibleQueries.contains(use.name())) {
            scope.otherAliases().add(use.alias());
            return List.of();
        }
        uses.add(use);
        scope.uses().add(use);
        return List.of(use);
    }

    /** Reads the subqueries at any depth. */
    private void expressions(Span text, @Nullable Scope scope) {
        subqueries(text).forEach(query -> statement(query, scope, false));
    }

    static List<Span> subqueries(Span text) {
        List<Span> queries = new ArrayList<>();
        int at = 0;
        while (at < text.size()) {
            if (text.has(at, "(") && isQuery(text.inside(at))) {
                queries.add(text.inside(at));
                at = text.next(at);
            } else {
                at++;
            }
        }
        return queries;
    }

    private void condition(Span text, Scope scope, List<Use> filtered) {
        conjuncts(text, scope, filtered, equalities);
        expressions(text, scope);
    }

    private static void conjuncts(Span condition, Scope scope, List<Use> filtered, List<Equality> found) {
        Span text = condition.bare();
        if (text.contains("or") || isQuery(text)) {
            return;
        }
        int start = 0;
        boolean isInBetween = false;
        for (int at = 0; at < text.size(); at = text.next(at)) {
            if (text.has(at, "and") && !isInBetween) {
                conjuncts(text.sub(start, at), scope, filtered, found);
                start = at + 1;
            }
            isInBetween = text.has(at, "between") || (isInBetween && !text.has(at, "and"));
        }
        if (start > 0) {
            conjuncts(text.after(start), scope, filtered, found);
        } else {
            comparison(text, scope, filtered, found);
        }
    }

    private static void comparison(Span text, Scope scope, List<Use> filtered, List<Equality> found) {
        int at = text.find(position -> text.isAny(position, "=", "in"));
        Span left = text.sub(0, at);
        Span right = text.after(at + 1);
        ColumnName leftColumn = column(left, scope);
        ColumnName rightColumn = text.has(at, "=") ? column(right, scope) : null;
        ColumnName column = leftColumn == null ? rightColumn : leftColumn;
        if (column == null) {
            return;
        }
        if (leftColumn != null && rightColumn != null) {
            found.add(new Equality(leftColumn, rightColumn, List.of(), filtered));
            return;
        }
        boolean isList = text.has(at, "in") && right.has(0, "(") && right.next(0) == right.size();
        List<Operand> values = new ArrayList<>();
        for (Span value : isList ? right.inside(0).items() : List.of(leftColumn == null ? left : right)) {
            Operand operand = Operand.of(value);
            if (operand == null) {
                return;
            }
            values.add(operand);
        }
        if (!values.isEmpty()) {
            found.add(new Equality(column, null, values, filtered));
        }
    }

    private static @Nullable ColumnName column(Span expression, Scope scope) {
        Span text = expression.bare();
        // A reserved word such as USER is no column, even if the table has one of that name.
        boolean isValue = text.size() == 1
                && (text.isAny(0, "user", "null", "true", "false")
                        || text.word(0).matches("(current|session)_.*|localtime.*"));
        boolean isColumn = !text.isEmpty() && text.path().size() == text.size() && text.size() <= 5 && !isValue;
        return isColumn ? new ColumnName(text.name(text.size() - 5), text.qualifier(), text.lastName(), scope) : null;
    }
}
