package sqlrelay.daemons.frontend.http;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.endpoints.plan.Sql;

/**
 * Work whose values have been checked, ready to run on the session that it was prepared for.
 *
 * @param isStateless whether it can't leave anything in the session
 * @param insert its statement, if that is an insert which others may follow before its outcome is known
 */
record Operation(
        boolean needsTransaction,
        boolean isStateless,
        @Nullable Sql insert,
        Supplier<CompletableFuture<Reply>> work) {
    Operation(boolean needsTransaction, boolean isStateless, Supplier<CompletableFuture<Reply>> work) {
        this(needsTransaction, isStateless, null, work);
    }
}
