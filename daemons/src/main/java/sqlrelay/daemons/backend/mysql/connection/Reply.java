package sqlrelay.daemons.backend.mysql.connection;

import io.netty.buffer.ByteBuf;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.mywire.MyOk;

/** Takes the answer to one command. */
public interface Reply {
    Reply IGNORED = new Reply() {
        @Override
        public void onBytes(Part part, ByteBuf bytes, int start, int length) {}

        @Override
        public void onDone() {}
    };

    /** What a command is answered with, if not with an error. */
    enum Shape {
        /** One or more results, each an OK packet or rows. */
        RESULTS,
        /** The same, or only columns if a cursor was opened. */
        CURSOR,
        /** Packets up to an EOF. */
        ROWS,
        PREPARED,
        ONE_PACKET,
        /** Challenges, and then an OK packet. */
        LOGIN
    }

    enum Part {
        /** A count of columns, the first packet of a prepared statement, or the only packet. */
        HEAD,
        COLUMN,
        /** Any stretch of a run of rows. */
        ROWS,
        /** An OK, EOF or ERR packet. */
        STATUS,
        /** The server waits for a file, or for a proof of the password. */
        REQUEST
    }

    /** Gets every byte of the answer, headers included. The buffer is valid only during the call, and must not be moved. */
    void onBytes(Part part, ByteBuf bytes, int start, int length);

    /**
     * A statement has succeeded.
     *
     * @param rows how many were sent, or -1 if it has no result set
     */
    default void onResult(MyOk outcome, long rows) {}

    default void onError(RelayError error) {}

    /** The answer is complete, and no longer expected. */
    void onDone();

    /** What to add to its packets' sequence numbers. */
    default int sequenceShift() {
        return 0;
    }
}
