package sqlrelay.daemons.stats;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import sqlrelay.config.control.Latency;

/**
 * One event loop's statistics. Only that loop writes, without locks, and without allocating once the table is full.
 *
 * <p>A fingerprint can live in one small set of the table. A newcomer to a full set replaces the lightest entry and
 * inherits its weight (the "space-saving" rule), so a statement that takes a real share of the time stays, however many
 * others pass through.
 */
final class LoopStats {
    static final int CAPACITY = 2048;
    static final int MAX_TEXT = 1000;
    private static final int WAYS = 8;

    static final class Entry {
        final Tally tally = new Tally();
        volatile String text = "";
        private int hash;
        private int length;
        private long weight;

        private boolean isFor(String fingerprint, int otherHash) {
            return hash == otherHash
                    && length == fingerprint.length()
                    && (length <= MAX_TEXT ? text.equals(fingerprint) : fingerprint.startsWith(text));
        }
    }

    final Tally all = new Tally();
    final Traffic traffic = new Traffic();
    long transactions;
    long idleInTransactionNanos;
    private final Entry[] entries = new Entry[CAPACITY];

    void record(String fingerprint, long nanos, boolean failed, boolean endedTransaction) {
        int bucket = Latency.bucketOf(nanos / 1000);
        all.count(nanos, bucket, failed);
        transactions += endedTransaction ? 1 : 0;
        Entry entry = entryFor(fingerprint);
        entry.weight += nanos;
        entry.tally.count(nanos, bucket, failed);
    }

    Stream<Entry> entries() {
        return Arrays.stream(entries).filter(Objects::nonNull);
    }

    private Entry entryFor(String fingerprint) {
        int hash = fingerprint.hashCode();
        int first = ((hash * 0x9E3779B9) >>> 16) % (CAPACITY / WAYS) * WAYS;
        int lightest = first;
        for (int way = first; way < first + WAYS; way++) {
            Entry entry = entries[way];
            if (entry == null) {
                entries[way] = new Entry();
                lightest = way;
                break;
            } else if (entry.isFor(fingerprint, hash)) {
                return entry;
            } else if (entry.weight < entries[lightest].weight) {
                lightest = way;
            }
        }
        Entry entry = entries[lightest];
        entry.tally.clear();
        entry.hash = hash;
        entry.length = fingerprint.length();
        entry.text = StatementStats.shorten(fingerprint);
        return entry;
    }
}
