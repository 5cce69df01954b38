package sqlrelay.federation.shard.run;

import java.util.List;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Statement.Rows;
import sqlrelay.daemons.session.Completion;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.cluster.Fence;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.plan.Refusal;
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
        Plan plan = new Gather(job, plans)
                .forWrite(
                        written,
                        each -> spread == Spread.SHARDED
                                ? each.strangersTo(writeOf(each).target())
                                : each.uses(Spread.SHARDED));
        Write write = writeOf(plan);
        if (spread == Spread.FIRST) {
            job.enterToWrite(List.of(0), plan.written());
            Outcome outcome = job.run(0, job.textOf(plan.outline().text()), Rows.SHOW);
            return statement -> statement.finish(outcome);
        }
        if (spread == Spread.COPIED) {
            RowFile returned = job.newFile();
            long count = new CopiedWrites(job, plan).run(plan.outline().text().text(), returned);
            return Answer.of(job, returned, new Completion(write.verb().name(), count));
        }
        Relation table = plan.tables().get(write.target());
        if (plan.callsNeedFirst() || write.assignments().stream().anyMatch(each -> plan.drawsOnFirst(table, each))) {
            throw Refusal.because("an " + write.verb() + " of the sharded table " + table
                    + " can't use a sequence, or a function that needs the first shard");
        }
        List<Integer> shards = plans.shardsOf(plan, write.target());
        job.enterToWrite(shards, plan.written());
        String sql = Clock.fixed(job, plan, shards);
        if (write.assignments().stream().anyMatch(assignment -> Plan.changesKey(write, table, assignment))) {
            Plan timed = plans.of(job.tokens(sql));
            return new Moves(job, timed, writeOf(timed)).run(shards);
        }
        awaitTurn(job, plan, shards);
        Completion total = Reads.total(job.run(shards, any -> sql, Rows.SHOW));
        return statement -> statement.finish(total);
    }

    /** For a write that is about to find its rows on all these shards at once. */
    static void awaitTurn(Job job, Plan plan, List<Integer> shards) {
        if (shards.size() > 1) {
            job.await(() -> job.transaction.pass(Fence.Kind.WRITER, plan.written(), shards));
        }
    }

    private static Write writeOf(Plan plan) {
        return plan.outline().write().orElseThrow();
    }
}
