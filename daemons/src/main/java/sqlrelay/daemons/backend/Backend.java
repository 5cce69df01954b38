package sqlrelay.daemons.backend;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.control.PlannerStatus;
import sqlrelay.config.control.ReplicationStatus;
import sqlrelay.config.control.ShardsStatus;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.PoolSnapshot;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.topology.Topology;

/** An instance's way to its database. */
public interface Backend {
    /** Makes the first attempt at each server. The future completes whether or not they answer. */
    CompletableFuture<Void> start();

    /** A session that holds no connection yet. Call it on the client's event loop. */
    Session openSession(Client client);

    /** A router has none, and throws an error that says so. */
    Pool<?> pool();

    default PoolSnapshot snapshot() {
        return pool().snapshot();
    }

    /** Holds new transactions back. The future completes when those under way have ended. */
    default CompletableFuture<Void> pause() {
        return pool().pause();
    }

    default void resume() {
        pool().resume();
    }

    /** Throws if it can't take this configuration, which {@link #reconfigure} is otherwise about to apply. */
    default void prepare(InstanceConfig next) {}

    /** What watches its servers' roles, if it has several that may replicate. */
    default @Nullable Topology topology() {
        return null;
    }

    /** Its result cache, if the configuration that it started with had one. */
    default @Nullable ResultCache cache() {
        return null;
    }

    default PlannerStatus planner() {
        return PlannerStatus.NONE;
    }

    default ShardsStatus shards() {
        return ShardsStatus.NONE;
    }

    default ReplicationStatus replication() {
        return ReplicationStatus.NONE;
    }

    /** Applies the context's configuration, which has changed. */
    void reconfigure();

    /** Closes all connections, once the sessions have been closed. */
    CompletableFuture<Void> close();
}
