package sqlrelay.federation.shard;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import sqlrelay.config.Dbase;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.ShardsConfig;
import sqlrelay.config.control.PlannerStatus;
import sqlrelay.config.control.ShardsStatus;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.route.Policy;
import sqlrelay.daemons.route.Route;
import sqlrelay.daemons.route.RouterModule;
import sqlrelay.daemons.route.Whole;
import sqlrelay.federation.Planner;
import sqlrelay.federation.shard.cluster.Cluster;

/** A running router over shards. */
final class ShardRouter implements RouterModule.Running {
    private final Cluster cluster;
    private final Whole whole;

    private ShardRouter(String id, Cluster cluster) {
        this.whole = new Whole(id, true, Set.of("sqlrelay"));
        this.cluster = cluster;
    }

    static RouterModule.Running of(BackendContext context, List<Destination> shards) {
        for (Destination shard : shards) {
            if (shard.config().dialect() != Dbase.POSTGRESQL) {
                throw new RelayError(
                        ErrorKind.CONFIGURATION,
                        "shard \"" + shard.id() + "\" is not PostgreSQL, which shards must be");
            }
        }
        return new ShardRouter(
                context.config().get().id(),
                new Cluster(
                        mapOf(context.config().get()),
                        shards,
                        new Planner(context),
                        context.transport().loops().next()));
    }

    @Override
    public Policy open(Route route) {
        return new ShardPolicy(cluster, route);
    }

    @Override
    public CompletableFuture<Void> start() {
        return cluster.start();
    }

    /** Rows could be written by the old map while they were being checked against the new. */
    @Override
    public Runnable prepare(InstanceConfig next) {
        cluster.planner().requireSameLimits(next);
        ShardsConfig map = mapOf(next);
        Set<ShardsConfig.Table> changed = new HashSet<>(map.tables());
        changed.addAll(cluster.config().tables());
        changed.removeIf(table ->
                map.tables().contains(table) && cluster.config().tables().contains(table));
        for (ShardsConfig.Table table : changed) {
            if (cluster.edition()
                    .map(edition ->
                            !edition.catalog().named(Utf8View.of(table.name())).isEmpty())
                    .orElse(true)) {
                throw new RelayError(
                        ErrorKind.CONFIGURATION,
                        "a reload can change the shard map only for tables that don't exist yet, unlike \""
                                + table.name() + "\"",
                        "",
                        "Restart the relay, which checks that table's rows against the new map.");
            }
        }
        return () -> cluster.reconfigure(map);
    }

    @Override
    public PlannerStatus planner() {
        return cluster.planner().status();
    }

    @Override
    public ShardsStatus shards() {
        return cluster.status();
    }

    @Override
    public Optional<Whole> whole() {
        return Optional.of(whole);
    }

    @Override
    public void close() {
        cluster.close();
    }

    private static ShardsConfig mapOf(InstanceConfig router) {
        return ShardsConfig.of(router.section()).orElseThrow();
    }
}
