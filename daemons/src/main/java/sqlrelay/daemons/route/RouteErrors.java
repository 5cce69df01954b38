package sqlrelay.daemons.route;

import java.time.Duration;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The errors that a route raises itself. */
public final class RouteErrors {
    private RouteErrors() {}

    /** One that a database would have raised. */
    public static RelayError of(String sqlState, String message) {
        return new RelayError(ErrorKind.DATABASE, message).withCodes(sqlState, 0);
    }

    public static RelayError unsupported(String message, String hint) {
        return new RelayError(ErrorKind.UNSUPPORTED, message, "", hint);
    }

    public static RelayError aborted() {
        return of("25P02", "current transaction is aborted, commands ignored until end of transaction block");
    }

    static RelayError stillPaused(Duration waited) {
        return new RelayError(
                ErrorKind.POOL_EXHAUSTED,
                "the instance is still paused after %d ms".formatted(waited.toMillis()),
                "",
                "Run \"relayctl resume\", or raise listenertimeout.");
    }

    static RelayError uncertainSetting(String name) {
        return unsupported(
                "the last transaction has committed, but the relay can't tell which value of \"%s\" it left"
                        .formatted(name),
                "Connect again. Use SET to change a setting for the session, if the transaction also changes it on another member.");
    }

    static RelayError lost(Destination destination, String why) {
        return new RelayError(
                ErrorKind.CONNECTION_LOST, "the connection to \"%s\" has ended: %s".formatted(destination.id(), why));
    }
}
