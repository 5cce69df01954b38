package sqlrelay.daemons.commit;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import sqlrelay.daemons.route.Outcome;

/** Runs an asynchronous step for each of several things. */
public final class Steps {
    private Steps() {}

    public static CompletableFuture<Void> done() {
        return CompletableFuture.completedFuture(null);
    }

    /** One after another, up to the first failure. */
    public static <T> CompletableFuture<Void> each(Collection<T> things, Function<T, CompletableFuture<?>> step) {
        CompletableFuture<Void> last = done();
        for (T thing : things) {
            last = last.thenCompose(previous -> step.apply(thing).thenAccept(result -> {}));
        }
        return last;
    }

    /** Once both have ended: the earlier outcome if that is a failure, and otherwise the later. */
    public static CompletableFuture<Outcome> firstFailure(
            CompletableFuture<Outcome> earlier, CompletableFuture<Outcome> later) {
        return earlier.thenCombine(later, (first, second) -> first.failed() ? first : second);
    }

    /** All at once. It fails, if any does, only when all have ended. */
    public static <T> CompletableFuture<Void> all(Collection<T> things, Function<T, CompletableFuture<?>> step) {
        return CompletableFuture.allOf(things.stream().map(step).toArray(CompletableFuture[]::new));
    }
}
