package sqlrelay.daemons.route.mysql;

import io.netty.buffer.ByteBuf;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.route.LinkLeg;

/** Takes a member's answer to one command. */
interface Replies extends LinkLeg.Exchange {
    /** What a payload is. The first four may also be what an answer starts with. */
    enum Part {
        /** OK, or a column count. */
        RESULT,
        PREPARED,
        /** A column of COM_FIELD_LIST's answer, or a row. */
        ROW,
        /** The whole answer. */
        TEXT,
        OK,
        ERROR,
        FILE_REQUEST,
        DEFINITION,
        DEFINITIONS_END,
        ROWS_END;

        static Part firstOf(int command) {
            return switch (command) {
                case MyProtocol.COM_STMT_PREPARE -> PREPARED;
                case MyProtocol.COM_FIELD_LIST, MyProtocol.COM_STMT_FETCH -> ROW;
                case MyProtocol.COM_STATISTICS -> TEXT;
                default -> RESULT;
            };
        }
    }

    /** The code of the command that is being answered. */
    int command();

    /** The payload is valid only during the call. */
    void onPayload(Part part, ByteBuf payload, boolean isLast);
}
