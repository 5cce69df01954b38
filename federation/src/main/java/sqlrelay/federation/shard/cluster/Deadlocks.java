package sqlrelay.federation.shard.cluster;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

    /** Each process, with all that it waits for, directly or not. */
    private static final String WAITS = """
            WITH RECURSIVE waits (waiter, blocker) AS (
                SELECT pid, pg_catalog.unnest(pg_catalog.pg_blocking_pids(pid)) FROM pg_catalog.unnest(ARRAY[%s]) pid
                UNION SELECT waiter, pg_catalog.unnest(pg_catalog.pg_blocking_pids(blocker)) FROM waits)
            SELECT waiter, blocker FROM waits""";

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
        List<Suspect> newestFirst = suspects.stream()
                .filter(suspect -> suspect.startedAt - limit <= 0)
                .sorted(Comparator.comparingLong(suspect -> limit - suspect.startedAt))
                .toList();
        Map<Suspect, Set<Suspect>> waits = new HashMap<>();
        Steps.all(cluster.all(), shard -> ask(shard, newestFirst, waits))
                .whenCompleteAsync(
                        (asked, unanswered) -> {
                            // The shards answered at different instants. Only who stood still throughout still waits.
                            waits.keySet().retainAll(suspects);
                            for (Suspect suspect : newestFirst) {
                                if (waitsForItself(suspect, waits)) {
                                    waits.remove(suspect);
                                    suspect.stop.run();
                                }
                            }
                            isLookDue.set(false);
                            lookLater();
                        },
                        loop);
    }

    private CompletableFuture<?> ask(int shard, List<Suspect> slow, Map<Suspect, Set<Suspect>> waits) {
        Map<String, Suspect> owners = new HashMap<>();
        for (Suspect suspect : slow) {
            String process = suspect.processes.get(shard);
            if (process != null) {
                owners.put(process, suspect);
            }
        }
        return cluster.besidePool(shard)
                .filter(any -> owners.size() > 1)
                .map(server -> server.run(WAITS.formatted(String.join(", ", owners.keySet())))
                        .thenAcceptAsync(rows -> note(rows, owners, waits), loop))
                .orElseGet(Steps::done);
    }

    private static void note(List<String[]> rows, Map<String, Suspect> owners, Map<Suspect, Set<Suspect>> waits) {
        // A circle within one shard is its server's, which may undo it by reordering a queue.
        Set<String> circling = new HashSet<>();
        rows.stream().filter(row -> row[0].equals(row[1])).forEach(row -> circling.add(row[0]));
        for (String[] row : rows) {
            Suspect blocker = owners.get(row[1]);
            if (blocker != null && !circling.contains(row[0])) {
                waits.computeIfAbsent(Objects.requireNonNull(owners.get(row[0])), any -> new HashSet<>())
                        .add(blocker);
            }
        }
    }

    private static boolean waitsForItself(Suspect suspect, Map<Suspect, Set<Suspect>> waits) {
        Set<Suspect> reached = new HashSet<>();
        for (Deque<Suspect> next = new ArrayDeque<>(List.of(suspect)); !next.isEmpty(); ) {
            waits.getOrDefault(next.pop(), Set.of()).stream()
                    .filter(reached::add)
                    .forEach(next::add);
        }
        return reached.contains(suspect);
    }
}
