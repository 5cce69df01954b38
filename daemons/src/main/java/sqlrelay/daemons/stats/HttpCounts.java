package sqlrelay.daemons.stats;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** What an instance's HTTP listeners have answered since it started. */
public final class HttpCounts {
    public final LongAdder temporaryErrors = new LongAdder();
    public final LongAdder retryMillis = new LongAdder();
    public final LongAdder retryTimeouts = new LongAdder();

    private final Map<Integer, LongAdder> responses = new ConcurrentHashMap<>();

    public void countResponse(int status) {
        responses.computeIfAbsent(status, first -> new LongAdder()).increment();
    }

    /** By status. */
    public SortedMap<Integer, Long> responses() {
        SortedMap<Integer, Long> counts = new TreeMap<>();
        responses.forEach((status, count) -> counts.put(status, count.sum()));
        return counts;
    }
}
