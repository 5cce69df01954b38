package sqlrelay.daemons.frontend.postgres;

import io.netty.buffer.ByteBuf;
import java.util.List;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.frontend.EndQueries;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;

final class PgEndQueries implements EndQueries {
    private final List<String> queries;
    private int headerBytes;
    private long length;
    private long bodyLeft;

    PgEndQueries(List<String> queries) {
        this.queries = queries;
    }

    @Override
    public boolean isBetweenMessages() {
        return headerBytes == 0 && bodyLeft == 0;
    }

    @Override
    public void write(ByteBuf out) {
        PgWriter.text(out, PgProtocol.QUERY, "ROLLBACK");
        PgWriter.empty(out, PgProtocol.SYNC); // After an error, the server skips everything up to one.
        queries.forEach(sql -> PgWriter.text(out, PgProtocol.QUERY, Utf8View.of(sql)));
        PgWriter.empty(out, PgProtocol.TERMINATE);
    }

    @Override
    public int findGoodbye(ByteBuf bytes) {
        int at = bytes.readerIndex();
        while (at < bytes.writerIndex()) {
            if (bodyLeft > 0) {
                int skipped = (int) Math.min(bodyLeft, bytes.writerIndex() - at);
                bodyLeft -= skipped;
                at += skipped;
            } else if (headerBytes == 0 && bytes.getByte(at) == PgProtocol.TERMINATE) {
                return at;
            } else {
                length = headerBytes == 0 ? 0 : (length << 8) | bytes.getUnsignedByte(at);
                at++;
                headerBytes = (headerBytes + 1) % PgProtocol.HEADER;
                bodyLeft = headerBytes == 0 ? length - Integer.BYTES : 0;
            }
        }
        return -1;
    }
}
