package sqlrelay.daemons.backend.postgres;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Settings;
import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.connection.PgEndpoint;
import sqlrelay.daemons.backend.postgres.connection.PgLogin;
import sqlrelay.daemons.backend.postgres.connection.Profile;
import sqlrelay.daemons.backend.postgres.fast.Batcher;
import sqlrelay.daemons.backend.postgres.monitor.ServerMonitor;
import sqlrelay.daemons.backend.postgres.neutral.PgNeutralSession;
import sqlrelay.daemons.backend.postgres.session.Logins;
import sqlrelay.daemons.backend.postgres.session.PgSession;
import sqlrelay.daemons.backend.postgres.session.SessionHost;
import sqlrelay.daemons.backend.postgres.session.Sharing;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.StatementObserver;

/** The native PostgreSQL back end. Its neutral sessions are clients of its links, so all front ends share one machinery. */
public final class PgBackend implements Backend, PgLink.Source, SessionHost {
    private static final long SWEEP_MILLIS = 100;

    private final BackendContext context;
    private final EventLoopGroup loops;
    private final Pool<PgConnection> pool;
    private final Logins logins = new Logins();
    private final Map<Server, ServerMonitor> monitors = new ConcurrentHashMap<>();

    /** A batcher lives for as long as a session uses it. */
    private final LoadingCache<Batcher.Scope, Batcher> batchers;

    private volatile Sharing sharing;
    private volatile Set<String> harmlessFunctions;
    private @Nullable Future<?> sweeper;

    public PgBackend(BackendContext context) {
        InstanceConfig config = context.config().get();
        this.context = context;
        this.loops = context.transport().loops();
        this.sharing = Sharing.of(config);
        this.harmlessFunctions = Set.copyOf(config.get(Settings.HARMLESS_FUNCTIONS));
        this.pool = new Pool<>(config, (server, login) -> connect(server, login, loops.next()), loops.next());
        int loopCount = (int) StreamSupport.stream(loops.spliterator(), false).count();
        this.batchers = Caffeine.newBuilder()
                .weakValues()
                .executor(Runnable::run)
                .build(scope -> new Batcher(scope, pool, loopCount));
    }

    @Override
    public CompletableFuture<Void> start() {
        sweeper = loops.scheduleWithFixedDelay(this::sweepMonitors, SWEEP_MILLIS, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
        return all(Stream.concat(
                Stream.of(pool.start()),
                pool.servers().stream().map(server -> monitorOf(server).firstAttempt())));
    }

    @Override
    public PgLink link(Client client, int processId, Map<String, String> startup, PgLink.Peer peer) {
        return new PgSession(this, client, processId, startup, peer);
    }

    @Override
    public Session openSession(Client client) {
        return new PgNeutralSession(this, client);
    }

    @Override
    public Pool<PgConnection> pool() {
        return pool;
    }

    @Override
    public void reconfigure() {
        InstanceConfig config = context.config().get();
        sharing = Sharing.of(config);
        pool.reconfigure(config);
        Set<String> harmless = Set.copyOf(config.get(Settings.HARMLESS_FUNCTIONS));
        if (!harmless.equals(harmlessFunctions)) {
            harmlessFunctions = harmless;
            monitors.values().forEach(monitor -> monitor.setHarmlessFunctions(harmless));
        }
    }

    @Override
    public CompletableFuture<Void> close() {
        if (sweeper != null) {
            sweeper.cancel(false);
        }
        return all(Stream.concat(
                Stream.of(pool.close()), monitors.values().stream().map(ServerMonitor::close)));
    }

    @Override
    public Sharing sharing() {
        return sharing;
    }

    @Override
    public StatementObserver observer() {
        return context.observer();
    }

    @Override
    public Logins logins() {
        return logins;
    }

    @Override
    public Batcher batcher(EventLoop loop, Server server, @Nullable Credentials login) {
        return batchers.get(new Batcher.Scope(loop, server, monitorOf(server), login));
    }

    private ServerMonitor monitorOf(Server server) {
        return monitors.computeIfAbsent(server, absent -> {
            EventLoop loop = loops.next();
            String name = context.config().get().id() + ": server " + server.id();
            ServerMonitor monitor = new ServerMonitor(name, loop, () -> connect(server, null, loop), harmlessFunctions);
            monitor.start();
            return monitor;
        });
    }

    /** A server that is out of service loses its maintenance connection along with its last pooled one. */
    private void sweepMonitors() {
        monitors.forEach((server, monitor) -> {
            if (!server.isInService() && !pool.hasConnectionsTo(server)) {
                monitors.remove(server);
                monitor.close();
            }
        });
    }

    private CompletableFuture<PgConnection> connect(Server server, @Nullable Credentials login, EventLoop loop) {
        PgEndpoint endpoint = new PgEndpoint(
                server.config().connectString(), context.config().get().get(Settings.ISOLATION_LEVEL));
        return PgLogin.connect(endpoint, login, loop).thenApply(connection -> {
            logins.remember(login, Profile.DEFAULT, connection.reported());
            return connection;
        });
    }

    private static CompletableFuture<Void> all(Stream<CompletableFuture<Void>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture[]::new));
    }
}
