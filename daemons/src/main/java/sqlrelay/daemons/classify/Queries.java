package sqlrelay.daemons.classify;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A connection for reading the catalog, in UTF-8; on PostgreSQL, with search_path pg_catalog. */
@FunctionalInterface
public interface Queries {
    /**
     * Sends one statement as text. On PostgreSQL, SET LOCAL statements may come before it in the same Query.
     *
     * @return the rows: each value as the Latin-1 view of its bytes, or null for NULL
     */
    CompletableFuture<List<String[]>> run(String sql);

    /**
     * The same for an answer that may be large. A connection on an event loop calls the taker, and completes the future,
     * on other threads.
     */
    default CompletableFuture<Void> stream(String sql, Consumer<String[]> taker) {
        return run(sql).thenAccept(rows -> rows.forEach(taker));
    }

    /** Lets nobody else's query come between those that the work asks for before it returns. */
    default <T> CompletableFuture<T> together(Supplier<CompletableFuture<T>> work) {
        return work.get();
    }
}
