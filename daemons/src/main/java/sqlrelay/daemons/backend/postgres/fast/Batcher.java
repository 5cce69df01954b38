package sqlrelay.daemons.backend.postgres.fast;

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
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.monitor.CatalogWatch.Knowledge;
import sqlrelay.daemons.backend.postgres.monitor.ServerMonitor;
import sqlrelay.daemons.backend.postgres.state.KnownStatements;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.postgres.Classification;
import sqlrelay.daemons.pool.Borrower;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.Demand;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.Server;

/**
 * Runs the proven reads of one event loop, server and database login. Those with a history of being quick and small
 * share lanes: whatever is waiting at the end of a pass of the loop goes out in one write, and nothing ever waits for a
 * batch to fill. Any other read gets a lane to itself.
 */
public final class Batcher {
    private static final int MOST_HISTORIES = 5000;

    /** What the reads in one batch have in common. */
    public record Scope(
            EventLoop loop,
            Server server,
            ServerMonitor monitor,
            @Nullable Credentials login) {}

    private final Scope scope;
    private final Pool<PgConnection> pool;
    private final Ticker ticker;
    private final LockWaits lockWaits;
    private final KnownStatements knownStatements;
    private final Map<String, History> histories = new HashMap<>();
    private final List<Lane> lanes = new ArrayList<>();
    private final Deque<FastRead> quick = new ArrayDeque<>();
    private final Set<FastRead> loneWaiters = new LinkedHashSet<>();
    private final Runnable flush = this::flush;
    private long historyEpoch;
    private int lanesArriving;
    private boolean flushScheduled;
    private boolean watching;

    public Batcher(Scope scope, Pool<PgConnection> pool, int loopCount) {
        this.scope = scope;
        this.pool = pool;
        this.ticker = new Ticker(scope.loop());
        this.knownStatements = new KnownStatements(scope.monitor().catalog());
        this.lockWaits = new LockWaits(scope.loop(), scope.monitor(), () -> pool.maxConnections() / loopCount, this);
    }

    public Server server() {
        return scope.server();
    }

    public ServerMonitor monitor() {
        return scope.monitor();
    }

    public KnownStatements knownStatements() {
        return knownStatements;
    }

    public Ticker ticker() {
        return ticker;
    }

    /** Takes on the request at the head of the session's input if it can, or returns null. */
    public @Nullable FastRead offer(SessionState session, FastRead.Asker asker) {
        Knowledge knowledge = monitor().catalog().knowledge();
        WholeRequest request =
                knowledge.current() ? WholeRequest.read(session.input().bytes(), session.statements()) : null;
        if (request == null) {
            return null;
        }
        Classification text = request.statement.classify(
                knowledge.classifier(), session.context().rules());
        Facts facts = text.facts();
        if (!facts.provenRead() && facts.verb() != Facts.Verb.EMPTY) {
            return null;
        }
        FastRead read = new FastRead(this, session, request, text, knowledge.epoch(), asker);
        if (read.history.writes()) {
            return null;
        }
        session.noteStatement(facts.fingerprint());
        if (read.history.isQuick() && lockWaits.isCalm()) {
            quick.add(read);
            flushSoon();
        } else {
            scope.loop().execute(() -> route(read));
        }
        return read;
    }

    public History historyOf(Facts facts, long epoch) {
        if (historyEpoch != epoch || histories.size() >= MOST_HISTORIES) {
            historyEpoch = epoch;
            histories.clear();
        }
        return histories.computeIfAbsent(facts.fingerprint(), fingerprint -> new History());
    }

    long epoch() {
        return monitor().catalog().knowledge().epoch();
    }

    boolean isPoolContended() {
        return pool.isContended();
    }

    /** Finds a way for a read that is on no lane and in no queue. */
    void route(FastRead read) {
        if (!read.isWaiting()) {
            return;
        }
        if (read.epoch != epoch() || !server().isInService()) {
            read.decline();
        } else if (lockWaits.holdsBack(read)) {
            watch();
        } else if (read.history.isQuick() && !lockWaits.suspects(read)) {
            quick.add(read);
            flushSoon();
        } else {
            Lease<PgConnection> lease = pool.tryAcquire(demandFor(read));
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
        List<FastRead> suspects = new ArrayList<>(loneWaiters);
        suspects.addAll(quick);
        suspects.removeIf(read -> !read.isWaiting() || !lockWaits.suspects(read));
        quick.removeIf(lockWaits::suspects);
        for (FastRead read : suspects) {
            loneWaiters.remove(read);
            read.leaveQueue();
            route(read);
        }
    }

    void onEnded(FastRead read) {
        if (!loneWaiters.isEmpty()) {
            loneWaiters.remove(read);
        }
        lockWaits.onEnded(read);
    }

    void remove(Lane lane) {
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
        for (FastRead read = quick.peek(); read != null; read = quick.peek()) {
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
                Lease<PgConnection> lease = lanesArriving > 0 ? null : pool.tryAcquire(demandFor(read));
                if (lease == null) {
                    return;
                }
                openLane(lease, null);
            }
        }
    }

    /** Each read queues in its own right, so that it keeps its turn and its timeout; the first grant takes many along. */
    private void queueUnplaced() {
        Deque<FastRead> unqueued = new ArrayDeque<>();
        for (Iterator<FastRead> newestFirst = quick.descendingIterator(); newestFirst.hasNext(); ) {
            FastRead read = newestFirst.next();
            if (read.ticket != null) {
                break;
            }
            if (read.isWaiting()) {
                unqueued.push(read);
            }
        }
        FastRead first = quick.element();
        if (first.isWaiting() && first.ticket == null && unqueued.peek() != first) {
            unqueued.push(first); // Its turn came, but the connection was gone.
        }
        unqueued.forEach(this::queue);
    }

    private void queue(FastRead read) {
        read.session.setWaiting(true);
        read.ticket = pool.acquire(demandFor(read), new Borrower<>() {
            @Override
            public void onLease(Lease<PgConnection> lease) {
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
    private void openLane(Lease<PgConnection> lease, @Nullable FastRead lone) {
        lanesArriving++;
        lease.connection().moveTo(scope.loop(), open -> {
            lanesArriving--;
            if (open && lease.server() == server()) {
                Lane lane = new Lane(this, lease, lone == null);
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

    private Demand demandFor(FastRead read) {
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
        List<Lane> all = List.copyOf(lanes);
        for (Lane lane : all) {
            if (lane.checkForStall(now)) {
                lockWaits.onSurprise(lane);
                lane.isolate();
            }
        }
        lockWaits.review(all, now);
        if (!lanes.isEmpty() || !lockWaits.isCalm()) {
            watch();
        }
    }
}
