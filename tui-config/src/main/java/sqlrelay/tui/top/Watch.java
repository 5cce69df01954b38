package sqlrelay.tui.top;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.StateDirectory;

/**
 * Which relays the dashboard watches, and how often.
 *
 * @param configFile only those started from this file, or null for any
 * @param instance only this instance, or empty for all
 */
public record Watch(StateDirectory state, @Nullable Path configFile, String instance, Duration interval) {
    static final int MOST_CLIENTS = 1000;
    private static final int MOST_STATEMENTS = 100;

    /** An instance at one moment, with the way to the very process that reported it. */
    record Reading(ControlClient relay, long pid, InstanceStatus status) {}

    /**
     * Reads every instance, looking for the relays afresh so that a restarted one is found. Only the instance on show,
     * or else the first, is asked for its clients and statements.
     */
    List<Reading> poll(String onShow) {
        List<Reading> readings = new ArrayList<>();
        for (ControlClient.Found relay : ControlClient.find(state, configFile, instance, 0, 0)) {
            for (InstanceStatus status : relay.status().instances()) {
                boolean detailed =
                        onShow.isEmpty() ? readings.isEmpty() : status.id().equals(onShow);
                List<InstanceStatus> found = detailed
                        ? relay.client()
                                .status(status.id(), MOST_CLIENTS, MOST_STATEMENTS)
                                .instances()
                        : List.of(status);
                found.forEach(each ->
                        readings.add(new Reading(relay.client(), relay.status().pid(), each)));
            }
        }
        return readings;
    }
}
