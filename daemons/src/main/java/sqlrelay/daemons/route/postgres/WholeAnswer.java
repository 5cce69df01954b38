package sqlrelay.daemons.route.postgres;

import io.netty.buffer.ByteBuf;
import sqlrelay.daemons.pgwire.PgProtocol;

/** Recognises the commonest answer, some rows and their ending all in one buffer, which then need not be copied. */
final class WholeAnswer {
    private static final int MISMATCH = -1;

    private WholeAnswer() {}

    /** Where its CommandComplete starts, or a negative number if it is any other answer than the one described. */
    static int endOfRows(ByteBuf answer, boolean isParsed, boolean isBound, boolean isDescribed) {
        int at = answer.readerIndex();
        at = isParsed ? after(answer, at, PgProtocol.PARSE_COMPLETE) : at;
        at = isBound ? after(answer, at, PgProtocol.BIND_COMPLETE) : at;
        at = isDescribed ? after(answer, at, PgProtocol.ROW_DESCRIPTION) : at;
        int rowsEnd = MISMATCH;
        for (at = after(answer, at, PgProtocol.DATA_ROW); at >= 0; at = after(answer, at, PgProtocol.DATA_ROW)) {
            rowsEnd = at;
        }
        int end = after(answer, after(answer, rowsEnd, PgProtocol.COMMAND_COMPLETE), PgProtocol.READY);
        return end == answer.writerIndex() ? rowsEnd : MISMATCH;
    }

    /** Where the RowDescription of such an answer starts. */
    static int descriptionAt(ByteBuf answer, boolean isParsed, boolean isBound) {
        return answer.readerIndex() + (isParsed ? PgProtocol.HEADER : 0) + (isBound ? PgProtocol.HEADER : 0);
    }

    private static int after(ByteBuf answer, int at, byte type) {
        if (at < 0 || answer.writerIndex() - at < PgProtocol.HEADER || answer.getByte(at) != type) {
            return MISMATCH;
        }
        int length = answer.getInt(at + 1);
        return length >= Integer.BYTES && length < answer.writerIndex() - at ? at + 1 + length : MISMATCH;
    }
}
