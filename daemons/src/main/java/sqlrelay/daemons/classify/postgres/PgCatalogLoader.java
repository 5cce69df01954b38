package sqlrelay.daemons.classify.postgres;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.classify.Queries;

/**
 * Keeps a {@link PgCatalog} current, in steps of rising cost: has any transaction written; has any row of the catalog
 * changed; has one that matters; read it all. No step waits for a lock on a user's table.
 */
public final class PgCatalogLoader {
    /** The answers to the cheap questions, each as of some time before the catalog was last found current. */
    private record Seen(String serverStart, String serverVersion, String snapshot, String rowVersions) {
        Seen with(String laterRowVersions) {
            return new Seen(serverStart, serverVersion, snapshot, laterRowVersions);
        }
    }

    private record Loaded(Seen seen, String checksum, PgCatalog catalog, Map<Long, Code> rules) {
        static final Loaded NOTHING = new Loaded(new Seen("", "", "", ""), "", PgCatalog.EMPTY, Map.of());

        CompletableFuture<Loaded> stillCurrentAt(Seen later) {
            return CompletableFuture.completedFuture(new Loaded(later, checksum, catalog, rules));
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
        Seen now = new Seen(probe[1], probe[2], probe[0], "");
        if (!last.seen().serverStart().equals(now.serverStart())) {
            return load(queries, now, Map.of());
        }
        if (last.seen().snapshot().equals(now.snapshot())) {
            return CompletableFuture.completedFuture(last);
        }
        return queries.run(CatalogSql.ROW_VERSIONS)
                .thenCompose(rows -> compare(queries, last, now.with(rows.get(0)[0])));
    }

    private CompletableFuture<Loaded> compare(Queries queries, Loaded last, Seen now) {
        if (last.seen().rowVersions().equals(now.rowVersions())) {
            return last.stillCurrentAt(now);
        }
        return queries.run(CatalogSql.CHECKSUM)
                .thenCompose(rows -> last.checksum().equals(rows.get(0)[0])
                        ? last.stillCurrentAt(now)
                        : load(queries, now, last.rules()));
    }

    private CompletableFuture<Loaded> load(Queries queries, Seen now, Map<Long, Code> knownRules) {
        return queries.run(CatalogSql.load(now.serverVersion(), knownRules.keySet()))
                .thenApply(rows -> {
                    CatalogBuilder builder = new CatalogBuilder(harmlessFunctions, knownRules);
                    PgCatalog catalog = builder.build(rows);
                    return new Loaded(now, builder.checksum(), catalog, builder.rules());
                });
    }
}
