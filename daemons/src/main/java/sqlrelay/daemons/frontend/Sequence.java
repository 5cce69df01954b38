package sqlrelay.daemons.frontend;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Runs asynchronous steps one after another, in constant stack and memory, until one fails. */
public final class Sequence {
    private Sequence() {}

    public static <T> CompletableFuture<Void> each(List<T> items, Function<T, CompletableFuture<?>> step) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        proceed(items.iterator(), step, done);
        return done;
    }

    private static <T> void proceed(
            Iterator<T> items, Function<T, CompletableFuture<?>> step, CompletableFuture<Void> done) {
        while (items.hasNext()) {
            CompletableFuture<?> running = completedFuture(items.next()).thenCompose(item -> step.apply(item));
            if (!running.isDone() || running.isCompletedExceptionally()) {
                running.whenComplete((result, failure) -> {
                    if (failure == null) {
                        proceed(items, step, done);
                    } else {
                        done.completeExceptionally(failure);
                    }
                });
                return;
            }
        }
        done.complete(null);
    }
}
