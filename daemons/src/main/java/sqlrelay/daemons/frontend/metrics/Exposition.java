package sqlrelay.daemons.frontend.metrics;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import sqlrelay.config.control.FirewallStatus;
import sqlrelay.config.control.HttpStatus;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.InstanceStatus.State;
import sqlrelay.config.control.Latency;
import sqlrelay.config.control.ServerStatus;

/** Prometheus metrics, made at each scrape from the counters that the relay keeps anyway. */
final class Exposition {
    static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    private static final String PREFIX = "sqlrelay_";
    private static final double MICROS = 1e6;
    /** The histogram's bounds double from 2^6 to 2^26 microseconds, which are edges of the relay's own buckets. */
    private static final int FIRST_POWER = 6;

    private static final int LAST_POWER = 26;

    private final List<InstanceStatus> instances;
    private final MetricSnapshots.Builder metrics;

    private Exposition(List<InstanceStatus> instances, MetricSnapshots.Builder metrics) {
        this.instances = instances;
        this.metrics = metrics;
    }

    static byte[] of(List<InstanceStatus> instances) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create()
                    .write(text, new Exposition(instances, MetricSnapshots.builder()).collect());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toByteArray();
    }

    private MetricSnapshots collect() {
        gauge("ready", "1 while the instance serves.", it -> it.state() == State.SERVING ? 1 : 0);
        gauge("paused", "1 while the instance is paused.", it -> it.state() == State.PAUSED ? 1 : 0);
        gauge(
                "uptime_seconds",
                "Time since the instance started.",
                it -> it.stats().uptimeMillis() / 1e3);
        gauge("clients", "Clients logged in.", it -> it.pool().clients());
        gauge(
                "clients_waiting",
                "Clients queued for a connection.",
                it -> it.pool().waiting());
        gauge(
                "clients_idle_in_transaction",
                "Clients idle in a transaction.",
                it -> it.pool().idleInTransaction());
        gauge(
                "longest_wait_seconds",
                "The age of the queue's head.",
                it -> it.pool().longestWaitMicros() / MICROS);
        gauge("max_connections", "The pool's cap.", it -> it.pool().maxConnections());
        counter("statements", "Statements finished.", it -> it.stats().statements());
        counter(
                "transactions",
                "Transactions finished, autocommit included.",
                it -> it.stats().transactions());
        counter("errors", "Statements that failed.", it -> it.stats().errors());
        counter("logins", "Clients that logged in.", it -> it.stats().logins());
        counter(
                "wait_seconds",
                "Time that clients spent in the queue.",
                it -> it.stats().waitMicros() / MICROS);
        counter(
                "transaction_seconds",
                "Time that clients spent in transactions.",
                it -> it.stats().transactionMicros() / MICROS);
        counter("received_bytes", "Bytes from clients.", it -> it.stats().receivedBytes());
        counter("sent_bytes", "Bytes to clients.", it -> it.stats().sentBytes());
        servers();
        those(it -> it.cache().exists()).ifPresent(Exposition::cache);
        those(it -> it.replication().exists()).ifPresent(Exposition::replication);
        those(it -> it.shards().exists()).ifPresent(Exposition::shards);
        those(it -> it.planner().exists()).ifPresent(Exposition::planner);
        latency();
        http();
        firewall();
        return metrics.build();
    }

    /** A feature's metrics are only for the instances that have it. */
    private Optional<Exposition> those(Predicate<InstanceStatus> hasFeature) {
        List<InstanceStatus> having = instances.stream().filter(hasFeature).toList();
        return having.isEmpty() ? Optional.empty() : Optional.of(new Exposition(having, metrics));
    }

    private void gauge(String name, String help, ToDoubleFunction<InstanceStatus> value) {
        GaugeSnapshot.Builder gauge = gaugeNamed(name, help);
        instances.forEach(instance -> add(gauge, labels(instance), value.applyAsDouble(instance)));
        metrics.metricSnapshot(gauge.build());
    }

    private void counter(String name, String help, ToDoubleFunction<InstanceStatus> value) {
        CounterSnapshot.Builder counter = counterNamed(name, help);
        instances.forEach(instance -> add(counter, labels(instance), value.applyAsDouble(instance)));
        metrics.metricSnapshot(counter.build());
    }

    private void servers() {
        GaugeSnapshot.Builder up = gaugeNamed("server_up", "1 while the server is reachable and in service.");
        GaugeSnapshot.Builder connections = gaugeNamed("server_connections", "Open connections by state.");
        GaugeSnapshot.Builder roles = gaugeNamed("server_role", "1 for the role that the server has.");
        GaugeSnapshot.Builder lag = gaugeNamed("replica_lag_seconds", "How far a replica is behind its primary.");
        CounterSnapshot.Builder reads = counterNamed("replica_reads", "Reads sent to the server as a replica.");
        for (InstanceStatus instance : instances) {
            for (ServerStatus server : instance.servers()) {
                Labels labels = labels(instance).add("server", server.id());
                add(up, labels, server.health() == ServerStatus.Health.UP ? 1 : 0);
                add(connections, labels.add("state", "active"), server.active());
                add(connections, labels.add("state", "pinned"), server.pinned());
                add(connections, labels.add("state", "idle"), server.idle());
                if (!server.role().isEmpty()) {
                    add(roles, labels.add("role", server.role()), 1);
                }
                if (!server.role().isEmpty() && !instance.replication().exists()) {
                    add(lag, labels, server.lagMillis() / 1e3);
                    add(reads, labels, (double) server.replicaReads());
                }
            }
        }
        metrics.metricSnapshot(up.build()).metricSnapshot(connections.build());
        metrics.metricSnapshot(roles.build()).metricSnapshot(lag.build()).metricSnapshot(reads.build());
    }

    /** A metric without samples is not written. */
    private void http() {
        CounterSnapshot.Builder responses = counterNamed("http_responses", "Answers of http listeners, by status.");
        for (InstanceStatus instance : instances) {
            for (HttpStatus status : instance.http()) {
                add(responses, labels(instance).add("code", Integer.toString(status.code())), (double)
                        status.responses());
            }
        }
        metrics.metricSnapshot(responses.build());
    }

    private void firewall() {
        CounterSnapshot.Builder refusals =
                counterNamed("firewall_refusals", "Logins and statements that the firewall refused or cancelled.");
        GaugeSnapshot.Builder listed =
                gaugeNamed("firewall_listed_statements", "Statements on a user's own allow-list.");
        for (InstanceStatus instance : instances) {
            for (FirewallStatus user : instance.firewall()) {
                Labels labels = labels(instance).add("user", user.user());
                add(listed, labels, user.listed());
                for (FirewallStatus.Refusals count : user.refusals()) {
                    add(refusals, labels.add("reason", count.reason().name().toLowerCase(Locale.ROOT)), (double)
                            count.count());
                }
            }
        }
        metrics.metricSnapshot(refusals.build()).metricSnapshot(listed.build());
    }

    private void planner() {
        gauge(
                "planner_running",
                "Queries that span servers, now.",
                it -> it.planner().running());
        gauge(
                "planner_spilled_bytes",
                "What they have on disk.",
                it -> it.planner().spilledBytes());
        counter(
                "planner_queries",
                "Queries that spanned servers.",
                it -> it.planner().queries());
        counter("planner_plans", "Plans made for them.", it -> it.planner().planned());
        counter(
                "planner_fetched_rows",
                "Rows fetched for them.",
                it -> it.planner().fetchedRows());
    }

    private void shards() {
        gauge("shards", "Shards in the map.", it -> it.shards().shards());
        gauge("shards_serving", "Shards that serve.", it -> it.shards().serving());
        gauge(
                "shards_in_doubt",
                "Prepared transactions left open.",
                it -> it.shards().inDoubt());
        counter(
                "shards_keyed",
                "Statements that one shard ran.",
                it -> it.shards().keyed());
        counter(
                "shards_spanning",
                "Statements on several shards.",
                it -> it.shards().spanning());
        counter(
                "shards_gathered",
                "Statements that had rows brought.",
                it -> it.shards().gathered());
        counter("shards_commits", "Two-phase commits.", it -> it.shards().commits());
        counter(
                "shards_recovered",
                "Parts finished by recovery.",
                it -> it.shards().recovered());
    }

    private void replication() {
        gauge(
                "replication_copies",
                "Copies in the configuration.",
                it -> it.replication().copies().size());
        gauge(
                "replication_serving",
                "Copies that serve.",
                it -> it.replication().serving());
        gauge(
                "replication_in_doubt",
                "Prepared transactions that can't be finished yet.",
                it -> it.replication().inDoubt());
        counter(
                "replication_commits",
                "Transactions committed on all copies.",
                it -> it.replication().commits());
        counter(
                "replication_compared",
                "Writes whose tables were compared.",
                it -> it.replication().compared());
        counter(
                "replication_refused",
                "Writes that could not be replicated.",
                it -> it.replication().refused());
        counter(
                "replication_recovered",
                "Prepared transactions finished by recovery.",
                it -> it.replication().recovered());
    }

    private void cache() {
        gauge("cache_entries", "Results in the cache.", it -> it.cache().entries());
        gauge("cache_bytes", "Memory that they take.", it -> it.cache().bytes());
        gauge("cache_max_bytes", "The cache's bound.", it -> it.cache().maxBytes());
        gauge(
                "cache_feed_down",
                "1 while the change feed is down.",
                it -> it.cache().feedIsDown() ? 1 : 0);
        counter("cache_hits", "Reads answered from the cache.", it -> it.cache().hits());
        counter(
                "cache_misses",
                "Cacheable reads sent to the database.",
                it -> it.cache().misses());
        counter(
                "cache_waits",
                "Reads that waited for another's query.",
                it -> it.cache().waits());
        counter(
                "cache_invalidations",
                "Times that tables were invalidated.",
                it -> it.cache().invalidations());
        counter(
                "cache_evictions",
                "Results dropped for want of room.",
                it -> it.cache().evictions());
    }

    private void latency() {
        HistogramSnapshot.Builder histogram = HistogramSnapshot.builder()
                .name(PREFIX + "statement_duration_seconds")
                .help("From a statement's arrival to its end, waiting included.");
        for (InstanceStatus instance : instances) {
            long[] counts = instance.stats().latencyBuckets();
            ClassicHistogramBuckets.Builder buckets = ClassicHistogramBuckets.builder();
            int from = 0;
            for (int power = FIRST_POWER; power <= LAST_POWER; power++) {
                int to = Latency.bucketOf(1L << power);
                buckets.bucket(
                        (1L << power) / MICROS, Arrays.stream(counts, from, to).sum());
                from = to;
            }
            buckets.bucket(
                    Double.POSITIVE_INFINITY,
                    Arrays.stream(counts, from, counts.length).sum());
            histogram.dataPoint(HistogramSnapshot.HistogramDataPointSnapshot.builder()
                    .labels(labels(instance))
                    .classicHistogramBuckets(buckets.build())
                    .sum(instance.stats().totalMicros() / MICROS)
                    .build());
        }
        metrics.metricSnapshot(histogram.build());
    }

    /** Prometheus keeps the label {@code instance} for the scraped address. */
    private static Labels labels(InstanceStatus instance) {
        return Labels.of("id", instance.id());
    }

    private static GaugeSnapshot.Builder gaugeNamed(String name, String help) {
        return GaugeSnapshot.builder().name(PREFIX + name).help(help);
    }

    private static void add(GaugeSnapshot.Builder gauge, Labels labels, double value) {
        gauge.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                .labels(labels)
                .value(value)
                .build());
    }

    private static CounterSnapshot.Builder counterNamed(String name, String help) {
        return CounterSnapshot.builder().name(PREFIX + name).help(help);
    }

    private static void add(CounterSnapshot.Builder counter, Labels labels, double value) {
        counter.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                .labels(labels)
                .value(value)
                .build());
    }
}
