package sqlrelay.daemons.instance;

import sqlrelay.config.Dbase;
import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.backend.jdbc.JdbcBackend;
import sqlrelay.daemons.backend.mysql.MyBackend;
import sqlrelay.daemons.backend.postgres.PgBackend;

/** Picks the back end for an instance's database. */
final class Backends {
    private Backends() {}

    static Backend create(BackendContext context) {
        var config = context.config().get();
        if (config.dbase() == Dbase.MYSQL
                && config.listeners().stream().anyMatch(each -> each.protocol().name().equals("MYSQL"))) {
            return new MyBackend(context);
        }
        return config.dbase() == Dbase.POSTGRESQL ? new PgBackend(context) : new JdbcBackend(context);
    }
}
