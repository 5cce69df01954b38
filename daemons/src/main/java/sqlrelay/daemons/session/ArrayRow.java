package sqlrelay.daemons.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** A row that owns its values, and so may be kept. */
public final class ArrayRow implements Row {
    private final byte[][] values;

    /** A null element is SQL NULL. */
    public ArrayRow(byte[][] values) {
        this.values = values;
    }

    public static ArrayRow copyOf(Row row) {
        byte[][] values = new byte[row.size()][];
        for (int column = 0; column < values.length; column++) {
            values[column] = row.bytes(column);
        }
        return new ArrayRow(values);
    }

    public static ArrayRow ofTexts(@Nullable String... texts) {
        byte[][] values = new byte[texts.length][];
        for (int column = 0; column < values.length; column++) {
            String text = texts[column];
            values[column] = text == null ? null : text.getBytes(UTF_8);
        }
        return new ArrayRow(values);
    }

    @Override
    public int size() {
        return values.length;
    }

    @Override
    public int length(int column) {
        byte[] value = values[column];
        return value == null ? -1 : value.length;
    }

    @Override
    public void writeTo(int column, ByteBuf out) {
        out.writeBytes(values[column]);
    }

    @Override
    public byte @Nullable [] bytes(int column) {
        return values[column];
    }
}
