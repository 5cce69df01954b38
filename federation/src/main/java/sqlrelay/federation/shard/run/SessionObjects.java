package sqlrelay.federation.shard.run;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a client has made that its later statements name. Only its one running job uses this. */
public final class SessionObjects {
    /**
     * @param shards those that have a cursor of this name
     * @param unread those whose rows have not all been fetched, in order
     */
    record Cursor(List<Integer> shards, List<Integer> unread) {}

    /** @param types those of its parameters */
    record Prepared(String sql, List<String> types) {}

    final Map<String, Cursor> cursors = new HashMap<>();
    final Map<String, Prepared> prepared = new HashMap<>();

    /** Names that need not be looked for in the catalog. */
    final Set<String> temporaries = new HashSet<>();
}
