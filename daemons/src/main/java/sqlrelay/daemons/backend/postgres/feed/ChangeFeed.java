package sqlrelay.daemons.backend.postgres.feed;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.SettingsSql;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.sharing.NativeConnection;
import sqlrelay.daemons.sharing.watch.MaintenanceConnection;

/**
 * Polls one server's {@link Decoding}, and starts afresh when that fails. It has a connection of its own, because making
 * a slot waits for other transactions, and any error drops the slot. All but the two questions is confined to one loop.
 */
final class ChangeFeed {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeFeed.class);
    private static final long REST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The cache is used only while all that was committed longer ago than this has been seen. */
    private static final long MOST_LAG_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(60);
    private static final String BEHIND = "behind, or waiting for older transactions to end";

    private final String name;
    private final ResultCache cache;
    private final Supplier<CompletableFuture<? extends NativeConnection>> connector;
    private @Nullable MaintenanceConnection connection;
    private @Nullable Decoding decoding;
    private boolean polling;
    private long dueNanos = System.nanoTime();
    private volatile long freshUntilNanos = System.nanoTime();
    private volatile String problem = BEHIND;

    ChangeFeed(String name, ResultCache cache, Supplier<CompletableFuture<? extends NativeConnection>> connector) {
        this.name = name;
        this.cache = cache;
        this.connector = connector;
    }

    boolean isFresh() {
        return System.nanoTime() - freshUntilNanos < 0;
    }

    /** Why it isn't fresh. */
    String problem() {
        return problem;
    }

    void tick() {
        long began = System.nanoTime();
        if (began - dueNanos < 0) {
            return;
        }
        if (polling) {
            close(); // Which fails the poll.
            return;
        }
        if (decoding == null) {
            connection = new MaintenanceConnection(
                    connector,
                    SettingsSql.forOwnUse("change feed"),
                    message -> {},
                    reason -> freshUntilNanos = System.nanoTime());
            decoding = new Decoding(connection::run, cache);
        }
        polling = true;
        dueNanos = began + PATIENCE_NANOS;
        decoding.poll().whenComplete((done, failure) -> {
            polling = false;
            if (failure == null) {
                onPolled(began);
            } else {
                onFailed(RelayError.from(failure));
            }
        });
    }

    void close() {
        freshUntilNanos = System.nanoTime();
        MaintenanceConnection last = connection;
        connection = null;
        if (decoding != null) {
            decoding.close();
            decoding = null;
        }
        if (last != null) {
            last.close();
        }
    }

    private void onPolled(long began) {
        long now = System.nanoTime();
        freshUntilNanos = began + MOST_LAG_NANOS;
        dueNanos = now + Math.max(REST_NANOS, Math.min(now - began, MOST_LAG_NANOS / 4));
        if (!problem.equals(BEHIND)) {
            problem = BEHIND;
            LOG.info("{}: the change feed is back", name);
        }
    }

    private void onFailed(RelayError error) {
        String reason = "down: " + error.getMessage();
        if (connection != null && !reason.equals(problem)) {
            problem = reason;
            LOG.warn(
                    "{}: nothing is cached while the change feed is {}; it needs wal_level=logical, a free"
                            + " replication slot, the test_decoding plug-in and a login with REPLICATION",
                    name,
                    reason);
        }
        close();
        dueNanos = System.nanoTime() + RETRY_NANOS;
    }
}
