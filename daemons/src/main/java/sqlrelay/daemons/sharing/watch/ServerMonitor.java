package sqlrelay.daemons.sharing.watch;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.sharing.NativeConnection;

/**
 * What the relay learns of one server through its maintenance connection. Any thread may call it.
 *
 * @param <K> the database's classifier, which judges by one reading of the catalog
 */
public abstract class ServerMonitor<K> implements Queries {
    /**
     * How to reach the server.
     *
     * @param connector connects on the loop
     */
    public record Access(
            Server server,
            String name,
            EventLoop loop,
            Supplier<CompletableFuture<? extends NativeConnection>> connector) {}

    /**
     * The locks that can hold a plain read up. Tables are known by whatever the database names them by.
     *
     * @param awaited for each server process that waits for a table, that table
     * @param exclusive the tables that are locked against readers, or about to be
     * @param defaultTimeouts the server's own values of the settings that limit such a wait
     */
    public record Locks(Map<Long, String> awaited, Set<String> exclusive, Map<String, String> defaultTimeouts) {
        /** To be filled in. */
        public Locks() {
            this(new HashMap<>(), new HashSet<>(), new HashMap<>());
        }
    }

    private static final long LOCKS_REST_MILLIS = 10;

    private final EventLoop loop;
    private final MaintenanceConnection maintenance;
    private final CatalogWatch<K> catalog;
    private final Pulse pulse;
    private final AtomicLong losses = new AtomicLong();
    private volatile long lastLossNanos;
    private volatile boolean closed;

    // Guarded by this.
    private @Nullable CompletableFuture<Locks> nextLocks;
    private CompletableFuture<Void> restedFromLocks = CompletableFuture.completedFuture(null);

    /**
     * A monitor that has yet to be started.
     *
     * @param setUp the first query on each maintenance connection
     * @param nothingKnown the classifier until the catalog has been read
     */
    protected ServerMonitor(Access access, String setUp, K nothingKnown) {
        this.loop = access.loop();
        this.maintenance =
                new MaintenanceConnection(access.connector(), setUp, this::onUnasked, this::onMaintenanceLost);
        this.catalog = new CatalogWatch<>(access.name(), loop, nothingKnown);
        this.pulse = new Pulse(access, maintenance);
    }

    public abstract CompletableFuture<Locks> locks();

    /** A reading that begins after this call, and is empty if it fails. All who ask meanwhile share it. */
    public final synchronized CompletableFuture<Locks> nextLocks() {
        if (nextLocks == null) {
            nextLocks = restedFromLocks
                    .thenComposeAsync(rested -> beginLocks(), loop)
                    .exceptionally(failure -> new Locks());
            restedFromLocks = nextLocks.thenAcceptAsync(
                    locks -> {}, task -> loop.schedule(task, LOCKS_REST_MILLIS, TimeUnit.MILLISECONDS));
        }
        return nextLocks;
    }

    /** See {@link CatalogWatch#readWith}. */
    protected abstract Supplier<CompletableFuture<K>> loader(Set<String> harmlessFunctions);

    /** The maintenance connection got a message that answers nothing. Called on its loop. */
    protected void onUnasked(ByteBuf message) {}

    /** Called on the maintenance connection's loop. */
    protected void onLost(RelayError reason) {}

    /** Starts to read the catalog, or starts again with other functions declared harmless. */
    public final void watch(Set<String> harmlessFunctions) {
        catalog.readWith(loader(harmlessFunctions));
    }

    /** Completes when the first attempt to read the catalog has ended. */
    public final CompletableFuture<Void> firstAttempt() {
        return catalog.firstAttempt();
    }

    public final CatalogWatch<K> catalog() {
        return catalog;
    }

    public final K classifier() {
        return catalog.knowledge().classifier();
    }

    /** Runs one query on the maintenance connection, after those that were asked for earlier. */
    @Override
    public final CompletableFuture<List<String[]>> run(String sql) {
        return together(() -> maintenance.run(sql));
    }

    @Override
    public final CompletableFuture<Void> stream(String sql, Consumer<String[]> taker) {
        return together(() -> maintenance.stream(sql, taker));
    }

    @Override
    public final <T> CompletableFuture<T> together(Supplier<CompletableFuture<T>> work) {
        return loop.inEventLoop()
                ? work.get()
                : CompletableFuture.supplyAsync(work, loop).thenCompose(done -> done);
    }

    /** Calls back, on its loop, if the server has given no sign of life for about this long. Call it often. */
    public final void checkPulse(Duration timeout, Consumer<RelayError> onGone) {
        loop.execute(() -> pulse.check(timeout, onGone));
    }

    /** Breaks the maintenance connection, and with it all that waits or listens there. */
    public final void disconnect(RelayError reason) {
        loop.execute(() -> maintenance.disconnect(reason));
    }

    /** How often the maintenance connection has broken or failed to open. While this stays, the server hasn't restarted. */
    public final long losses() {
        return losses.get();
    }

    public final boolean wasLostWithin(Duration time) {
        return losses.get() > 0 && System.nanoTime() - lastLossNanos < time.toNanos();
    }

    public final boolean isClosed() {
        return closed;
    }

    public final CompletableFuture<Void> close() {
        closed = true;
        return CompletableFuture.supplyAsync(
                        () -> {
                            catalog.stop();
                            return maintenance.close();
                        },
                        loop)
                .thenCompose(done -> done);
    }

    private CompletableFuture<Locks> beginLocks() {
        synchronized (this) {
            nextLocks = null;
        }
        return locks();
    }

    private void onMaintenanceLost(RelayError reason) {
        lastLossNanos = System.nanoTime();
        losses.incrementAndGet();
        catalog.doubt();
        onLost(reason);
    }
}
