package sqlrelay.daemons.session;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;

/** A sink that makes one value of a request's results. It drops whatever a subclass does not take. */
public abstract class Gathering<T> extends DroppingSink {
    protected final CompletableFuture<T> result = new CompletableFuture<>();

    /** Asked once the request has succeeded. */
    protected abstract T value();

    @Override
    public final void onEnd(@Nullable RelayError failure) {
        if (failure == null) {
            result.complete(value());
        } else {
            result.completeExceptionally(failure);
        }
    }
}
