package sqlrelay.daemons.classify.postgres;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.classify.Queries;

/**
 * Keeps a {@link PgCatalog} current, in steps of rising cost: has any transaction written; has any row of the catalog
 * changed; read the pages in which one that matters has. No step waits for a lock on a user's table.
 */
public final class PgCatalogLoader {
    /** The answers to the cheap questions, each as of some time before the catalog was last found current. */
    private record Seen(String serverStart, String serverVersion, String snapshot, String rowVersions) {
        Seen with(String laterRowVersions) {
            return new Seen(serverStart, serverVersion, snapshot, laterRowVersions);
        }
    }

    /** @param inVain whether the last rows that changed were none that matter, such as a temporary table's */
    private record Loaded(Seen seen, PgCatalog catalog, boolean inVain) {
        CompletableFuture<Loaded> stillCurrentAt(Seen later) {
            return CompletableFuture.completedFuture(new Loaded(later, catalog, inVain));
        }
    }

    private final Set<String> harmlessFunctions;
    private volatile Loaded loaded = new Loaded(new Seen("", "", "", ""), PgCatalog.EMPTY, false);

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
            return load(queries, now, PgCatalog.EMPTY);
        }
        if (last.seen().snapshot().equals(now.snapshot())) {
            return CompletableFuture.completedFuture(last);
        }
        return queries.run(CatalogSql.ROW_VERSIONS)
                .thenCompose(rows -> compare(queries, last, now.with(rows.get(0)[0])));
    }

    /** Loading computes the checksums too, so they are asked for alone only when they are likely to be unchanged. */
    private CompletableFuture<Loaded> compare(Queries queries, Loaded last, Seen now) {
        if (last.seen().rowVersions().equals(now.rowVersions())) {
            return last.stillCurrentAt(now);
        }
        if (!last.inVain()) {
            return load(queries, now, last.catalog());
        }
        return queries.run(CatalogSql.anyChange(last.catalog().checksums()))
                .thenCompose(rows -> rows.isEmpty() ? last.stillCurrentAt(now) : load(queries, now, last.catalog()));
    }

    private CompletableFuture<Loaded> load(Queries queries, Seen now, PgCatalog previous) {
        CatalogBuilder builder = new CatalogBuilder(harmlessFunctions, previous);
        return queries.stream(CatalogSql.load(now.serverVersion(), previous.checksums()), builder::add)
                .thenApply(done -> builder.build())
                .thenApply(catalog -> new Loaded(now, catalog, catalog == previous));
    }
}
