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
    /** Reads of one kind name the same tables. */
    private record Kind(String fingerprint, Object context, Set<String> tables) {
        static Kind of(BatchedRead<?> read) {
            return new Kind(read.facts.fingerprint(), read.context(), read.facts.relations());
        }
    }

    private final EventLoop loop;
    private final ServerMonitor<?> monitor;
    private final LockRation ration;
    private final Batcher<C, ?> batcher;
    private final Set<String> suspectTables = new HashSet<>();

    /** For each kind of read that is known to block, the locked table. */
    private final Map<Kind, String> lockedTables = new HashMap<>();

    private final Set<BatchedRead<C>> blocked = new LinkedHashSet<>();
    private final Set<BatchedRead<C>> suspectsWaiting = new LinkedHashSet<>();

    /** The suspects that the ration has admitted or queued. */
    private final Set<BatchedRead<C>> rationed = new HashSet<>();

    /** Those that have a place to wait in the server, where they get their turn between one lock and the next. */
    private final Set<BatchedRead<C>> placed = new HashSet<>();

    private boolean asking;

    LockWaits(EventLoop loop, ServerMonitor<?> monitor, LockRation ration, Batcher<C, ?> batcher) {
        this.loop = loop;
        this.monitor = monitor;
        this.ration = ration;
        this.batcher = batcher;
    }

    boolean isCalm() {
        return suspectTables.isEmpty();
    }

    boolean suspects(BatchedRead<C> read) {
        return !isCalm() && !Collections.disjoint(suspectTables, read.facts.relations());
    }

    /** For a read that waits for the pool: whether it is no suspect, or has its ration. */
    boolean keepsItsTurn(BatchedRead<C> read) {
        return !suspects(read) || (isBlocked(read) ? placed : rationed).contains(read);
    }

    /** Keeps the read here, to be routed again later, if it must not take a connection now. */
    boolean holdsBack(BatchedRead<C> read) {
        if (!suspects(read)) {
            return false;
        }
        if (isBlocked(read)) {
            dismiss(read);
            if (place(read)) {
                return false;
            }
            blocked.add(read);
        } else {
            rationed.add(read);
            if (ration.admit(read, () -> onTurn(read))) {
                return false;
            }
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
            unplace(read);
            suspectsWaiting.remove(read);
            dismiss(read);
        }
    }

    /** Slow reads are left alone for as long as nobody needs their connections. */
    void review(List<Lane<C>> lanes) {
        boolean worthAsking =
                !isCalm() || (batcher.isPoolContended() && lanes.stream().anyMatch(this::isSilent));
        if (worthAsking && !asking) {
            asking = true;
            Map<Lane<C>, @Nullable BatchedRead<C>> silent = new HashMap<>();
            lanes.stream().filter(this::isSilent).forEach(lane -> silent.put(lane, lane.head()));
            monitor.nextLocks().thenAcceptAsync(locks -> onLocks(silent, locks), loop);
        }
    }

    private boolean isSilent(Lane<C> lane) {
        BatchedRead<C> head = lane.head();
        return lane.isStalled() && head != null && !head.delivering;
    }

    private void onLocks(Map<Lane<C>, @Nullable BatchedRead<C>> silent, Locks locks) {
        asking = false;
        lockedTables.values().retainAll(locks.exclusive());
        placed.stream().filter(read -> !isBlocked(read)).toList().forEach(this::unplace);
        List<Lane<C>> surplus = new ArrayList<>();
        silent.forEach((lane, read) -> {
            String table = locks.awaited().get(lane.processId());
            if (read != null
                    && lane.head() == read
                    && isSilent(lane)
                    && table != null
                    && locks.exclusive().contains(table)) {
                lockedTables.put(Kind.of(read), table);
                dismiss(read);
                if (!read.facts.relations().isEmpty() && !place(read)) {
                    surplus.add(lane);
                }
            }
        });
        suspectTables.clear();
        lockedTables.keySet().forEach(kind -> suspectTables.addAll(kind.tables()));
        rationed.stream().filter(read -> !suspects(read)).toList().forEach(this::dismiss);

        batcher.rerouteSuspects();
        surplus.forEach(Lane::evictHead);
        reviewHeld(locks.defaultTimeouts());
    }

    private void reviewHeld(Map<String, String> defaultTimeouts) {
        long now = System.nanoTime();
        for (BatchedRead<C> read : List.copyOf(blocked)) {
            RelayError timeout = read.lockWaitExpired(defaultTimeouts, now);
            if (read.isEnded() || !isBlocked(read)) {
                blocked.remove(read);
                batcher.route(read);
            } else if (timeout != null) {
                read.refuse(timeout);
            }
        }
        List<BatchedRead<C>> waiting = List.copyOf(suspectsWaiting);
        suspectsWaiting.clear();
        waiting.forEach(batcher::route);
    }

    private boolean isBlocked(BatchedRead<C> read) {
        return lockedTables.containsKey(Kind.of(read));
    }

    private boolean place(BatchedRead<C> read) {
        return placed.contains(read) || (ration.takePlace() && placed.add(read));
    }

    private void unplace(BatchedRead<C> read) {
        if (placed.remove(read)) {
            ration.givePlaceBack();
        }
    }

    private void dismiss(BatchedRead<C> read) {
        if (rationed.remove(read)) {
            ration.dismiss(read);
        }
    }

    private void onTurn(BatchedRead<C> read) {
        if (suspectsWaiting.remove(read)) {
            batcher.route(read);
        }
    }
}
