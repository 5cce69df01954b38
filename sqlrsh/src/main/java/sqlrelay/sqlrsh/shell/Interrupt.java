package sqlrelay.sqlrsh.shell;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Whether Ctrl-C was pressed since the last prompt. */
final class Interrupt {
    private volatile CountDownLatch pressed = new CountDownLatch(1);
    private volatile long since;

    /** Notes a press, from any thread, and gives the time since the first. */
    Duration set() {
        if (!isSet()) {
            since = System.nanoTime();
            pressed.countDown();
        }
        return Duration.ofNanos(System.nanoTime() - since);
    }

    void clear() {
        pressed = new CountDownLatch(1);
    }

    boolean isSet() {
        return pressed.getCount() == 0;
    }

    void check() {
        if (isSet()) {
            throw new RelayError(ErrorKind.CANCELLED, "cancelled");
        }
    }

    /** Waits this long, and says whether a press came first. */
    boolean await(Duration time) {
        try {
            return pressed.await(time.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }
}
