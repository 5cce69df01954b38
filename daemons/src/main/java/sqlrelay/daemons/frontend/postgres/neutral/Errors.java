package sqlrelay.daemons.frontend.postgres.neutral;

import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Errors that the conversation raises itself, under PostgreSQL's own codes. */
final class Errors {
    private Errors() {}

    static RelayError of(String sqlState, String message) {
        return of(sqlState, message, "");
    }

    static RelayError of(String sqlState, String message, String hint) {
        return new RelayError(ErrorKind.INVALID_INPUT, message, "", hint).withCodes(sqlState, 0);
    }

    static RelayError unsupported(String message, String hint) {
        return new RelayError(ErrorKind.UNSUPPORTED, message, "", hint);
    }

    static RelayError violation(String message) {
        return new RelayError(ErrorKind.PROTOCOL_VIOLATION, message);
    }

    static RelayError noStatement(String name) {
        return of(
                "26000",
                (name.isEmpty() ? "unnamed prepared statement" : "prepared statement \"" + name + "\"")
                        + " does not exist");
    }
}
