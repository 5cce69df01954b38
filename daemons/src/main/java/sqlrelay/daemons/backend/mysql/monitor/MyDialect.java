package sqlrelay.daemons.backend.mysql.monitor;

import sqlrelay.daemons.backend.mysql.connection.MyEndpoint;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.sharing.connect.Endpoint;
import sqlrelay.daemons.topology.Dialect;
import sqlrelay.daemons.topology.Handover;

/** Replication by GTID, on MariaDB and MySQL. */
public final class MyDialect implements Dialect {
    @Override
    public Endpoint endpoint(Server server) {
        return new MyEndpoint(server.config().connectString());
    }

    @Override
    public Probe probe(Queries server) {
        return new MyProbe(server);
    }

    @Override
    public Handover handover() {
        return new MyHandover();
    }
}
