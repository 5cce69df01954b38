package sqlrelay.daemons.pool;

import java.util.concurrent.atomic.AtomicLong;

/** Tells whether a server has sent anything, on any connection, since some moment. Any thread may call it. */
public final class SignsOfLife {
    private final AtomicLong marks = new AtomicLong();
    private volatile long heardAfter;

    /** This comes with every read from a socket, so it seldom writes and never asks the clock. */
    public void onHeard() {
        long mark = marks.get();
        if (heardAfter != mark) {
            heardAfter = mark;
        }
    }

    /** The present moment, for {@link #anySince}. */
    public long mark() {
        return marks.incrementAndGet();
    }

    public boolean anySince(long mark) {
        return heardAfter >= mark;
    }
}
