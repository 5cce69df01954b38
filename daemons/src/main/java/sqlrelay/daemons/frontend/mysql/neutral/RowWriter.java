package sqlrelay.daemons.frontend.mysql.neutral;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static sqlrelay.daemons.mywire.MyProtocol.AUTO_INCREMENT_FLAG;
import static sqlrelay.daemons.mywire.MyProtocol.BINARY_FLAG;
import static sqlrelay.daemons.mywire.MyProtocol.BLOB_FLAG;
import static sqlrelay.daemons.mywire.MyProtocol.NOT_NULL_FLAG;
import static sqlrelay.daemons.mywire.MyProtocol.PRI_KEY_FLAG;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_BLOB;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DATE;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DATETIME;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DOUBLE;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_FLOAT;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_LONG;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_LONGLONG;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_NEWDECIMAL;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_SHORT;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_STRING;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TIME;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TINY;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_VAR_STRING;
import static sqlrelay.daemons.mywire.MyProtocol.UNIQUE_KEY_FLAG;

import io.netty.buffer.ByteBuf;
import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.mywire.Booleans;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyValues;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.session.Row;

/** Writes one result's columns and rows, in the text or the binary protocol. */
public final class RowWriter {
    private static final int BYTES_PER_CHARACTER = 4;
    private static final long LONGEST_VALUE = 0xffff_ffffL;
    private static final int MICROSECONDS = 6;
    private static final int UNUSED_BITS = 2;

    private final Encoding encoding;
    private final String databaseName;
    private final List<Column> columns;
    private final List<MyColumn> definitions;
    private final boolean isBinary;

    public RowWriter(Encoding encoding, String databaseName, List<Column> columns, boolean isBinary) {
        this.encoding = encoding;
        this.databaseName = databaseName;
        this.columns = columns;
        this.definitions = columns.stream()
                .map(column -> define(column, raw(databaseName)))
                .toList();
        this.isBinary = isBinary;
    }

    boolean isFor(Encoding results, String database, List<Column> others, boolean binary) {
        return isBinary == binary
                && columns.equals(others)
                && encoding.equals(results)
                && databaseName.equals(database);
    }

    public List<MyColumn> definitions() {
        return definitions;
    }

    void start(Replies replies, int flags) {
        replies.packet(out -> MyWriter.number(out, columns.size()));
        replies.definitions(definitions, flags);
    }

    /** Writes a row's payload. */
    public void write(Row row, ByteBuf out) {
        int nulls = out.writerIndex() + 1;
        out.writeZero(isBinary ? 1 + (row.size() + UNUSED_BITS + 7) / 8 : 0);
        for (int index = 0; index < row.size(); index++) {
            if (row.length(index) >= 0) {
                writeValue(out, row, index);
            } else if (isBinary) {
                int at = nulls + (index + UNUSED_BITS) / 8;
                out.setByte(at, out.getByte(at) | (1 << ((index + UNUSED_BITS) % 8)));
            } else {
                out.writeByte(MyProtocol.NULL);
            }
        }
    }

    private void writeValue(ByteBuf out, Row row, int index) {
        Column column = columns.get(index);
        int type = definitions.get(index).type();
        boolean isPacked = isBinary && MyValues.isPacked(type);
        boolean isBoolean = column.type() == ValueType.BOOLEAN;
        if (!isPacked && !isBoolean && (encoding.isUtf8() || column.type() == ValueType.BINARY)) {
            row.writeTo(index, MyWriter.number(out, row.length(index)));
            return;
        }
        String given = requireNonNull(row.text(index));
        String text = isBoolean ? Booleans.asDigit(given) : given;
        if (!isPacked) {
            MyWriter.string(out, raw(text));
        } else if (!MyValues.write(out, type, text)) {
            throw Errors.of(
                    1366,
                    "HY000",
                    "A value in column '%s' has no binary form as %s. Cast it to text"
                            .formatted(column.name(), column.typeName()));
        }
    }

    private MyColumn define(Column column, String database) {
        int type = typeOf(column.type());
        boolean isText = !MyValues.isPacked(type) && type != TYPE_NEWDECIMAL && column.type() != ValueType.BINARY;
        int flags = (column.is(Column.Flag.NULLABLE) ? 0 : NOT_NULL_FLAG)
                | (column.is(Column.Flag.PRIMARY_KEY) ? PRI_KEY_FLAG : 0)
                | (column.is(Column.Flag.UNIQUE) ? UNIQUE_KEY_FLAG : 0)
                | (column.is(Column.Flag.AUTO_INCREMENT) ? AUTO_INCREMENT_FLAG : 0)
                | (type == TYPE_BLOB ? BLOB_FLAG : 0)
                | (isText ? 0 : BINARY_FLAG);
        return new MyColumn(
                column.table().isEmpty() ? "" : database,
                raw(column.table()),
                raw(column.table()),
                raw(column.name()),
                raw(column.name()),
                isText ? encoding.collation() : MyProtocol.BINARY,
                lengthOf(column, type),
                type,
                flags,
                decimalsOf(column, type));
    }

    /** MySQL has no type with a time zone, so such values stay text and keep their offsets. */
    private static int typeOf(ValueType type) {
        return switch (type) {
            case BOOLEAN -> TYPE_TINY;
            case SMALLINT -> TYPE_SHORT;
            case INTEGER -> TYPE_LONG;
            case BIGINT -> TYPE_LONGLONG;
            case DECIMAL -> TYPE_NEWDECIMAL;
            case REAL -> TYPE_FLOAT;
            case DOUBLE -> TYPE_DOUBLE;
            case CHAR -> TYPE_STRING;
            case TEXT, JSON, BINARY -> TYPE_BLOB;
            case DATE -> TYPE_DATE;
            case TIME -> TYPE_TIME;
            case TIMESTAMP -> TYPE_DATETIME;
            case UNKNOWN, VARCHAR, TIME_WITH_ZONE, TIMESTAMP_WITH_ZONE, INTERVAL, UUID -> TYPE_VAR_STRING;
        };
    }

    private long lengthOf(Column column, int type) {
        boolean isDeclared =
                (column.type() == ValueType.CHAR || column.type() == ValueType.VARCHAR) && column.length() > 0;
        return switch (type) {
            case TYPE_TINY -> 1;
            case TYPE_SHORT -> 6;
            case TYPE_LONG -> 11;
            case TYPE_LONGLONG -> 20;
            case TYPE_FLOAT -> 12;
            case TYPE_DOUBLE -> 22;
            case TYPE_NEWDECIMAL -> (column.precision() > 0 ? column.precision() : 65) + (column.scale() > 0 ? 2L : 1L);
            case TYPE_DATE -> 10;
            case TYPE_TIME -> 17;
            case TYPE_DATETIME -> 26;
            case TYPE_BLOB -> LONGEST_VALUE;
            default ->
                Math.min(
                        LONGEST_VALUE,
                        (isDeclared ? column.length() : 0xffff) * (encoding.isUtf8() ? BYTES_PER_CHARACTER : 1));
        };
    }

    private static int decimalsOf(Column column, int type) {
        return switch (type) {
            case TYPE_NEWDECIMAL -> Math.max(0, Math.min(column.scale(), MyValues.NOT_FIXED - 1));
            case TYPE_FLOAT, TYPE_DOUBLE -> MyValues.NOT_FIXED;
            case TYPE_TIME, TYPE_DATETIME -> column.scale() > 0 ? Math.min(column.scale(), MICROSECONDS) : MICROSECONDS;
            default -> 0;
        };
    }

    private String raw(String text) {
        return new String(encoding.encode(text), ISO_8859_1);
    }
}
