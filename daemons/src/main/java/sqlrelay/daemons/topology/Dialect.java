package sqlrelay.daemons.topology;

import java.util.concurrent.CompletableFuture;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.sharing.connect.Endpoint;

/** All that differs between databases in finding roles and changing them. */
public interface Dialect {
    /** Asks one server, which has not restarted since the probe was made. Calls never overlap. */
    interface Probe {
        /** A writable server's position covers every commit that it had acknowledged before this call. */
        CompletableFuture<Report> report();
    }

    Endpoint endpoint(Server server);

    Probe probe(Queries server);

    Handover handover();
}
