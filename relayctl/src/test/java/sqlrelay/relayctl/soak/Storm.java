package sqlrelay.relayctl.soak;

import java.time.Duration;

/**
 * A time of faults. Clients work in bursts, all at once, so that a run which is paced to spare the machine still has
 * them contend.
 *
 * @param busyPercent the share of each second that is a burst
 * @param longestFault in milliseconds
 */
record Storm(long startNanos, Duration length, int busyPercent, int longestFault) {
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
