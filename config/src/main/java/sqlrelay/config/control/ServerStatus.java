package sqlrelay.config.control;

/**
 * One database server and the pool's connections to it.
 *
 * @param id its {@code connectionid}
 * @param address where it is, without any secret
 * @param lastError why the last attempt to connect failed, or empty if it didn't
 */
public record ServerStatus(
        String id, String address, Health health, int metric, int active, int pinned, int idle, String lastError) {

    public enum Health {
        UP,
        DOWN,
        DRAINING,
        DRAINED,
        WITHHELD
    }
}
