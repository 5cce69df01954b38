package sqlrelay.daemons.frontend.sqlrclient;

import java.util.Map;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.config.Setting;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.database.Database;

/** The protocol's own errors, and the number and text that any error has on the wire. */
final class Errors {
    /** What the original reports where the database has no number. Zero would mean success. */
    private static final int UNNUMBERED = 1;

    private static final Map<ErrorKind, Integer> CODES = Map.of(
            ErrorKind.LOGIN_REFUSED, ErrorCode.LOGIN_REFUSED,
            ErrorKind.ACCESS_DENIED, ErrorCode.LOGIN_REFUSED,
            ErrorKind.UNKNOWN_DATABASE, ErrorCode.NO_SUCH_DATABASE,
            ErrorKind.QUEUE_FULL, ErrorCode.QUEUE_FULL,
            ErrorKind.POOL_EXHAUSTED, ErrorCode.POOL_TIMEOUT,
            ErrorKind.DATABASE_DOWN, ErrorCode.DATABASES_DOWN,
            ErrorKind.UNSUPPORTED, ErrorCode.NOT_IMPLEMENTED);

    private Errors() {}

    static RelayError of(int code, ErrorKind kind, String message, String hint) {
        return new RelayError(kind, message, "", hint).withCodes(kind.sqlState(), code);
    }

    static RelayError malformed(String what) {
        return new RelayError(ErrorKind.PROTOCOL_VIOLATION, what, "", "This port speaks the sqlrclient protocol.");
    }

    static RelayError unsupportedVersion() {
        return of(
                ErrorCode.UNSUPPORTED_VERSION,
                ErrorKind.PROTOCOL_VIOLATION,
                "the client stated no protocol version that this relay speaks",
                "Use a client of protocol version 1 to 3.");
    }

    static RelayError noCursor(String why, String hint) {
        return of(ErrorCode.NO_CURSOR, ErrorKind.INVALID_INPUT, why, hint);
    }

    static long checkSize(long size, int limit, Setting<Integer> setting, int code) {
        if (size > limit) {
            throw of(
                    code,
                    ErrorKind.LIMIT_EXCEEDED,
                    "the request needs a %s of %d, and it is %d".formatted(setting.name(), size, limit),
                    "Send less, or raise " + setting.name() + ".");
        }
        return size;
    }

    static long code(RelayError error) {
        return error.number() != 0 ? error.number() : CODES.getOrDefault(error.kind(), UNNUMBERED);
    }

    /** Whether the session can't go on. The original's clients also expect that when they can't get a connection. */
    static boolean isFatal(RelayError error, Dialect dialect) {
        return switch (error.kind()) {
            case CONNECTION_LOST, SHUTTING_DOWN, IDLE_TIMEOUT, PROTOCOL_VIOLATION, LOGIN_REFUSED, INTERNAL -> true;
            case QUEUE_FULL, POOL_EXHAUSTED, DATABASE_DOWN -> !dialect.isExtended();
            case DATABASE,
                    ACCESS_DENIED,
                    FORBIDDEN,
                    UNKNOWN_DATABASE,
                    CANCELLED,
                    LIMIT_EXCEEDED,
                    INVALID_INPUT,
                    UNSUPPORTED,
                    CONFIGURATION -> false;
        };
    }

    /** The one text that the original's clients get. Programs match on it, so PostgreSQL's keeps libpq's form. */
    static String text(RelayError error, Database database) {
        if (error.kind() != ErrorKind.DATABASE || database != Database.POSTGRESQL) {
            return error.fullText();
        }
        return "ERROR:  " + error.getMessage() + "\n"
                + (error.detail().isEmpty() ? "" : "DETAIL:  " + error.detail() + "\n")
                + (error.hint().isEmpty() ? "" : "HINT:  " + error.hint() + "\n");
    }
}
