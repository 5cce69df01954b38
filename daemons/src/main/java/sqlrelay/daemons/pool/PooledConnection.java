package sqlrelay.daemons.pool;

import java.util.concurrent.CompletableFuture;

/** A physical connection, as the pool sees it. The pool calls these under its lock, so they must not block. */
public interface PooledConnection {
    boolean isOpen();

    /** Closes it. It counts toward {@code maxconnections} until the future completes. */
    CompletableFuture<Void> close();

    /** How little work it would take to serve this demand; the pool prefers the highest, up to {@link #BEST_FIT}. */
    default int fit(Demand demand) {
        return BEST_FIT;
    }

    int BEST_FIT = 7;
}
