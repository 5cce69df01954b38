package sqlrelay.daemons.cache;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One query that is run for a missing answer, and those who wait for it. It must be made before the query is sent, and
 * must end in {@link #store} or {@link #abandon}.
 */
public final class Fill {
    final Object key;
    final Plan plan;
    final long beganNanos = System.nanoTime();

    private final ResultCache cache;
    private final TableClock clock;
    private final long began;
    private final BooleanSupplier premise;
    private @Nullable List<Runnable> waiters = new ArrayList<>(0);
    private volatile boolean ended;

    Fill(ResultCache cache, TableClock clock, Object key, Plan plan, BooleanSupplier premise) {
        this.cache = cache;
        this.clock = clock;
        this.key = key;
        this.plan = plan;
        this.premise = premise;
        this.began = clock.now();
    }

    /** Whether an answer of this size could still be stored. If not, the fill is abandoned. */
    public boolean admits(long bytes) {
        if (!ended && (bytes > cache.largestAnswer() || !isGood())) {
            abandon();
        }
        return !ended;
    }

    /** Keeps the answer, which with its key takes this much memory, if it is still good. */
    public void store(Object answer, long bytes) {
        if (admits(bytes)) {
            // Once another thread's abandon has returned, the answer is there to be dropped or will never be.
            synchronized (this) {
                if (!ended) {
                    cache.store(this, answer, (int) bytes);
                }
            }
            abandon();
        }
    }

    /** Nothing more will be stored. */
    public void abandon() {
        ended = true;
        cache.onEnded(this);
        dismissWaiters();
    }

    /** Sends the waiters on their way, so that the pace at which one client reads is not theirs. */
    public void dismissWaiters() {
        List<Runnable> waiting;
        synchronized (this) {
            waiting = waiters;
            waiters = null;
        }
        if (waiting != null) {
            waiting.forEach(Runnable::run);
        }
    }

    /** Whether the query's answer is the one that it would get if it began now. */
    boolean isGood() {
        return clock.unchangedSince(began, plan.slots) && premise.getAsBoolean();
    }

    synchronized boolean addWaiter(Runnable waiter) {
        return waiters != null && waiters.add(waiter);
    }
}
