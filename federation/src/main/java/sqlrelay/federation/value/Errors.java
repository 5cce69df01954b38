package sqlrelay.federation.value;

import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The errors of queries that span servers. Those that PostgreSQL would raise too have its SQLSTATE. */
public final class Errors {
    private Errors() {}

    public static RelayError of(String sqlState, String message) {
        return of(sqlState, message, "");
    }

    public static RelayError of(String sqlState, String message, String hint) {
        return new RelayError(ErrorKind.DATABASE, message, "", hint).withCodes(sqlState, 0);
    }

    public static RelayError unsupported(String what) {
        return unsupported(what, "Rewrite the query without it, or run it on one server.");
    }

    public static RelayError unsupported(String what, String hint) {
        return new RelayError(
                ErrorKind.UNSUPPORTED, what + " is not supported in a query that spans servers", "", hint);
    }

    public static RelayError tooComplex(String why) {
        return new RelayError(
                        ErrorKind.LIMIT_EXCEEDED,
                        "the query is too complex to span servers: " + why,
                        "",
                        "Split it into smaller queries.")
                .withCodes("54001", 0);
    }

    public static RelayError divisionByZero() {
        return of("22012", "division by zero");
    }

    public static RelayError outOfRange(String message) {
        return of("22003", message);
    }
}
