package sqlrelay.daemons.instance;

import sqlrelay.config.Dbase;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.backend.jdbc.JdbcBackend;

/** Picks the back end for an instance's database. */
final class Backends {
    private Backends() {}

    static Backend create(BackendContext context) {
        if (context.config().get().dbase() != Dbase.POSTGRESQL) {
            return new JdbcBackend(context);
        }
        throw new RelayError(
                ErrorKind.UNSUPPORTED,
                "there is no back end for dbase " + context.config().get().dbase());
    }
}
