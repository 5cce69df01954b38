package sqlrelay.daemons.sharing.watch;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.RelayError;

/** Keeps one server's catalog facts up to date: at once after DDL through the relay, and by polling for other DDL. */
public final class CatalogWatch<K> {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogWatch.class);
    private static final long POLL_MILLIS = 400;
    private static final long OVERDUE_MILLIS = 500;

    /**
     * What is known at one moment.
     *
     * @param epoch changes whenever the catalog has or may have
     * @param current false while the catalog may have changed since it was read
     */
    public record Knowledge<K>(K classifier, long epoch, boolean current) {}

    private final String serverName;
    private final EventLoop loop;
    private volatile Knowledge<K> knowledge;

    // Confined to the loop.
    private Supplier<CompletableFuture<K>> loader =
            () -> CompletableFuture.completedFuture(knowledge().classifier());
    private List<CompletableFuture<Void>> waiters = new ArrayList<>();
    private final CompletableFuture<Void> firstAttempt = new CompletableFuture<>();
    private @Nullable Future<?> nextRefresh;
    private long restUntilNanos = System.nanoTime();
    private boolean refreshing;
    private boolean stopped;
    private String lastProblem = "";

    CatalogWatch(String serverName, EventLoop loop, K nothingKnown) {
        this.serverName = serverName;
        this.loop = loop;
        this.knowledge = new Knowledge<>(nothingKnown, 0, false);
    }

    public Knowledge<K> knowledge() {
        return knowledge;
    }

    /** DDL has been committed. */
    public void invalidate() {
        synchronized (this) {
            knowledge = new Knowledge<>(knowledge.classifier(), knowledge.epoch() + 1, false);
        }
        loop.execute(this::refreshSoon);
    }

    /** Completes once a reading of the catalog that began after this call has succeeded, however long that takes. */
    public CompletableFuture<Void> reread() {
        CompletableFuture<Void> done = nextReading();
        loop.execute(this::refreshSoon);
        return done;
    }

    /** The same, but it lets that reading come in its own time. */
    public CompletableFuture<Void> nextReading() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        loop.execute(() -> waiters.add(done));
        return done;
    }

    CompletableFuture<Void> firstAttempt() {
        return firstAttempt;
    }

    /** The loader gives the very same classifier again if nothing has changed. Its calls never overlap. */
    void readWith(Supplier<CompletableFuture<K>> newLoader) {
        loop.execute(() -> {
            loader = newLoader;
            invalidate();
        });
    }

    void stop() {
        stopped = true;
        firstAttempt.complete(null);
    }

    synchronized void doubt() {
        knowledge = new Knowledge<>(knowledge.classifier(), knowledge.epoch(), false);
    }

    private void refreshSoon() {
        if (!refreshing) {
            refreshIn(restUntilNanos - System.nanoTime());
        }
    }

    private void refreshIn(long nanos) {
        if (nextRefresh != null) {
            nextRefresh.cancel(false);
        }
        nextRefresh = loop.schedule(this::refresh, Math.max(0, nanos), TimeUnit.NANOSECONDS);
    }

    private void refresh() {
        if (stopped) {
            return;
        }
        refreshing = true;
        long began = System.nanoTime();
        long epoch = knowledge.epoch();
        List<CompletableFuture<Void>> served = waiters;
        waiters = new ArrayList<>();
        Future<?> overdue = loop.schedule(this::doubt, OVERDUE_MILLIS, TimeUnit.MILLISECONDS);
        loader.get()
                .whenCompleteAsync(
                        (classifier, failure) -> {
                            overdue.cancel(false);
                            refreshing = false;
                            if (failure == null) {
                                onRead(classifier, epoch, began);
                                served.forEach(waiter -> waiter.complete(null));
                            } else {
                                waiters.addAll(served);
                                onFailed(RelayError.from(failure));
                            }
                            firstAttempt.complete(null);
                        },
                        loop);
    }

    private void onRead(K classifier, long epochAtStart, long began) {
        boolean changed;
        boolean current;
        synchronized (this) {
            changed = classifier != knowledge.classifier();
            current = knowledge.epoch() == epochAtStart;
            knowledge = new Knowledge<>(classifier, knowledge.epoch() + (changed ? 1 : 0), current);
        }
        lastProblem = "";
        long now = System.nanoTime();
        // During a long migration, reading the catalog takes at most half of one server process's time.
        restUntilNanos = changed ? now + Math.min(now - began, TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS)) : now;
        if (current && waiters.isEmpty()) {
            refreshIn(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
        } else {
            refreshSoon();
        }
    }

    private void onFailed(RelayError error) {
        doubt();
        if (!stopped && !lastProblem.equals(error.getMessage())) {
            lastProblem = error.getMessage();
            LOG.warn(
                    "{}: can't read the catalog, so clients keep their connections until it can: {}",
                    serverName,
                    error.fullText());
        }
        restUntilNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS);
        refreshSoon();
    }
}
