package sqlrelay.daemons.pool;

import sqlrelay.core.RelayError;

/** Gets the one answer to a request for a connection, on its demand's event loop. */
public interface Borrower<C extends PooledConnection> {
    void onLease(Lease<C> lease);

    void onRefused(RelayError reason);
}
