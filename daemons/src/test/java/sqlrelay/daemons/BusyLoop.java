package sqlrelay.daemons;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.SingleThreadEventExecutor;
import java.util.concurrent.CompletableFuture;
import sqlrelay.testkit.Await;

/** Keeps an event loop from its sockets and tasks until it is closed, so that other threads get ahead of it. */
public final class BusyLoop implements AutoCloseable {
    private final EventLoop loop;
    private final CompletableFuture<Void> free = new CompletableFuture<>();

    public BusyLoop(EventLoop loop) {
        this.loop = loop;
        CompletableFuture<Void> busy = new CompletableFuture<>();
        loop.execute(() -> {
            busy.complete(null);
            free.join();
        });
        busy.join();
    }

    public void awaitTask() {
        Await.until("the loop is given a task", () -> ((SingleThreadEventExecutor) loop).pendingTasks() > 0);
    }

    @Override
    public void close() {
        free.complete(null);
    }
}
