package sqlrelay.sqlrsh.terminal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.catalog.SchemaNames;

/** Reads the names for completion in the background, on a connection that it holds only meanwhile. */
final class NameLoader implements Supplier<SchemaNames> {
    /** How long Tab waits for names that are on their way. */
    private static final long WAIT_MILLIS = 1500;

    private final AtomicLong requests = new AtomicLong();
    private CompletableFuture<SchemaNames> latest = CompletableFuture.completedFuture(SchemaNames.NONE);
    private volatile SchemaNames known = SchemaNames.NONE;

    void refresh(Supplier<RelayConnection> connections) {
        long request = requests.incrementAndGet();
        latest = latest.thenApplyAsync(earlier -> request == requests.get() ? load(connections) : earlier, task -> {
            Thread thread = new Thread(task, "completion");
            thread.setDaemon(true);
            thread.start();
        });
    }

    @Override
    public SchemaNames get() {
        return latest.copy()
                .completeOnTimeout(known, WAIT_MILLIS, TimeUnit.MILLISECONDS)
                .join();
    }

    private SchemaNames load(Supplier<RelayConnection> connections) {
        try (RelayConnection connection = connections.get()) {
            known = SchemaNames.read(connection);
        } catch (RelayError unavailable) {
            // Completion makes do with the earlier names, and the user's next statement will tell what is wrong.
        }
        return known;
    }
}
