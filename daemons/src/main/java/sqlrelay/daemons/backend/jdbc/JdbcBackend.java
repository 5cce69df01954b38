package sqlrelay.daemons.backend.jdbc;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Pooling;
import sqlrelay.config.Settings;
import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.backend.jdbc.cache.CachingSessions;
import sqlrelay.daemons.cache.CacheSlot;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.Databases;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.StatementObserver;

/** The back end for every database that the relay reaches through a JDBC driver. */
public final class JdbcBackend implements Backend {
    private final BackendContext context;
    private final Database database;
    private final JdbcConnector connector;
    private final Pool<JdbcConnection> pool;
    private final CacheSlot slot = new CacheSlot();
    private volatile @Nullable CachingSessions caching;

    /** Work needs a leased connection, so the pool's cap bounds these threads too. */
    private final ExecutorService workers = Executors.newCachedThreadPool(new DefaultThreadFactory("jdbc", true));

    /** Throws if a driver is missing or a connect string can't be honoured. */
    public JdbcBackend(BackendContext context) {
        InstanceConfig config = context.config().get();
        this.context = context;
        database = Databases.of(config);
        connector = new JdbcConnector(context.config(), database, workers);
        connector.validate(config);
        pool = new Pool<>(config, connector, context.transport().loops().next());
        installCache();
    }

    private void installCache() {
        ResultCache made =
                slot.cache() == null ? ResultCache.of(context.config().get()) : null;
        if (made != null) {
            caching = CachingSessions.of(
                    made, database, context.observer(), own -> open(own, (client, sql, nanos, failed, ended) -> {}));
            slot.install(made);
        }
    }

    @Override
    public CompletableFuture<Void> start() {
        return pool.start();
    }

    @Override
    public Session openSession(Client client) {
        JdbcSession session = open(client, context.observer());
        return slot.cache() == null
                ? new AwaitingCache(session, slot, () -> behindCache(session, client))
                : behindCache(session, client);
    }

    private Session behindCache(JdbcSession session, Client client) {
        CachingSessions sessions = caching;
        return sessions == null
                ? session
                : sessions.wrap(
                        session,
                        client,
                        session.dispatcher().ended(),
                        context.config().get());
    }

    @Override
    public @Nullable ResultCache cache() {
        return slot.cache();
    }

    private JdbcSession open(Client client, StatementObserver observer) {
        boolean keepsConnection = context.config().get().get(Settings.POOLING) == Pooling.SESSION;
        Tenancy tenancy = new Tenancy(database, keepsConnection, client.isReadOnly());
        return new JdbcSession(client, tenancy, database, new Dispatcher(client, tenancy, pool, workers), observer);
    }

    @Override
    public Pool<?> pool() {
        return pool;
    }

    @Override
    public void reconfigure() {
        pool.reconfigure(context.config().get());
        installCache();
    }

    @Override
    public CompletableFuture<Void> close() {
        return pool.close().thenRunAsync(connector::close, workers).whenComplete((done, failure) -> workers.shutdown());
    }
}
