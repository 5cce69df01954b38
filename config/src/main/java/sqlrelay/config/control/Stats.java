package sqlrelay.config.control;

/**
 * An instance's counters since it started. Take the difference of two for a rate.
 *
 * @param totalMicros the time that all statements took, waiting included
 * @param waitMicros the time that clients spent in the queue
 * @param transactionMicros {@code totalMicros}, and the time that clients were idle in a transaction
 * @param receivedBytes what clients sent to the relay
 * @param leases how often a connection was lent
 * @param latencyBuckets how many statements fell into each of {@link Latency}'s buckets
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a list would box hundreds of counts on each poll.
public record Stats(
        long uptimeMillis,
        long statements,
        long transactions,
        long errors,
        long logins,
        long leases,
        long totalMicros,
        long waitMicros,
        long transactionMicros,
        long receivedBytes,
        long sentBytes,
        long[] latencyBuckets) {

    public Latency latency() {
        return Latency.of(latencyBuckets);
    }

    /** The latency of the statements that ended after an earlier reading of the same instance. */
    public Latency latencySince(Stats earlier) {
        long[] counts = new long[latencyBuckets.length];
        for (int bucket = 0; bucket < counts.length; bucket++) {
            counts[bucket] = Math.max(0, latencyBuckets[bucket] - earlier.latencyBuckets[bucket]);
        }
        return Latency.of(counts);
    }
}
