package sqlrelay.federation.shard.run;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Statement.Rows;
import sqlrelay.daemons.session.Completion;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.plan.Refusal;
import sqlrelay.federation.shard.run.SessionObjects.Cursor;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Sql;

/**
 * SQL's cursors. One whose query works row by row is declared on each shard, and read from one after another. Any other is
 * on one shard, over rows brought there if need be.
 */
final class Cursors {
    private static final Cursor UNKNOWN = new Cursor(List.of(0), List.of(0));

    private final Job job;
    private final Plans plans;

    Cursors(Job job, Plans plans) {
        this.job = job;
        this.plans = plans;
    }

    Job.Ending declare(Span text) {
        Span head = text.sub(0, text.find("for") + 1);
        if (!head.contains("with", "hold") && !job.onLoop(job.transaction::isOpen)) {
            return job.leaveTo(0, job.sql, false, Set.of()); // For the server's error.
        }
        Plan plan = plans.of(text.after(head.size()));
        boolean scrolls = head.contains("scroll") && !head.contains("no", "scroll");
        Optional<List<Integer>> asWritten = plans.soleShard(plan)
                .map(List::of)
                .or(() -> plan.driver().filter(any -> !scrolls).map(driver -> plans.shardsOf(plan, driver)));
        List<Integer> shards = asWritten.orElse(List.of(0));
        Reads reads = new Reads(job, plans);
        reads.beginReading(plan);
        try (View view = reads.open(plan, asWritten.orElse(job.cluster.all()))) {
            String query =
                    asWritten.isPresent() ? plan.outline().text().text() : new Gather(job, plans).forCursor(plan);
            Outcome outcome =
                    job.run(shards, any -> head.text() + " " + query, Rows.SHOW).get(0);
            job.objects.cursors.put(text.name(1), new Cursor(shards, new ArrayList<>(shards)));
            return statement -> statement.finish(outcome);
        }
    }

    Job.Ending fetch(Span text) {
        Cursor cursor = job.objects.cursors.getOrDefault(text.lastName(), UNKNOWN);
        if (cursor.shards().size() == 1) {
            return job.leaveTo(cursor.shards().get(0), job.sql, false, Set.of());
        }
        long wanted = rowsWanted(text.sub(1, text.size() - (text.isAny(text.size() - 2, "from", "in") ? 2 : 1)));
        long count = 0;
        while (true) {
            int shard = cursor.unread().get(0);
            job.enter(List.of(shard));
            String sql = "%s %s FROM %s"
                    .formatted(
                            text.word(0), wanted == Long.MAX_VALUE ? "ALL" : wanted - count, Sql.name(text.lastName()));
            Completion fetched = job.run(shard, sql, Rows.SHOW).completion();
            count += fetched.rowCount();
            if (count == wanted || cursor.unread().size() == 1) {
                Completion total = new Completion(fetched.command(), count);
                return statement -> statement.finish(total);
            }
            cursor.unread().remove(0);
        }
    }

    Job.Ending close(Span text) {
        if (text.has(1, "all")) {
            closeElsewhere();
            return job.leaveTo(0, job.sql, false, Set.of());
        }
        List<Integer> shards =
                job.objects.cursors.getOrDefault(text.name(1), UNKNOWN).shards();
        job.objects.cursors.remove(text.name(1));
        job.enter(shards);
        Outcome outcome = job.run(shards, any -> job.sql, Rows.SHOW).get(0);
        return statement -> statement.finish(outcome);
    }

    /** Closes those on other shards than the first. */
    void closeElsewhere() {
        List<Integer> shards = job.objects.cursors.values().stream()
                .flatMap(cursor -> cursor.shards().stream())
                .filter(shard -> shard > 0)
                .distinct()
                .sorted()
                .toList();
        job.objects.cursors.clear();
        for (int shard : shards) {
            job.enter(List.of(shard));
            job.query(shard, "CLOSE ALL");
        }
    }

    /** The shard of a cursor's current row. */
    int shardOf(String name) {
        return job.objects.cursors.getOrDefault(name, UNKNOWN).unread().get(0);
    }

    private static long rowsWanted(Span direction) {
        Span count = direction.skipping("forward").skipping("next");
        if (count.isEmpty() || count.has(0, "all")) {
            return count.isEmpty() ? 1 : Long.MAX_VALUE;
        }
        boolean isCount = count.kind(0) == TokenKind.NUMBER && count.text().matches("[1-9]\\d{0,17}");
        Refusal.unless(isCount, "a cursor over several shards only moves forward, unless it is declared SCROLL");
        return Long.parseLong(count.text());
    }
}
