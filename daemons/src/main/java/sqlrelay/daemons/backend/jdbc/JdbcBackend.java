package sqlrelay.daemons.backend.jdbc;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Pooling;
import sqlrelay.config.Settings;
import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.Databases;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;

/** The back end for every database that the relay reaches through a JDBC driver. */
public final class JdbcBackend implements Backend {
    private final BackendContext context;
    private final Database database;
    private final JdbcConnector connector;
    private final Pool<JdbcConnection> pool;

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
    }

    @Override
    public CompletableFuture<Void> start() {
        return pool.start();
    }

    @Override
    public Session openSession(Client client) {
        boolean keepsConnection = context.config().get().get(Settings.POOLING) == Pooling.SESSION;
        return new JdbcSession(
                client, new Tenancy(database, keepsConnection), database, pool, workers, context.observer());
    }

    @Override
    public Pool<?> pool() {
        return pool;
    }

    @Override
    public void reconfigure() {
        pool.reconfigure(context.config().get());
    }

    @Override
    public CompletableFuture<Void> close() {
        return pool.close().thenRunAsync(connector::close, workers).whenComplete((done, failure) -> workers.shutdown());
    }
}
