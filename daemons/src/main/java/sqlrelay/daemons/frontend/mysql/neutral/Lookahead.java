package sqlrelay.daemons.frontend.mysql.neutral;

import static sqlrelay.daemons.mywire.MyProtocol.COM_QUERY;
import static sqlrelay.daemons.mywire.MyProtocol.HEADER;
import static sqlrelay.daemons.mywire.MyProtocol.LONGEST_PACKET;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.mywire.MyFramer;
import sqlrelay.daemons.session.Batches;
import sqlrelay.daemons.session.Request;

/** Finds the queries that wait behind the running command, which is how MariaDB's drivers send a batch. */
final class Lookahead implements Batches.Lookahead {
    private final MyFramer input;
    private final long longestPayload;
    private final Statements statements;
    private int offset;

    Lookahead(MyFramer input, long longestPayload, Statements statements) {
        this.input = input;
        this.longestPayload = Math.min(longestPayload, LONGEST_PACKET - 1);
        this.statements = statements;
    }

    @Override
    public @Nullable Request next() {
        ByteBuf bytes = input.bytes();
        int at = bytes.readerIndex() + offset;
        int here = bytes.writerIndex() - at - HEADER;
        int length = here > 0 ? bytes.getUnsignedMediumLE(at) : 0;
        if (length == 0
                || length > Math.min(here, longestPayload)
                || bytes.getByte(at + HEADER - 1) != 0
                || bytes.getByte(at + HEADER) != COM_QUERY) {
            return null;
        }
        offset += HEADER + length;
        return statements.foresee(ByteBufUtil.getBytes(bytes, at + HEADER + 1, length - 1));
    }
}
