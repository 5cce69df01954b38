package sqlrelay.federation.shard.cluster;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.pool.Occupancy;
import sqlrelay.daemons.session.Client;

/**
 * Ends the deadlocks that no server sees, because they run through several shards or their pools. While statements of
 * transactions on several shards are slow, it asks the servers who waits for whom. Any thread may call it.
 */
final class Deadlocks {
    private static final long SLOW_MILLIS = 100;

    /** One statement of a transaction on several shards. */
    static final class Suspect {
        private final long startedAt = System.nanoTime();
        private final Client client;
        private final Map<Integer, String> processes;
        private final Consumer<RelayError> stop;

        /**
         * @param processes the id of its transaction's server process on each shard; any thread may read it
         * @param stop called on another thread, perhaps just after the statement has ended
         */
        Suspect(Client client, Map<Integer, String> processes, Consumer<RelayError> stop) {
            this.client = client;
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

    void watch(Suspect suspect) {
        suspects.add(suspect);
        lookLater();
    }

    void forget(Suspect suspect) {
        suspects.remove(suspect);
    }

    private void lookLater() {
        if (!suspects.isEmpty() && isLookDue.compareAndSet(false, true)) {
            loop.schedule(this::look, SLOW_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void look() {
        // Nothing tells of the end of a SET or a description.
        suspects.removeIf(suspect -> suspect.client.activity() == Client.Activity.IDLE_IN_TRANSACTION);
        long limit = System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(SLOW_MILLIS);
        List<Suspect> oldestFirst = suspects.stream()
                .filter(suspect -> suspect.startedAt - limit <= 0)
                .sorted(Comparator.comparingLong(suspect -> suspect.startedAt - limit))
                .toList();
        Map<Integer, Occupancy> pools = oldestFirst.isEmpty() ? Map.of() : occupancies();
        boolean mayBeJammed = !pools.isEmpty()
                && (!cluster.seats().wishing().isEmpty()
                        || pools.values().stream()
                                .anyMatch(pool -> !pool.starved().isEmpty()));
        Map<Integer, List<String[]>> answers = new ConcurrentHashMap<>();
        Steps.all(
                        cluster.all(),
                        shard -> cluster.besidePool(shard)
                                .filter(any -> mayBeJammed
                                        || owners(shard, oldestFirst).size() > 1)
                                .map(server -> server.run(WaitGraph.QUERY).thenAccept(rows -> answers.put(shard, rows)))
                                .orElseGet(Steps::done))
                .handleAsync(
                        (asked, unanswered) -> {
                            // The shards answer at different instants. Only who stood still throughout still waits.
                            List<Suspect> still = oldestFirst.stream()
                                    .filter(suspects::contains)
                                    .toList();
                            if (!endLockWaits(still, answers) && mayBeJammed) {
                                endJam(still, pools, answers);
                            }
                            return null;
                        },
                        cluster.workers())
                .whenComplete((done, failure) -> {
                    isLookDue.set(false);
                    lookLater();
                });
    }

    private boolean endLockWaits(List<Suspect> oldestFirst, Map<Integer, List<String[]>> answers) {
        WaitGraph<Suspect> graph = new WaitGraph<>();
        answers.forEach((shard, rows) -> graph.add(owners(shard, oldestFirst), rows));
        List<Suspect> victims = graph.victims(oldestFirst);
        victims.forEach(victim -> victim.stop.accept(
                error("Transactions wait for each other's locks on different shards.", "Roll back, and try again.")));
        return !victims.isEmpty();
    }

    /** A pool may have the connection that a seat is denied for, so nobody fails while a cause waits only for a seat. */
    private void endJam(
            List<Suspect> oldestFirst, Map<Integer, Occupancy> before, Map<Integer, List<String[]>> answers) {
        Jam jam = new Jam();
        occupancies()
                .forEach((shard, after) -> jam.add(
                        Objects.requireNonNull(before.get(shard)), answers.getOrDefault(shard, List.of()), after));
        Seats seats = cluster.seats();
        Set<Object> causes = jam.causes(seats.seated(), seats.wishing(), seats::deniedAmong);
        if (!seats.waive(causes)) {
            oldestFirst.stream()
                    .filter(suspect -> causes.contains(suspect.client))
                    .reduce((older, newer) -> newer)
                    .ifPresent(victim -> victim.stop.accept(error(
                            "The transaction needs a connection to another shard, and all who have one wait for it.",
                            "Roll back, and try again. If this is frequent, raise the shards' maxconnections.")));
        }
    }

    private Map<Integer, Occupancy> occupancies() {
        Map<Integer, Occupancy> pools = new HashMap<>();
        for (int shard : cluster.all()) {
            cluster.destinations().get(shard).occupancy().ifPresent(pool -> pools.put(shard, pool));
        }
        return pools;
    }

    private static Map<String, Suspect> owners(int shard, List<Suspect> slow) {
        Map<String, Suspect> owners = new HashMap<>();
        for (Suspect suspect : slow) {
            String process = suspect.processes.get(shard);
            if (process != null) {
                owners.put(process, suspect);
            }
        }
        return owners;
    }

    private static RelayError error(String detail, String hint) {
        return new RelayError(ErrorKind.DATABASE, "deadlock detected", detail, hint).withCodes("40P01", 0);
    }
}
