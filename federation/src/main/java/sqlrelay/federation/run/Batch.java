package sqlrelay.federation.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Numerics;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;

/** Rows on their way from an event loop to a worker: each value's length, or -1 for NULL, and then its bytes. */
final class Batch {
    /** A little under a power of two, so that the last row seldom doubles the buffer. */
    private static final int FULL = 60 << 10;

    private final ByteBuf buffer = Unpooled.buffer(1024);
    private int rows;
    private int start;
    private int length;

    /** Returns whether there is room for more. */
    boolean add(Row row) {
        for (int column = 0; column < row.size(); column++) {
            int size = row.length(column);
            buffer.writeInt(size);
            if (size > 0) {
                row.writeTo(column, buffer);
            }
        }
        rows++;
        return buffer.writerIndex() < FULL;
    }

    /** Adds a row of the other's next values. */
    void takeRow(Batch other, int columns) {
        int from = other.buffer.readerIndex();
        other.skip(columns);
        buffer.writeBytes(other.buffer, from, other.buffer.readerIndex() - from);
        rows++;
    }

    void skip(int values) {
        for (int count = 0; count < values; count++) {
            next();
        }
    }

    int rows() {
        return rows;
    }

    int size() {
        return buffer.writerIndex();
    }

    /** Moves to the next value, and tells whether it is other than NULL. */
    boolean next() {
        length = buffer.readInt();
        start = buffer.readerIndex();
        buffer.skipBytes(Math.max(length, 0));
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
}
