package sqlrelay.config.control;

import java.math.BigDecimal;
import java.util.List;

/**
 * An instance's result cache at one moment.
 *
 * @param entries those that take memory, which includes invalidated ones that have yet to be replaced or to expire
 * @param maxBytes 0 if there is no cache
 * @param misses queries sent to the database for reads that a rule covers
 * @param waits reads that waited for another client's query in place of sending their own
 * @param invalidations transactions and other events that invalidated tables
 * @param evictions entries dropped for want of room
 * @param feed how the change feed is doing: {@code off}, {@link #WATCHING}, or why it is down
 * @param statements what can be served now, most hits first; cut to the number that was asked for
 */
public record CacheStatus(
        long entries,
        long bytes,
        long maxBytes,
        long hits,
        long misses,
        long waits,
        long invalidations,
        long evictions,
        String feed,
        List<Statement> statements) {
    public static final String NO_FEED = "off";
    public static final String WATCHING = "watching";
    public static final CacheStatus NONE = new CacheStatus(0, 0, 0, 0, 0, 0, 0, 0, NO_FEED, List.of());

    /** The entries that share a fingerprint. */
    public record Statement(
            String statement, List<String> tables, long entries, long bytes, long hits, long ttlMillis) {}

    public boolean exists() {
        return maxBytes > 0;
    }

    public boolean feedIsDown() {
        return !feed.equals(NO_FEED) && !feed.equals(WATCHING);
    }

    /** What {@code relayctl cache list} prints. */
    public static Table contents(List<InstanceStatus> instances) {
        Table table = Table.withColumns("instance entries# bytes# hits# ttl_s. tables statement");
        for (InstanceStatus instance : instances) {
            for (Statement each : instance.cache().statements()) {
                table.add(
                        instance.id(),
                        each.entries(),
                        each.bytes(),
                        each.hits(),
                        BigDecimal.valueOf(each.ttlMillis(), 3),
                        String.join(",", each.tables()),
                        each.statement());
            }
        }
        return table;
    }

    void addTo(Table table, String instance) {
        table.add(instance, entries, bytes, maxBytes, hits, misses, waits, invalidations, evictions, feed);
    }
}
