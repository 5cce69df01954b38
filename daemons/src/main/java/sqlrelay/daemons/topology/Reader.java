package sqlrelay.daemons.topology;

import static java.util.Objects.requireNonNull;

import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.pool.Server;

/**
 * Chooses where one client reads, so that it sees its login's writes and never an older state than it has seen.
 *
 * <p>A replica never goes back, so staying on one is safe, and so is the primary. To move to a replica, that one must
 * have reached the tick of the client's last answer. A busy client would never find one that has, so it waits a moment
 * now and then. Confined to the client's loop.
 */
final class Reader {
    /** The longest that a read waits for a replica. */
    static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** Replicas are dealt afresh every 2^28 ns, to all clients at once, so that their moves share one wait. */
    private static final int TERM_BITS = 28;

    /** Waiting takes up at most one part in so many of a client's time, beyond what it has saved up. */
    private static final int WAITING_SHARE = 20;

    private static final long MOST_SAVED_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Replicas replicas;
    private final AtomicLong written;
    private final EventLoop loop;
    private long seen;
    private long term;
    private long restedNanos = System.nanoTime() - MOST_SAVED_NANOS;
    private long shunUntilNanos = restedNanos;
    private boolean justWaited;

    /** Where it would like to read during this term. */
    private @Nullable Replica dealt;

    /** Where its last answer came from, if that was a replica. */
    private @Nullable Replica last;

    /** Where its next read goes, once that has reached {@link #needed}. */
    private @Nullable Replica chosen;

    private long needed;
    private @Nullable Replica underWay;

    /** A new client may have written through another relay, so it starts with all that the primary has now. */
    Reader(Replicas replicas, AtomicLong written, EventLoop loop) {
        this.replicas = replicas;
        this.written = written;
        this.loop = loop;
        this.seen = replicas.tick();
    }

    /**
     * The replica for the next request, should that be a proven read; or null for the primary.
     *
     * @param now when the request arrived
     */
    @Nullable
    Server choose(long now) {
        boolean waited = justWaited;
        justWaited = false;
        // What the login has written since the read arrived need not be waited for as well.
        if (!(waited && chosen != null && chosen.caughtUp >= needed && chosen.isReady())) {
            chosen = now - shunUntilNanos < 0 ? null : find(now, !waited && now - restedNanos >= 0);
        }
        return chosen == null ? null : chosen.server;
    }

    /** Whether the chosen replica has yet to catch up. */
    boolean mustWait() {
        return requireNonNull(chosen).caughtUp < needed;
    }

    /** Completes on the client's loop when it is time to {@link #choose} again for the same request. */
    CompletableFuture<Void> await() {
        CompletableFuture<Void> over = new CompletableFuture<>();
        Runnable end = () -> over.complete(null);
        long began = System.nanoTime();
        Replicas.Waiter waiter = new Replicas.Waiter(requireNonNull(chosen), needed, () -> loop.execute(end));
        Future<?> timer = loop.schedule(end, PATIENCE_NANOS, TimeUnit.NANOSECONDS);
        justWaited = true;
        replicas.add(waiter);
        return over.thenRun(() -> {
            waiter.over = true;
            timer.cancel(false);
            long now = System.nanoTime();
            restedNanos = now + Math.max(restedNanos - now, -MOST_SAVED_NANOS) + (now - began) * WAITING_SHARE;
        });
    }

    /** The request that was waited for has been given up, so the next one is judged afresh. */
    void forgetWait() {
        justWaited = false;
    }

    /** The read has gone to the chosen replica. */
    void onSent() {
        underWay = requireNonNull(chosen);
        underWay.readsUnderWay.increment();
        underWay.server.replicaReads().increment();
    }

    /** A read has been answered, by whichever server. */
    void onAnswered() {
        last = underWay;
        seen = replicas.tick();
        onUnanswered();
    }

    /** A read has ended with nothing for the client; tells whether it had gone to a replica. */
    boolean onUnanswered() {
        Replica replica = underWay;
        underWay = null;
        if (replica != null) {
            replica.readsUnderWay.decrement();
        }
        return replica != null;
    }

    /** A replica couldn't answer its read, which is likely to be so for its next ones too. */
    void shunReplicas() {
        shunUntilNanos = System.nanoTime() + (1L << TERM_BITS);
    }

    /** The client may have committed, and may have seen all that the primary has. */
    void onPrimaryAnswer() {
        last = null;
        seen = replicas.tick();
        if (written.get() < seen) {
            written.accumulateAndGet(seen, Math::max);
        }
    }

    private @Nullable Replica find(long now, boolean mayWait) {
        if (replicas.all().isEmpty()) {
            return null;
        }
        long watermark = written.get();
        if (term != now >> TERM_BITS || (dealt != null && !dealt.isReady())) {
            dealt = null;
        }
        if (dealt == null && replicas.all().stream().anyMatch(replica -> isWithinReach(replica, watermark))) {
            term = now >> TERM_BITS;
            dealt = replicas.next(replica -> isWithinReach(replica, watermark));
        }
        if (dealt == null) {
            return null;
        }
        needed = needOf(dealt, watermark);
        if (dealt.caughtUp >= needed || (mayWait && dealt.close)) {
            return dealt;
        }
        for (Replica other : replicas.all()) {
            needed = needOf(other, watermark);
            if (other.caughtUp >= needed && other.isReady()) {
                return other;
            }
        }
        return null;
    }

    private boolean isWithinReach(Replica replica, long watermark) {
        return (replica.close || replica.caughtUp >= needOf(replica, watermark)) && replica.isReady();
    }

    private long needOf(Replica replica, long watermark) {
        return replica == last ? watermark : Math.max(watermark, seen);
    }
}
