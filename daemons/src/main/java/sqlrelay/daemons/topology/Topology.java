package sqlrelay.daemons.topology;

import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.ReplicaSettings;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.config.control.View;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.pool.Standing;
import sqlrelay.daemons.pool.Standing.Role;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.sharing.watch.ServerMonitor;

/**
 * Keeps asking the servers of one pool what they are and how far they have got, and tells the pool who may serve. Any
 * thread may call it; its work is done on one event loop.
 */
public final class Topology {
    private static final Logger LOG = LoggerFactory.getLogger(Topology.class);
    private static final long ROUND_MILLIS = 100;
    private static final long LONG_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(350);
    private static final long LEAST_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** A server that shuts down ends its connections one after another. */
    private static final long SHUTDOWN_MILLIS = 50;

    private static final Duration RECENT = Duration.ofSeconds(2);

    /** With this, a standby ends a session that holds up its replay. */
    private static final String RECOVERY_CONFLICT = "40001";

    private final Supplier<InstanceConfig> config;
    private final Pool<?> pool;
    private final Function<Server, ServerMonitor<?>> monitors;
    private final Dialect dialect;
    private final EventLoop loop;
    private final Replicas replicas = new Replicas(this::hurry);
    private final AtomicBoolean hurrying = new AtomicBoolean();
    private final AtomicBoolean switching = new AtomicBoolean();
    private final CompletableFuture<Void> firstRound = new CompletableFuture<>();
    private final Map<Server, Member> members = new LinkedHashMap<>();
    private final Archive archive;
    private final Roles roles;
    private final Followers followers;
    private final FailoverCommand failoverCommand;
    private volatile @Nullable Future<?> rounds;
    private volatile boolean closed;

    /** It reads what an earlier run has left, and throws if that is damaged. */
    public Topology(
            Supplier<InstanceConfig> config,
            Pool<?> pool,
            Function<Server, ServerMonitor<?>> monitors,
            Dialect dialect,
            @Nullable StateDirectory state,
            EventLoop loop) {
        this.config = config;
        this.pool = pool;
        this.monitors = monitors;
        this.dialect = dialect;
        this.loop = loop;
        this.archive = new Archive(state == null ? null : new RoleFile(state, name()), loop, this::review);
        this.roles = new Roles(archive.saved());
        this.followers = new Followers(replicas, roles);
        this.failoverCommand = new FailoverCommand(loop);
    }

    /** The future completes when every server has answered or failed to, and the pool has been told. */
    public CompletableFuture<Void> start() {
        rounds = loop.scheduleWithFixedDelay(this::round, 0, ROUND_MILLIS, TimeUnit.MILLISECONDS);
        return firstRound;
    }

    public void close() {
        closed = true;
        firstRound.complete(null);
        Future<?> running = rounds;
        if (running != null) {
            running.cancel(false);
        }
    }

    public Placement placementFor(Client client, Runnable resume) {
        boolean shared = config.get().get(ReplicaSettings.READ_YOUR_WRITES) == ReplicaSettings.Writers.LOGIN;
        AtomicLong written = shared ? replicas.watermarkOf(client.identity().user()) : new AtomicLong();
        return new Placement(this, new Reader(replicas, written, client.loop()), client.loop(), resume);
    }

    /** The server has shown no sign of life for too long. */
    public void onGone(Server server, RelayError reason) {
        loop.execute(() -> {
            Member member = members.get(server);
            if (member != null) {
                member.onLost(reason);
                review();
            }
        });
    }

    /** Tells whether a connection that has just broken went with its whole server, rather than being picked out. */
    CompletableFuture<Boolean> hasFailed(ServerMonitor<?> server, RelayError reason) {
        if (reason.sqlState().equals(RECOVERY_CONFLICT)) {
            return CompletableFuture.completedFuture(true);
        }
        return new CompletableFuture<Boolean>()
                .completeOnTimeout(true, SHUTDOWN_MILLIS, TimeUnit.MILLISECONDS)
                .thenCompose(waited -> server.wasLostWithin(RECENT)
                        ? CompletableFuture.completedFuture(true)
                        : server.run("SELECT 1").handle((rows, failure) -> server.wasLostWithin(RECENT)));
    }

    /**
     * Makes a replica the primary, and returns what to tell the operator. It blocks.
     *
     * @param heir its id, or empty for the one that is furthest ahead
     */
    public List<String> switchOver(String heir, Duration timeout) {
        if (!switching.compareAndSet(false, true)) {
            throw new RelayError(ErrorKind.INVALID_INPUT, name() + ": another switchover is under way");
        }
        try {
            return RelayError.await(CompletableFuture.supplyAsync(() -> plan(heir, timeout), loop))
                    .run();
        } finally {
            switching.set(false);
        }
    }

    private Switchover plan(String heirId, Duration timeout) {
        long now = System.nanoTime();
        Member primary = followers.primary();
        if (primary == null || primary.freshReport(now) == null) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    name() + ": there is no single primary that answers",
                    "Without one, nothing can show that a replica has every transaction.",
                    "Promote a replica with the database's own tools; the relay will follow.");
        }
        List<Member> others = candidates(now);
        Member heir = heirId.isEmpty()
                ? furthestAhead(others)
                : others.stream()
                        .filter(member -> member.server.id().equals(heirId))
                        .findAny()
                        .orElse(null);
        if (heir == null) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    heirId.isEmpty()
                            ? name() + ": no replica is known to follow the primary"
                            : "%s: \"%s\" is not a replica that is known to follow the primary"
                                    .formatted(name(), heirId),
                    "",
                    "See \"relayctl show servers\".");
        }
        others.remove(heir);
        return new Switchover(name(), pool, dialect, primary, heir, others, timeout);
    }

    private void round() {
        try {
            List<Server> servers = pool.servers();
            members.keySet().retainAll(servers);
            boolean onlyPeers =
                    servers.stream().allMatch(server -> server.standing().role() == Role.PEER);
            long now = System.nanoTime();
            for (Server server : servers) {
                Member member = members.computeIfAbsent(server, absent -> new Member(server, dialect.endpoint(server)));
                member.watchThrough(server.isInService() && !closed ? monitors.apply(server) : null);
                if (!(onlyPeers || member.isFailing()) || now - member.askedNanos >= LONG_GAP_NANOS) {
                    ask(member);
                }
            }
            review();
        } catch (RuntimeException fault) {
            LOG.error("{}: internal error while examining the servers", name(), fault);
            firstRound.completeExceptionally(fault);
        }
    }

    private void ask(Member member) {
        ServerMonitor<?> monitor = member.monitor;
        if (member.asking || monitor == null || closed) {
            return;
        }
        member.asking = true;
        member.askedNanos = System.nanoTime();
        long tick = replicas.endTick();
        long catalogEpoch = monitor.catalog().knowledge().epoch();
        member.ask(dialect, monitor)
                .whenCompleteAsync(
                        (report, failure) -> {
                            member.asking = false;
                            if (member.monitor != monitor) {
                                return;
                            }
                            if (failure != null) {
                                member.onFailure(RelayError.from(failure));
                            } else {
                                member.onReport(report);
                                if (judge() && member == followers.primary()) {
                                    sample(member, report, tick, catalogEpoch);
                                }
                            }
                            review();
                        },
                        loop);
    }

    private void sample(Member primary, Report report, long tick, long catalogEpoch) {
        Position position = report.position();
        if (position != null && roles.isWritable(primary.address)) {
            followers.onPrimaryAt(tick, position, catalogEpoch, System.nanoTime());
        }
    }

    /** Nobody is judged until all have been heard, since the first to answer may be a superseded primary. */
    private boolean judge() {
        if (!firstRound.isDone() && members.values().stream().anyMatch(each -> each.monitor != null && !each.tried)) {
            return false;
        }
        long now = System.nanoTime();
        roles.review(members.values().stream().map(each -> each.sighting(now)).toList(), now);
        followers.setPrimary(
                members.values().stream()
                        .filter(each -> roles.roleOf(each.address) == Role.PRIMARY)
                        .findAny()
                        .orElse(null),
                members.values());
        return true;
    }

    private void review() {
        if (closed || !judge()) {
            return;
        }
        long now = System.nanoTime();
        InstanceConfig settings = config.get();
        Map<String, Memory> memories = roles.memories();
        archive.keep(memories, now);
        Map<Member, Standing> standings = new LinkedHashMap<>();
        members.values().forEach(member -> standings.put(member, standingOf(member, memories, settings, now)));
        // Those that lose their work lose it before another gets it.
        for (boolean gaining : List.of(false, true)) {
            standings.forEach((member, standing) -> {
                if (standing.servesSessions() == gaining) {
                    announce(member, standing);
                }
            });
        }
        followers.publish(members.values(), settings);
        failoverCommand.review(
                switching.get() ? null : followers.primary(), () -> furthestAhead(candidates(now)), settings, now);
        serveWaiters();
        if (!archive.isSaving()) {
            firstRound.complete(null);
        }
    }

    private Standing standingOf(Member member, Map<String, Memory> memories, InstanceConfig settings, long now) {
        Role role = roles.roleOf(member.address);
        if (role == Role.REPLICA) {
            return followers.measure(member, settings, now);
        }
        member.replica = null;
        Report report = member.report();
        boolean mayBeReplaced = role == Role.PRIMARY
                && members.values().stream().anyMatch(other -> roles.roleOf(other.address) == Role.REPLICA);
        String hindrance;
        if (role == Role.SUPERSEDED) {
            hindrance = "another server is the primary now; make this one its replica";
        } else if (role == Role.NONE || (report == null && (mayBeReplaced || !member.server.isServing()))) {
            hindrance = member.whySilent(); // Whatever comes back at its address is examined before it serves.
        } else if (role == Role.PRIMARY && member.sighting(now).report() != null && !roles.isWritable(member.address)) {
            hindrance = "it takes no writes, and no other server has been promoted";
        } else {
            hindrance = role == Role.READ_ONLY ? "" : archive.hindrance(member.address, memories);
        }
        return new Standing(role, hindrance, Duration.ZERO);
    }

    private void announce(Member member, Standing standing) {
        Server server = member.server;
        Standing before = server.standing();
        if (before.equals(standing)) {
            return;
        }
        pool.setStanding(server, standing);
        if (before.role() != standing.role() || !before.hindrance().equals(standing.hindrance())) {
            LOG.info(
                    "{}: server {}: {}{}",
                    name(),
                    server.id(),
                    standing.role() == Role.NONE ? "no role" : View.words(standing.role()),
                    standing.hindrance().isEmpty() ? "" : ", but " + standing.hindrance());
        }
        boolean superseded = standing.role() == Role.SUPERSEDED && before.role() != Role.SUPERSEDED;
        boolean demoted = before.servesSessions()
                && !standing.servesSessions()
                && member.report() != null
                && !roles.isWritable(member.address);
        if (superseded || demoted) {
            RelayError reason = new RelayError(
                    ErrorKind.CONNECTION_LOST,
                    "database server \"%s\" is no longer the primary".formatted(server.id()),
                    "A statement that was under way may or may not have taken effect.",
                    "Connect again.");
            pool.sever(server, reason);
            if (member.monitor != null && standing.role() != Role.PRIMARY) {
                member.monitor.disconnect(reason); // Its listeners would wait there for ever.
            }
        }
    }

    private void hurry() {
        if (hurrying.compareAndSet(false, true)) {
            loop.execute(() -> {
                hurrying.set(false);
                serveWaiters();
            });
        }
    }

    private void serveWaiters() {
        for (Replicas.Waiter waiter : replicas.wakeWaiters()) {
            Member member =
                    followers.hasSampled(waiter.tick) ? members.get(waiter.replica.server) : followers.primary();
            if (member == null || member.asking || member.scheduled) {
                continue;
            }
            long rest = member.askedNanos + LEAST_GAP_NANOS - System.nanoTime();
            if (rest <= 0) {
                ask(member);
            } else {
                member.scheduled = true;
                loop.schedule(
                        () -> {
                            member.scheduled = false;
                            ask(member);
                        },
                        rest,
                        TimeUnit.NANOSECONDS);
            }
        }
    }

    /** The replicas that answer and have the primary's history. */
    private List<Member> candidates(long now) {
        Member primary = followers.primary();
        List<Member> candidates = new ArrayList<>();
        for (Member member : members.values()) {
            Report report = member.freshReport(now);
            if (primary != null
                    && report != null
                    && report.position() != null
                    && roles.roleOf(member.address) == Role.REPLICA
                    && roles.follows(member.address, primary.address)) {
                candidates.add(member);
            }
        }
        return candidates;
    }

    private static @Nullable Member furthestAhead(List<Member> candidates) {
        return candidates.stream()
                .reduce((best, other) -> best.position().covers(other.position()) ? best : other)
                .orElse(null);
    }

    private String name() {
        return config.get().id();
    }
}
