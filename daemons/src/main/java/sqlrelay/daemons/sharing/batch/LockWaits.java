package sqlrelay.daemons.sharing.batch;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.sharing.NativeConnection;
import sqlrelay.daemons.sharing.watch.ServerMonitor;
import sqlrelay.daemons.sharing.watch.ServerMonitor.Locks;

/**
 * Keeps the readers of a locked table from taking the whole pool.
 *
 * <p>When a read stalls, the tables that it names are suspect: their reads leave the batches and get at most half of the
 * pool. The server is then asked who really waits for a lock. A quarter of the pool may go on waiting there; other reads
 * like those wait here, without a connection, until the lock is gone.
 */
final class LockWaits<C extends NativeConnection> {
    private static final long ASK_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** Reads of one kind name the same tables. */
    private record Kind(String fingerprint, Object context, Set<String> tables) {
        static Kind of(BatchedRead<?> read) {
            return new Kind(read.facts.fingerprint(), read.context(), read.facts.relations());
        }
    }

    private final EventLoop loop;
    private final ServerMonitor<?> monitor;
    private final IntSupplier poolShare;
    private final Batcher<C, ?> batcher;
    private final Set<String> suspectTables = new HashSet<>();

    /** For each kind of read that is known to block, the locked table. */
    private final Map<Kind, String> lockedTables = new HashMap<>();

    private final Set<BatchedRead<C>> blocked = new LinkedHashSet<>();
    private final Set<BatchedRead<C>> suspectsWaiting = new LinkedHashSet<>();
    private final Set<BatchedRead<C>> suspectsAdmitted = new HashSet<>();
    private long askAfterNanos = System.nanoTime();
    private boolean asking;

    LockWaits(EventLoop loop, ServerMonitor<?> monitor, IntSupplier poolShare, Batcher<C, ?> batcher) {
        this.loop = loop;
        this.monitor = monitor;
        this.poolShare = poolShare;
        this.batcher = batcher;
    }

    boolean isCalm() {
        return suspectTables.isEmpty();
    }

    boolean suspects(BatchedRead<C> read) {
        return !isCalm() && !Collections.disjoint(suspectTables, read.facts.relations());
    }

    /** Keeps the read here, to be routed again later, if it must not take a connection now. */
    boolean holdsBack(BatchedRead<C> read) {
        if (!suspects(read)) {
            return false;
        }
        suspectsAdmitted.remove(read);
        if (lockedTables.containsKey(Kind.of(read))) {
            blocked.add(read);
        } else if (hasRoomForSuspect()) {
            suspectsAdmitted.add(read);
            return false;
        } else {
            suspectsWaiting.add(read);
        }
        return true;
    }

    void onSurprise(Lane<C> lane) {
        BatchedRead<C> head = lane.head();
        if (head != null && suspectTables.addAll(head.facts.relations())) {
            batcher.rerouteSuspects();
        }
    }

    void onEnded(BatchedRead<C> read) {
        if (!isCalm()) {
            blocked.remove(read);
            suspectsWaiting.remove(read);
            if (suspectsAdmitted.remove(read) && !suspectsWaiting.isEmpty()) {
                loop.execute(this::admitSuspects);
            }
        }
    }

    /** Slow reads are left alone for as long as nobody needs their connections. */
    void review(List<Lane<C>> lanes, long now) {
        boolean worthAsking =
                !isCalm() || (batcher.isPoolContended() && lanes.stream().anyMatch(this::isSilent));
        if (worthAsking && !asking && now - askAfterNanos >= 0) {
            asking = true;
            Map<Lane<C>, @Nullable BatchedRead<C>> silent = new HashMap<>();
            lanes.stream().filter(this::isSilent).forEach(lane -> silent.put(lane, lane.head()));
            monitor.locks()
                    .exceptionally(failure -> new Locks(Map.of(), Set.of(), Map.of()))
                    .thenAcceptAsync(locks -> onLocks(silent, locks), loop);
        }
    }

    private boolean isSilent(Lane<C> lane) {
        BatchedRead<C> head = lane.head();
        return lane.isStalled() && head != null && !head.delivering;
    }

    private void onLocks(Map<Lane<C>, @Nullable BatchedRead<C>> silent, Locks locks) {
        asking = false;
        askAfterNanos = System.nanoTime() + ASK_EVERY_NANOS;
        lockedTables.values().retainAll(locks.exclusive());
        List<Lane<C>> waitingLanes = new ArrayList<>();
        silent.forEach((lane, read) -> {
            String table = locks.awaited().get(lane.processId());
            if (read != null
                    && lane.head() == read
                    && isSilent(lane)
                    && table != null
                    && locks.exclusive().contains(table)) {
                lockedTables.put(Kind.of(read), table);
                suspectsAdmitted.remove(read);
                if (!read.facts.relations().isEmpty()) {
                    waitingLanes.add(lane);
                }
            }
        });
        suspectTables.clear();
        lockedTables.keySet().forEach(kind -> suspectTables.addAll(kind.tables()));

        batcher.rerouteSuspects();
        waitingLanes.stream().skip(poolShare.getAsInt() / 4).forEach(Lane::evictHead);
        reviewHeld(locks.defaultTimeouts());
    }

    private void reviewHeld(Map<String, String> defaultTimeouts) {
        long now = System.nanoTime();
        for (BatchedRead<C> read : List.copyOf(blocked)) {
            RelayError timeout = read.lockWaitExpired(defaultTimeouts, now);
            if (read.isEnded() || !lockedTables.containsKey(Kind.of(read))) {
                blocked.remove(read);
                batcher.route(read);
            } else if (timeout != null) {
                read.refuse(timeout);
            }
        }
        List<BatchedRead<C>> waiting = List.copyOf(suspectsWaiting);
        suspectsWaiting.clear();
        suspectsAdmitted.removeIf(read -> read.isEnded() || !suspects(read));
        waiting.forEach(batcher::route);
    }

    private boolean hasRoomForSuspect() {
        return suspectsAdmitted.size() + batcher.lanesBeingCancelled() < Math.max(1, poolShare.getAsInt() / 2);
    }

    private void admitSuspects() {
        while (hasRoomForSuspect() && !suspectsWaiting.isEmpty()) {
            BatchedRead<C> next = suspectsWaiting.iterator().next();
            suspectsWaiting.remove(next);
            batcher.route(next);
        }
    }
}
