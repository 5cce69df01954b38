package sqlrelay.daemons.frontend.http;

import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.Handler;
import sqlrelay.daemons.endpoints.Refusal;

/** The tests that a request, and each operation of a batch, must pass before any work is done. */
final class Admission {
    private Admission() {}

    static Endpoint find(Service service, Url url) {
        Endpoint endpoint = service.site().find(url.path());
        if (endpoint == null) {
            throw new Refusal(404, "There is no endpoint at this URL.");
        }
        return endpoint;
    }

    static void requireAudience(Endpoint endpoint, String user) {
        if (!endpoint.audience().admits(user)) {
            throw user.isEmpty()
                    ? new Refusal(401, "Log in as one of the relay's users.")
                    : new Refusal(403, "User " + Refusal.quoted(user) + " may not use this URL.");
        }
    }

    static void requireData(Endpoint endpoint) {
        if (endpoint.handler() == Handler.DATA
                && endpoint.table() == null
                && endpoint.statements().isEmpty()) {
            throw new RelayError(ErrorKind.CONFIGURATION, endpoint.place() + ": the location has no Table and no SQL");
        }
    }
}
