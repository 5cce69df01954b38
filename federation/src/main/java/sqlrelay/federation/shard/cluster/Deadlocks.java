package sqlrelay.federation.shard.cluster;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.Steps;

/**
 * Ends the deadlocks that no server sees, because they run through several shards. While the statements of two transactions
 * on several shards are slow, it asks the servers who waits for whom. Any thread may call it.
 */
final class Deadlocks {
    private static final long SLOW_MILLIS = 100;

    /** One statement of a transaction on several shards. */
    static final class Suspect {
        private final long startedAt = System.nanoTime();
        private final Map<Integer, String> processes;
        private final Runnable stop;

        /**
         * @param processes the id of its transaction's server process on each shard; any thread may read it
         * @param stop called on another thread, perhaps just after the statement has ended
         */
        Suspect(Map<Integer, String> processes, Runnable stop) {
            this.processes = processes;
            this.stop = stop;
        }
    }

    private final Cluster cluster;
    private final ScheduledExecutorService loop;
    private final Set<Suspect> suspects = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean isLookDue = new AtomicBoolean();

    Deadlocks(Cluster cluster, ScheduledExecutorService loop) {
        this.cluster = cluster;
        this.loop = loop;
    }

    static RelayError error() {
        return new RelayError(
                        ErrorKind.DATABASE,
                        "deadlock detected",
                        "Transactions wait for each other's locks on different shards.",
                        "Roll back, and try again.")
                .withCodes("40P01", 0);
    }

    void watch(Suspect suspect) {
        suspects.add(suspect);
        lookLater();
    }

    void forget(Suspect suspect) {
        suspects.remove(suspect);
    }

    private void lookLater() {
        if (suspects.size() > 1 && isLookDue.compareAndSet(false, true)) {
            loop.schedule(this::look, SLOW_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void look() {
        long limit = System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(SLOW_MILLIS);
        List<Suspect> oldestFirst = suspects.stream()
                .filter(suspect -> suspect.startedAt - limit <= 0)
                .sorted(Comparator.comparingLong(suspect -> suspect.startedAt - limit))
                .toList();
        WaitGraph<Suspect> graph = new WaitGraph<>();
        // The shards answer at different instants. Only who stood still throughout still waits.
        Steps.all(cluster.all(), shard -> ask(shard, oldestFirst, graph))
                .handleAsync(
                        (asked, unanswered) -> graph.victims(
                                oldestFirst.stream().filter(suspects::contains).toList()),
                        cluster.workers())
                .thenAccept(victims -> victims.forEach(victim -> victim.stop.run()))
                .whenComplete((done, failure) -> {
                    isLookDue.set(false);
                    lookLater();
                });
    }

    private CompletableFuture<?> ask(int shard, List<Suspect> slow, WaitGraph<Suspect> graph) {
        Map<String, Suspect> owners = new HashMap<>();
        for (Suspect suspect : slow) {
            String process = suspect.processes.get(shard);
            if (process != null) {
                owners.put(process, suspect);
            }
        }
        return cluster.besidePool(shard)
                .filter(any -> owners.size() > 1)
                .map(server ->
                        server.run(WaitGraph.QUERY).thenAcceptAsync(rows -> graph.add(owners, rows), cluster.workers()))
                .orElseGet(Steps::done);
    }
}
