package sqlrelay.federation.shard.plan;

import java.util.List;
import java.util.Set;
import sqlrelay.federation.shard.map.Partitioning;

/**
 * All that the fast path keeps of a statement's shape: if these values fall on one shard, it runs there unchanged.
 *
 * @param written the ids of the tables that it writes
 */
public record Shortcut(List<Pin> pins, boolean needsFirst, boolean mayWrite, boolean readsClock, Set<Long> written) {
    /** Any shard can run it. */
    public static final int ANY = -1;

    /** No one shard is known to do. */
    public static final int NONE = -2;

    public int shard(Values values) {
        int found = needsFirst ? 0 : ANY;
        for (Pin pin : pins) {
            int shard = pin.shard(values);
            if (shard == Partitioning.NOWHERE && !pin.isStored()) {
                continue; // No row has that key.
            }
            if (shard < 0 || (found != ANY && shard != found)) {
                return NONE;
            }
            found = shard;
        }
        return found;
    }
}
