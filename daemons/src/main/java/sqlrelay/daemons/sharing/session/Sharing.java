package sqlrelay.daemons.sharing.session;

import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Pooling;
import sqlrelay.config.Settings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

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

    /** The error for a request that is over {@link #longestSql}. */
    public static RelayError tooLong(String what, long limit, String otherWay) {
        return new RelayError(
                ErrorKind.LIMIT_EXCEEDED,
                "the %s is longer than the limit of %d bytes".formatted(what, limit),
                "The limit is maxquerysize, or an eighth of the relay's heap if that is less.",
                otherWay + ", or raise the limit.");
    }
}
