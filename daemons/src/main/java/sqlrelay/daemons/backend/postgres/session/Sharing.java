package sqlrelay.daemons.backend.postgres.session;

import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Pooling;
import sqlrelay.config.Settings;

/**
 * The instance's settings that sessions consult for every request.
 *
 * @param wholeSessions whether a client keeps its connection until it leaves
 */
public record Sharing(boolean wholeSessions, boolean fastPath, MessageLimits limits) {
    public static Sharing of(InstanceConfig config) {
        return new Sharing(
                config.get(Settings.POOLING) == Pooling.SESSION,
                config.get(Settings.FAST_PATH),
                MessageLimits.of(config.get(Settings.MAX_QUERY_SIZE)));
    }
}
