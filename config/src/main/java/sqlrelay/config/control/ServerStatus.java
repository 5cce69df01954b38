package sqlrelay.config.control;

/**
 * One database server and the pool's connections to it.
 *
 * @param id its {@code connectionid}
 * @param address where it is, without any secret
 * @param role such as {@code primary} or {@code replica}; empty where roles are not looked for or not known yet
 * @param replicaReads how many reads it has been sent as a replica
 * @param lastError why the last attempt to connect failed, or why it is withheld; or empty
 */
public record ServerStatus(
        String id,
        String address,
        Health health,
        int metric,
        int active,
        int pinned,
        int idle,
        String role,
        long lagMillis,
        long replicaReads,
        String lastError) {

    public enum Health {
        UP,
        DOWN,
        DRAINING,
        DRAINED,
        WITHHELD
    }
}
