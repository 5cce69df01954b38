package sqlrelay.daemons.instance;

import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.backend.jdbc.JdbcBackend;
import sqlrelay.daemons.backend.mysql.MyBackend;
import sqlrelay.daemons.backend.postgres.PgBackend;

/** Picks the back end for an instance's database. */
final class Backends {
    private Backends() {}

    static Backend create(BackendContext context) {
        return switch (context.config().get().dbase()) {
            case POSTGRESQL -> new PgBackend(context);
            case MYSQL -> new MyBackend(context);
            default -> new JdbcBackend(context);
        };
    }
}
