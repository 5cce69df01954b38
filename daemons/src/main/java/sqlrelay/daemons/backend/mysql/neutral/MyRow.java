package sqlrelay.daemons.backend.mysql.neutral;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyValues;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.session.Row;

/** A view on one row after another. Only the binary protocol's numbers and times are copied, as text. */
final class MyRow implements Row {
    /** The first bits of a binary row's bitmap of nulls are unused. */
    private static final int UNUSED_BITS = 2;

    private final List<MyColumn> columns;
    private final boolean isBinary;
    private final int[] offsets;
    private final int[] lengths;
    private final @Nullable String[] texts;
    private ByteBuf payload = Unpooled.EMPTY_BUFFER;

    MyRow(List<MyColumn> columns, boolean isBinary) {
        this.columns = columns;
        this.isBinary = isBinary;
        offsets = new int[columns.size()];
        lengths = new int[columns.size()];
        texts = new String[columns.size()];
    }

    MyRow over(ByteBuf next) {
        payload = next;
        MyReader in = new MyReader(next).skip(isBinary ? 1 + (lengths.length + UNUSED_BITS + 7) / 8 : 0);
        for (int index = 0; index < lengths.length; index++) {
            if (isNull(in, index)) {
                in.skip(isBinary ? 0 : 1);
                lengths[index] = -1;
            } else if (isBinary && MyValues.isPacked(columns.get(index).type())) {
                MyColumn column = columns.get(index);
                String text = MyValues.readCell(in, column.type(), column.flags(), column.decimals(), column.length());
                texts[index] = text;
                lengths[index] = text.length();
            } else {
                long length = in.number();
                offsets[index] = next.writerIndex() - in.remaining();
                lengths[index] = (int) length;
                in.skip(length);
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
    public void writeTo(int column, ByteBuf out) {
        String text = texts[column];
        if (text == null) {
            out.writeBytes(payload, offsets[column], lengths[column]);
        } else {
            MyWriter.text(out, text);
        }
    }

    private boolean isNull(MyReader in, int index) {
        int bit = index + UNUSED_BITS;
        return isBinary
                ? (payload.getByte(payload.readerIndex() + 1 + bit / 8) & (1 << (bit % 8))) != 0
                : in.peek() == MyProtocol.NULL;
    }
}
