package sqlrelay.daemons.frontend.mysql;

import static sqlrelay.daemons.mywire.MyProtocol.COM_QUERY;
import static sqlrelay.daemons.mywire.MyProtocol.COM_QUIT;

import io.netty.buffer.ByteBuf;
import java.util.List;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.frontend.EndQueries;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyWriter;

final class MyEndQueries implements EndQueries {
    /** A header, as a little-endian number: one byte long, and the first of its command. */
    private static final int ONE_BYTE_COMMAND = 1;

    private final List<String> queries;
    private int headerBytes;
    private int header;
    private int bodyLeft;
    private boolean wasFull;

    /** Whether the last packet was not the last of its command or its file. */
    private boolean isContinued;

    MyEndQueries(List<String> queries) {
        this.queries = queries;
    }

    @Override
    public int findGoodbye(ByteBuf bytes) {
        int at = bytes.readerIndex();
        while (at < bytes.writerIndex()) {
            if (bodyLeft > 0) {
                int skipped = Math.min(bodyLeft, bytes.writerIndex() - at);
                bodyLeft -= skipped;
                at += skipped;
            } else if (isBetweenMessages()
                    && bytes.writerIndex() - at > MyProtocol.HEADER
                    && bytes.getIntLE(at) == ONE_BYTE_COMMAND
                    && bytes.getByte(at + MyProtocol.HEADER) == COM_QUIT) {
                return at;
            } else {
                readHeader(bytes.getUnsignedByte(at++));
            }
        }
        return -1;
    }

    @Override
    public boolean isBetweenMessages() {
        return headerBytes == 0 && bodyLeft == 0 && !isContinued;
    }

    @Override
    public void write(ByteBuf out) {
        MyWriter.command(out, COM_QUERY, "ROLLBACK");
        queries.forEach(sql -> MyWriter.command(out, COM_QUERY, Utf8View.of(sql)));
        MyWriter.command(out, COM_QUERY, "COMMIT"); // The client may have left autocommit off.
        MyWriter.command(out, COM_QUIT, "");
    }

    private void readHeader(int next) {
        header = (header >>> 8) | (next << 24);
        headerBytes = (headerBytes + 1) % MyProtocol.HEADER;
        if (headerBytes == 0) {
            boolean followsFullPacket = wasFull;
            bodyLeft = header & MyProtocol.LONGEST_PACKET;
            wasFull = bodyLeft == MyProtocol.LONGEST_PACKET;
            isContinued = wasFull || (!followsFullPacket && bodyLeft > 0 && (isContinued || header >>> 24 != 0));
        }
    }
}
