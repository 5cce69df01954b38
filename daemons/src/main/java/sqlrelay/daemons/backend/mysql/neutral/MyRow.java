package sqlrelay.daemons.backend.mysql.neutral;

import io.netty.buffer.ByteBuf;
import java.nio.charset.StandardCharsets;
import java.util.List;
import sqlrelay.daemons.backend.WireRow;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyValues;

/** A view on one row after another. Only the binary protocol's numbers and times are copied, as text. */
final class MyRow extends WireRow {
    /** The first bits of a binary row's bitmap of nulls are unused. */
    private static final int UNUSED_BITS = 2;

    private final List<MyColumn> columns;
    private final boolean isBinary;

    MyRow(List<MyColumn> columns, boolean isBinary) {
        super(columns.size());
        this.columns = columns;
        this.isBinary = isBinary;
    }

    MyRow over(ByteBuf payload) {
        moveTo(payload);
        MyReader in = new MyReader(payload).skip(isBinary ? 1 + (size() + UNUSED_BITS + 7) / 8 : 0);
        for (int index = 0; index < size(); index++) {
            if (isNull(payload, in, index)) {
                in.skip(isBinary ? 0 : 1);
                set(index, 0, -1);
            } else if (isBinary && MyValues.isPacked(columns.get(index).type())) {
                MyColumn column = columns.get(index);
                String text = MyValues.readCell(in, column.type(), column.flags(), column.decimals(), column.length());
                setConverted(index, text.getBytes(StandardCharsets.ISO_8859_1));
            } else {
                long length = in.number();
                set(index, payload.writerIndex() - in.remaining(), (int) length);
                in.skip(length);
            }
        }
        return this;
    }

    private boolean isNull(ByteBuf payload, MyReader in, int index) {
        int bit = index + UNUSED_BITS;
        return isBinary
                ? (payload.getByte(payload.readerIndex() + 1 + bit / 8) & (1 << (bit % 8))) != 0
                : in.peek() == MyProtocol.NULL;
    }
}
