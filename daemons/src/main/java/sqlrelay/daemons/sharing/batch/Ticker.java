package sqlrelay.daemons.sharing.batch;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs tasks a few milliseconds from now on one shared timer, since a timer for each would cost system calls. */
public final class Ticker {
    private static final long PERIOD_MILLIS = 4;

    private final EventLoop loop;
    private List<Runnable> due = new ArrayList<>();
    private List<Runnable> added = new ArrayList<>();
    private boolean running;

    Ticker(EventLoop loop) {
        this.loop = loop;
    }

    /** Runs the task after one or two periods, and only after the loop has looked at its sockets again. */
    public void later(Runnable task) {
        added.add(task);
        if (!running) {
            running = true;
            loop.schedule(this::tick, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void tick() {
        List<Runnable> now = due;
        due = added;
        added = new ArrayList<>();
        try {
            now.forEach(Runnable::run);
        } finally {
            running = !due.isEmpty() || !added.isEmpty();
            if (running) {
                loop.schedule(this::tick, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
            }
        }
    }
}
