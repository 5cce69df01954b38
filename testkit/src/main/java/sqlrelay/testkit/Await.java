package sqlrelay.testkit;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Waits for a condition, so that tests need no fixed sleeps. */
public final class Await {
    private Await() {}

    public static void until(String what, Callable<Boolean> condition) {
        until(what, Duration.ofSeconds(30), condition);
    }

    /** Polls until the condition holds. An exception counts as "not yet"; an assertion error ends the wait. */
    public static void until(String what, Duration limit, Callable<Boolean> condition) {
        long deadline = System.nanoTime() + limit.toNanos();
        long pauseMillis = 2;
        @Nullable Exception last = null;
        while (true) {
            try {
                if (condition.call()) {
                    return;
                }
            } catch (Exception notYet) {
                last = notYet;
            }
            if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
                throw new AssertionError("gave up after " + limit.toMillis() + " ms waiting until " + what, last);
            }
            LockSupport.parkNanos(pauseMillis * 1_000_000);
            pauseMillis = Math.min(50, pauseMillis * 2);
        }
    }
}
