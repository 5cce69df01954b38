package sqlrelay.daemons.backend.jdbc;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.jdbc.engine.Loader;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.TransactionStatus;

/** A bulk load's calls, each one an operation of its session. The load's open transaction holds the connection. */
final class JdbcLoad implements BulkLoad {
    private final Dispatcher dispatcher;
    private final Loader loader;
    private @Nullable RelayError failure;

    JdbcLoad(Dispatcher dispatcher, Loader loader) {
        this.dispatcher = dispatcher;
        this.loader = loader;
    }

    @Override
    public CompletableFuture<Void> add(List<? extends Row> rows) {
        return failure != null
                ? dispatcher.answer(failure)
                : undoingOnFailure(dispatcher.perform(results -> loader.add(rows, results)));
    }

    @Override
    public CompletableFuture<Long> finish() {
        return failure != null
                ? dispatcher.answer(failure)
                : undoingOnFailure(dispatcher.submit(results -> loader.finish()));
    }

    @Override
    public CompletableFuture<Void> abort() {
        if (failure != null) {
            return dispatcher.answer(null);
        }
        failure = new RelayError(ErrorKind.CANCELLED, "the load was aborted");
        return undo();
    }

    /** Once the transaction has ended there is nothing to undo, and the connection is no longer this load's. */
    private CompletableFuture<Void> undo() {
        return dispatcher.status() == TransactionStatus.IDLE
                ? dispatcher.answer(null)
                : dispatcher.perform(results -> loader.abort());
    }

    private <T> CompletableFuture<T> undoingOnFailure(CompletableFuture<T> step) {
        CompletableFuture<T> outcome = new CompletableFuture<>();
        step.whenComplete((value, thrown) -> {
            if (thrown == null) {
                outcome.complete(value);
                return;
            }
            RelayError error = RelayError.from(thrown);
            failure = error;
            undo().whenComplete((done, worse) -> outcome.completeExceptionally(worse == null ? error : worse));
        });
        return outcome;
    }
}
