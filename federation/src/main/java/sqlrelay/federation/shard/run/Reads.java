package sqlrelay.federation.shard.run;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Statement.Rows;
import sqlrelay.daemons.session.Completion;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.cluster.Fence;
import sqlrelay.federation.shard.cluster.Transaction;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.plan.Refusal;
import sqlrelay.federation.shard.sql.Use;

/**
 * Answers queries. One that works row by row runs on each shard as it stands. Others go to the planner, and what that
 * refuses runs on the first shard, over rows brought there.
 */
final class Reads {
    private final Job job;
    private final Plans plans;

    Reads(Job job, Plans plans) {
        this.job = job;
        this.plans = plans;
    }

    /** For a query that no one shard can answer. */
    Job.Ending show(Plan plan) {
        beginReading(plan);
        Optional<Use> driver = plan.driver();
        if (driver.isPresent()) {
            List<Integer> shards = plans.shardsOf(plan, driver.get());
            try (View view = open(plan, shards)) {
                String sql = textFor(plan, shards);
                if (plan.outline().locksRows()) {
                    view.endOnceStarted(shards);
                }
                Completion total = total(job.run(shards, any -> sql, Rows.SHOW));
                return statement -> statement.finish(total);
            }
        }
        try (View view = open(plan, job.cluster.all())) {
            Answer answer = new Answer(job, plans);
            answer.adoptColumns();
            if (readsBytes(plan)) {
                answer.expectBytes();
            }
            return combine(plan, answer);
        }
    }

    private static boolean readsBytes(Plan plan) {
        return plan.outline().uses().stream()
                .flatMap(use -> plan.tables().of(use).stream())
                .flatMap(table -> table.columns().stream())
                .anyMatch(column -> column.looseType().equals("bytea"));
    }

    /** For a query that the first shard has found valid, so an error in its names comes from taking it apart. */
    private Job.Ending combine(Plan plan, Answer answer) {
        try {
            Optional<RelayError> refusal =
                    new Planned(job, plans).pull(plan.outline().text().text(), plan, answer);
            if (refusal.isEmpty()) {
                return answer.end(new Completion("SELECT", answer.count()));
            }
            Outcome outcome = job.run(
                    0, new Gather(job, plans).forFirst(plan, refusal.get().getMessage()), Rows.SHOW);
            return statement -> statement.finish(outcome);
        } catch (RelayError error) {
            Refusal.when(
                    error.sqlState().equals("42803"),
                    "across shards, this query's GROUP BY must also list the columns that depend on a primary key");
            throw error;
        }
    }

    Job.Ending explain(String sql, Plan plan) {
        beginReading(plan);
        try (View view = open(plan, job.cluster.all())) {
            Answer answer = new Answer(job, plans);
            new Planned(job, plans).pull(sql, plan, answer).ifPresent(refusal -> {
                throw refusal;
            });
            return answer.end(new Completion("EXPLAIN", -1));
        }
    }

    /** Hands any query's rows to the job, which must be atomic. */
    void pull(Plan plan, Feed.Taker taker) {
        String sql = plan.outline().text().text();
        Optional<Integer> sole = plans.soleShard(plan);
        Optional<Use> driver = plan.driver();
        List<Integer> shards = sole.map(List::of)
                .or(() -> driver.map(use -> plans.shardsOf(plan, use)))
                .orElse(job.cluster.all());
        try (View view = open(plan, shards)) {
            if (sole.isPresent() || driver.isPresent()) {
                String part = textFor(plan, shards);
                if (plan.outline().locksRows()) {
                    view.endOnceStarted(shards);
                }
                shards.forEach(shard -> job.pull(shard, part, taker));
            } else {
                new Planned(job, plans)
                        .pull(sql, plan, taker)
                        .ifPresent(refusal ->
                                job.pull(0, new Gather(job, plans).forFirst(plan, refusal.getMessage()), taker));
            }
        }
    }

    /** A statement that each of these shards runs for its own rows, with what they must agree on written in. */
    String textFor(Plan plan, List<Integer> shards) {
        Plan settled = shards.size() == 1 ? plan : new Gather(job, plans).settled(plan, shards.get(0));
        return Clock.fixed(job, settled, shards);
    }

    void beginReading(Plan plan) {
        boolean onlyReads = !plan.mayWrite() && !plan.outline().locksRows();
        job.doOnLoop(() -> {
            if (onlyReads) {
                job.transaction.readAtomically(job.statement);
            }
            job.statement.makeAtomic();
        });
    }

    /** Until it is closed, these shards show each commit of this relay's wholly or not at all. */
    View open(Plan plan, List<Integer> shards) {
        if (shards.size() > 1 && plan.driver().isPresent()) {
            SystemColumns.checkQuery(plan);
        }
        return open(plan, shards, Fence.Kind.READER, true);
    }

    /** For a write that fetches nothing first, and so needs no right to select from its tables. */
    View openToWrite(Plan plan, List<Integer> shards) {
        return open(plan, shards, Fence.Kind.READER, false);
    }

    /** Until it is closed, no commit of this relay's changes the plan's tables, however often they are read. */
    View openToReread(Plan plan) {
        return open(plan, job.cluster.all(), Fence.Kind.REREADER, true);
    }

    private View open(Plan plan, List<Integer> shards, Fence.Kind kind, boolean locksTables) {
        Transaction transaction = job.transaction;
        List<Relation> tables = plan.outline().uses().stream()
                .flatMap(use -> plan.tables().of(use).stream())
                .distinct()
                .toList();
        Set<Long> ids = fenced(plan, tables);
        Set<Long> locked = plan.outline().locksRows() ? ids : plan.written();
        boolean takesTurn = shards.size() > 1 && !locked.isEmpty();
        if (takesTurn) {
            job.await(() -> transaction.queueToWrite(locked));
        }
        job.await(() -> transaction.enter(shards));
        if (plan.mayWrite() && plan.outline().writes().isEmpty()) {
            job.doOnLoop(() -> transaction.noteWrite(shards, Set.of()));
        }
        if (shards.size() > 1 && locksTables) {
            shards.forEach(shard -> lock(shard, tables));
        }
        Fence.Pass turn = takesTurn ? job.await(() -> transaction.pass(Fence.Kind.WRITER, locked, shards)) : null;
        job.await(() -> transaction.takeSnapshots(shards, ids));
        if (shards.size() == 1 || job.onLoop(transaction::keepsSnapshot)) {
            return new View(job);
        }
        return new View(job, job.await(() -> transaction.pass(kind, ids, shards)), turn);
    }

    static Completion total(List<Outcome> outcomes) {
        return new Completion(
                outcomes.get(0).completion().command(),
                outcomes.stream()
                        .mapToLong(outcome -> outcome.completion().rowCount())
                        .sum());
    }

    private static Set<Long> fenced(Plan plan, List<Relation> tables) {
        // Through a view of reference tables it may read any of those.
        if (tables.stream().anyMatch(table -> table.isView() && table.spread() == Spread.COPIED)) {
            return Fence.ALL;
        }
        Set<Long> ids = tables.stream().map(Relation::root).collect(Collectors.toCollection(HashSet::new));
        if (plan.callsNeedFirst() || !plan.uses(Spread.FIRST).isEmpty()) {
            ids.add(Fence.UNLISTED);
        }
        return ids;
    }

    /** Locks come in the order in which DDL takes them, and before the fence, where a wait would hold up that DDL's commit. */
    private void lock(int shard, List<Relation> tables) {
        String names = tables.stream()
                .filter(table -> table.isTable() && (shard == 0 || table.spread() != Spread.FIRST))
                .map(Relation::sql)
                .collect(Collectors.joining(", "));
        if (!names.isEmpty()) {
            job.query(shard, "LOCK TABLE " + names + " IN ACCESS SHARE MODE");
        }
    }
}
