package sqlrelay.daemons.pool;

import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.PoolSnapshot.Health;
import sqlrelay.daemons.pool.PoolSnapshot.ServerSnapshot;
import sqlrelay.daemons.pool.Slot.State;

/** Which of a pool's servers can serve, and so where a session goes. Guarded by the pool's lock. */
final class Availability<C extends PooledConnection> {
    private final String name;
    private final ServerSet servers;
    private final Slots<C> slots;

    Availability(String name, ServerSet servers, Slots<C> slots) {
        this.name = name;
        this.servers = servers;
        this.slots = slots;
    }

    /** A session that has been served stays on its server even through an outage, since another may hold other data. */
    void assignServer(Demand demand) {
        if (demand.fixed) {
            return;
        }
        Server current = demand.server;
        boolean usable = current != null && current.isServing();
        if (usable && (demand.settled || whyDown(current) == null)) {
            return;
        }
        Server next = servers.next(server -> whyDown(server) == null);
        if (next != null || !usable) {
            demand.server = next != null ? next : servers.next(server -> true);
            demand.settled = false;
        }
    }

    /** Has the demand stay on its server, if that is known to be up, and returns it. */
    @Nullable
    Server settle(Demand demand) {
        assignServer(demand);
        demand.settled = demand.server != null && whyDown(demand.server) == null;
        return demand.home();
    }

    boolean hasConnectionsTo(Server server) {
        return slots.count(slot -> slot.server == server) > 0;
    }

    ServerSnapshot snapshot(Server server) {
        RelayError failure = server.lastFailure();
        String withheld = server.withheldReason();
        Health health = whyDown(server) == null ? Health.UP : Health.DOWN;
        if (!server.isInService()) {
            health = hasConnectionsTo(server) ? Health.DRAINING : Health.DRAINED;
        } else if (!server.takesConnections() || (health == Health.UP && !withheld.isEmpty())) {
            failure = null;
            health = Health.WITHHELD;
        }
        return new ServerSnapshot(
                server.id(),
                server.config().metric(),
                health,
                slots.count(server, State.LEASED),
                slots.count(server, State.PARKED),
                slots.count(server, State.IDLE),
                slots.count(server, State.OPENING),
                server.standing(),
                server.replicaReads().sum(),
                failure == null ? withheld : failure.fullText());
    }

    @Nullable
    RelayError whyUnserved(Demand demand) {
        Server server = demand.server;
        if (server == null) {
            boolean anyWithheld = servers.all().stream().anyMatch(Server::isInService);
            return anyWithheld ? PoolErrors.noneServing(name, servers.all()) : null;
        }
        return server.takesConnections() ? whyDown(server) : PoolErrors.outOfService(name, server);
    }

    private @Nullable RelayError whyDown(@Nullable Server server) {
        RelayError failure = server == null ? null : server.lastFailure();
        if (server == null
                || failure == null
                || slots.count(slot -> slot.server == server
                                && slot.isLive()
                                && slot.connection().isOpen())
                        > 0) {
            return null;
        }
        return PoolErrors.down(name, server, failure);
    }
}
