package sqlrelay.daemons.instance;

import io.netty.channel.Channel;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import sqlrelay.config.ConnectString;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Settings;
import sqlrelay.config.control.CacheStatus;
import sqlrelay.config.control.ClientStatus;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.InstanceStatus.State;
import sqlrelay.config.control.PoolStatus;
import sqlrelay.config.control.ReplicationStatus;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.config.control.Stats;
import sqlrelay.config.control.View;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pool.PoolSnapshot;
import sqlrelay.daemons.pool.PoolSnapshot.ServerSnapshot;
import sqlrelay.daemons.pool.Standing.Role;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.StatementObserver;
import sqlrelay.daemons.stats.HttpCounts;
import sqlrelay.daemons.stats.StatementStats;

/** Describes an instance to its operators. Any thread may ask, and none waits for an event loop. */
public final class Monitor {
    private static final long PERIOD_MILLIS = 60_000;

    private final Instance instance;
    private final StatementStats statements;
    private final LongAdder logins = new LongAdder();
    private final HttpCounts http = new HttpCounts();
    private final long startedNanos = System.nanoTime();
    private volatile List<String> listeners = List.of();
    private volatile boolean stopping;
    private volatile Stats periodStart = new Stats(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, new long[0]);
    private volatile Stats lastPeriodStart = periodStart;

    Monitor(Instance instance, InstanceConfig config, Transport transport) {
        this.instance = instance;
        this.statements = new StatementStats(config.id(), transport.loops());
        reconfigure(config);
    }

    public void setListeners(List<String> descriptions) {
        listeners = List.copyOf(descriptions);
    }

    public InstanceStatus status(int maxClients, int maxStatements) {
        InstanceConfig config = instance.config();
        PoolSnapshot pool = instance.backend().snapshot();
        ResultCache cache = instance.backend().cache();
        ReplicationStatus replication = instance.backend().replication();
        return new InstanceStatus(
                config.id(),
                config.dbase().toString(),
                state(pool),
                listeners,
                describe(pool, config),
                stats(pool),
                http.responses(),
                cache == null ? CacheStatus.NONE : cache.status(maxStatements),
                replication,
                instance.backend().shards(),
                instance.backend().planner(),
                pool.servers().stream()
                        .map(server -> describe(server, config, replication))
                        .toList(),
                clients(maxClients),
                statements.top(maxStatements),
                instance.gate().status());
    }

    /** The counters as they stood one to two minutes ago, or at the start: the base for recent averages. */
    public Stats earlierStats() {
        return lastPeriodStart;
    }

    public HttpCounts http() {
        return http;
    }

    public void countBytesOf(Channel client) {
        statements.countBytesOf(client);
    }

    StatementObserver observer() {
        return statements;
    }

    void reconfigure(InstanceConfig config) {
        statements.logSlowerThan(Duration.ofMillis(config.get(Settings.SLOW_QUERY_TIME)));
    }

    void countLogin() {
        logins.increment();
    }

    void markStopping() {
        stopping = true;
    }

    boolean isStopping() {
        return stopping;
    }

    void rollPeriod() {
        if (millisSince(startedNanos) - periodStart.uptimeMillis() >= PERIOD_MILLIS) {
            lastPeriodStart = periodStart;
            periodStart = stats(instance.backend().snapshot());
        }
    }

    private State state(PoolSnapshot pool) {
        if (stopping || pool.paused()) {
            return stopping ? State.STOPPING : State.PAUSED;
        }
        return pool.servers().stream()
                        .anyMatch(server -> server.health() == PoolSnapshot.Health.UP
                                && server.standing().role() != Role.REPLICA)
                ? State.SERVING
                : State.DOWN;
    }

    private Stats stats(PoolSnapshot pool) {
        StatementStats.Totals totals = statements.totals();
        return new Stats(
                millisSince(startedNanos),
                totals.statements(),
                totals.transactions(),
                totals.errors(),
                logins.sum(),
                pool.leases(),
                totals.micros(),
                TimeUnit.MICROSECONDS.convert(pool.totalWait()),
                totals.transactionMicros(),
                totals.receivedBytes(),
                totals.sentBytes(),
                totals.latencyBuckets());
    }

    private PoolStatus describe(PoolSnapshot pool, InstanceConfig config) {
        return new PoolStatus(
                config.get(Settings.POOLING).name().toLowerCase(Locale.ROOT),
                instance.clients().size(),
                pool.waiting(),
                TimeUnit.MICROSECONDS.convert(pool.longestWait()),
                (int) instance.clients().stream()
                        .filter(client -> client.activity() == Client.Activity.IDLE_IN_TRANSACTION)
                        .count(),
                pool.active(),
                pool.pinned(),
                pool.idle(),
                pool.servers().stream().mapToInt(ServerSnapshot::opening).sum(),
                pool.maxConnections());
    }

    private static ServerStatus describe(ServerSnapshot server, InstanceConfig config, ReplicationStatus replication) {
        String address = config.servers().stream()
                .filter(configured -> configured.id().equals(server.id()))
                .map(configured -> address(configured.connectString()))
                .findFirst()
                .orElse(config.members().isEmpty() ? "" : "member");
        return new ServerStatus(
                server.id(),
                address,
                ServerStatus.Health.valueOf(server.health().name()),
                server.metric(),
                server.active(),
                server.pinned(),
                server.idle(),
                role(server, replication),
                server.standing().lag().toMillis(),
                server.replicaReads(),
                server.lastError());
    }

    private static String role(ServerSnapshot server, ReplicationStatus replication) {
        Role role = server.standing().role();
        return replication.copies().stream()
                .filter(copy -> copy.id().equals(server.id()))
                .map(copy -> View.words(copy.role()))
                .findFirst()
                .orElse(role == Role.NONE ? "" : View.words(role));
    }

    private static String address(ConnectString string) {
        String place = Stream.of("url", "host", "socket", "server", "oracle_sid")
                .flatMap(key -> string.get(key).map(value -> ConnectString.masked(key, value)).stream())
                .findFirst()
                .orElse("");
        place += string.get("port").map(port -> ":" + port).orElse("");
        String database = string.get("db").orElse("");
        return place.isEmpty() || database.isEmpty() ? place + database : place + "/" + database;
    }

    private List<ClientStatus> clients(int limit) {
        if (limit <= 0) {
            return List.of();
        }
        Instant now = Instant.now();
        return instance.clients().stream()
                .map(client -> describe(client, now))
                .sorted(Comparator.comparing(ClientStatus::state)
                        .thenComparing(client -> client.pinReason().isEmpty())
                        .thenComparingLong(ClientStatus::id))
                .limit(limit)
                .toList();
    }

    private static ClientStatus describe(Client client, Instant now) {
        return new ClientStatus(
                client.id(),
                client.identity().user(),
                client.identity().address(),
                client.identity().protocol(),
                StatementStats.shorten(client.label()),
                ClientStatus.State.valueOf(client.activity().name()),
                millisSince(client.activitySinceNanos()),
                Duration.between(client.connectedAt(), now).toMillis(),
                client.pinReason(),
                StatementStats.shorten(client.statement()));
    }

    private static long millisSince(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
    }
}
