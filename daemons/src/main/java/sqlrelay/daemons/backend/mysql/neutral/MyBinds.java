package sqlrelay.daemons.backend.mysql.neutral;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_EXECUTE;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DATE;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DATETIME;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DOUBLE;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_LONGLONG;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_LONG_BLOB;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_NEWDECIMAL;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_NULL;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TIME;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_VAR_STRING;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.mywire.Booleans;
import sqlrelay.daemons.mywire.MyValues;
import sqlrelay.daemons.mywire.MyWriter;

/** Writes COM_STMT_EXECUTE. A value whose text does not fit its type goes as a string, for the server to judge. */
final class MyBinds {
    private MyBinds() {}

    static void writeExecute(ByteBuf out, int statementId, List<Value> values) {
        int begun = MyWriter.begin(out);
        out.writeByte(COM_STMT_EXECUTE).writeIntLE(statementId).writeByte(0).writeIntLE(1);
        if (!values.isEmpty()) {
            int nulls = out.writerIndex();
            int types = out.writeZero((values.size() + 7) / 8).writeByte(1).writerIndex();
            out.writeZero(2 * values.size());
            for (int index = 0; index < values.size(); index++) {
                Value value = values.get(index);
                byte[] bytes = value.bytes();
                if (bytes == null) {
                    out.setByte(nulls + index / 8, out.getByte(nulls + index / 8) | (1 << (index % 8)));
                }
                out.setByte(types + 2 * index, bytes == null ? TYPE_NULL : write(out, value.type(), bytes));
            }
        }
        MyWriter.end(out, begun, 0);
    }

    /** Gives the type that the value was written as. */
    static int write(ByteBuf out, ValueType type, byte[] bytes) {
        int wanted =
                switch (type) {
                    case BOOLEAN, SMALLINT, INTEGER, BIGINT -> TYPE_LONGLONG;
                    case DECIMAL -> TYPE_NEWDECIMAL;
                    case REAL, DOUBLE -> TYPE_DOUBLE;
                    case BINARY -> TYPE_LONG_BLOB;
                    case DATE -> TYPE_DATE;
                    case TIME -> TYPE_TIME;
                    case TIMESTAMP, TIMESTAMP_WITH_ZONE -> TYPE_DATETIME;
                    case UNKNOWN, CHAR, VARCHAR, TEXT, TIME_WITH_ZONE, INTERVAL, UUID, JSON ->
                        ByteBufUtil.isText(Unpooled.wrappedBuffer(bytes), UTF_8) ? TYPE_VAR_STRING : TYPE_LONG_BLOB;
                };
        if (MyValues.isPacked(wanted)) {
            String text = new String(bytes, ISO_8859_1);
            if (MyValues.write(out, wanted, inMysqlsForm(type, text))) {
                return wanted;
            }
            wanted = TYPE_VAR_STRING;
        }
        MyWriter.number(out, bytes.length).writeBytes(bytes);
        return wanted;
    }

    /** MySQL has no type with a zone. Like its drivers, this gives such a time in the zone of this machine. */
    private static String inMysqlsForm(ValueType type, String text) {
        if (type != ValueType.TIMESTAMP_WITH_ZONE) {
            return type == ValueType.BOOLEAN ? Booleans.asDigit(text) : text;
        }
        try {
            return OffsetDateTime.parse(text.replace(' ', 'T'))
                    .atZoneSameInstant(ZoneId.systemDefault())
                    .toLocalDateTime()
                    .toString();
        } catch (DateTimeException notATime) {
            return text;
        }
    }
}
