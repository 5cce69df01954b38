package sqlrelay.daemons.backend.postgres.monitor;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;

/** Everything that the relay learns of one server through its maintenance connection. Any thread may call it. */
public final class ServerMonitor {
    private static final String LOCKS = """
            SELECT relation::text, CASE WHEN NOT granted THEN pid::text END, mode FROM pg_locks
             WHERE locktype = 'relation' AND (mode = 'AccessExclusiveLock' OR NOT granted)
            UNION ALL SELECT NULL, reset_val, name FROM pg_settings WHERE name IN ('lock_timeout', 'statement_timeout')""";

    /**
     * The locks that can hold a plain read up.
     *
     * @param awaited for each server process that waits for a table, the table's object id
     * @param exclusive the tables that are locked against readers, or about to be
     * @param defaultTimeouts the server's {@code lock_timeout} and {@code statement_timeout}
     */
    public record Locks(Map<Integer, Long> awaited, Set<Long> exclusive, Map<String, String> defaultTimeouts) {}

    private final EventLoop loop;
    private final MaintenanceConnection maintenance;
    private final CatalogWatch catalog;
    private final NotificationHub hub;
    private volatile boolean closed;

    public ServerMonitor(
            String serverName,
            EventLoop loop,
            Supplier<CompletableFuture<PgConnection>> connector,
            Set<String> harmlessFunctions) {
        this.loop = loop;
        this.maintenance = new MaintenanceConnection(connector, this::onNotification, this::onLost);
        this.catalog = new CatalogWatch(serverName, loop, maintenance, harmlessFunctions);
        this.hub = new NotificationHub(loop, maintenance);
    }

    public void start() {
        catalog.start();
    }

    /** Completes when the first attempt to read the catalog has ended. */
    public CompletableFuture<Void> firstAttempt() {
        return catalog.firstAttempt();
    }

    public boolean isClosed() {
        return closed;
    }

    public CatalogWatch catalog() {
        return catalog;
    }

    public NotificationHub hub() {
        return hub;
    }

    public void setHarmlessFunctions(Set<String> names) {
        catalog.setHarmlessFunctions(names);
    }

    public CompletableFuture<Locks> locks() {
        return CompletableFuture.supplyAsync(() -> maintenance.run(LOCKS), loop)
                .thenCompose(rows -> rows)
                .thenApply(rows -> {
                    Locks locks = new Locks(new HashMap<>(), new HashSet<>(), new HashMap<>());
                    for (String[] row : rows) {
                        if (row[0] == null) {
                            locks.defaultTimeouts().put(row[2], row[1]);
                            continue;
                        }
                        if (row[1] != null) {
                            locks.awaited().put(Integer.valueOf(row[1]), Long.valueOf(row[0]));
                        }
                        if (row[2].equals("AccessExclusiveLock")) {
                            locks.exclusive().add(Long.valueOf(row[0]));
                        }
                    }
                    return locks;
                });
    }

    public CompletableFuture<Void> close() {
        closed = true;
        return CompletableFuture.supplyAsync(
                        () -> {
                            catalog.stop();
                            return maintenance.close();
                        },
                        loop)
                .thenCompose(closed -> closed);
    }

    private void onNotification(ByteBuf message) {
        hub.onNotification(message);
    }

    private void onLost(RelayError reason) {
        catalog.doubt();
        hub.onLost(reason);
    }
}
