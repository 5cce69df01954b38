package sqlrelay.client;

import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.client.wire.WireInput;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Turns what a server says about a failure into the one error type. */
final class Reports {
    private Reports() {}

    /** Reads the extension's REPORT. */
    static RelayError read(WireInput in, long code, String message) {
        ErrorKind kind = kindNamed(in.s16());
        String sqlState = in.s16();
        return new RelayError(kind, message, in.s32(), in.s32())
                .withCodes(sqlState, code)
                .withPosition(in.i32());
    }

    /** Without the extension, there is only a number to go by. */
    static RelayError of(long code, String message) {
        ErrorKind kind =
                switch (code == (int) code ? (int) code : 0) {
                    case ErrorCode.LOGIN_REFUSED, ErrorCode.NOT_LOGGED_IN -> ErrorKind.LOGIN_REFUSED;
                    case ErrorCode.QUEUE_FULL, ErrorCode.NO_WORKER -> ErrorKind.QUEUE_FULL;
                    case ErrorCode.POOL_TIMEOUT -> ErrorKind.POOL_EXHAUSTED;
                    case ErrorCode.DATABASES_DOWN -> ErrorKind.DATABASE_DOWN;
                    case ErrorCode.NO_SUCH_DATABASE -> ErrorKind.UNKNOWN_DATABASE;
                    case ErrorCode.NOT_IMPLEMENTED -> ErrorKind.UNSUPPORTED;
                    default -> ErrorKind.DATABASE;
                };
        return new RelayError(kind, message.strip())
                .withCodes(kind == ErrorKind.DATABASE ? "HY000" : kind.sqlState(), code);
    }

    /** The original closes after these, or loses step, although their status says that the session goes on. */
    static boolean endsOriginalSession(long code) {
        return code == ErrorCode.NO_CURSOR
                || code == ErrorCode.QUEUE_FULL
                || code == ErrorCode.NO_WORKER
                || code == ErrorCode.DATABASES_DOWN;
    }

    private static ErrorKind kindNamed(String name) {
        for (ErrorKind kind : ErrorKind.values()) {
            if (kind.name().equals(name)) {
                return kind;
            }
        }
        return ErrorKind.DATABASE;
    }
}
