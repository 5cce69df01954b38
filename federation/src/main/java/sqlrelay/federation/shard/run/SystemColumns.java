package sqlrelay.federation.shard.run;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.sql.Outline;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Use;
import sqlrelay.federation.shard.sql.Write;

/**
 * Each shard has its own positions and ids, so one value of a system column means other rows on each. On several shards such
 * a column may be shown, but may choose rows only in the few ways that mean the same everywhere.
 */
final class SystemColumns {
    private static final String[] COMPARISONS = {"=", "<>", "!=", "<", ">", "<=", ">=", "in"};

    private SystemColumns() {}

    /** For a query that each of several shards runs for its own rows. */
    static void checkQuery(Plan plan) {
        Span text = plan.outline().text().bare();
        check(plan, text.after(text.find("from")), List.of());
    }

    /** For an UPDATE or DELETE of a sharded table. Its subqueries on other shards are checked as they are fetched. */
    static void checkWrite(Plan plan, Write write, boolean isOnSeveral) {
        Span whole = plan.outline().text();
        Span text = whole.sub(0, write.returning().from() - whole.from());
        List<Use> strangers = plan.strangersTo(write.target());
        List<Span> fetched = Outline.subqueries(text).stream()
                .filter(query -> Gather.readsAny(query, strangers))
                .toList();
        List<Use> sharded = strangers.stream()
                .filter(use -> plan.tables().spread(use) == Spread.SHARDED)
                .toList();
        if (fetched.stream().anyMatch(query -> query.mentions("ctid") && Gather.readsAny(query, sharded))
                && places(plan, text, fetched).anyMatch(at -> text.name(at).equals("ctid"))) {
            throw refusal("ctid");
        }
        if (isOnSeveral) {
            check(plan, text, fetched);
        }
    }

    /** For tables whose rows are brought to another shard. A name would fail there, or be taken for an outer table's. */
    static void checkBrought(Plan plan, List<Use> brought) {
        Span text = plan.outline().text();
        if (places(plan, text, List.of())
                .anyMatch(at -> SystemNames.owners(plan, at).stream().anyMatch(brought::contains))) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "this statement brings a table's rows to another shard, where they have no system columns",
                    "",
                    "Go by the primary key, or join on the shard key in a statement that works row by row.");
        }
    }

    private static void check(Plan plan, Span text, List<Span> apart) {
        Set<Integer> paired = paired(plan, text);
        boolean hasOtherEquality = IntStream.range(text.find("where"), text.size())
                .anyMatch(at -> text.isAny(at, "=", "in")
                        && !SystemNames.isColumn(plan, text, beforeCasts(text, at - 1))
                        && !SystemNames.isColumn(plan, text, endOfPath(text, at + 1)));
        places(plan, text, apart).filter(at -> !paired.contains(at)).forEach(at -> {
            int start = text.has(at - 1, ".") ? at - 2 : at;
            boolean isCompared = text.isAny(at + 1, COMPARISONS);
            int after = afterCasts(text, at + 1);
            boolean isPortable =
                    switch (text.name(at)) {
                        case "ctid" -> text.has(start - 2, "order", "by");
                        case "tableoid" -> namesTable(text, at + 1) || (isCompared && namesTable(text, at + 3));
                        // An optimistic lock finds its row by other columns, and has read the version from that row.
                        default ->
                            (hasOtherEquality && (text.has(after, "=") || text.has(start - 1, "=")))
                                    || (text.isAny(after, COMPARISONS)
                                            && text.sub(after + 1, after + 2)
                                                    .text()
                                                    .matches("0|'0'"));
                    };
            if (!isPortable) {
                throw refusal(text.name(at));
            }
        });
    }

    private static IntStream places(Plan plan, Span text, List<Span> apart) {
        return IntStream.range(0, text.size())
                .filter(at -> SystemNames.isColumn(plan, text, at))
                .filter(at -> apart.stream().noneMatch(query -> query.encloses(text.sub(at, at + 1))));
    }

    /**
     * Where a system column is compared with the same column of a row on its own shard, as in the removal of duplicates. The
     * second may be what a subquery selects.
     */
    private static Set<Integer> paired(Plan plan, Span text) {
        Set<Integer> paired = new HashSet<>();
        places(plan, text, List.of()).forEach(left -> {
            int operator = text.has(left + 1, "not") ? left + 2 : left + 1;
            int at = operator + 1;
            while (text.isAny(at, "any", "all", "array", "select", "min", "max", "(")) {
                at++;
            }
            int right = endOfPath(text, at);
            if (text.isAny(operator, COMPARISONS) && text.name(right).equals(text.name(left))) {
                paired.addAll(List.of(left, right));
            }
        });
        return paired;
    }

    private static int afterCasts(Span text, int at) {
        return text.has(at, "::") ? afterCasts(text, at + 2) : at;
    }

    private static int beforeCasts(Span text, int at) {
        return text.has(at - 1, "::") ? beforeCasts(text, at - 2) : at;
    }

    private static int endOfPath(Span text, int start) {
        return start + text.after(start).path().size() - 1;
    }

    private static boolean namesTable(Span text, int cast) {
        return text.isAny(cast, "::", "as")
                && text.name(endOfPath(text, cast + 1)).equals("regclass");
    }

    private static RelayError refusal(String column) {
        return new RelayError(
                ErrorKind.UNSUPPORTED,
                "each shard has its own values of " + column + ", so a statement on several can't find rows by it",
                "",
                "Go by the primary key, or also give the shard key.");
    }
}
