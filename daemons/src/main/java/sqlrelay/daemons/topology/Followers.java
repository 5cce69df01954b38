package sqlrelay.daemons.topology;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.ReplicaSettings;
import sqlrelay.daemons.pool.Standing;
import sqlrelay.daemons.pool.Standing.Role;
import sqlrelay.daemons.sharing.watch.ServerMonitor;

/** Measures the replicas against the primary, and admits those that are fit to read from. Confined to one loop. */
final class Followers {
    private final Replicas replicas;
    private final Roles roles;
    private Samples samples = new Samples();
    private @Nullable Member primary;
    private @Nullable ServerMonitor<?> primaryMonitor;
    private @Nullable Report primaryReport;

    Followers(Replicas replicas, Roles roles) {
        this.replicas = replicas;
        this.roles = roles;
    }

    @Nullable
    Member primary() {
        return primary;
    }

    /** Positions under one primary, or one term of it, say nothing about the next. */
    void setPrimary(@Nullable Member current, Collection<Member> members) {
        Report report = current == null ? null : current.report();
        ServerMonitor<?> monitor = current == null ? null : current.monitor;
        boolean newTerm = report != null
                && primaryReport != null
                && report.descent().term() != primaryReport.descent().term();
        if (current != primary || monitor != primaryMonitor || newTerm) {
            primary = current;
            primaryMonitor = monitor;
            primaryReport = null;
            samples = new Samples();
            members.forEach(member -> member.replica = null);
        }
        if (report != null) {
            primaryReport = report;
        }
    }

    void onPrimaryAt(long tick, Position position, long catalogEpoch, long now) {
        samples.add(tick, position, catalogEpoch, now);
    }

    boolean hasSampled(long tick) {
        return samples.lastTick() >= tick;
    }

    Standing measure(Member member, InstanceConfig config, long now) {
        Report report = member.freshReport(now);
        Position position = report == null ? null : report.position();
        String hindrance = report == null ? member.whySilent() : whyUnfit(member, report);
        Duration lag = position == null || !hindrance.isEmpty()
                ? member.server.standing().lag()
                : samples.lagOf(position, member.reportAskedNanos());
        Duration limit = config.get(ReplicaSettings.MAX_REPLICA_LAG);
        if (hindrance.isEmpty() && !limit.isZero() && lag.compareTo(limit) > 0) {
            hindrance = "it lags by more than maxreplicalag";
        }
        if (member.replica != null && member.replica.mayHaveRestarted()) {
            member.replica = null;
        }
        if (hindrance.isEmpty() && position != null && member.monitor != null && primaryMonitor != null) {
            if (member.replica == null) {
                member.replica = new Replica(member.server, member.monitor, member.losses(), primaryMonitor.catalog());
            }
            Samples.Sample reached = samples.newestCoveredBy(position);
            if (reached != null) {
                member.replica.reach(reached);
            }
            if (member.replica.caughtUp == 0) {
                hindrance = "it has yet to catch up";
            }
        }
        if (member.replica != null) {
            member.replica.admitted = hindrance.isEmpty();
            member.replica.close = lag.toNanos() < Reader.PATIENCE_NANOS && isPrimaryAnswering(now);
        }
        return new Standing(Role.REPLICA, hindrance, lag);
    }

    /** Call this when all have been measured. */
    void publish(Collection<Member> members, InstanceConfig config) {
        List<Replica> current = members.stream()
                .map(member -> member.replica)
                .filter(Objects::nonNull)
                .toList();
        for (Replica former : replicas.all()) {
            if (!current.contains(former)) {
                former.admitted = false;
            }
        }
        // In a smaller pool, every change of server would have to close a connection and open another.
        boolean wanted =
                config.get(ReplicaSettings.READ_FROM_REPLICAS) && config.pool().maxConnections() > current.size();
        replicas.setAll(wanted ? current : List.of());
        samples.forgetBefore(members.stream()
                .filter(member -> member.server.standing().role() == Role.REPLICA)
                .mapToLong(member -> member.replica == null ? 0 : member.replica.caughtUp)
                .min()
                .orElse(Long.MAX_VALUE));
    }

    private boolean isPrimaryAnswering(long now) {
        return primary != null && primary.freshReport(now) != null && roles.isWritable(primary.address);
    }

    private String whyUnfit(Member member, Report report) {
        if (!report.problem().isEmpty()) {
            return report.problem();
        }
        if (primary == null || primaryReport == null) {
            return "there is no single primary to compare it with";
        }
        if (!primaryReport.problem().isEmpty() && primaryReport.position() == null) {
            return "on the primary, " + primaryReport.problem();
        }
        if (roles.isWritable(member.address) || !roles.follows(member.address, primary.address)) {
            return "it is not known to follow the primary";
        }
        for (Map.Entry<String, String> wanted : primaryReport.defaults().entrySet()) {
            if (!wanted.getValue().equals(report.defaults().get(wanted.getKey()))) {
                return "its " + wanted.getKey() + " is not the primary's";
            }
        }
        return "";
    }
}
