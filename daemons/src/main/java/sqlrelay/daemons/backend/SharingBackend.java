package sqlrelay.daemons.backend;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.ReplicaSettings;
import sqlrelay.config.Replication;
import sqlrelay.config.Settings;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.cache.CacheSlot;
import sqlrelay.daemons.cache.Hold;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.pool.Standing;
import sqlrelay.daemons.session.StatementObserver;
import sqlrelay.daemons.sharing.NativeConnection;
import sqlrelay.daemons.sharing.batch.Batcher;
import sqlrelay.daemons.sharing.batch.LockRation;
import sqlrelay.daemons.sharing.session.SessionHost;
import sqlrelay.daemons.sharing.session.Sharing;
import sqlrelay.daemons.sharing.watch.ServerMonitor;
import sqlrelay.daemons.topology.Dialect;
import sqlrelay.daemons.topology.Topology;

/** A back end that speaks its database's protocol itself: its pool, each server's monitor and each loop's batchers. */
public abstract class SharingBackend<C extends NativeConnection, M extends ServerMonitor<?>>
        implements Backend, SessionHost<C, M> {
    private static final long SWEEP_MILLIS = 100;

    private final BackendContext context;
    private final EventLoopGroup loops;
    private final Pool<C> pool;
    private final CacheSlot caching = new CacheSlot();
    private final Map<Server, M> monitors = new ConcurrentHashMap<>();

    /** A batcher lives for as long as a session uses it. */
    private final LoadingCache<Batcher.Scope<M>, Batcher<C, M>> batchers;

    private volatile Sharing sharing;
    private volatile Set<String> harmlessFunctions;
    private volatile @Nullable Topology topology;

    /** For a configuration that is about to bring a second server. */
    private @Nullable Topology preparedTopology;

    private @Nullable Future<?> sweeper;

    protected SharingBackend(BackendContext context) {
        InstanceConfig config = context.config().get();
        this.context = context;
        this.loops = context.transport().loops();
        this.sharing = Sharing.of(config);
        this.harmlessFunctions = Set.copyOf(config.get(Settings.HARMLESS_FUNCTIONS));
        this.pool = new Pool<>(
                config,
                (server, login) -> connect(server, login, context.transport().loopToDialOn()),
                loops.next());
        LockRation ration = new LockRation(pool);
        this.batchers = Caffeine.newBuilder()
                .weakValues()
                .executor(Runnable::run)
                .build(scope -> new Batcher<>(scope, pool, ration, caching));
    }

    /** Connects on this loop, as this login or as the connect string's. */
    protected abstract CompletableFuture<C> connect(Server server, @Nullable Credentials login, EventLoop loop);

    protected abstract M newMonitor(ServerMonitor.Access access);

    protected abstract Dialect dialect();

    /** Gives a new cache its change feed, if the database has one. */
    protected void feed(ResultCache cache, EventLoop loop) {}

    protected final InstanceConfig config() {
        return context.config().get();
    }

    protected final StatementObserver observer() {
        return context.observer();
    }

    @Override
    public final CompletableFuture<Void> start() {
        installCache();
        prepare(config());
        if (preparedTopology != null) {
            pool.servers().forEach(server -> pool.setStanding(server, Standing.UNEXAMINED));
        }
        CompletableFuture<Void> examined = startTopology();
        sweeper = loops.scheduleWithFixedDelay(this::sweepMonitors, SWEEP_MILLIS, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
        return all(Stream.concat(
                Stream.of(pool.start(), examined),
                pool.servers().stream().map(server -> monitorOf(server).firstAttempt())));
    }

    @Override
    public final Pool<C> pool() {
        return pool;
    }

    @Override
    public final @Nullable ResultCache cache() {
        return caching.cache();
    }

    @Override
    public final @Nullable Topology topology() {
        return topology;
    }

    @Override
    public final void prepare(InstanceConfig next) {
        preparedTopology = topology == null && next.servers().size() > 1 && !Replication.isOn(next)
                ? new Topology(context.config(), pool, this::monitorOf, dialect(), context.state(), loops.next())
                : null;
    }

    @Override
    public final void reconfigure() {
        InstanceConfig config = config();
        if (preparedTopology != null) {
            pool.examineNewcomers();
        }
        installCache();
        sharing = Sharing.of(config);
        pool.reconfigure(config);
        startTopology();
        Set<String> harmless = Set.copyOf(config.get(Settings.HARMLESS_FUNCTIONS));
        if (!harmless.equals(harmlessFunctions)) {
            harmlessFunctions = harmless;
            monitors.values().forEach(monitor -> monitor.watch(harmless));
        }
    }

    @Override
    public final CompletableFuture<Void> close() {
        if (sweeper != null) {
            sweeper.cancel(false);
        }
        Topology watching = topology;
        if (watching != null) {
            watching.close();
        }
        return all(Stream.concat(
                Stream.of(pool.close()), monitors.values().stream().map(monitor -> monitor.close())));
    }

    @Override
    public final Sharing sharing() {
        return sharing;
    }

    @Override
    public final Batcher<C, M> batcher(EventLoop loop, Server server, @Nullable Credentials login) {
        return batchers.get(new Batcher.Scope<>(loop, server, monitorOf(server), login));
    }

    /** A server's maintenance connection and catalog facts. */
    public final M monitorOf(Server server) {
        return monitors.computeIfAbsent(server, absent -> {
            EventLoop loop = loops.next();
            String name = config().id() + ": server " + server.id();
            M monitor = newMonitor(new ServerMonitor.Access(server, name, loop, () -> connect(server, null, loop)));
            monitor.watch(harmlessFunctions);
            return monitor;
        });
    }

    /** A server's maintenance connection, on which recovery may commit a prepared transaction unknown to the cache. */
    public final Queries besidePool(Server server) {
        return sql -> {
            ResultCache cache = cache();
            if (cache == null || !(sql.startsWith("COMMIT PREPARED ") || sql.startsWith("XA COMMIT "))) {
                return monitorOf(server).run(sql);
            }
            Hold hold = cache.newHold().addEverything();
            return monitorOf(server).run(sql).whenComplete((rows, failure) -> hold.release());
        };
    }

    private void installCache() {
        ResultCache made = caching.cache() == null ? ResultCache.of(config()) : null;
        if (made != null) {
            feed(made, loops.next());
            caching.install(made);
        }
    }

    private CompletableFuture<Void> startTopology() {
        Topology prepared = preparedTopology;
        if (prepared == null) {
            return CompletableFuture.completedFuture(null);
        }
        preparedTopology = null;
        pool.examineNewcomers();
        topology = prepared;
        return prepared.start();
    }

    /** A server that is out of service loses its maintenance connection along with its last pooled one. */
    private void sweepMonitors() {
        Duration timeout = config().get(ReplicaSettings.SERVER_TIMEOUT);
        monitors.forEach((server, monitor) -> {
            if (!server.isInService() && !pool.hasConnectionsTo(server)) {
                monitors.remove(server);
                monitor.close();
            } else if (!timeout.isZero()) {
                monitor.checkPulse(timeout, reason -> onGone(server, reason));
            }
        });
    }

    private void onGone(Server server, RelayError reason) {
        pool.sever(server, reason);
        Topology watching = topology;
        if (watching != null) {
            watching.onGone(server, reason);
        }
    }

    private static CompletableFuture<Void> all(Stream<CompletableFuture<Void>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture[]::new));
    }
}
