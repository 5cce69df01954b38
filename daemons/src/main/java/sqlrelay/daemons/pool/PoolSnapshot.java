package sqlrelay.daemons.pool;

import java.time.Duration;
import java.util.List;

/**
 * A pool at one moment.
 *
 * @param leases how many were granted since the start
 * @param totalWait how long all of those had to wait
 */
public record PoolSnapshot(
        String name,
        int maxConnections,
        boolean paused,
        int waiting,
        Duration longestWait,
        long leases,
        Duration totalWait,
        List<ServerSnapshot> servers) {

    public enum Health {
        UP,
        DOWN,
        DRAINING,
        DRAINED,
        WITHHELD
    }

    /**
     * One server's connections.
     *
     * @param active leased and at work or in a transaction
     * @param pinned kept by a client that is between transactions
     * @param lastError why it is withheld, or why the last attempt to connect failed, or empty
     */
    public record ServerSnapshot(
            String id,
            int metric,
            Health health,
            int active,
            int pinned,
            int idle,
            int opening,
            Standing standing,
            long replicaReads,
            String lastError) {

        public int open() {
            return active + pinned + idle;
        }
    }

    public int active() {
        return servers.stream().mapToInt(ServerSnapshot::active).sum();
    }

    public int pinned() {
        return servers.stream().mapToInt(ServerSnapshot::pinned).sum();
    }

    public int idle() {
        return servers.stream().mapToInt(ServerSnapshot::idle).sum();
    }

    public int open() {
        return active() + pinned() + idle();
    }
}
