package sqlrelay.daemons.stats;

import io.netty.channel.Channel;
import io.netty.util.concurrent.EventExecutor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.control.Latency;
import sqlrelay.config.control.StatementStatus;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.StatementObserver;

/** An instance's statement statistics and its slow-query log. Reading them never disturbs an event loop. */
public final class StatementStats implements StatementObserver {
    private static final Logger SLOW = LoggerFactory.getLogger("sqlrelay.slowquery");

    /** The sums over all statements. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Totals(
            long statements,
            long transactions,
            long errors,
            long micros,
            long transactionMicros,
            long receivedBytes,
            long sentBytes,
            long[] latencyBuckets) {}

    private record Ranked(String text, long totalNanos, List<LoopStats.Entry> entries) {}

    private final String instance;
    private final IdentityHashMap<EventExecutor, LoopStats> loops = new IdentityHashMap<>();
    private volatile long slowNanos = Long.MAX_VALUE;

    public StatementStats(String instance, Iterable<EventExecutor> eventLoops) {
        this.instance = instance;
        eventLoops.forEach(loop -> loops.put(loop, new LoopStats()));
    }

    /** The start of a fingerprint, cut between characters to what the views and the log keep. */
    public static String shorten(String fingerprint) {
        int limit = LoopStats.MAX_TEXT;
        return fingerprint.length() <= limit
                ? fingerprint
                : fingerprint.substring(0, Character.isLowSurrogate(fingerprint.charAt(limit)) ? limit - 1 : limit);
    }

    /** Logs statements that take at least this long; zero logs none. */
    public void logSlowerThan(Duration threshold) {
        slowNanos = threshold.isZero() ? Long.MAX_VALUE : threshold.toNanos();
    }

    /** Counts the bytes that pass the handlers which are added to the channel after this call. */
    public void countBytesOf(Channel client) {
        client.pipeline().addLast(statsOf(client.eventLoop()).traffic);
    }

    @Override
    public void onStatement(
            Client client, String fingerprint, long elapsedNanos, boolean failed, boolean endedTransaction) {
        LoopStats loop = statsOf(client.loop());
        loop.record(fingerprint, elapsedNanos, failed, endedTransaction);
        loop.idleInTransactionNanos += client.takeIdleInTransactionNanos();
        if (elapsedNanos >= slowNanos) {
            SLOW.atWarn()
                    .addKeyValue("instance", instance)
                    .addKeyValue("client", client.id())
                    .addKeyValue("user", client.identity().user())
                    .addKeyValue("ms", elapsedNanos / 1_000_000)
                    .addKeyValue("failed", failed)
                    .addKeyValue("statement", shorten(fingerprint))
                    .log("slow query");
        }
    }

    public Totals totals() {
        Tally sum = new Tally();
        long transactions = 0;
        long idleNanos = 0;
        long received = 0;
        long sent = 0;
        for (LoopStats loop : loops.values()) {
            sum.add(loop.all);
            transactions += loop.transactions;
            idleNanos += loop.idleInTransactionNanos;
            received += loop.traffic.received;
            sent += loop.traffic.sent;
        }
        return new Totals(
                sum.calls,
                transactions,
                sum.errors,
                sum.totalNanos / 1000,
                (sum.totalNanos + idleNanos) / 1000,
                received,
                sent,
                sum.buckets);
    }

    /** The statements that took the most time in all. */
    public List<StatementStatus> top(int limit) {
        if (limit <= 0) {
            return List.of();
        }
        Map<String, List<LoopStats.Entry>> byText = new HashMap<>();
        loops.values().stream()
                .flatMap(LoopStats::entries)
                .forEach(entry -> byText.computeIfAbsent(entry.text, text -> new ArrayList<>())
                        .add(entry));
        return byText.entrySet().stream()
                .map(group -> rank(group.getKey(), group.getValue()))
                .sorted(Comparator.comparingLong(Ranked::totalNanos).reversed())
                .limit(limit)
                .map(StatementStats::describe)
                .filter(statement -> statement.calls() > 0)
                .toList();
    }

    private LoopStats statsOf(EventExecutor loop) {
        return Objects.requireNonNull(loops.get(loop));
    }

    private static Ranked rank(String text, List<LoopStats.Entry> entries) {
        return new Ranked(
                text,
                entries.stream().mapToLong(entry -> entry.tally.totalNanos).sum(),
                entries);
    }

    private static StatementStatus describe(Ranked ranked) {
        Tally sum = new Tally();
        for (LoopStats.Entry entry : ranked.entries()) {
            // The loop may have given the entry to another statement since it was ranked.
            if (entry.text.equals(ranked.text())) {
                sum.add(entry.tally);
            }
        }
        return new StatementStatus(
                ranked.text(), sum.calls, sum.errors, sum.totalNanos / 1000, Latency.of(sum.buckets));
    }
}
