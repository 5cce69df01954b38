package sqlrelay.daemons.classify.postgres;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import sqlrelay.core.sql.Utf8View;

/**
 * Keeps a {@link PgCatalog} current, in three steps of rising cost: has any transaction written; has the catalog's
 * checksum changed; read it all. No step waits for a lock on a user's table.
 */
public final class PgCatalogLoader {
    private record Loaded(String server, String snapshot, String checksum, PgCatalog catalog, Map<Long, Code> rules) {
        static final Loaded NOTHING = new Loaded("", "", "", PgCatalog.EMPTY, Map.of());

        Loaded asOf(String laterSnapshot) {
            return new Loaded(server, laterSnapshot, checksum, catalog, rules);
        }
    }

    private final Set<String> harmlessFunctions;
    private volatile Loaded loaded = Loaded.NOTHING;

    /** @param harmlessFunctions each {@code name} or {@code schema.name}, spelled as in the catalog */
    public PgCatalogLoader(Set<String> harmlessFunctions) {
        this.harmlessFunctions = harmlessFunctions.stream().map(Utf8View::of).collect(Collectors.toUnmodifiableSet());
    }

    /**
     * The catalog as of this call or later: the same instance as before if nothing that matters has changed. The work
     * is done on the threads that complete the queries. Calls should not overlap.
     */
    public CompletableFuture<PgCatalog> refresh(Queries queries) {
        return queries.run(CatalogSql.PROBE)
                .thenCompose(rows -> update(queries, rows.get(0)))
                .thenApply(current -> {
                    loaded = current;
                    return current.catalog();
                });
    }

    private CompletableFuture<Loaded> update(Queries queries, String[] probe) {
        Loaded last = loaded;
        if (!last.server().equals(probe[1])) {
            return load(queries, probe, Map.of());
        }
        if (last.snapshot().equals(probe[0])) {
            return CompletableFuture.completedFuture(last);
        }
        return queries.run(CatalogSql.CHECKSUM)
                .thenCompose(rows -> last.checksum().equals(rows.get(0)[0])
                        ? CompletableFuture.completedFuture(last.asOf(probe[0]))
                        : load(queries, probe, last.rules()));
    }

    private CompletableFuture<Loaded> load(Queries queries, String[] probe, Map<Long, Code> knownRules) {
        return queries.run(CatalogSql.load(probe[2], knownRules.keySet()))
                .thenApply(rows -> build(rows, probe, knownRules));
    }

    private Loaded build(List<String[]> rows, String[] probe, Map<Long, Code> knownRules) {
        CatalogBuilder builder = new CatalogBuilder(harmlessFunctions, knownRules);
        PgCatalog catalog = builder.build(rows);
        return new Loaded(probe[1], probe[0], builder.checksum(), catalog, builder.rules());
    }
}
