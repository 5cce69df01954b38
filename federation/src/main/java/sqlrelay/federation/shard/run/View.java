package sqlrelay.federation.shard.run;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.shard.cluster.Fence;
import sqlrelay.federation.shard.cluster.Transaction;

/**
 * The time for which a statement needs the shards to hold still. Closing it throws if a commit has gone ahead anyway.
 *
 * <p>A statement that locks rows may come to wait for the very commit that it holds off. It needs the hold only until it has
 * its snapshot on every shard, so while a commit waits, the servers are asked whether it has.
 */
final class View implements AutoCloseable {

    private static final long POLL_MILLIS = 10;
    private static final Duration PATIENCE_WHEN_STUCK = Duration.ofSeconds(1);

    /** A statement can wait for a row, or get its transaction an id, only once it has its snapshot. */
    private static final String PROGRESS = """
            SELECT pg_catalog.bool_or(locktype IN ('transactionid', 'tuple') AND (NOT granted OR %s)),
                   pg_catalog.bool_or(NOT granted)
            FROM pg_catalog.pg_locks WHERE pid = %s""";

    private final Job job;
    private final Fence.@Nullable Pass pass;
    private final List<CompletableFuture<Void>> overtakings;

    /** For each shard on which the statement is not known to have started, the query that tells. */
    private final Map<Integer, String> unstarted = new HashMap<>();

    private boolean isStuck;
    private volatile boolean isClosed;

    /** For a statement that reads one shard, or from snapshots that it has already. */
    View(Job job) {
        this(job, null, null);
    }

    /** @param turn its pass as a writer, which lasts as long as the statement */
    View(Job job, Fence.@Nullable Pass pass, Fence.@Nullable Pass turn) {
        this.job = job;
        this.pass = pass;
        overtakings = Stream.of(pass, turn)
                .filter(Objects::nonNull)
                .map(Fence.Pass::overtaken)
                .toList();
        requireNotOvertaken();
        overtakings.forEach(each -> each.thenRunAsync(() -> job.cancel(Transaction.overtaken()), job.loop()));
    }

    /** Lets commits go on as soon as the job's next statement, which locks rows, has started on all these shards. */
    void endOnceStarted(List<Integer> shards) {
        Fence.Pass held = pass;
        if (held == null) {
            return;
        }
        job.await(() -> Steps.all(
                        shards,
                        shard -> job.transaction
                                .member(shard)
                                .query("SELECT (pg_catalog.pg_current_xact_id_if_assigned() IS NULL)::pg_catalog.text,"
                                        + " pg_catalog.pg_backend_pid()")
                                .thenAccept(outcome -> {
                                    Row row = outcome.orThrow().rows().get(0);
                                    unstarted.put(shard, PROGRESS.formatted(row.text(0), row.text(1)));
                                }))
                .thenRun(() -> {
                    job.answered.clear();
                    pollLater(held);
                }));
    }

    @Override
    public void close() {
        isClosed = true;
        if (pass != null) {
            pass.close();
        }
        requireNotOvertaken();
    }

    private void requireNotOvertaken() {
        if (overtakings.stream().anyMatch(CompletableFuture::isDone)) {
            throw Transaction.overtaken();
        }
    }

    private void pollLater(Fence.Pass held) {
        job.loop().schedule(() -> poll(held), POLL_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void poll(Fence.Pass held) {
        unstarted.keySet().removeAll(job.answered);
        if (isClosed || unstarted.isEmpty()) {
            held.close();
        } else if (held.delayCaused().isZero()) {
            pollLater(held);
        } else {
            List<CompletableFuture<Boolean>> waits =
                    List.copyOf(unstarted.keySet()).stream().map(this::mayWait).toList();
            CompletableFuture.allOf(waits.toArray(CompletableFuture[]::new)).thenRun(() -> {
                isStuck |= waits.stream().anyMatch(CompletableFuture::join);
                unstarted.keySet().removeAll(job.answered);
                if (unstarted.isEmpty()) {
                    held.close();
                } else if (isStuck && held.delayCaused().compareTo(PATIENCE_WHEN_STUCK) > 0) {
                    held.giveWay();
                } else {
                    pollLater(held);
                }
            });
        }
    }

    /** Notes whether the statement has started on a shard, and tells whether it may be waiting for a lock there. */
    private CompletableFuture<Boolean> mayWait(int shard) {
        return job.cluster
                .besidePool(shard)
                .map(server -> server.run(Objects.requireNonNull(unstarted.get(shard)))
                        .thenApplyAsync(
                                rows -> {
                                    if ("t".equals(rows.get(0)[0])) {
                                        unstarted.remove(shard);
                                    }
                                    return "t".equals(rows.get(0)[1]);
                                },
                                job.loop())
                        .exceptionallyAsync(unknown -> true, job.loop()))
                .orElseGet(() -> CompletableFuture.completedFuture(true));
    }
}
