package sqlrelay.daemons.replication;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import sqlrelay.daemons.commit.Steps;

/** Runs asynchronous jobs one after another, whichever threads ask. */
final class Turns {
    private CompletableFuture<?> last = Steps.done();

    synchronized <T> CompletableFuture<T> take(Executor executor, Supplier<CompletableFuture<T>> job) {
        CompletableFuture<T> turn = last.handle((result, failure) -> job).thenComposeAsync(Supplier::get, executor);
        last = turn;
        return turn;
    }
}
