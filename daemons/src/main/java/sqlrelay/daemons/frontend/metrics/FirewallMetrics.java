package sqlrelay.daemons.frontend.metrics;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.List;
import java.util.Locale;
import sqlrelay.config.control.FirewallStatus;
import sqlrelay.config.control.InstanceStatus;

/** The firewall's metrics, for each user that it restricts. */
final class FirewallMetrics {
    private FirewallMetrics() {}

    static List<MetricSnapshot> collect(List<InstanceStatus> instances) {
        CounterSnapshot.Builder refusals = CounterSnapshot.builder()
                .name("sqlrelay_firewall_refusals")
                .help("Logins and statements that the firewall refused or cancelled.");
        GaugeSnapshot.Builder listed = GaugeSnapshot.builder()
                .name("sqlrelay_firewall_listed_statements")
                .help("Statements on a user's own allow-list.");
        for (InstanceStatus instance : instances) {
            for (FirewallStatus user : instance.firewall()) {
                Labels labels = Exposition.labels(instance).add("user", user.user());
                listed.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                        .labels(labels)
                        .value(user.listed())
                        .build());
                for (FirewallStatus.Refusals count : user.refusals()) {
                    refusals.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                            .labels(labels.add("reason", count.reason().name().toLowerCase(Locale.ROOT)))
                            .value((double) count.count())
                            .build());
                }
            }
        }
        return List.of(refusals.build(), listed.build());
    }
}
