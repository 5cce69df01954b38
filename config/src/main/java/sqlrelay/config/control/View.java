package sqlrelay.config.control;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;

/** What {@code relayctl show} prints and the admin console answers. */
public enum View {
    POOLS("instance state clients# waiting# longest_wait_ms. idle_in_transaction# active# pinned# idle# max#"),
    CLIENTS("instance id# user address protocol application state state_ms# connected_s# pinned statement"),
    SERVERS("instance server address health metric# active# pinned# idle# role lag_ms# replica_reads# last_error"),
    STATS("instance uptime_s# statements# transactions# errors# logins# wait_ms. p50_ms. p95_ms. p99_ms."),
    CACHE("instance entries# bytes# max_bytes# hits# misses# waits# invalidations# evictions# change_feed"),
    FIREWALL("instance user rules clients# listed# filtered# not_read# not_listed# unreadable# out_of_hours#"
            + " over_clients# over_rate# over_time# last_refused"),
    COPIES("instance copy role reads# reason"),
    REPLICATION("instance copies# serving# commits# compared# refused# in_doubt# recovered# problem"),
    HTTP("instance status# responses#"),
    SHARDS("instance shards# serving# keyed# spanning# gathered# commits# in_doubt# recovered# problem"),
    PLANNER("instance running# queries# planned# fetched_rows# spilled_bytes#"),
    QUERIES("instance calls# errors# total_ms. p50_ms. p95_ms. p99_ms. statement");

    private final String columns;

    View(String columns) {
        this.columns = columns;
    }

    /** A state or health as it is shown, such as {@code idle in transaction}. */
    public static String words(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    public Table of(List<InstanceStatus> instances) {
        Table table = Table.withColumns(columns);
        for (InstanceStatus instance : instances) {
            switch (this) {
                case POOLS -> addPool(table, instance);
                case CLIENTS -> addClients(table, instance);
                case SERVERS -> addServers(table, instance);
                case STATS -> addStats(table, instance);
                case CACHE -> instance.cache().addTo(table, instance.id());
                case FIREWALL -> instance.firewall().forEach(user -> table.add(user.row(instance.id())));
                case COPIES -> instance.replication().addCopies(table, instance.id());
                case REPLICATION -> instance.replication().addTo(table, instance.id());
                case HTTP -> instance.http().forEach(each -> table.add(instance.id(), each.code(), each.responses()));
                case SHARDS -> instance.shards().addTo(table, instance.id());
                case PLANNER -> instance.planner().addTo(table, instance.id());
                case QUERIES -> addQueries(table, instance);
            }
        }
        return table;
    }

    private static void addPool(Table table, InstanceStatus instance) {
        PoolStatus pool = instance.pool();
        table.add(
                instance.id(),
                words(instance.state()),
                pool.clients(),
                pool.waiting(),
                millis(pool.longestWaitMicros()),
                pool.idleInTransaction(),
                pool.active(),
                pool.pinned(),
                pool.idle(),
                pool.maxConnections());
    }

    private static void addClients(Table table, InstanceStatus instance) {
        for (ClientStatus client : instance.clients()) {
            table.add(
                    instance.id(),
                    client.id(),
                    client.user(),
                    client.address(),
                    client.protocol(),
                    client.application(),
                    words(client.state()),
                    client.stateMillis(),
                    client.connectedMillis() / 1000,
                    client.pinReason(),
                    client.statement());
        }
    }

    private static void addServers(Table table, InstanceStatus instance) {
        for (ServerStatus server : instance.servers()) {
            table.add(
                    instance.id(),
                    server.id(),
                    server.address(),
                    words(server.health()),
                    server.metric(),
                    server.active(),
                    server.pinned(),
                    server.idle(),
                    server.role(),
                    server.lagMillis(),
                    server.replicaReads(),
                    server.lastError());
        }
    }

    private static void addStats(Table table, InstanceStatus instance) {
        Stats stats = instance.stats();
        Latency latency = stats.latency();
        table.add(
                instance.id(),
                stats.uptimeMillis() / 1000,
                stats.statements(),
                stats.transactions(),
                stats.errors(),
                stats.logins(),
                millis(stats.waitMicros()),
                millis(latency.p50Micros()),
                millis(latency.p95Micros()),
                millis(latency.p99Micros()));
    }

    private static void addQueries(Table table, InstanceStatus instance) {
        for (StatementStatus statement : instance.statements()) {
            table.add(
                    instance.id(),
                    statement.calls(),
                    statement.errors(),
                    millis(statement.totalMicros()),
                    millis(statement.latency().p50Micros()),
                    millis(statement.latency().p95Micros()),
                    millis(statement.latency().p99Micros()),
                    statement.statement());
        }
    }

    private static BigDecimal millis(long micros) {
        return BigDecimal.valueOf(micros, 3);
    }
}
