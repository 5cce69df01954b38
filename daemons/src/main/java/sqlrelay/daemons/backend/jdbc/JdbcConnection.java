package sqlrelay.daemons.backend.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.daemons.backend.jdbc.engine.Engine;
import sqlrelay.daemons.backend.jdbc.engine.RiskyNames;
import sqlrelay.daemons.pool.PooledConnection;

/** A physical JDBC connection in the relay's pool. */
final class JdbcConnection implements PooledConnection {
    private static final Logger LOG = LoggerFactory.getLogger(JdbcConnection.class);

    /** JDBC gives no sign that an idle connection has died, so one that has rested this long is asked. */
    private static final long TRUSTED_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Engine engine;
    private final RiskCache catalog;
    private final Custody custody;
    private final Connection handle;
    private final Executor workers;
    private volatile boolean open = true;

    /** What its statements were judged by, or null if none has been. */
    private @Nullable RiskyNames judgedBy;

    private boolean misjudged;
    private long usedNanos = System.nanoTime();

    JdbcConnection(Engine engine, RiskCache catalog, Custody custody, Connection handle, Executor workers) {
        this.engine = engine;
        this.catalog = catalog;
        this.custody = custody;
        this.handle = handle;
        this.workers = workers;
    }

    Engine engine() {
        return engine;
    }

    RiskCache catalog() {
        return catalog;
    }

    /** The objects that might leave state. May block. */
    RiskyNames riskyNames() {
        RiskyNames current = catalog.current(engine);
        misjudged |= judgedBy != null && !judgedBy.cover(current);
        judgedBy = current;
        return current;
    }

    /** Not if it may have run an object before that was known to leave state. May block. */
    boolean isUsable() {
        if (System.nanoTime() - usedNanos >= TRUSTED_NANOS && !engine.isAlive()) {
            return false;
        }
        if (judgedBy != null) {
            riskyNames();
        }
        return !misjudged;
    }

    void markUsed() {
        usedNanos = System.nanoTime();
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public CompletableFuture<Void> close() {
        open = false;
        return CompletableFuture.runAsync(this::rollBackAndClose, workers);
    }

    private void rollBackAndClose() {
        try {
            try {
                engine.rollback(); // Some drivers commit on close.
            } finally {
                custody.evict(handle);
            }
        } catch (SQLException | RuntimeException e) {
            LOG.debug("closing a connection failed: {}", e.toString());
        }
    }
}
