package sqlrelay.daemons.frontend.metrics;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.List;
import sqlrelay.config.control.HttpStatus;
import sqlrelay.config.control.InstanceStatus;

/** The answers of HTTP listeners. A counter without samples is not written. */
final class HttpMetrics {
    private HttpMetrics() {}

    static CounterSnapshot collect(List<InstanceStatus> instances) {
        CounterSnapshot.Builder counter =
                CounterSnapshot.builder().name("sqlrelay_http_responses").help("Answers of http listeners, by status.");
        for (InstanceStatus instance : instances) {
            for (HttpStatus status : instance.http()) {
                counter.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                        .labels(Labels.of("id", instance.id(), "code", Integer.toString(status.code())))
                        .value((double) status.responses())
                        .build());
            }
        }
        return counter.build();
    }
}
