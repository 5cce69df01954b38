package sqlrelay.relayctl.soak;

import java.time.Duration;

/**
 * A time of faults. Clients work in bursts, all at once, so that a run which is paced to spare the machine still has
 * them contend.
 *
 * @param busyPercent the share of each second that is a burst
 */
record Storm(Kind kind, long startNanos, Duration length, int busyPercent) {
    enum Kind {
        /** Too short for faults that outlast the relay's timeouts, or for a promotion. */
        BRIEF,
        FULL,
        /** The relay itself is killed, again and again. */
        FATAL
    }

    /** In milliseconds. */
    int longestFault() {
        return kind == Kind.BRIEF ? 1000 : 5000;
    }

    boolean isOver() {
        return elapsedMillis() > length.toMillis();
    }

    void awaitBurst() {
        long withinSecond = elapsedMillis() % 1000;
        if (withinSecond >= busyPercent * 10L) {
            Threads.sleep(1000 - withinSecond);
        }
    }

    private long elapsedMillis() {
        return (System.nanoTime() - startNanos) / 1_000_000;
    }
}
