package sqlrelay.daemons.frontend;

import sqlrelay.core.RelayError;

/** The error that refuses a client whose start-of-session query failed. */
public final class StartFailure {
    private StartFailure() {}

    public static RelayError of(RelayError cause) {
        return new RelayError(
                        cause.kind(),
                        "a start-of-session query failed: " + cause.getMessage(),
                        cause.detail(),
                        "See <session><start> in the relay's configuration.")
                .withCodes(cause.sqlState(), cause.number());
    }
}
