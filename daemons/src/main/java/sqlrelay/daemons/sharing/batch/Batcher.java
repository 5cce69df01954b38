package sqlrelay.daemons.sharing.batch;

import io.netty.channel.EventLoop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.cache.CacheSlot;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.pool.Borrower;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.Demand;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.sharing.NativeConnection;
import sqlrelay.daemons.sharing.watch.ServerMonitor;

/**
 * Runs the proven reads of one event loop, server and database login. Those with a history of being quick and small
 * share lanes: whatever is waiting at the end of a pass of the loop goes out in one write, and nothing ever waits for a
 * batch to fill. Any other read gets a lane to itself.
 */
public final class Batcher<C extends NativeConnection, M extends ServerMonitor<?>> {
    private static final int MOST_HISTORIES = 5000;

    /** What the reads in one batch have in common. */
    public record Scope<M>(
            EventLoop loop,
            Server server,
            M monitor,
            @Nullable Credentials login) {}

    private final Scope<M> scope;
    private final Pool<C> pool;
    private final CacheSlot caching;
    private final Ticker ticker;
    private final LockWaits<C> lockWaits;
    private final Map<String, History> histories = new HashMap<>();
    private final List<Lane<C>> lanes = new ArrayList<>();
    private final Deque<BatchedRead<C>> quick = new ArrayDeque<>();
    private final Set<BatchedRead<C>> loneWaiters = new LinkedHashSet<>();
    private final Runnable flush = this::flush;
    private long historyEpoch;
    private int lanesArriving;
    private boolean flushScheduled;
    private boolean watching;

    public Batcher(Scope<M> scope, Pool<C> pool, LockRation ration, CacheSlot caching) {
        this.caching = caching;
        this.scope = scope;
        this.pool = pool;
        this.ticker = new Ticker(scope.loop());
        this.lockWaits = new LockWaits<>(scope.loop(), scope.monitor(), ration, this);
    }

    public Server server() {
        return scope.server();
    }

    public M monitor() {
        return scope.monitor();
    }

    public CacheSlot caching() {
        return caching;
    }

    EventLoop loop() {
        return scope.loop();
    }

    public Ticker ticker() {
        return ticker;
    }

    public History historyOf(Facts facts, long epoch) {
        if (historyEpoch != epoch || histories.size() >= MOST_HISTORIES) {
            historyEpoch = epoch;
            histories.clear();
        }
        return histories.computeIfAbsent(facts.fingerprint(), fingerprint -> new History());
    }

    void submit(BatchedRead<C> read) {
        if (read.history().isQuick() && lockWaits.isCalm()) {
            quick.add(read);
            flushSoon();
        } else {
            scope.loop().execute(() -> route(read));
        }
    }

    long epoch() {
        return monitor().catalog().knowledge().epoch();
    }

    boolean isPoolContended() {
        return pool.isContended();
    }

    /** Finds a way for a read that is on no lane and in no queue. */
    void route(BatchedRead<C> read) {
        if (!read.isWaiting()) {
            return;
        }
        if (read.epoch != epoch() || !server().isInService()) {
            read.decline();
        } else if (lockWaits.holdsBack(read)) {
            watch();
        } else if (read.history().isQuick() && !lockWaits.suspects(read)) {
            quick.add(read);
            flushSoon();
        } else {
            Lease<C> lease = pool.tryAcquire(demandFor(read));
            loneWaiters.add(read);
            if (lease == null) {
                queue(read);
            } else {
                openLane(lease, read);
            }
        }
    }

    /** Routes afresh the waiting reads that may be about to block. */
    void rerouteSuspects() {
        // One that has been let through before keeps its turn in the pool's queue. The others go behind the bystanders.
        List<BatchedRead<C>> suspects = new ArrayList<>(loneWaiters);
        suspects.removeIf(lockWaits::keepsItsTurn);
        quick.stream().filter(lockWaits::suspects).forEach(suspects::add);
        quick.removeIf(lockWaits::suspects);
        for (BatchedRead<C> read : suspects) {
            loneWaiters.remove(read);
            read.leaveQueue();
            route(read);
        }
    }

    void onEnded(BatchedRead<C> read) {
        if (!loneWaiters.isEmpty()) {
            loneWaiters.remove(read);
        }
        lockWaits.onEnded(read);
    }

    void remove(Lane<C> lane) {
        lanes.remove(lane);
    }

    void flushSoon() {
        if (!flushScheduled) {
            flushScheduled = true;
            scope.loop().execute(flush);
        }
    }

    private void flush() {
        flushScheduled = false;
        placeQuickReads();
        for (int index = lanes.size() - 1; index >= 0; index--) {
            lanes.get(index).flush();
        }
        if (!quick.isEmpty() && lanesArriving == 0) {
            queueUnplaced();
        }
        if (!lanes.isEmpty()) {
            watch();
        }
    }

    private void placeQuickReads() {
        int index = 0;
        for (BatchedRead<C> read = quick.peek(); read != null; read = quick.peek()) {
            while (index < lanes.size() && !lanes.get(index).hasRoom()) {
                index++;
            }
            if (!read.isWaiting()) {
                quick.remove();
            } else if (!server().isInService()) {
                quick.remove().decline();
            } else if (index < lanes.size()) {
                lanes.get(index).add(quick.remove());
            } else {
                Lease<C> lease = lanesArriving > 0 ? null : pool.tryAcquire(demandFor(read));
                if (lease == null) {
                    return;
                }
                openLane(lease, null);
            }
        }
    }

    /** Each read queues in its own right, so that it keeps its turn and its timeout; the first grant takes many along. */
    private void queueUnplaced() {
        Deque<BatchedRead<C>> unqueued = new ArrayDeque<>();
        for (Iterator<BatchedRead<C>> newestFirst = quick.descendingIterator(); newestFirst.hasNext(); ) {
            BatchedRead<C> read = newestFirst.next();
            if (read.ticket != null) {
                break;
            }
            if (read.isWaiting()) {
                unqueued.push(read);
            }
        }
        BatchedRead<C> first = quick.element();
        if (first.isWaiting() && first.ticket == null && unqueued.peek() != first) {
            unqueued.push(first); // Its turn came, but the connection was gone.
        }
        unqueued.forEach(this::queue);
    }

    private void queue(BatchedRead<C> read) {
        read.session.setWaiting(true);
        Demand demand = demandFor(read);
        demand.setParty(read.session.client().origin());
        read.ticket = pool.acquire(demand, new Borrower<>() {
            @Override
            public void onLease(Lease<C> lease) {
                demand.setParty(Batcher.this); // A lane serves others too.
                read.leaveQueue();
                openLane(lease, loneWaiters.contains(read) ? read : null);
            }

            @Override
            public void onRefused(RelayError reason) {
                read.refuse(reason);
                flushSoon();
            }
        });
    }

    /** Opens a lane for this read alone, or a shared one if there is none. */
    private void openLane(Lease<C> lease, @Nullable BatchedRead<C> lone) {
        lanesArriving++;
        lease.connection().moveTo(scope.loop(), open -> {
            lanesArriving--;
            if (open && lease.server() == server()) {
                Lane<C> lane = new Lane<>(this, lease, lone == null);
                lease.connection().own(lane);
                lanes.add(lane);
                if (lone != null && loneWaiters.remove(lone)) {
                    lane.add(lone);
                }
            } else {
                lease.release();
                if (lone != null && loneWaiters.remove(lone)) {
                    route(lone);
                }
            }
            flushSoon();
        });
    }

    private Demand demandFor(BatchedRead<C> read) {
        Demand demand = Demand.on(server(), scope.loop(), scope.login());
        demand.prefer(read.session.readOnlyMode());
        return demand;
    }

    private void watch() {
        if (!watching) {
            watching = true;
            ticker.later(this::lookForStalls);
        }
    }

    private void lookForStalls() {
        watching = false;
        long now = System.nanoTime();
        List<Lane<C>> all = List.copyOf(lanes);
        for (Lane<C> lane : all) {
            if (lane.checkForStall(now)) {
                lockWaits.onSurprise(lane);
                lane.isolate();
            }
        }
        lockWaits.review(all);
        if (!lanes.isEmpty() || !lockWaits.isCalm()) {
            watch();
        }
    }
}
