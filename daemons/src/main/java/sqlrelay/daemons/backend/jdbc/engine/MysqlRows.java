package sqlrelay.daemons.backend.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.client.ColumnDecoder;
import org.mariadb.jdbc.client.DataType;
import org.mariadb.jdbc.client.result.Result;
import org.mariadb.jdbc.client.result.rowdecoder.BinaryRowDecoder;
import sqlrelay.core.Column;
import sqlrelay.daemons.database.FloatText;

/** MySQL's rows as the server's own text. A prepared statement's arrive in binary, and are written to match. */
final class MysqlRows implements Rows {
    // JDBC's getters would put times through the JVM's calendar, and numbers through Java's formatting.
    private static final DriverField<byte[][]> PACKETS = new DriverField<>(Result.class, "data", byte[][].class);
    private static final DriverField<Integer> POSITION = new DriverField<>(Result.class, "rowPointer", Integer.class);
    private static final DriverField<Object> DECODER = new DriverField<>(Result.class, "rowDecoder", Object.class);

    private static final int NULL_MARK = 0xFB;
    private static final int FLOAT_DIGITS = 6;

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
        ByteBuffer in = ByteBuffer.wrap(packet).order(ByteOrder.LITTLE_ENDIAN);
        byte[][] values = new byte[definitions.length][];
        // A binary row starts with a zero and a bitmap of nulls, whose first two bits are unused.
        in.position(binary ? 1 + (values.length + 9) / 8 : 0);
        for (int index = 0; index < values.length; index++) {
            if (!binary) {
                values[index] = lengthEncoded(in);
            } else if ((packet[1 + (index + 2) / 8] & (1 << ((index + 2) % 8))) == 0) {
                values[index] = binaryValue(in, definitions[index]);
            }
        }
        return values;
    }

    private static byte @Nullable [] lengthEncoded(ByteBuffer in) {
        int first = Byte.toUnsignedInt(in.get());
        if (first == NULL_MARK) {
            return null;
        }
        byte[] value = new byte
                [switch (first) {
                    case 0xFC -> in.getChar();
                    case 0xFD -> in.getChar() | Byte.toUnsignedInt(in.get()) << 16;
                    case 0xFE -> Math.toIntExact(in.getLong());
                    default -> first;
                }];
        in.get(value);
        return value;
    }

    private static byte @Nullable [] binaryValue(ByteBuffer in, ColumnDecoder column) {
        boolean signed = column.isSigned();
        int decimals = Byte.toUnsignedInt(column.getDecimals());
        boolean fixed = decimals < MysqlColumns.NOT_FIXED;
        String text =
                switch (column.getType()) {
                    case TINYINT -> Integer.toString(signed ? in.get() : Byte.toUnsignedInt(in.get()));
                    case SMALLINT, YEAR -> Integer.toString(signed ? in.getShort() : in.getChar());
                    case MEDIUMINT, INTEGER ->
                        signed ? Integer.toString(in.getInt()) : Integer.toUnsignedString(in.getInt());
                    case BIGINT -> signed ? Long.toString(in.getLong()) : Long.toUnsignedString(in.getLong());
                    case FLOAT ->
                        fixed
                                ? FloatText.fixed(in.getFloat(), decimals)
                                : FloatText.rounded(in.getFloat(), FLOAT_DIGITS);
                    case DOUBLE ->
                        fixed ? FloatText.fixed(in.getDouble(), decimals) : FloatText.shortest(in.getDouble());
                    case DATE, NEWDATE, DATETIME, TIMESTAMP -> dateTime(padded(in), column.getType(), decimals);
                    case TIME -> time(padded(in), decimals);
                    default -> null;
                };
        if (text == null) {
            return lengthEncoded(in);
        }
        boolean isNumber = column.getType() != DataType.TIMESTAMP;
        boolean fills = isNumber && (column.getFlags() & MysqlColumns.ZERO_FILL) != 0;
        return (fills ? zeroFilled(text, (int) column.getColumnLength()) : text).getBytes(UTF_8);
    }

    /** The server leaves out a time's trailing fields when they are zero. */
    private static ByteBuffer padded(ByteBuffer in) {
        byte[] fields = new byte[12];
        in.get(fields, 0, in.get());
        return ByteBuffer.wrap(fields).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static String dateTime(ByteBuffer in, DataType type, int decimals) {
        String date = digits(in.getChar(), 4) + "-" + digits(in.get(), 2) + "-" + digits(in.get(), 2);
        return type == DataType.DATE || type == DataType.NEWDATE ? date : date + " " + clock(in, 0, decimals);
    }

    private static String time(ByteBuffer in, int decimals) {
        return (in.get() == 0 ? "" : "-") + clock(in, in.getInt() * 24, decimals);
    }

    private static String clock(ByteBuffer in, int hours, int decimals) {
        String clock = digits(hours + in.get(), 2) + ":" + digits(in.get(), 2) + ":" + digits(in.get(), 2);
        int micros = in.getInt();
        int shown = decimals <= 6 ? decimals : micros == 0 ? 0 : 6;
        return shown == 0 ? clock : clock + "." + digits(micros, 6).substring(0, shown);
    }

    private static String digits(int number, int width) {
        return zeroFilled(Integer.toString(number), width);
    }

    private static String zeroFilled(String text, int width) {
        return "0".repeat(Math.max(0, width - text.length())) + text;
    }
}
