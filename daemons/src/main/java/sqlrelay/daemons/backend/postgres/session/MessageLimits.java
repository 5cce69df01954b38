package sqlrelay.daemons.backend.postgres.session;

import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.sharing.session.Sharing;

/**
 * Which messages a client may send, and how large. SQL is held whole, since it must be read; values and COPY data stream.
 *
 * @param longestSql in bytes
 */
record MessageLimits(int longestSql) {
    /** The server's own limits. */
    private static final int LONGEST_SMALL = 10_000;

    private static final int LONGEST_STREAMED = (1 << 30) - 1;
    private static final int STREAM_FROM = 64 << 10;
    private static final int ROOM_FOR_NAME_AND_TYPES = 1 << 19;

    /** Whether enough of the next message is here to deal with it. It throws if the message is not acceptable. */
    boolean isReady(PgFramer input) {
        if (!input.hasHeader()) {
            return false;
        }
        int size = input.size();
        int body = size - PgProtocol.HEADER;
        int here = input.bytes().readableBytes();
        switch (input.type()) {
            case PgProtocol.BIND, PgProtocol.COPY_DATA, PgProtocol.FUNCTION_CALL -> {
                require(size <= LONGEST_STREAMED);
                return here >= Math.min(size, STREAM_FROM);
            }
            case PgProtocol.QUERY -> requireSql(body - 1);
            case PgProtocol.PARSE -> requireSql(here >= size ? sqlOfParse(input) : body - ROOM_FOR_NAME_AND_TYPES);
            case PgProtocol.SYNC, PgProtocol.FLUSH, PgProtocol.TERMINATE, PgProtocol.COPY_DONE -> require(body == 0);
            case PgProtocol.DESCRIBE, PgProtocol.EXECUTE, PgProtocol.CLOSE, PgProtocol.COPY_FAIL ->
                require(size <= LONGEST_SMALL);
            default ->
                throw new RelayError(
                        ErrorKind.PROTOCOL_VIOLATION, "invalid frontend message type " + (input.type() & 0xff));
        }
        return here >= size;
    }

    private int sqlOfParse(PgFramer input) {
        if (input.size() <= longestSql) {
            return 0;
        }
        PgReader reader = new PgReader(input.bytes());
        reader.string();
        return reader.string().length();
    }

    private void requireSql(int length) {
        if (length > longestSql) {
            throw Sharing.tooLong("statement", longestSql, "Send large values as parameters or with COPY");
        }
    }

    private static void require(boolean valid) {
        if (!valid) {
            throw new RelayError(ErrorKind.PROTOCOL_VIOLATION, "invalid message length");
        }
    }
}
