package sqlrelay.federation.source;

import java.util.List;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.SourceSettings;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.route.RouterModule;

/** Routers with {@code <sources>}. Nothing of the planner is loaded until one is created. */
public final class SourceModule implements RouterModule {
    @Override
    public boolean serves(InstanceConfig router) {
        return !SourceSettings.sources(router.section()).isEmpty();
    }

    @Override
    public RouterModule.Running create(BackendContext context, List<Destination> members) {
        return SourceRouter.of(context, members);
    }
}
