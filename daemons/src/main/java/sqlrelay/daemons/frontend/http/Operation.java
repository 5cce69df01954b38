package sqlrelay.daemons.frontend.http;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Work whose values have been checked, ready to run on the session that it was prepared for.
 *
 * @param isStateless whether it can't leave anything in the session
 */
record Operation(boolean needsTransaction, boolean isStateless, Supplier<CompletableFuture<Reply>> work) {}
