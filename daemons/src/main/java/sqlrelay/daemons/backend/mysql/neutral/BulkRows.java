package sqlrelay.daemons.backend.mysql.neutral;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import sqlrelay.core.Value;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.session.Request;

/** The rows of a COM_STMT_BULK_EXECUTE, which has one type for each parameter. */
final class BulkRows {
    /** The command's code, statement id and flags. */
    private static final int HEAD_BYTES = 7;

    private final ByteBuf values = Unpooled.buffer();
    private final List<Integer> ends = new ArrayList<>();
    private final int[] types;

    BulkRows(int width) {
        types = new int[width];
        Arrays.fill(types, MyProtocol.TYPE_NULL);
    }

    int count() {
        return ends.size();
    }

    /** False means that the row is of other types or would take the command to this size, and that no more may be added. */
    boolean add(List<Request.Parameter> row, int mostBytes) {
        if (row.size() != types.length) {
            return false;
        }
        for (int index = 0; index < types.length; index++) {
            Value value = row.get(index).value();
            byte[] bytes = value.bytes();
            values.writeByte(bytes == null ? MyProtocol.INDICATOR_NULL : MyProtocol.INDICATOR_NONE);
            if (bytes != null) {
                if (bytes.length > mostBytes - values.writerIndex()) {
                    return false;
                }
                int type = MyBinds.write(values, value.type(), bytes);
                if (types[index] != MyProtocol.TYPE_NULL && types[index] != type) {
                    return false;
                }
                types[index] = type;
            }
        }
        return HEAD_BYTES + 2 * types.length + values.writerIndex() < mostBytes && ends.add(values.writerIndex());
    }

    /** Writes the command for this many of the first rows. */
    void write(ByteBuf out, int statementId, int rows) {
        int begun = MyWriter.begin(out);
        out.writeByte(MyProtocol.COM_STMT_BULK_EXECUTE)
                .writeIntLE(statementId)
                .writeShortLE(MyProtocol.BULK_SEND_TYPES);
        for (int type : types) {
            out.writeShortLE(type);
        }
        MyWriter.end(out.writeBytes(values, 0, ends.get(rows - 1)), begun, 0);
    }
}
