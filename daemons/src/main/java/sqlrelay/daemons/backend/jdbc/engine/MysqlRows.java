package sqlrelay.daemons.backend.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.client.ColumnDecoder;
import org.mariadb.jdbc.client.result.Result;
import org.mariadb.jdbc.client.result.rowdecoder.BinaryRowDecoder;
import sqlrelay.core.Column;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyValues;

/** MySQL's rows as the server's own text. A prepared statement's arrive in binary, and are written to match. */
final class MysqlRows implements Rows {
    // JDBC's getters would put times through the JVM's calendar, and numbers through Java's formatting.
    private static final DriverField<byte[][]> PACKETS = new DriverField<>(Result.class, "data", byte[][].class);
    private static final DriverField<Integer> POSITION = new DriverField<>(Result.class, "rowPointer", Integer.class);
    private static final DriverField<Object> DECODER = new DriverField<>(Result.class, "rowDecoder", Object.class);

    private final Result result;
    private final ColumnDecoder[] definitions;
    private final List<Column> columns;
    private final boolean binary;

    MysqlRows(ResultSet rows) throws SQLException {
        result = rows.unwrap(Result.class);
        ResultSetMetaData meta = result.getMetaData();
        definitions = MysqlColumns.DEFINITIONS.of(meta);
        columns = MysqlColumns.of(meta);
        binary = DECODER.of(result) instanceof BinaryRowDecoder;
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public byte @Nullable [][] next() throws SQLException {
        if (!result.next()) {
            return null;
        }
        byte[] packet = PACKETS.of(result)[POSITION.of(result)];
        MyReader in = new MyReader(Unpooled.wrappedBuffer(packet));
        byte[][] values = new byte[definitions.length][];
        // A binary row starts with a zero and a bitmap of nulls, whose first two bits are unused.
        in.skip(binary ? 1 + (values.length + 9) / 8 : 0);
        for (int index = 0; index < values.length; index++) {
            if (!binary && in.peek() == MyProtocol.NULL) {
                in.skip(1);
            } else if (!binary || (packet[1 + (index + 2) / 8] & (1 << ((index + 2) % 8))) == 0) {
                values[index] = value(in, definitions[index]);
            }
        }
        return values;
    }

    private byte[] value(MyReader in, ColumnDecoder column) {
        int type = column.getType().get();
        if (!binary || !MyValues.isPacked(type)) {
            return in.bytes(in.number());
        }
        int decimals = Byte.toUnsignedInt(column.getDecimals());
        return MyValues.readCell(in, type, column.getFlags(), decimals, column.getColumnLength())
                .getBytes(UTF_8);
    }
}
