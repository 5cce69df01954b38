package sqlrelay.daemons.net;

import io.netty.channel.SelectStrategy;
import io.netty.util.IntSupplier;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Keeps an event loop awake for a moment after its last work, since waking it takes a good part of a quick query's time. It
 * gives its core to any thread that wants it. When polling finds nothing in time, or the core is busy, it rests for
 * ever longer, so only a loop that is fed without pause goes on with it.
 */
final class BriefPolling implements SelectStrategy {
    private static final int HITS_THAT_PAY = 32;
    private static final int SHORTEST_REST_FACTOR = 2;
    private static final int LONGEST_REST_FACTOR = 1024;
    private static final long LONGEST_REST_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final long windowNanos;
    private final LongSupplier clock;
    private boolean isPolling;
    private long pollsSinceNanos;
    private long restsUntilNanos;
    private int restFactor = SHORTEST_REST_FACTOR;
    private int hits;

    BriefPolling(long windowNanos, LongSupplier clock) {
        this.windowNanos = windowNanos;
        this.clock = clock;
        this.restsUntilNanos = clock.getAsLong();
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    public int calculateStrategy(IntSupplier poll, boolean hasTasks) throws Exception {
        if (hasTasks) {
            if (isPolling) {
                endPolling(clock.getAsLong());
            }
            return poll.get();
        }
        if (!isPolling) {
            pollsSinceNanos = clock.getAsLong();
            if (windowNanos == 0 || pollsSinceNanos - restsUntilNanos < 0) {
                return SELECT;
            }
            isPolling = true;
        }
        int ready = poll.get();
        long now = clock.getAsLong();
        if (ready > 0 || now - pollsSinceNanos > windowNanos) {
            endPolling(now);
        } else {
            Thread.yield();
        }
        return ready;
    }

    private void endPolling(long now) {
        isPolling = false;
        long waited = now - pollsSinceNanos;
        if (waited <= windowNanos) {
            hits = Math.min(hits + 1, HITS_THAT_PAY);
            return;
        }
        restFactor = hits == HITS_THAT_PAY ? SHORTEST_REST_FACTOR : Math.min(2 * restFactor, LONGEST_REST_FACTOR);
        restsUntilNanos = now + Math.min(waited * restFactor, LONGEST_REST_NANOS);
        hits = 0;
    }
}
