package sqlrelay.federation.shard.run;

import java.util.List;
import java.util.function.Function;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Statement.Rows;
import sqlrelay.daemons.session.Completion;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.plan.Refusal;
import sqlrelay.federation.shard.sql.Use;
import sqlrelay.federation.shard.sql.Write;

/** Runs an UPDATE or DELETE that no one shard can, as it stands. */
final class Changes {
    private final Job job;
    private final Plans plans;

    Changes(Job job, Plans plans) {
        this.job = job;
        this.plans = plans;
    }

    Job.Ending run(Plan written) {
        Spread spread = written.tables().spread(writeOf(written).target());
        Function<Plan, List<Use>> strangers = plan ->
                spread == Spread.SHARDED ? plan.strangersTo(writeOf(plan).target()) : plan.uses(Spread.SHARDED);
        boolean gathers = !strangers.apply(written).isEmpty();
        List<Integer> shards = spread == Spread.SHARDED
                ? plans.shardsOf(written, writeOf(written).target())
                : List.of(0);
        if (spread == Spread.SHARDED) {
            SystemColumns.checkWrite(written, writeOf(written), shards.size() > 1);
        }
        // One view serves for what it fetches and for the rows that it then finds, so no commit comes between.
        Reads reads = new Reads(job, plans);
        try (View view = gathers ? reads.openToReread(written) : reads.openToWrite(written, shards)) {
            return run(new Gather(job, plans).forWrite(written, strangers), spread, shards, view);
        }
    }

    private Job.Ending run(Plan plan, Spread spread, List<Integer> shards, View view) {
        Write write = writeOf(plan);
        if (spread == Spread.FIRST) {
            job.enterToWrite(shards, plan.written());
            view.endOnceStarted(shards);
            Outcome outcome = job.run(0, job.textOf(plan.outline().text()), Rows.SHOW);
            return statement -> statement.finish(outcome);
        }
        if (spread == Spread.COPIED) {
            RowFile returned = job.newFile();
            job.enter(job.cluster.all());
            view.endOnceStarted(shards);
            long count = new CopiedWrites(job, plan).run(plan.outline().text().text(), returned);
            return Answer.of(job, plans, returned, new Completion(write.verb().name(), count));
        }
        Relation table = plan.tables().get(write.target());
        if (plan.callsNeedFirst() || write.assignments().stream().anyMatch(each -> plan.drawsOnFirst(table, each))) {
            throw Refusal.because("an " + write.verb() + " of the sharded table " + table
                    + " can't use a sequence, or a function that needs the first shard");
        }
        job.enterToWrite(shards, plan.written());
        String sql = new Reads(job, plans).textFor(plan, shards);
        view.endOnceStarted(shards);
        if (write.assignments().stream().anyMatch(assignment -> Plan.changesKey(write, table, assignment))) {
            // The check may wait for DDL, and a row must then move with the columns that it has gained.
            job.check(job.tokens(sql));
            plans.reload(false);
            Plan timed = plans.of(job.tokens(sql));
            return new Moves(job, plans, timed, writeOf(timed)).run(shards);
        }
        Completion total = Reads.total(job.run(shards, any -> sql, Rows.SHOW));
        return statement -> statement.finish(total);
    }

    private static Write writeOf(Plan plan) {
        return plan.outline().write().orElseThrow();
    }
}
