package sqlrelay.daemons.classify.postgres;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A connection for reading the catalog, with client_encoding UTF8 and search_path pg_catalog. */
@FunctionalInterface
public interface Queries {
    /**
     * Sends one simple Query, in which SET LOCAL statements may come before the one that returns rows.
     *
     * @return the rows: each value as the Latin-1 view of its bytes, or null for NULL
     */
    CompletableFuture<List<String[]>> run(String sql);
}
