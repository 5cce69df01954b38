package sqlrelay.daemons.route.mysql;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.frontend.mysql.neutral.Encoding;
import sqlrelay.daemons.frontend.mysql.neutral.Parameters;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyValues;
import sqlrelay.daemons.mywire.MyWriter;

/** The values of one COM_STMT_EXECUTE, as they came. Every member is told their types, which the client may omit. */
final class Bindings {
    private static final int CHUNK_BYTES = 1 << 20;

    final int count;

    private final int flags;
    private final byte[] nulls;
    private final byte[] types;
    private final byte[] values;
    private final Map<Integer, ByteArrayOutputStream> longData;
    private int @Nullable [] valuesAt;

    /** Reads on from the statement's id, and takes its long data. */
    Bindings(Prepared statement, MyReader payload) {
        RelayError lostData = statement.longDataError;
        longData = statement.longData.isEmpty() ? Map.of() : statement.longData;
        statement.longData = longData.isEmpty() ? statement.longData : new TreeMap<>();
        statement.longDataError = null;
        if (lostData != null) {
            throw lostData;
        }
        count = statement.parameterCount;
        flags = payload.int1();
        nulls = payload.skip(Integer.BYTES).bytes((count + 7) / 8);
        if (count > 0 && payload.int1() != 0) {
            statement.types = payload.bytes(2L * count);
        }
        if (count > 0 && statement.types == null) {
            throw incorrect();
        }
        types = statement.types == null ? new byte[0] : statement.types;
        values = payload.bytes(payload.remaining());
    }

    static RelayError incorrect() {
        return MyErrors.of(1210, "HY000", "Incorrect arguments to mysqld_stmt_execute");
    }

    Value value(int index, ValueType assumed, Encoding encoding) {
        require(List.of(index));
        Parameters one = new Parameters(List.of(assumed));
        if (longData.containsKey(index)) {
            ByteBuf data =
                    Unpooled.wrappedBuffer(new byte[2], longData.get(index).toByteArray());
            one.addLongData(new MyReader(data), Long.MAX_VALUE);
        }
        ByteBuf payload = Unpooled.buffer();
        writeValues(payload, List.of(index));
        return one.read(new MyReader(payload), encoding).get(0);
    }

    /** Throws unless each of these was bound. */
    void require(@Nullable List<Integer> chosen) {
        if (chosen != null && chosen.stream().anyMatch(index -> index >= valuesAt().length - 1)) {
            throw incorrect();
        }
    }

    /** Writes the commands that run a member's statement with these of the values, or with all for null. */
    void write(ByteBuf out, int id, @Nullable List<Integer> chosen, boolean allowsCursor) {
        for (int place = 0; !longData.isEmpty() && place < (chosen == null ? count : chosen.size()); place++) {
            ByteArrayOutputStream data = longData.get(chosen == null ? place : chosen.get(place));
            if (data != null) {
                writeLongData(out, id, place, data.toByteArray());
            }
        }
        int begun = MyWriter.begin(out);
        out.writeByte(MyProtocol.COM_STMT_EXECUTE).writeIntLE(id);
        out.writeByte(allowsCursor ? flags : 0).writeIntLE(1);
        if (chosen == null && count > 0) {
            out.writeBytes(nulls).writeByte(1).writeBytes(types).writeBytes(values);
        } else if (chosen != null && !chosen.isEmpty()) {
            writeValues(out, chosen);
        }
        MyWriter.end(out, begun, 0);
    }

    private void writeValues(ByteBuf out, List<Integer> chosen) {
        BitSet chosenNulls = new BitSet();
        IntStream.range(0, chosen.size()).forEach(place -> chosenNulls.set(place, isNull(chosen.get(place))));
        out.writeBytes(Arrays.copyOf(chosenNulls.toByteArray(), (chosen.size() + 7) / 8))
                .writeByte(1);
        chosen.forEach(index -> out.writeBytes(types, 2 * index, 2));
        int[] at = valuesAt();
        chosen.forEach(index -> out.writeBytes(values, at[index], at[index + 1] - at[index]));
    }

    private static void writeLongData(ByteBuf out, int id, int place, byte[] data) {
        int at = 0;
        do {
            int length = Math.min(CHUNK_BYTES, data.length - at);
            int begun = MyWriter.begin(out);
            out.writeByte(MyProtocol.COM_STMT_SEND_LONG_DATA).writeIntLE(id).writeShortLE(place);
            MyWriter.end(out.writeBytes(data, at, length), begun, 0);
            at += length;
        } while (at < data.length);
    }

    private boolean isNull(int index) {
        return (nulls[index / 8] & (1 << (index % 8))) != 0;
    }

    /** Where each value starts, and then where the last ends. */
    private int[] valuesAt() {
        if (valuesAt == null) {
            int[] found = new int[count + 1];
            MyReader reader = new MyReader(Unpooled.wrappedBuffer(values));
            for (int index = 0; index < count; index++) {
                int type = types[2 * index] & 0xff;
                if (!isNull(index) && type != MyProtocol.TYPE_NULL && !longData.containsKey(index)) {
                    if (MyValues.isPacked(type)) {
                        MyValues.read(reader, type, false, MyValues.NOT_FIXED);
                    } else {
                        reader.skip(reader.number());
                    }
                }
                found[index + 1] = values.length - reader.remaining();
            }
            valuesAt = found;
        }
        return valuesAt;
    }
}
