package sqlrelay.daemons.instance;

import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.backend.BackendContext;

/** Picks the back end for an instance's database. */
final class Backends {
    private Backends() {}

    static Backend create(BackendContext context) {

        throw new RelayError(
                ErrorKind.UNSUPPORTED,
                "there is no back end for dbase " + context.config().get().dbase());
    }
}
