package sqlrelay.daemons.stats;

import java.util.Arrays;
import sqlrelay.config.control.Latency;

/** Counts of finished statements. One thread writes; a reader on another may be a few counts behind. */
final class Tally {
    final long[] buckets = new long[Latency.BUCKETS];
    long calls;
    long errors;
    long totalNanos;

    void count(long nanos, int bucket, boolean failed) {
        calls++;
        errors += failed ? 1 : 0;
        totalNanos += nanos;
        buckets[bucket]++;
    }

    void add(Tally other) {
        calls += other.calls;
        errors += other.errors;
        totalNanos += other.totalNanos;
        for (int bucket = 0; bucket < buckets.length; bucket++) {
            buckets[bucket] += other.buckets[bucket];
        }
    }

    void clear() {
        calls = 0;
        errors = 0;
        totalNanos = 0;
        Arrays.fill(buckets, 0);
    }
}
