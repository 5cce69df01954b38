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

    private record Loaded(Seen seen, PgCatalog catalog) {}

    private final Set<String> harmlessFunctions;
    private volatile Loaded loaded = new Loaded(new Seen("", "", "", ""), PgCatalog.EMPTY);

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
        return queries.run(CatalogSql.ROW_VERSIONS).thenCompose(rows -> {
            Seen later = now.with(rows.get(0)[0]);
            return last.seen().rowVersions().equals(later.rowVersions())
                    ? CompletableFuture.completedFuture(new Loaded(later, last.catalog()))
                    : load(queries, later, last.catalog());
        });
    }

    private CompletableFuture<Loaded> load(Queries queries, Seen now, PgCatalog previous) {
        CatalogBuilder builder = new CatalogBuilder(harmlessFunctions, previous);
        return queries.stream(CatalogSql.load(now.serverVersion(), previous.checksums()), builder::add)
                .thenApply(done -> new Loaded(now, builder.build()));
    }
}
