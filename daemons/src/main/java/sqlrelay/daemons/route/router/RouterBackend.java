package sqlrelay.daemons.route.router;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Dbase;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.RouterRules;
import sqlrelay.config.Settings;
import sqlrelay.config.control.PlannerStatus;
import sqlrelay.config.control.ShardsStatus;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.backend.mysql.neutral.MyNeutralSession;
import sqlrelay.daemons.backend.postgres.neutral.PgNeutralSession;
import sqlrelay.daemons.database.Databases;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.PoolSnapshot;
import sqlrelay.daemons.pool.PoolSnapshot.Health;
import sqlrelay.daemons.pool.PoolSnapshot.ServerSnapshot;
import sqlrelay.daemons.pool.Standing;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.route.Gate;
import sqlrelay.daemons.route.RouteHost;
import sqlrelay.daemons.route.RouterModule;
import sqlrelay.daemons.route.mysql.RoutedMyLink;
import sqlrelay.daemons.route.neutral.RoutedSession;
import sqlrelay.daemons.route.postgres.RoutedPgLink;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;

/** The back end of a {@code dbase="router"} instance. It has no pool: its members stand in for servers. */
public class RouterBackend implements Backend {

    /** A member that is an instance. */
    public interface InstanceMember extends Destination {
        PoolSnapshot snapshot();
    }

    final BackendContext context;
    volatile List<InstanceMember> members;
    final RouteHost host;

    private final Supplier<Collection<Client>> clients;
    private final RouterModule.Running routing;
    private final Gate gate = new Gate();
    private volatile Runnable pendingChange = () -> {};

    private RouterBackend(BackendContext context, List<InstanceMember> members, Supplier<Collection<Client>> clients) {
        this.context = context;
        this.members = members;
        this.clients = clients;
        this.routing = routingOf(context, List.copyOf(members));
        this.host = new RouteHost(routing, context.observer(), gate);
    }

    public static Backend create(
            BackendContext context, List<InstanceMember> members, Supplier<Collection<Client>> clients) {
        InstanceConfig config = context.config().get();
        if (config.isNative() && config.dialect() == Dbase.POSTGRESQL) {
            return new Postgres(context, members, clients);
        }
        return config.isNative() ? new Mysql(context, members, clients) : new RouterBackend(context, members, clients);
    }

    @Override
    public final CompletableFuture<Void> start() {
        return routing.start();
    }

    @Override
    public final Session openSession(Client client) {
        Session session = newSession(client);
        return routing.whole()
                .<Session>map(whole -> new WholeSession(whole, session))
                .orElse(session);
    }

    Session newSession(Client client) {
        return new RoutedSession(host, client, Databases.of(context.config().get()));
    }

    @Override
    public final Pool<?> pool() {
        throw new RelayError(
                ErrorKind.INVALID_INPUT,
                "\"%s\" is a router, and has no servers or connections of its own"
                        .formatted(context.config().get().id()),
                "",
                "Name one of its members with --id.");
    }

    @Override
    public final PoolSnapshot snapshot() {
        List<PoolSnapshot> pools =
                members.stream().map(InstanceMember::snapshot).distinct().toList();
        LongSummaryStatistics waits = Gate.waits(clients.get());
        return new PoolSnapshot(
                context.config().get().id(),
                pools.stream().mapToInt(PoolSnapshot::maxConnections).sum(),
                gate.isClosed(),
                (int) waits.getCount(),
                Duration.ofNanos(Math.max(0, waits.getMax())),
                0,
                Duration.ZERO,
                pools.stream().map(RouterBackend::asServer).toList());
    }

    @Override
    public final CompletableFuture<Void> pause() {
        return gate.close(
                context.config().get().get(Settings.LISTENER_TIMEOUT),
                clients,
                context.transport().loops());
    }

    @Override
    public final PlannerStatus planner() {
        return routing.planner();
    }

    @Override
    public final ShardsStatus shards() {
        return routing.shards();
    }

    @Override
    public final void resume() {
        gate.open();
    }

    /** Only rules can take other members, and only of a kind that its clients are already being served as. */
    public final void prepare(InstanceConfig next, List<InstanceMember> named) {
        InstanceConfig now = context.config().get();
        boolean hasRules = routing instanceof RuleRouting;
        if (now.dialect() != next.dialect()
                || now.isNative() != next.isNative()
                || hasRules == RouterRules.of(next).isEmpty()
                || (!hasRules && !membership(now).equals(membership(next)))) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "router \"%s\" can't change its shards, its sources or its kind of database while it runs"
                            .formatted(now.id()),
                    "",
                    "Use \"relayctl restart\".");
        }
        // Clients know their members by identity.
        List<InstanceMember> kept = named.stream()
                .map(member -> members.contains(member) ? members.get(members.indexOf(member)) : member)
                .toList();
        Runnable change =
                routing instanceof RuleRouting rules ? rules.prepare(next, List.copyOf(kept)) : routing.prepare(next);
        pendingChange = () -> {
            members = kept;
            change.run();
        };
    }

    @Override
    public final void reconfigure() {
        pendingChange.run();
        pendingChange = () -> {};
    }

    @Override
    public final CompletableFuture<Void> close() {
        routing.close();
        return CompletableFuture.completedFuture(null);
    }

    private static RouterModule.Running routingOf(BackendContext context, List<Destination> members) {
        InstanceConfig config = context.config().get();
        if (!RouterRules.of(config).isEmpty()) {
            return new RuleRouting(config, members);
        }
        for (RouterModule module : ServiceLoader.load(RouterModule.class, RouterModule.class.getClassLoader())) {
            if (module.serves(config)) {
                return module.create(context, members);
            }
        }
        throw new RelayError(
                ErrorKind.CONFIGURATION,
                "router \"%s\" needs the federation module, which is not on the class path".formatted(config.id()),
                "",
                "Run it from sqlrelay.jar.");
    }

    private static List<?> membership(InstanceConfig router) {
        return router.members().stream()
                .map(member -> List.of(member.name(), member.instance().id(), member.user()))
                .toList();
    }

    private static ServerSnapshot asServer(PoolSnapshot member) {
        boolean isUp = member.servers().stream().anyMatch(server -> server.health() == Health.UP);
        return new ServerSnapshot(
                member.name(),
                1,
                isUp ? Health.UP : Health.DOWN,
                member.active(),
                member.pinned(),
                member.idle(),
                member.servers().stream().mapToInt(ServerSnapshot::opening).sum(),
                Standing.ALONE,
                0,
                isUp || member.servers().isEmpty()
                        ? ""
                        : member.servers().get(0).lastError());
    }

    private static final class Postgres extends RouterBackend implements PgLink.Source {
        private final PgLink.Source links = RoutedPgLink.source(host);

        Postgres(BackendContext context, List<InstanceMember> members, Supplier<Collection<Client>> clients) {
            super(context, members, clients);
        }

        @Override
        public PgLink link(Client client, int processId, Map<String, String> startup, PgLink.Peer peer) {
            return links.link(client, processId, startup, peer);
        }

        @Override
        Session newSession(Client client) {
            return new PgNeutralSession(this, client, context.config().get().keys());
        }
    }

    private static final class Mysql extends RouterBackend implements MyLink.Source {
        private final MyLink.Source links = RoutedMyLink.source(host, this::greeting);

        Mysql(BackendContext context, List<InstanceMember> members, Supplier<Collection<Client>> clients) {
            super(context, members, clients);
        }

        @Override
        public MyLink.@Nullable Greeting greeting() {
            return members.stream()
                    .map(member -> member.mysql().greeting())
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null);
        }

        @Override
        public MyLink link(Client client, MyLink.Startup startup, MyLink.Peer peer) {
            return links.link(client, startup, peer);
        }

        @Override
        Session newSession(Client client) {
            return new MyNeutralSession(this, client);
        }
    }
}
