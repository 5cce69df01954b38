package sqlrelay.daemons.replication;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.Dbase;
import sqlrelay.config.Settings;
import sqlrelay.config.control.ReplicationStatus;
import sqlrelay.config.control.ReplicationStatus.Role;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.backend.mysql.MyBackend;
import sqlrelay.daemons.backend.mysql.neutral.MyNeutralSession;
import sqlrelay.daemons.backend.postgres.PgBackend;
import sqlrelay.daemons.backend.postgres.neutral.PgNeutralSession;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.commit.Recovery;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.PoolSnapshot;
import sqlrelay.daemons.replication.engine.Engine;
import sqlrelay.daemons.replication.engine.MariaDbEngine;
import sqlrelay.daemons.replication.engine.PostgresEngine;
import sqlrelay.daemons.route.Gate;
import sqlrelay.daemons.route.RouteHost;
import sqlrelay.daemons.route.mysql.RoutedMyLink;
import sqlrelay.daemons.route.postgres.RoutedPgLink;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;

/** The back end of an instance with {@code replication="statement"}: a route over each server of a native one. */
public abstract class ReplicatedBackend implements Backend {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicatedBackend.class);
    private static final long SWEEP_MILLIS = 500;

    final Servers servers;
    final RouteHost host;

    private final Supplier<Collection<Client>> clients;
    private final EventLoop loop;
    private final Membership membership;
    private final Group group;
    private volatile CompletableFuture<?> firstComparison = Steps.done();
    private volatile @Nullable Recovery recovery;
    private volatile boolean closed;

    private ReplicatedBackend(Servers servers, Engine engine, Supplier<Collection<Client>> clients) {
        this.clients = clients;
        this.servers = servers;
        this.loop = servers.context().transport().loops().next();
        this.membership = new Membership(servers, engine, loop, this::compareFirst);
        this.group = new Group(
                servers,
                engine,
                membership,
                new Catalogs(engine),
                new Numbering(servers),
                new Repair(engine, membership, loop),
                new Turns(),
                new Recent(Duration.ofMinutes(5)),
                new Group.Counts());
        this.host = new RouteHost(
                route -> new ReplicationPolicy(group, route), servers.context().observer());
        servers.backend().pool().divideEvenly();
    }

    public static Backend create(BackendContext context, Supplier<Collection<Client>> clients) {
        return context.config().get().dbase() == Dbase.POSTGRESQL
                ? new Postgres(context, clients)
                : new MariaDb(context, clients);
    }

    @Override
    public final CompletableFuture<Void> start() {
        return servers.backend()
                .start()
                .thenCompose(started -> membership.start())
                .thenCompose(polled -> firstComparison)
                .thenComposeAsync(compared -> recover(true), loop);
    }

    @Override
    public final Pool<?> pool() {
        return servers.backend().pool();
    }

    @Override
    public final PoolSnapshot snapshot() {
        PoolSnapshot pool = pool().snapshot();
        if (!host.gate().isClosed()) {
            return pool;
        }
        LongSummaryStatistics held = Gate.waits(clients.get());
        return new PoolSnapshot(
                pool.name(),
                pool.maxConnections(),
                true,
                pool.waiting() + (int) held.getCount(),
                Duration.ofNanos(Math.max(pool.longestWait().toNanos(), held.getMax())),
                pool.leases(),
                pool.totalWait(),
                pool.servers());
    }

    @Override
    public final CompletableFuture<Void> pause() {
        return host.gate().close(servers.config().get(Settings.LISTENER_TIMEOUT), clients, loop);
    }

    @Override
    public final void resume() {
        host.gate().open();
    }

    @Override
    public final @Nullable ResultCache cache() {
        return servers.backend().cache();
    }

    @Override
    public final void reconfigure() {
        servers.backend().reconfigure();
    }

    @Override
    public final CompletableFuture<Void> close() {
        closed = true;
        membership.close();
        return servers.backend().close();
    }

    @Override
    public final ReplicationStatus replication() {
        Roster roster = membership.roster();
        Recovery current = recovery;
        return new ReplicationStatus(
                membership.copies().all().stream()
                        .map(copy -> describe(copy, roster))
                        .toList(),
                membership.teams().problem(),
                group.counts().commits.sum(),
                group.counts().comparisons.sum(),
                group.counts().refusals.sum(),
                current == null ? 0 : current.inDoubt(),
                current == null ? 0 : current.finished());
    }

    /** Verifies one copy; or all, for an empty id. */
    public final CompletableFuture<List<String>> verify(String id) {
        return group.repair().verify(id);
    }

    public final CompletableFuture<List<String>> reseed(String id) {
        return group.repair().reseed(id);
    }

    public final CompletableFuture<List<String>> drop(String id) {
        Roster roster = membership.roster();
        if (roster == null || !roster.serving().contains(id)) {
            membership.copies().require(id);
        }
        return membership
                .drop(id, "an operator took it out", true)
                .thenCompose(dropped -> membership.refresh())
                .thenApply(polled -> List.of(id + " serves nothing until it is verified or reseeded"));
    }

    private void compareFirst() {
        firstComparison = verify("").exceptionally(failure -> {
            LOG.warn("{}: {}", servers.config().id(), RelayError.from(failure).fullText());
            return List.of();
        });
    }

    /** Goes on until the back end closes. */
    private CompletableFuture<Void> recover(boolean atOnce) {
        Team team = membership.teams().current(System.nanoTime());
        CompletableFuture<?> swept = Steps.done();
        if (team != null) {
            Recovery current = recovery != null ? recovery : new Recovery(team.log(), true);
            recovery = current;
            List<Recovery.Site> sites = team.copies().stream().map(Copy::site).toList();
            swept = atOnce ? current.finishNow(sites) : current.sweep(sites);
        }
        return swept.handle((done, failure) -> {
            if (!closed) {
                loop.schedule(() -> closed ? null : recover(false), SWEEP_MILLIS, MILLISECONDS);
            }
            return null;
        });
    }

    private static ReplicationStatus.Copy describe(Copy copy, @Nullable Roster roster) {
        int place = roster == null ? -1 : roster.serving().indexOf(copy.id());
        RelayError silence = copy.silence;
        String reason = copy.server.withheldReason();
        return new ReplicationStatus.Copy(
                copy.id(),
                place < 0 ? Role.OUT : place == 0 ? Role.LEAD : Role.FOLLOWER,
                copy.reads.sum(),
                reason.isEmpty() && silence != null ? silence.getMessage() : reason);
    }

    private static final class Postgres extends ReplicatedBackend implements PgLink.Source {
        private final PgLink.Source links = RoutedPgLink.source(host);

        Postgres(BackendContext context, Supplier<Collection<Client>> clients) {
            super(new Servers.Postgres(context, new PgBackend(context)), new PostgresEngine(), clients);
        }

        @Override
        public PgLink link(Client client, int processId, Map<String, String> startup, PgLink.Peer peer) {
            return links.link(client, processId, startup, peer);
        }

        @Override
        public Session openSession(Client client) {
            return new PgNeutralSession(this, client, servers.config().keys());
        }
    }

    private static final class MariaDb extends ReplicatedBackend implements MyLink.Source {
        private final MyLink.Source links = RoutedMyLink.source(host, this::greeting);

        MariaDb(BackendContext context, Supplier<Collection<Client>> clients) {
            super(new Servers.MariaDb(context, new MyBackend(context)), new MariaDbEngine(), clients);
        }

        @Override
        public MyLink.@Nullable Greeting greeting() {
            return ((Servers.MariaDb) servers).backend().greeting();
        }

        @Override
        public MyLink link(Client client, MyLink.Startup startup, MyLink.Peer peer) {
            return links.link(client, startup, peer);
        }

        @Override
        public Session openSession(Client client) {
            return new MyNeutralSession(this, client);
        }
    }
}
