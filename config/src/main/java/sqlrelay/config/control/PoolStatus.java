package sqlrelay.config.control;

/**
 * An instance's clients, queue and server connections.
 *
 * @param pooling {@code auto} or {@code session}
 * @param clients how many are logged in
 * @param waiting the length of the queue
 * @param idleInTransaction clients that hold a transaction open and send nothing
 * @param active connections at work or in a transaction
 * @param pinned connections kept by a client that is between transactions
 */
public record PoolStatus(
        String pooling,
        int clients,
        int waiting,
        long longestWaitMicros,
        int idleInTransaction,
        int active,
        int pinned,
        int idle,
        int opening,
        int maxConnections) {

    public int open() {
        return active + pinned + idle;
    }
}
