package sqlrelay.daemons.pool;

import java.util.concurrent.CompletableFuture;
import sqlrelay.core.RelayError;

/** A physical connection, as the pool sees it. The pool calls these under its lock, so they must not block. */
public interface PooledConnection {
    boolean isOpen();

    /** Closes it. It counts toward {@code maxconnections} until the future completes. */
    CompletableFuture<Void> close();

    /** Closes it at once, without a word to a server that may never answer. Its holder is told the reason. */
    default void abort(RelayError reason) {
        close();
    }

    /** How little work it would take to serve this demand; the pool prefers the highest, up to {@link #BEST_FIT}. */
    default int fit(Demand demand) {
        return BEST_FIT;
    }

    int BEST_FIT = 7;
}
