package sqlrelay.frameworks;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.session.Client;

/** Samples a relay's clients, to learn for what share of their time they are pinned, and why. */
final class PinMeter {
    interface Work {
        void run() throws Exception;
    }

    private final Map<String, Integer> pinned = new TreeMap<>();
    private int samples;
    private int mostClients;

    private PinMeter() {}

    static PinMeter during(RunningRelay relay, Work work) throws Exception {
        PinMeter meter = new PinMeter();
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        timer.scheduleWithFixedDelay(() -> meter.sample(relay), 0, 2, TimeUnit.MILLISECONDS);
        try {
            work.run();
        } finally {
            timer.shutdown();
            timer.awaitTermination(1, TimeUnit.MINUTES);
        }
        return meter;
    }

    int mostClients() {
        return mostClients;
    }

    Map<String, Integer> reasons() {
        return pinned;
    }

    @Override
    public String toString() {
        return pinned.isEmpty()
                ? "0%"
                : pinned.entrySet().stream()
                        .map(reason -> "%.1f%% %s".formatted(100.0 * reason.getValue() / samples, reason.getKey()))
                        .collect(Collectors.joining("; "));
    }

    private void sample(RunningRelay relay) {
        mostClients = Math.max(mostClients, relay.instance().clients().size());
        for (Client client : relay.instance().clients()) {
            samples++;
            String reason = client.pinReason();
            if (!reason.isEmpty()) {
                pinned.merge(reason, 1, Integer::sum);
            }
        }
    }
}
