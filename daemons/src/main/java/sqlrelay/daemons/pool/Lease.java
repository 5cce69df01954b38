package sqlrelay.daemons.pool;

/** The sole right to use one connection, until {@link #release} or {@link #discard}. For use by one thread at a time. */
public final class Lease<C extends PooledConnection> {
    private final Pool<C> pool;
    private final Slot<C> slot;
    private final C connection;
    private boolean ended;
    private boolean parked;

    Lease(Pool<C> pool, Slot<C> slot) {
        this.pool = pool;
        this.slot = slot;
        this.connection = slot.connection();
    }

    public C connection() {
        return connection;
    }

    public Server server() {
        return slot.server;
    }

    /** Gives the connection back. It must be outside a transaction and hold nothing of its client's. */
    public void release() {
        end(true);
    }

    /** Has the connection closed, and replaced when one is needed. */
    public void discard() {
        end(false);
    }

    /** Whether a holder that could go on using the connection for new work should give it back instead. */
    public boolean shouldYield() {
        return pool.isContended() || !slot.server.isInService();
    }

    /** Says that the holder keeps the connection but is between transactions, so that a pause need not wait for it. */
    public void park() {
        if (!parked && !ended) {
            parked = true;
            pool.park(slot);
        }
    }

    /**
     * Asks to start work again after {@link #park}.
     *
     * @param retry run, on any thread, when a pool that is paused now resumes
     * @return false if the pool is paused
     */
    public boolean unpark(Runnable retry) {
        if (parked && !ended) {
            parked = !pool.unpark(slot, retry);
        }
        return !parked;
    }

    private void end(boolean reusable) {
        if (!ended) {
            ended = true;
            pool.giveBack(slot, reusable);
        }
    }
}
