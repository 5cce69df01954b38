package sqlrelay.federation.shard;

import java.util.List;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.ShardsConfig;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.route.RouterModule;

/** Serves the routers that have {@code <shards>}. */
public final class ShardModule implements RouterModule {
    @Override
    public boolean serves(InstanceConfig router) {
        return ShardsConfig.of(router.section()).isPresent();
    }

    @Override
    public Running create(BackendContext context, List<Destination> members) {
        return ShardRouter.of(context, members);
    }
}
