package sqlrelay.daemons.route;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.control.PlannerStatus;
import sqlrelay.config.control.ShardsStatus;
import sqlrelay.daemons.backend.BackendContext;

/**
 * Supplies the routing of a {@code dbase="router"} instance. Modules are found by {@link java.util.ServiceLoader}, and
 * only when a router starts; a module's own class should load nothing heavy before {@link #create}.
 */
public interface RouterModule {
    boolean serves(InstanceConfig router);

    /**
     * Throws a RelayError to refuse the start.
     *
     * @param members in the order of {@link InstanceConfig#members}. They have not started yet
     */
    Running create(BackendContext context, List<Destination> members);

    /** A router at run time. */
    interface Running extends Routing {
        /** Called once the members have made their first attempts. A failure refuses the start. */
        default CompletableFuture<Void> start() {
            return CompletableFuture.completedFuture(null);
        }

        /**
         * Checks a reload, which leaves the list of members as it is. Throws a RelayError to refuse it.
         *
         * @return what applies it, and can't fail
         */
        Runnable prepare(InstanceConfig next);

        /** Empty if a client is to take the router for its home member's database. */
        default Optional<Whole> whole() {
            return Optional.empty();
        }

        default PlannerStatus planner() {
            return PlannerStatus.NONE;
        }

        default ShardsStatus shards() {
            return ShardsStatus.NONE;
        }

        default void close() {}
    }
}
