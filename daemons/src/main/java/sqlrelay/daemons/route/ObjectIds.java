package sqlrelay.daemons.route;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How a PostgreSQL member's ids of tables and types relate to those in the catalog that the client reads. Databases with the
 * same tables number them differently, and drivers look up the ids that a result names.
 */
public final class ObjectIds {
    public static final ObjectIds SAME = new ObjectIds(List.of(), List.of());

    /** A query for rows of a name and an id. */
    public static final String QUERY = """
            SELECT pg_catalog.format('table %I.%I', nspname, relname), c.oid
            FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
            WHERE c.oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'f') AND relpersistence <> 't'
            UNION ALL SELECT pg_catalog.format('type %I.%I', nspname, typname), t.oid
            FROM pg_catalog.pg_type t JOIN pg_catalog.pg_namespace n ON n.oid = typnamespace WHERE t.oid >= 16384""";

    private final Map<Integer, Integer> toClient = new HashMap<>();
    private final Map<Integer, Integer> toMember = new HashMap<>();

    /** Each is the answer to {@link #QUERY}. */
    public ObjectIds(List<String[]> clients, List<String[]> members) {
        Map<String, Integer> byName = new HashMap<>();
        clients.forEach(row -> byName.put(row[0], Integer.parseUnsignedInt(row[1])));
        for (String[] row : members) {
            Integer known = byName.get(row[0]);
            if (known != null) {
                toClient.put(Integer.parseUnsignedInt(row[1]), known);
                toMember.put(known, Integer.parseUnsignedInt(row[1]));
            }
        }
    }

    public int toClient(int id) {
        return isBuiltIn(id) ? id : toClient.getOrDefault(id, id);
    }

    public int toMember(int id) {
        return isBuiltIn(id) ? id : toMember.getOrDefault(id, id);
    }

    public static boolean isBuiltIn(int id) {
        return id >>> 14 == 0;
    }
}
