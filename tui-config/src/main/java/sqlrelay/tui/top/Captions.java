package sqlrelay.tui.top;

import java.util.List;
import sqlrelay.config.control.CacheStatus;
import sqlrelay.config.control.FirewallStatus;
import sqlrelay.config.control.HttpStatus;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.PlannerStatus;
import sqlrelay.config.control.PoolStatus;
import sqlrelay.config.control.ReplicationStatus;
import sqlrelay.config.control.ShardsStatus;

/** The totals under each of the dashboard's tables. */
final class Captions {
    private Captions() {}

    static String ofServers(InstanceStatus instance) {
        return "%d of at most %d connections open"
                        .formatted(instance.pool().open(), instance.pool().maxConnections())
                + summary(instance.replication())
                + summary(instance.shards())
                + summary(instance.planner());
    }

    static String ofClients(InstanceStatus instance) {
        PoolStatus pool = instance.pool();
        String cut = pool.clients() > Watch.MOST_CLIENTS ? ", the " + Watch.MOST_CLIENTS + " busiest listed" : "";
        return pool.clients() + " connected" + cut + refusals(instance) + answers(instance.http());
    }

    static String ofStatements(InstanceStatus instance) {
        return instance.cache().exists() ? summary(instance.cache()) : "";
    }

    private static String summary(ReplicationStatus replication) {
        if (!replication.exists()) {
            return "";
        }
        String serving = " · %d of %d copies serve"
                .formatted(replication.serving(), replication.copies().size());
        return replication.copies().stream()
                        .filter(copy -> copy.role() == ReplicationStatus.Role.LEAD)
                        .map(copy -> serving + ", led by " + copy.id())
                        .findFirst()
                        .orElse(serving)
                + (replication.inDoubt() > 0 ? ", " + replication.inDoubt() + " in doubt" : "");
    }

    private static String summary(PlannerStatus planner) {
        return planner.queries() == 0
                ? ""
                : " · %d spanning queries, %d MB spilled".formatted(planner.running(), planner.spilledBytes() >> 20);
    }

    private static String summary(ShardsStatus shards) {
        if (!shards.exists()) {
            return "";
        }
        long keyed = 100 * shards.keyed() / Math.max(1, shards.keyed() + shards.spanning());
        return " · %d of %d shards serve, %d%% keyed".formatted(shards.serving(), shards.shards(), keyed)
                + (shards.inDoubt() > 0 ? ", " + shards.inDoubt() + " in doubt" : "");
    }

    private static String summary(CacheStatus cache) {
        if (cache.feedIsDown()) {
            return "cache unused: its change feed is down";
        }
        return "cache: %d%% hits, %s results, %d%% full"
                .formatted(
                        100 * cache.hits() / Math.max(1, cache.hits() + cache.misses()),
                        Figures.count((double) cache.entries()),
                        100 * cache.bytes() / cache.maxBytes());
    }

    private static String refusals(InstanceStatus instance) {
        long refused =
                instance.firewall().stream().mapToLong(FirewallStatus::refused).sum();
        return instance.firewall().isEmpty() ? "" : " · firewall: " + refused + " refused";
    }

    private static String answers(List<HttpStatus> http) {
        long failed = http.stream()
                .filter(status -> status.code() >= 500)
                .mapToLong(HttpStatus::responses)
                .sum();
        double all = http.stream().mapToDouble(HttpStatus::responses).sum();
        return http.isEmpty() ? "" : " · http: %s answers, %d 5xx".formatted(Figures.count(all), failed);
    }
}
