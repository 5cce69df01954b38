package sqlrelay.daemons.pool;

import sqlrelay.core.RelayError;

/** A place in a pool's queue. */
public final class Ticket<C extends PooledConnection> {
    final Demand demand;
    final long sinceNanos;
    private final Pool<C> pool;
    private final Borrower<C> borrower;
    private boolean withdrawn;

    Ticket(Pool<C> pool, Demand demand, Borrower<C> borrower, long now) {
        this.pool = pool;
        this.demand = demand;
        this.borrower = borrower;
        this.sinceNanos = now;
    }

    /** Leaves the queue. Call it on the demand's event loop; the borrower then hears nothing more. */
    public void withdraw() {
        withdrawn = true;
        pool.withdraw(this);
    }

    void grant(Lease<C> lease) {
        demand.loop().execute(() -> {
            if (withdrawn) {
                lease.release(); // The client gave up while queued, and the grant won the race.
            } else {
                borrower.onLease(lease);
            }
        });
    }

    void refuse(RelayError reason) {
        demand.loop().execute(() -> {
            if (!withdrawn) {
                borrower.onRefused(reason);
            }
        });
    }
}
