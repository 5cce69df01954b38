package sqlrelay.federation.shard.run;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.catalog.Routines;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.plan.Refusal;
import sqlrelay.federation.shard.sql.Outline;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Sql;
import sqlrelay.federation.shard.sql.Use;
import sqlrelay.federation.shard.sql.Write;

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
        Plan rest = withAnswers(plan, strangers.apply(plan));
        Refusal.when(
                Outline.subqueries(rest.outline().text()).stream()
                        .anyMatch(query -> readsAny(query, strangers.apply(rest))
                                && Outline.read(query).locksRows()),
                "a subquery that locks rows of other shards can't name anything of the statement around it");
        return plans.of(job.tokens(withTables(rest, strangers.apply(rest), false)));
    }

    /**
     * A statement that can be run in several parts, since it has one answer written in for each subquery that stands on its
     * own and varies from run to run.
     *
     * @param shard one that has been entered, and has all that such a subquery reads
     */
    Plan settled(Plan plan, int shard) {
        Map<Span, String> answers = varyingAnswers(
                plan,
                plan.outline().text().bare(),
                shard,
                plan.uses(Spread.SHARDED),
                (query, taker) -> job.pull(shard, Clock.fixed(job, query, List.of(shard)), taker));
        return answers.isEmpty()
                ? plan
                : plans.of(job.tokens(Plans.replaced(plan.outline().text(), answers)));
    }

    /** An INSERT's WITH clause, likewise, whatever it reads. Its view of the shards must be open to reread. */
    String settledPrefix(Plan plan, Write insert) {
        return Plans.replaced(
                insert.prefix(), varyingAnswers(plan, insert.prefix(), 0, List.of(), new Reads(job, plans)::pull));
    }

    /** @param apart the uses whose subqueries are left as they are */
    private Map<Span, String> varyingAnswers(
            Plan plan, Span text, int shard, List<Use> apart, BiConsumer<Plan, Feed.Taker> source) {
        Routines routines = plans.catalog().routines();
        if (!routines.varies(plan.outline().calls())) {
            return Map.of();
        }
        reason = "all shards must get the same random values from a subquery";
        int verbAt = text.has(0, "with") ? text.find(at -> text.isAny(at, "select", "table", "update", "delete")) : 0;
        Map<Span, String> answers = new HashMap<>();
        String with = "";
        BiFunction<String, Span, Optional<String>> answer = (query, part) -> {
            if (!routines.varies(Outline.read(part).calls()) || readsAny(part, apart) || !job.isValid(shard, query)) {
                return Optional.empty();
            }
            Plan alone = plans.of(job.tokens(query));
            return Optional.of(collected(
                    shard, taker -> source.accept(alone, taker), columns -> collations(shard, query, columns)));
        };
        List<Span> subqueries = Outline.subqueries(text);
        for (Span inside : subqueries) {
            String query =
                    with.isEmpty() ? inside.text() : with + " SELECT * FROM (" + inside.text() + ") AS sqlrelay_once";
            answer.apply(query, inside).ifPresent(rows -> answers.put(inside, rows));
            int end = inside.to() + 1 - text.from();
            with = end <= verbAt ? Plans.replaced(text.sub(0, end), answers) : with;
        }
        for (Span call : plan.outline().functions()) {
            if (text.encloses(call) && subqueries.stream().noneMatch(query -> query.encloses(call))) {
                answer.apply(with + " SELECT * FROM " + call.text(), call).ifPresent(rows -> {
                    answers.keySet().removeIf(call::encloses);
                    answers.put(call, "(" + rows + ") AS " + Sql.name(aliasOf(call)));
                });
            }
        }
        return answers;
    }

    private static String aliasOf(Span call) {
        Span rest = call.after(call.next(call.find("(")))
                .skipping("with", "ordinality")
                .skipping("as");
        return rest.name(0).isEmpty() ? call.path().lastName() : rest.name(0);
    }

    /** A query for the first shard, which must be idle, that gives these rows. */
    String query(List<Column> columns, List<Row> rows) {
        job.printing.requireExact(0, columns);
        return query(columns, rows, Map.of());
    }

    private String query(List<Column> columns, List<Row> rows, Map<Integer, String> collations) {
        String list = IntStream.range(0, columns.size())
                .mapToObj(index ->
                        Sql.cast("column" + (index + 2), plans.catalog().typeSql(columns.get(index))) + " AS "
                                + Sql.name(Utf8View.of(columns.get(index).name())))
                .collect(joining(", "));
        // The first column and row keep a row of no columns, or no rows, from being empty SQL.
        String none = IntStream.range(0, columns.size())
                .mapToObj(index -> collations.containsKey(index) ? ",NULL COLLATE " + collations.get(index) : ",NULL")
                .collect(joining("", "(false", ")"));
        String values = rows.stream()
                .map(row -> IntStream.range(0, columns.size())
                        .mapToObj(index -> "," + Sql.literal(row, index, columns.get(index)))
                        .collect(joining("", ",(true", ")")))
                .collect(joining());
        return "SELECT " + list + " FROM (VALUES " + none + values + ") AS sqlrelay_rows WHERE column1";
    }

    /** A query that gives another's rows, within the limit. */
    String answer(Plan plan, String why) {
        reason = why;
        job.consult();
        return collected(0, taker -> new Reads(job, plans).pull(plan, taker), columns -> Map.of());
    }

    private String collected(
            int shard, Consumer<Feed.Taker> source, Function<List<Column>, Map<Integer, String>> collations) {
        List<Row> rows = new ArrayList<>();
        List<Column> columns = new ArrayList<>();
        source.accept(new Feed.Taker() {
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
        job.printing.requireExact(shard, columns);
        return query(columns, rows, collations.apply(columns));
    }

    /** Those of a subquery's columns of text, by which the statement around it compares them. */
    private Map<Integer, String> collations(int shard, String query, List<Column> columns) {
        List<Integer> texts = IntStream.range(0, columns.size())
                .filter(index -> columns.get(index).typeName().matches("_?(text|varchar|bpchar|citext)"))
                .boxed()
                .toList();
        Map<Integer, String> collations = new HashMap<>();
        if (!texts.isEmpty()) {
            String sql = "SELECT %s FROM (SELECT) AS one LEFT JOIN (SELECT * FROM (%s) AS q (%s) LIMIT 0) AS q ON false"
                    .formatted(
                            texts.stream()
                                    .map(index -> "pg_catalog.pg_collation_for(q.c" + index + ")")
                                    .collect(joining(", ")),
                            query,
                            IntStream.range(0, columns.size())
                                    .mapToObj(index -> "c" + index)
                                    .collect(joining(", ")));
            job.pull(shard, sql, row -> {
                for (int at = 0; at < texts.size(); at++) {
                    collations.put(texts.get(at), Objects.requireNonNullElse(Sql.raw(row, at), "\"default\""));
                }
            });
        }
        return collations;
    }

    /** A subquery that stands on its own is run as a query, so that only its result has to travel. */
    private Plan withAnswers(Plan plan, List<Use> strangers) {
        Span text = plan.outline().text();
        Map<Span, String> answers = new HashMap<>();
        for (Span inside : Outline.subqueries(text)) {
            if (readsAny(inside, strangers)
                    && (!text.has(0, "with") || locksOwnRows(plan, inside))
                    && job.isValid(0, inside.text())) {
                reason = "it has a subquery on other shards";
                answers.put(
                        inside,
                        collected(
                                0,
                                taker -> new Reads(job, plans).pull(plans.of(inside), taker),
                                columns -> collations(0, inside.text(), columns)));
            }
        }
        return plans.of(job.tokens(Plans.replaced(text, answers)));
    }

    /** Rows that are brought can't be locked. On its own, a subquery would take the name of a WITH query for a table's. */
    private static boolean locksOwnRows(Plan plan, Span subquery) {
        Outline alone = Outline.read(subquery);
        return alone.locksRows() && plan.outline().uses().containsAll(alone.uses());
    }

    static boolean readsAny(Span subquery, List<Use> uses) {
        return uses.stream().anyMatch(use -> subquery.encloses(use.item()));
    }

    /** @param isForFirst whether the first shard is to run it, and so can read its own rows at that moment */
    private String withTables(Plan plan, List<Use> uses, boolean isForFirst) {
        SystemColumns.checkBrought(plan, uses);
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
                job.printing.exactly(
                        shard,
                        () -> job.pull(shard, sql, row -> {
                            count(row);
                            images.get(Integer.parseInt(Objects.requireNonNull(Sql.raw(row, 0))))
                                    .add(Objects.requireNonNull(Sql.raw(row, 1)));
                        }));
            }
        }
        Map<Span, String> replacements = new HashMap<>();
        for (int at = 0; at < uses.size(); at++) {
            job.printing.requireReadable(0, tables.get(at));
            String own = isForFirst ? "SELECT * FROM " + froms.get(at) + " UNION ALL " : "";
            String brought =
                    "SELECT * FROM " + Sql.rows(images.get(at), tables.get(at).sql());
            Plans.replace(plan, uses.get(at), own + brought, replacements);
            if (isForFirst && isListedWhole(plan, uses.get(at), tables.get(at))) {
                replacements.put(uses.get(at).item(), withRowType(uses.get(at), tables.get(at), own + brought));
            }
        }
        return Plans.replaced(plan.outline().text(), replacements);
    }

    /** Whether its whole row is in a list of columns. */
    private static boolean isListedWhole(Plan plan, Use use, Relation table) {
        Span text = plan.outline().text();
        return use.style() != Use.Style.WHOLE_QUERY
                && table.column(use.alias()).isEmpty()
                && IntStream.range(0, text.size())
                        .anyMatch(at -> text.name(at).equals(use.alias())
                                && text.isAny(at - 1, "select", "distinct", ",")
                                && text.isAny(at + 1, "from", "as", ",")
                                && !use.item().encloses(text.sub(at, at + 1)));
    }

    /** A subquery's rows are of type record, while a function's keep their table's type. */
    private static String withRowType(Use use, Relation table, String query) {
        return "pg_catalog.unnest(ARRAY(SELECT CAST(ROW(r.*) AS %s) FROM (%s) AS r))".formatted(table.sql(), query)
                + (use.style() == Use.Style.WITHOUT_ALIAS ? " AS " + Sql.name(use.alias()) : "");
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
