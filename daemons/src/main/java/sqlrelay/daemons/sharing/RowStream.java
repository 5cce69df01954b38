package sqlrelay.daemons.sharing;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import sqlrelay.daemons.sharing.connect.Dialer;

/** Hands the rows of a large answer to their taker in order, off the event loop. Call it on the connection's loop. */
public final class RowStream {
    /** Some rows, perhaps still as the server sent them. */
    public interface Batch {
        void forEach(Consumer<String[]> taker);
    }

    private final Consumer<String[]> taker;
    private CompletableFuture<Void> taken = CompletableFuture.completedFuture(null);

    public RowStream(Consumer<String[]> taker) {
        this.taker = taker;
    }

    public void add(Batch batch) {
        taken = taken.thenRunAsync(() -> batch.forEach(taker), Dialer.BLOCKING);
    }

    /** Completes off the loop when all that was added has been taken, and fails if the taker has thrown. */
    public CompletableFuture<Void> whenTaken() {
        return taken.thenRunAsync(() -> {}, Dialer.BLOCKING);
    }
}
