package sqlrelay.federation.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.RowPackets;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Numerics;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;

/**
 * Rows on their way from an event loop to a worker. They are laid out as in MySQL's text protocol, so that its packets
 * are copied whole: a header, which is not read, and then each value's length and bytes. It is filled, and then read once.
 */
final class Batch {
    private static final int FULL = 48 << 10;

    private final int width;
    private final ByteBuf buffer;
    private int rows;
    private int valuesLeft;
    private int start;
    private int length;
    private int end;

    /** For rows of so many values. It starts small, as most results are. */
    Batch(int width) {
        this(width, 1024);
    }

    private Batch(int width, int capacity) {
        this.width = width;
        this.buffer = Unpooled.buffer(capacity);
    }

    /** An empty one to follow this. */
    Batch successor() {
        return new Batch(width, FULL + RowPackets.MOST_BYTES);
    }

    void add(Row row) {
        beginRow();
        for (int column = 0; column < width; column++) {
            int size = row.length(column);
            writeLength(size);
            if (size > 0) {
                row.writeTo(column, buffer);
            }
        }
    }

    void add(ByteBuf packets, int count) {
        buffer.writeBytes(packets);
        rows += count;
    }

    /** Adds a row of the other's next values. */
    void takeRow(Batch other) {
        beginRow();
        for (int column = 0; column < width; column++) {
            other.next();
            writeLength(other.length);
            buffer.writeBytes(other.array(), other.start, other.end - other.start);
        }
    }

    void skip(int values) {
        for (int count = 0; count < values; count++) {
            next();
        }
    }

    boolean isFull() {
        return size() >= FULL;
    }

    int rows() {
        return rows;
    }

    int size() {
        return buffer.writerIndex();
    }

    /** Moves to the next value, and tells whether it is other than NULL. */
    boolean next() {
        if (valuesLeft-- == 0) {
            valuesLeft = width - 1;
            end += MyProtocol.HEADER;
        }
        length = array()[end] & 0xff;
        start = end + 1;
        if (length == MyProtocol.NULL) {
            length = -1;
        } else if (length > MyProtocol.NULL) {
            MyReader longer = new MyReader(buffer, end, size() - end);
            length = Math.toIntExact(longer.number());
            start = size() - longer.remaining();
        }
        end = start + Math.max(length, 0);
        if (end > size()) {
            throw MyReader.malformed();
        }
        return length >= 0;
    }

    byte[] array() {
        return buffer.array();
    }

    int start() {
        return start;
    }

    int length() {
        return length;
    }

    String text() {
        return new String(array(), start, length, UTF_8);
    }

    byte[] bytes() {
        return Arrays.copyOfRange(array(), start, start + length);
    }

    /** The value as PostgreSQL writes this type. */
    String text(Type type, Dialect from) {
        if (type.is(Type.Kind.BYTEA)) {
            return Texts.ofBytes(bytes());
        }
        String text = text();
        if (from == Dialect.POSTGRES || type.is(Type.Kind.OTHER)) {
            return text;
        }
        String read = Texts.read(text, type)
                .orElseThrow(() -> Errors.of(
                        "22007",
                        "PostgreSQL has no %s value \"%s\"".formatted(type.sql(), text),
                        "Correct it, or read the column through a view that converts it."));
        return type.isFixed()
                ? Numerics.constrain(read, type.precision(), type.scale())
                : type.is(Type.Kind.BPCHAR) ? Texts.padded(read, type.precision()) : read;
    }

    private void beginRow() {
        buffer.writeInt(0);
        rows++;
    }

    private void writeLength(int size) {
        if (size < 0) {
            buffer.writeByte(MyProtocol.NULL);
        } else {
            MyWriter.number(buffer, size);
        }
    }
}
