package sqlrelay.daemons.topology;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a server says of itself.
 *
 * @param position what it has committed or applied, or null if it can't tell
 * @param defaults its own values of whatever shapes an answer and is no part of a client's settings
 * @param problem why its position is unknown or proves nothing, for an operator; or empty
 */
public record Report(
        boolean readOnly,
        Upstream upstream,
        Descent descent,
        @Nullable Position position,
        Map<String, String> defaults,
        String problem) {

    /** Whether it is set up to follow another server. */
    public enum Upstream {
        NONE,
        STOPPED,
        RUNNING
    }

    /**
     * Where its data came from. What its database doesn't record is empty or 0.
     *
     * @param lineage what a primary and all its copies share
     * @param term what rises with each promotion in a lineage
     * @param node what its followers know it by
     * @param source the node that it follows
     * @param absorbed for each node whose commits it has applied, how recent the last of them is
     */
    public record Descent(String lineage, long term, String node, String source, Map<String, Long> absorbed) {
        public static final Descent UNKNOWN = new Descent("", 0, "", "", Map.of());

        /** Whether this server followed the other more recently than the other followed it. */
        boolean isAfter(Descent other) {
            return !node.equals(other.node)
                    && absorbed.getOrDefault(other.node, 0L) > other.absorbed.getOrDefault(node, 0L);
        }
    }
}
