package sqlrelay.daemons.backend.postgres.monitor;

import sqlrelay.daemons.backend.postgres.connection.PgEndpoint;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.sharing.connect.Endpoint;
import sqlrelay.daemons.topology.Dialect;
import sqlrelay.daemons.topology.Handover;

/** PostgreSQL's streaming replication. */
public final class PgDialect implements Dialect {
    @Override
    public Endpoint endpoint(Server server) {
        return new PgEndpoint(server.config().connectString(), "");
    }

    @Override
    public Probe probe(Queries server) {
        return new PgProbe(server);
    }

    @Override
    public Handover handover() {
        return new PgHandover();
    }
}
