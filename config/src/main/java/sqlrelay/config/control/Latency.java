package sqlrelay.config.control;

/**
 * Percentiles of a histogram with eight buckets to each doubling. Each is its bucket's middle, and so within 6.25% of
 * the true value; all are 0 where nothing was counted.
 */
public record Latency(long p50Micros, long p95Micros, long p99Micros) {
    private static final int STEP_BITS = 3;
    private static final int STEPS = 1 << STEP_BITS;

    /** The last bucket starts at about an hour, and takes everything longer. */
    public static final int BUCKETS = 30 * STEPS;

    public static int bucketOf(long micros) {
        if (micros < STEPS) {
            return (int) Math.max(0, micros);
        }
        int shift = 63 - Long.numberOfLeadingZeros(micros) - STEP_BITS;
        return Math.min(BUCKETS - 1, shift * STEPS + (int) (micros >>> shift));
    }

    /** The smallest number of microseconds that falls into the bucket. */
    public static long floorOf(int bucket) {
        return bucket < STEPS ? bucket : (long) (STEPS + bucket % STEPS) << (bucket / STEPS - 1);
    }

    public static Latency of(long[] buckets) {
        long total = 0;
        for (long count : buckets) {
            total += count;
        }
        return new Latency(
                percentile(buckets, total, 50), percentile(buckets, total, 95), percentile(buckets, total, 99));
    }

    private static long percentile(long[] buckets, long total, int percent) {
        long remaining = (total * percent + 99) / 100;
        for (int bucket = 0; bucket < buckets.length; bucket++) {
            remaining -= buckets[bucket];
            if (remaining <= 0) {
                return (floorOf(bucket) + floorOf(bucket + 1)) / 2;
            }
        }
        return 0;
    }
}
