package sqlrelay.daemons.topology;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What clients on every loop share in order to read from replicas.
 *
 * <p>Time is counted in ticks. A tick ends just before the primary is asked for its position, so that position covers
 * all that any client wrote or saw during the tick. A client thus notes a tick, which is free, and never a position,
 * which would cost a query.
 */
final class Replicas {
    /** A read that waits for a replica to reach a tick. Its client may stop waiting at any time. */
    static final class Waiter {
        final Replica replica;
        final long tick;
        final Runnable wake;
        volatile boolean over;

        Waiter(Replica replica, long tick, Runnable wake) {
            this.replica = replica;
            this.tick = tick;
            this.wake = wake;
        }
    }

    private final AtomicLong tick = new AtomicLong(1);
    private final Map<String, AtomicLong> watermarks = new ConcurrentHashMap<>();
    private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
    private final Runnable hurry;
    private volatile List<Replica> all = List.of();

    /** @param hurry has the servers asked now, for the waiters' sake */
    Replicas(Runnable hurry) {
        this.hurry = hurry;
    }

    long tick() {
        return tick.get();
    }

    long endTick() {
        return tick.getAndIncrement();
    }

    /** The last tick in which this login may have written. */
    AtomicLong watermarkOf(String login) {
        return watermarks.computeIfAbsent(login, absent -> new AtomicLong());
    }

    List<Replica> all() {
        return all;
    }

    void setAll(List<Replica> current) {
        all = current;
    }

    /** The next in a rotation that is weighted by metric, less the reads that each has yet to answer. */
    synchronized @Nullable Replica next(Predicate<Replica> eligible) {
        List<Replica> candidates = all.stream().filter(eligible).toList();
        double metrics = candidates.stream()
                .mapToInt(replica -> replica.server.config().metric())
                .sum();
        Replica chosen = null;
        double[] weights = new double[candidates.size()];
        double total = 0;
        for (int index = 0; index < weights.length; index++) {
            Replica replica = candidates.get(index);
            double share = replica.server.config().metric() / metrics;
            weights[index] = share / (1 + Math.max(0, replica.readsUnderWay.sum()) / share);
            total += weights[index];
        }
        for (int index = 0; index < weights.length; index++) {
            Replica replica = candidates.get(index);
            replica.credit += weights[index] / total;
            if (chosen == null || replica.credit > chosen.credit) {
                chosen = replica;
            }
        }
        if (chosen != null) {
            chosen.credit--;
        }
        return chosen;
    }

    void add(Waiter waiter) {
        waiters.add(waiter);
        hurry.run();
    }

    /** Wakes those whose wait is over, and returns the rest. */
    List<Waiter> wakeWaiters() {
        waiters.removeIf(waiter -> {
            boolean due = waiter.replica.caughtUp >= waiter.tick || !waiter.replica.admitted;
            if (due && !waiter.over) {
                waiter.wake.run();
            }
            return due || waiter.over;
        });
        return List.copyOf(waiters);
    }
}
