package sqlrelay.daemons.backend.postgres.monitor;

import io.netty.buffer.ByteBuf;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.SettingsSql;
import sqlrelay.daemons.classify.postgres.PgCatalog;
import sqlrelay.daemons.classify.postgres.PgCatalogLoader;
import sqlrelay.daemons.classify.postgres.PgClassifier;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.sharing.watch.ServerMonitor;

/** Watches one PostgreSQL server: its catalog, its locks and its notifications. */
public final class PgMonitor extends ServerMonitor<PgClassifier> {
    private static final String LOCKS = """
            SELECT relation::text, CASE WHEN NOT granted THEN pid::text END, mode FROM pg_locks
             WHERE locktype = 'relation' AND (mode = 'AccessExclusiveLock' OR NOT granted)
            UNION ALL SELECT NULL, reset_val, name FROM pg_settings WHERE name IN ('lock_timeout', 'statement_timeout')""";

    private final NotificationHub hub;
    private final KnownStatements statements = new KnownStatements();

    public PgMonitor(Access access) {
        super(access, SettingsSql.forOwnUse("maintenance"), new PgClassifier(PgCatalog.EMPTY));
        this.hub = new NotificationHub(access.loop(), this);
    }

    public NotificationHub hub() {
        return hub;
    }

    public KnownStatements statements() {
        return statements;
    }

    @Override
    public CompletableFuture<Locks> locks() {
        return run(LOCKS).thenApply(rows -> {
            Locks locks = new Locks();
            for (String[] row : rows) {
                if (row[0] == null) {
                    locks.defaultTimeouts().put(row[2], row[1]);
                    continue;
                }
                if (row[1] != null) {
                    locks.awaited().put(Long.valueOf(row[1]), row[0]);
                }
                if (row[2].equals("AccessExclusiveLock")) {
                    locks.exclusive().add(row[0]);
                }
            }
            return locks;
        });
    }

    @Override
    protected Supplier<CompletableFuture<PgClassifier>> loader(Set<String> harmlessFunctions) {
        PgCatalogLoader loader = new PgCatalogLoader(harmlessFunctions);
        return () -> loader.refresh(this).thenApply(catalog -> classifier().judgingBy(catalog));
    }

    @Override
    protected void onUnasked(ByteBuf message) {
        if (message.getByte(message.readerIndex()) == PgProtocol.NOTIFICATION) {
            hub.onNotification(message);
        }
    }

    @Override
    protected void onLost(RelayError reason) {
        hub.onLost(reason);
    }
}
