package sqlrelay.daemons.topology;

import java.util.concurrent.atomic.LongAdder;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.sharing.watch.CatalogWatch;
import sqlrelay.daemons.sharing.watch.ServerMonitor;

/**
 * A server's progress behind one primary. It only moves forward: a server that may have restarted, or that has a new
 * primary, gets a new one of these. The topology's loop writes; any thread may read.
 */
final class Replica {
    final Server server;
    final LongAdder readsUnderWay = new LongAdder();
    private final ServerMonitor<?> monitor;
    private final CatalogWatch<?> primaryCatalog;
    private final long losses;

    /** The latest tick of which it has everything. */
    volatile long caughtUp;

    volatile boolean admitted;

    /** Whether it is so little behind that a read may wait for it. */
    volatile boolean close;

    private volatile long primaryEpoch = -1;

    /** Its turn in the rotation. Guarded by {@link Replicas}. */
    double credit;

    /** @param losses the monitor's count as of before the server's last report */
    Replica(Server server, ServerMonitor<?> monitor, long losses, CatalogWatch<?> primaryCatalog) {
        this.server = server;
        this.monitor = monitor;
        this.primaryCatalog = primaryCatalog;
        this.losses = losses;
    }

    /** It must have applied all known DDL, and its catalog have been read since, before a statement is judged by that. */
    boolean isReady() {
        return admitted
                && primaryEpoch == primaryCatalog.knowledge().epoch()
                && monitor.catalog().knowledge().current()
                && !mayHaveRestarted()
                && server.isInService();
    }

    boolean mayHaveRestarted() {
        return monitor.losses() != losses;
    }

    void reach(Samples.Sample sample) {
        if (sample.tick() > caughtUp) {
            if (sample.catalogEpoch() != primaryEpoch) {
                monitor.catalog().invalidate();
                primaryEpoch = sample.catalogEpoch();
            }
            caughtUp = sample.tick();
        }
    }
}
