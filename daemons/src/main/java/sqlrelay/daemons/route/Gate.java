package sqlrelay.daemons.route;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Client.Activity;

/**
 * Holds back new transactions while a routed instance is paused. A paused pool would also hold those under way, when they
 * come to need one more member. Any thread may use it.
 */
public final class Gate {
    private static final long POLL_MILLIS = 10;

    private final List<Runnable> waiting = new ArrayList<>();
    private volatile boolean closed;
    private volatile Duration patience = Duration.ZERO;

    /** For how many nanoseconds each client that is held has waited. */
    public static LongSummaryStatistics waits(Collection<Client> clients) {
        long now = System.nanoTime();
        return clients.stream()
                .filter(client -> client.activity() == Activity.WAITING)
                .mapToLong(client -> now - client.activitySinceNanos())
                .summaryStatistics();
    }

    public boolean isClosed() {
        return closed;
    }

    /**
     * The future completes when none of the clients is at work, or the gate is open again.
     *
     * @param patience how long a client is held before it gets an error; zero is for ever
     */
    public synchronized CompletableFuture<Void> close(
            Duration patience, Supplier<Collection<Client>> clients, ScheduledExecutorService timer) {
        this.patience = patience;
        closed = true;
        CompletableFuture<Void> quiet = new CompletableFuture<>();
        awaitQuiet(clients, timer, quiet);
        return quiet;
    }

    public synchronized void open() {
        closed = false;
        waiting.forEach(Runnable::run);
        waiting.clear();
    }

    Duration patience() {
        return patience;
    }

    /** The task must only hand work to its event loop. */
    synchronized void whenOpen(Runnable task) {
        if (closed) {
            waiting.add(task);
        } else {
            task.run();
        }
    }

    synchronized void forget(Runnable task) {
        waiting.remove(task);
    }

    private void awaitQuiet(
            Supplier<Collection<Client>> clients, ScheduledExecutorService timer, CompletableFuture<Void> quiet) {
        boolean isAtWork = clients.get().stream()
                .map(Client::activity)
                .anyMatch(activity -> activity == Activity.ACTIVE || activity == Activity.IDLE_IN_TRANSACTION);
        if (isAtWork && closed) {
            timer.schedule(() -> awaitQuiet(clients, timer, quiet), POLL_MILLIS, MILLISECONDS);
        } else {
            quiet.complete(null);
        }
    }
}
