package sqlrelay.daemons.sharing.session;

import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Pooling;
import sqlrelay.config.Settings;

/**
 * The instance's settings that sessions consult for every request.
 *
 * @param wholeSessions whether a client keeps its connection until it leaves
 * @param longestSql in bytes; no one statement may take more than a part of the heap
 */
public record Sharing(boolean wholeSessions, boolean fastPath, int longestSql) {
    public static Sharing of(InstanceConfig config) {
        return new Sharing(
                config.get(Settings.POOLING) == Pooling.SESSION, config.get(Settings.FAST_PATH), (int) Math.min(
                        config.get(Settings.MAX_QUERY_SIZE),
                        Runtime.getRuntime().maxMemory() / 8));
    }
}
