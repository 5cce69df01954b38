package sqlrelay.daemons.backend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.pgwire.Bytea;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.session.Row;

/** A view on one DataRow after another of a result in text format. Only {@code bytea} values are copied. */
final class PgRow implements Row {
    private final int[] offsets;
    private final int[] lengths;
    private final boolean[] isBytea;
    private final byte[][] decoded;
    private ByteBuf message = Unpooled.EMPTY_BUFFER;

    PgRow(List<Column> columns) {
        offsets = new int[columns.size()];
        lengths = new int[columns.size()];
        isBytea = new boolean[columns.size()];
        decoded = new byte[columns.size()][];
        for (int column = 0; column < isBytea.length; column++) {
            isBytea[column] = columns.get(column).type() == ValueType.BINARY;
        }
    }

    /** Moves to the DataRow at the buffer's reader index. */
    PgRow over(ByteBuf buffer) {
        message = buffer;
        int at = buffer.readerIndex() + PgProtocol.HEADER + Short.BYTES;
        for (int column = 0; column < lengths.length; column++) {
            int length = buffer.getInt(at);
            at += Integer.BYTES;
            offsets[column] = at;
            lengths[column] = length;
            if (length >= 0) {
                if (isBytea[column]) {
                    decoded[column] = Bytea.decode(ByteBufUtil.getBytes(buffer, at, length));
                    lengths[column] = decoded[column].length;
                }
                at += length;
            }
        }
        return this;
    }

    @Override
    public int size() {
        return lengths.length;
    }

    @Override
    public int length(int column) {
        return lengths[column];
    }

    @Override
    public byte @Nullable [] bytes(int column) {
        if (lengths[column] < 0) {
            return null;
        }
        return isBytea[column] ? decoded[column] : ByteBufUtil.getBytes(message, offsets[column], lengths[column]);
    }

    @Override
    public void writeTo(int column, ByteBuf out) {
        if (isBytea[column]) {
            out.writeBytes(decoded[column]);
        } else {
            out.writeBytes(message, offsets[column], lengths[column]);
        }
    }
}
