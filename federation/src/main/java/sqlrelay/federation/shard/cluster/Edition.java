package sqlrelay.federation.shard.cluster;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ShardsConfig;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.route.ObjectIds;
import sqlrelay.federation.shard.catalog.Catalog;
import sqlrelay.federation.shard.catalog.CatalogSql;
import sqlrelay.federation.shard.plan.Shortcut;

/** The catalog as it was at one time, with the shortcuts that were worked out from it. Any thread may use it. */
public final class Edition {
    /** A longer statement is read afresh each time, off the event loop. */
    private static final int LONGEST_CACHED = 4096;

    private static final int MOST_SHORTCUTS = 4096;

    private final String version;
    private final ShardsConfig config;
    private final Catalog catalog;
    private final Map<String, Shortcut> shortcuts = new ConcurrentHashMap<>();

    private final AtomicReferenceArray<ObjectIds> objectIds;

    private Edition(String version, ShardsConfig config, Catalog catalog, @Nullable Edition before) {
        this.version = version;
        this.config = config;
        this.catalog = catalog;
        objectIds = new AtomicReferenceArray<>(config.shards().size());
        for (int shard = 0; shard < objectIds.length(); shard++) {
            objectIds.set(shard, before == null ? ObjectIds.SAME : before.objectIds(shard));
        }
    }

    /**
     * The known edition if it is still true, and otherwise a new one.
     *
     * @param first runs SET LOCAL statements and a query on the first shard, and waits for the rows
     */
    public static Edition current(
            @Nullable Edition known, ShardsConfig config, Function<String, List<String[]>> first) {
        String version = first.apply(CatalogSql.SETTINGS + CatalogSql.VERSION).get(0)[0];
        if (known != null && known.version.equals(version) && known.config.equals(config)) {
            return known;
        }
        return new Edition(
                version, config, Catalog.of(first.apply(CatalogSql.SETTINGS + CatalogSql.LOAD), config), known);
    }

    public static boolean mayCache(String sql, LexicalRules rules) {
        return sql.length() <= LONGEST_CACHED && !rules.backslashEscapes();
    }

    public Catalog catalog() {
        return catalog;
    }

    /** Until they have been learnt, those of the edition before. */
    public ObjectIds objectIds(int shard) {
        return objectIds.get(shard);
    }

    public void learnObjectIds(List<Integer> others, ShardQueries shards) {
        List<String[]> first = shards.run(0, ObjectIds.QUERY);
        others.stream()
                .filter(shard -> shard > 0)
                .forEach(shard -> objectIds.set(shard, new ObjectIds(first, shards.run(shard, ObjectIds.QUERY))));
    }

    public @Nullable Shortcut shortcut(String shape) {
        return shortcuts.get(shape);
    }

    public void keep(String shape, Shortcut shortcut) {
        if (shortcuts.size() >= MOST_SHORTCUTS) {
            shortcuts.clear();
        }
        shortcuts.put(shape, shortcut);
    }
}
