package sqlrelay.daemons.stats;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import sqlrelay.config.control.HttpStatus;

/** What an instance's HTTP listeners have answered since it started. */
public final class HttpCounts {
    public final LongAdder temporaryErrors = new LongAdder();
    public final LongAdder retryMillis = new LongAdder();
    public final LongAdder retryTimeouts = new LongAdder();

    private final Map<Integer, LongAdder> responses = new ConcurrentHashMap<>();

    public void countResponse(int status) {
        responses.computeIfAbsent(status, first -> new LongAdder()).increment();
    }

    public List<HttpStatus> responses() {
        return responses.entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .map(entry -> new HttpStatus(entry.getKey(), entry.getValue().sum()))
                .toList();
    }
}
