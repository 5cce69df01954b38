package sqlrelay.config;

import java.time.Duration;

/**
 * An instance's pool.
 *
 * @param maxConnections at least 1, and at least {@code connections}
 * @param ttl zero closes an added connection after one use
 * @param softTtl zero is off
 * @param maxSessionCount zero is off
 * @param maxListeners -1 is no limit
 * @param listenerTimeout zero is for ever
 */
public record PoolConfig(
        int connections,
        int maxConnections,
        int maxQueueLength,
        int growBy,
        Duration ttl,
        Duration softTtl,
        int maxSessionCount,
        int maxListeners,
        Duration listenerTimeout) {

    static PoolConfig read(Section instance, Problems problems) {
        int ceiling = instance.find(Settings.MAX_CONNECTIONS).orElse(Integer.MAX_VALUE);
        int connections =
                instance.find(Settings.CONNECTIONS).orElse(Math.min(Settings.CONNECTIONS.defaultValue(), ceiling));
        if (ceiling < connections) {
            problems.warning(
                    instance.place(Settings.MAX_CONNECTIONS),
                    "maxconnections is %d, below connections, so %d is used".formatted(ceiling, connections));
        }
        return new PoolConfig(
                connections,
                Math.max(1, Math.max(connections, instance.get(Settings.MAX_CONNECTIONS))),
                instance.get(Settings.MAX_QUEUE_LENGTH),
                instance.get(Settings.GROW_BY),
                instance.get(Settings.TTL),
                instance.get(Settings.SOFT_TTL),
                instance.get(Settings.MAX_SESSION_COUNT),
                instance.get(Settings.MAX_LISTENERS),
                instance.get(Settings.LISTENER_TIMEOUT));
    }
}
