package sqlrelay.daemons.session;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Rows on their way into one table, all or nothing. An error's position is the number of the bad row, if known. */
public interface BulkLoad {
    /** Sends rows, which must stay valid until the future completes. Wait for it before sending more. */
    CompletableFuture<Void> add(List<? extends Row> rows);

    /** Ends the load and gives the number of rows stored. */
    CompletableFuture<Long> finish();

    CompletableFuture<Void> abort();
}
