package sqlrelay.federation.shard.run;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import sqlrelay.daemons.route.CopySplitter;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Statement.Rows;
import sqlrelay.daemons.session.Completion;
import sqlrelay.federation.shard.catalog.Attribute;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.map.KeyType;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.plan.Refusal;
import sqlrelay.federation.shard.plan.Values;
import sqlrelay.federation.shard.sql.CopyCommand;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Sql;
import sqlrelay.federation.shard.sql.Use;

/** Runs COPY in either direction. The shards read and write the data's format; the relay at most looks for its keys. */
final class Copies {
    private static final String STAGE = "pg_temp.sqlrelay_copy";
    private static final int ROWS_AT_ONCE = 2000;
    private static final Set<KeyType> ALWAYS_READABLE =
            Set.of(KeyType.INTEGER, KeyType.TEXT, KeyType.CHAR, KeyType.UUID);
    private static final Set<String> PLAIN_OPTIONS =
            Set.of("format", "delimiter", "null", "header", "quote", "escape", "freeze");

    private final Job job;
    private final Plans plans;
    private final CopyCommand copy;

    Copies(Job job, Plans plans, Span text) {
        this.job = job;
        this.plans = plans;
        copy = CopyCommand.read(text);
    }

    Job.Ending run() {
        if (copy.table().isEmpty()) {
            return out(plans.of(copy.query()));
        }
        Plan whole = plans.unexpanded(job.tokens("TABLE " + copy.table().text()));
        Optional<Relation> table = whole.outline().uses().stream()
                .findFirst()
                .flatMap(whole.tables()::of)
                .filter(Relation::isTable);
        Spread spread = table.map(Relation::spread).orElse(Spread.FIRST);
        if (spread == Spread.FIRST || (spread == Spread.COPIED && !copy.isIn())) {
            return job.leaveTo(0, job.sql, copy.isIn(), Set.of());
        }
        List<String> columns = !copy.columns().isEmpty()
                ? copy.columns()
                : table.orElseThrow().columns().stream()
                        .filter(column -> !column.isGenerated())
                        .map(Attribute::name)
                        .toList();
        if (!copy.isIn()) {
            return out(plans.of(job.tokens("SELECT " + Sql.names(columns) + " FROM ONLY "
                    + copy.table().text())));
        }
        requireClient();
        Refusal.ofFault(table.orElseThrow().writeFault());
        job.doOnLoop(job.statement::makeAtomic);
        long count = canSplit(table.orElseThrow(), columns) ? split(table.orElseThrow(), columns) : staged(columns);
        return statement -> statement.finish(new Completion("COPY", count));
    }

    private boolean canSplit(Relation table, List<String> columns) {
        return table.isSharded()
                && !table.partitioning().isExpression()
                && ALWAYS_READABLE.contains(table.key().keyType())
                && columns.contains(table.key().name())
                && table.columns().stream()
                        .noneMatch(column ->
                                !columns.contains(column.name()) && Inserts.needsFirst(plans.catalog(), column))
                && PLAIN_OPTIONS.containsAll(copy.options().keySet())
                && !copy.option("format", "text").equals("binary")
                && copy.where().isEmpty()
                && Values.isUtf8(job.reading);
    }

    private long split(Relation table, List<String> columns) {
        job.enterToWrite(job.cluster.all(), Set.of(table.root()));
        return take(
                job.cluster.all(),
                job.sql,
                new CopyLines(copy, table, columns.indexOf(table.key().name())));
    }

    /** The first shard reads the data into a temporary table, from which the rows are inserted. */
    private long staged(List<String> columns) {
        String names = Sql.names(columns);
        job.enterToWrite(List.of(0), Set.of());
        job.query(
                0,
                "CREATE TEMPORARY TABLE %s AS SELECT %s FROM %s WITH NO DATA"
                        .formatted(STAGE, names, copy.table().text()));
        take(
                List.of(0),
                "COPY %s (%s) FROM STDIN%s %s"
                        .formatted(
                                STAGE,
                                names,
                                copy.optionsSql("freeze"),
                                copy.where().text()),
                CopySplitter.TO_ALL);
        String insert = "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT * FROM %s"
                .formatted(copy.table().text(), names, STAGE);
        long count = new Inserts(job, plans, plans.of(job.tokens(insert))).insert();
        job.query(0, "DROP TABLE " + STAGE);
        return count;
    }

    private long take(List<Integer> shards, String sql, CopySplitter splitter) {
        List<Outcome> outcomes = job.await(() ->
                job.statement.copy(shards.stream().map(job.transaction::member).toList(), sql, splitter));
        outcomes.forEach(outcome -> Job.checked(
                splitter instanceof CopyLines lines ? lines.renumbered(outcome) : outcome, sql.equals(job.sql)));
        return Reads.total(outcomes).rowCount();
    }

    private Job.Ending out(Plan plan) {
        String query = plan.outline().text().text();
        Optional<Integer> sole = plans.soleShard(plan);
        if (sole.isPresent() && (copy.isForClient() || sole.get() == 0)) {
            return job.leaveTo(
                    sole.get(),
                    plan.outline().text().equals(copy.query()) ? job.sql : outSql(query, true),
                    plan.mayWrite(),
                    plan.written());
        }
        requireClient();
        Refusal.when(
                plan.outline().uses().stream().anyMatch(Use::isWritten),
                "COPY can't take the rows of a write on several shards");
        Reads reads = new Reads(job, plans);
        reads.beginReading(plan);
        Gather gather = new Gather(job, plans);
        AtomicLong count = new AtomicLong();
        if (copy.option("format", "text").equals("binary")) {
            // Its header and trailer allow only one COPY.
            count.set(show(0, gather.answer(plan, "binary COPY has to come from one server"), true));
        } else if (plan.driver().isPresent()) {
            List<Integer> shards = plans.shardsOf(plan, plan.driver().get());
            try (View view = reads.open(plan, shards)) {
                String part = job.tokens(reads.textFor(plan, shards)).text();
                shards.forEach(shard -> count.addAndGet(show(shard, part, shard.equals(shards.get(0)))));
            }
        } else {
            RowFile rows = job.newFile();
            reads.pull(plan, rows);
            show(0, gather.query(rows.columns(), List.of()), true);
            rows.forEachBatch(
                    ROWS_AT_ONCE, batch -> count.addAndGet(show(0, gather.query(rows.columns(), batch), false)));
        }
        return statement -> statement.finish(new Completion("COPY", count.get()));
    }

    private long show(int shard, String query, boolean isStart) {
        job.enter(List.of(shard));
        return job.run(shard, outSql(query, isStart), Rows.SHOW).completion().rowCount();
    }

    private String outSql(String query, boolean isStart) {
        return "COPY (" + query + ") TO STDOUT" + copy.optionsSql(isStart ? "" : "header");
    }

    private void requireClient() {
        Refusal.unless(
                copy.isForClient(),
                "on shards, COPY takes STDIN or STDOUT, not a server's file or program; psql's \\copy reads and writes files");
    }
}
