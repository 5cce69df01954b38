package sqlrelay.federation.shard.run;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.plan.Refusal;
import sqlrelay.federation.shard.sql.Outline;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Sql;
import sqlrelay.federation.shard.sql.Use;

/**
 * Writes the rows that a shard lacks into a statement, so that PostgreSQL itself can run it there. That is exact for any
 * SQL, but only fit for a few megabytes.
 */
final class Gather {
    private static final int ROW_OVERHEAD = 8;

    private final Job job;
    private final Plans plans;
    private String reason = "it joins rows of different shards";
    private long bytes;

    Gather(Job job, Plans plans) {
        this.job = job;
        this.plans = plans;
    }

    /** A query's text for the first shard. Its view of the shards must be open. */
    String forFirst(Plan plan, String why) {
        reason = why;
        Refusal.when(
                plan.outline().locksRows(),
                "a query that locks rows on several shards can't also sort, limit or join across them");
        return withTables(plan, plan.uses(Spread.SHARDED), true);
    }

    String forCursor(Plan plan) {
        return answer(plan, "a cursor that scrolls, sorts, groups or joins across shards is kept on one");
    }

    /**
     * A write in which nothing is left of these uses. Its view of the shards must be open to reread.
     *
     * @param strangers gives those of a plan that its target's shard has not got
     */
    Plan forWrite(Plan plan, Function<Plan, List<Use>> strangers) {
        if (strangers.apply(plan).isEmpty()) {
            return plan;
        }
        job.check(plan.outline().text());
        Map<Span, String> answers = new HashMap<>();
        // A subquery may name the queries of a WITH clause, which it would lose.
        if (!plan.outline().text().has(0, "with")) {
            answerSubqueries(plan.outline().text(), strangers.apply(plan), answers);
        }
        Plan rest = plans.of(job.tokens(Plans.replaced(plan.outline().text(), answers)));
        return plans.of(job.tokens(withTables(rest, strangers.apply(rest), false)));
    }

    /** A query that gives these rows. */
    static String query(List<Column> columns, List<Row> rows) {
        String list = IntStream.range(0, columns.size())
                .mapToObj(index -> Sql.cast("column" + (index + 2), Sql.type(columns.get(index))) + " AS "
                        + Sql.name(Utf8View.of(columns.get(index).name())))
                .collect(joining(", "));
        // The first column keeps a row of no columns, or no rows, from being empty SQL.
        String values = rows.isEmpty()
                ? "(false" + ", NULL".repeat(columns.size()) + ")"
                : rows.stream()
                        .map(row -> IntStream.range(0, columns.size())
                                .mapToObj(index -> "," + Sql.literal(row, index, columns.get(index)))
                                .collect(joining("", "(true", ")")))
                        .collect(joining(","));
        return "SELECT " + list + " FROM (VALUES " + values + ") AS sqlrelay_rows WHERE column1";
    }

    /** A query that gives another's rows, within the limit. */
    String answer(Plan plan, String why) {
        reason = why;
        List<Row> rows = new ArrayList<>();
        List<Column> columns = new ArrayList<>();
        new Reads(job, plans).pull(plan, new Feed.Taker() {
            @Override
            public void onColumns(List<Column> described) {
                columns.clear();
                columns.addAll(described);
            }

            @Override
            public void onRow(Row row) {
                count(row);
                rows.add(row);
            }
        });
        return query(columns, rows);
    }

    /** A subquery that stands on its own is run as a query, so that only its result has to travel. */
    private void answerSubqueries(Span text, List<Use> strangers, Map<Span, String> answers) {
        for (int at = 0; at < text.size(); at++) {
            Span inside = text.inside(at);
            if (text.has(at, "(") && Outline.isQuery(inside)) {
                boolean isNeeded = strangers.stream()
                        .anyMatch(use ->
                                use.item().from() >= inside.from() && use.item().to() <= inside.to());
                if (isNeeded && job.isValid(inside.text())) {
                    answers.put(inside, answer(plans.of(inside), "it has a subquery on other shards"));
                }
                at = text.next(at) - 1;
            }
        }
    }

    /** @param isForFirst whether the first shard is to run it, and so can read its own rows at that moment */
    private String withTables(Plan plan, List<Use> uses, boolean isForFirst) {
        List<Relation> tables = uses.stream().map(use -> tableOf(plan, use)).toList();
        List<String> froms = IntStream.range(0, uses.size())
                .mapToObj(at -> (uses.get(at).item().has(0, "only") ? "ONLY " : "")
                        + tables.get(at).sql())
                .toList();
        List<List<String>> images =
                uses.stream().<List<String>>map(any -> new ArrayList<>()).toList();
        for (int shard : job.cluster.all()) {
            // One statement has one snapshot.
            String sql = IntStream.range(0, uses.size())
                    .filter(at -> shard == 0 ? !isForFirst : tables.get(at).isSharded())
                    .mapToObj(at -> "SELECT %d, %s FROM %s AS t".formatted(at, Sql.image("t"), froms.get(at)))
                    .collect(joining(" UNION ALL "));
            if (!sql.isEmpty()) {
                job.pull(shard, sql, row -> {
                    count(row);
                    images.get(Integer.parseInt(Objects.requireNonNull(Sql.raw(row, 0))))
                            .add(Objects.requireNonNull(Sql.raw(row, 1)));
                });
            }
        }
        Map<Span, String> replacements = new HashMap<>();
        for (int at = 0; at < uses.size(); at++) {
            String own = isForFirst ? "SELECT * FROM " + froms.get(at) + " UNION ALL " : "";
            String brought =
                    "SELECT * FROM " + Sql.rows(images.get(at), tables.get(at).sql());
            replacements.put(uses.get(at).item(), uses.get(at).replacement(own + brought));
        }
        return Plans.replaced(plan.outline().text(), replacements);
    }

    private static Relation tableOf(Plan plan, Use use) {
        Span text = plan.outline().text();
        Span rest = text.after(use.item().to() - text.from()).skipping("as");
        Refusal.when(
                rest.has(0, "tablesample") || (!rest.name(0).isEmpty() && rest.has(1, "tablesample")),
                "TABLESAMPLE of a sharded table works only in a query that goes row by row");
        return plan.tables()
                .of(use)
                .filter(any -> !use.isWritten())
                .orElseThrow(() -> new RelayError(
                        ErrorKind.UNSUPPORTED,
                        "a write to a sharded table can't be joined to \"" + Utf8View.toText(use.name())
                                + "\" row by row",
                        "",
                        "Select from it in a subquery that names no other table's columns."));
    }

    private void count(Row row) {
        job.noteGathering();
        for (int column = 0; column < row.size(); column++) {
            bytes += row.length(column) + ROW_OVERHEAD;
        }
        long limit = job.cluster.config().gatherBytes();
        if (bytes > limit) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "this statement needs over %d MB of rows brought to one shard, because %s"
                            .formatted(limit >> 20, reason),
                    "",
                    "Give the shard key, join on it, or raise shardgatherlimit.");
        }
    }
}
