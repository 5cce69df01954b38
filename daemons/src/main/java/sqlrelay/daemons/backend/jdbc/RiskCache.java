package sqlrelay.daemons.backend.jdbc;

import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.daemons.backend.jdbc.engine.Engine;
import sqlrelay.daemons.backend.jdbc.engine.RiskyNames;

/** One login's view of which objects might leave state, read again after DDL and otherwise about once a second. */
final class RiskCache {
    private static final Logger LOG = LoggerFactory.getLogger(RiskCache.class);
    private static final long LIFETIME_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A large catalog is read less often, so that reading it takes at most this part of the time. */
    private static final int DUTY_DIVISOR = 20;

    private record Reading(RiskyNames names, long schemaChanges, long expiresNanos) {}

    private final AtomicLong schemaChanges;
    private volatile Reading latest = new Reading(RiskyNames.ALL, -1, 0);

    RiskCache(AtomicLong schemaChanges) {
        this.schemaChanges = schemaChanges;
    }

    void onSchemaChanged() {
        schemaChanges.incrementAndGet();
    }

    /** Any reading is done on the caller's connection. */
    RiskyNames current(Engine engine) {
        Reading reading = latest;
        return isFresh(reading) ? reading.names() : read(engine);
    }

    private boolean isFresh(Reading reading) {
        return reading.schemaChanges() == schemaChanges.get() && System.nanoTime() - reading.expiresNanos() < 0;
    }

    /** Not under a lock: a reading that waits for one client's DDL must not hold up that client. */
    private RiskyNames read(Engine engine) {
        long changes = schemaChanges.get();
        long start = System.nanoTime();
        Reading stale = latest;
        // The others carry on with the old reading meanwhile, unless DDL has made it wrong.
        latest = new Reading(stale.names(), stale.schemaChanges(), start + LIFETIME_NANOS);
        try {
            RiskyNames names = RiskyNames.read(engine);
            long end = System.nanoTime();
            latest = new Reading(names, changes, end + Math.max(LIFETIME_NANOS, (end - start) * DUTY_DIVISOR));
            return names;
        } catch (SQLException | RuntimeException e) {
            LOG.warn("cannot read the catalog, so this client keeps its connection: {}", e.getMessage());
            latest = stale;
            return RiskyNames.ALL;
        }
    }
}
