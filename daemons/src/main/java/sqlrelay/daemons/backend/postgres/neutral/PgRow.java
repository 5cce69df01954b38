package sqlrelay.daemons.backend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.backend.WireRow;
import sqlrelay.daemons.pgwire.Bytea;
import sqlrelay.daemons.pgwire.PgProtocol;

/** A view on one DataRow after another of a result in text format. Only {@code bytea} values are copied. */
final class PgRow extends WireRow {
    private final boolean[] isBytea;

    PgRow(List<Column> columns) {
        super(columns.size());
        isBytea = new boolean[columns.size()];
        for (int column = 0; column < isBytea.length; column++) {
            isBytea[column] = columns.get(column).type() == ValueType.BINARY;
        }
    }

    /** Moves to the DataRow at the buffer's reader index. */
    PgRow over(ByteBuf buffer) {
        moveTo(buffer);
        int at = buffer.readerIndex() + PgProtocol.HEADER + Short.BYTES;
        for (int column = 0; column < isBytea.length; column++) {
            int length = buffer.getInt(at);
            at += Integer.BYTES;
            if (isBytea[column] && length >= 0) {
                setConverted(column, Bytea.decode(ByteBufUtil.getBytes(buffer, at, length)));
            } else {
                set(column, at, length);
            }
            at += Math.max(0, length);
        }
        return this;
    }
}
