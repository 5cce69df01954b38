package sqlrelay.daemons.route;

import java.util.ArrayList;
import java.util.List;

/** Holds back new transactions while a router is paused. Any thread may use it. */
public final class Gate {
    private final List<Runnable> waiting = new ArrayList<>();
    private volatile boolean closed;

    public boolean isClosed() {
        return closed;
    }

    public synchronized void close() {
        closed = true;
    }

    public synchronized void open() {
        closed = false;
        waiting.forEach(Runnable::run);
        waiting.clear();
    }

    /** The task must only hand work to its event loop. */
    synchronized void whenOpen(Runnable task) {
        if (closed) {
            waiting.add(task);
        } else {
            task.run();
        }
    }
}
