package sqlrelay.daemons.backend;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.session.Row;

/** A view on one row after another in a server's answer. Only values that need converting are copied. */
public abstract class WireRow implements Row {
    private final int[] offsets;
    private final int[] lengths;
    private final byte[] @Nullable [] converted;
    private ByteBuf buffer = Unpooled.EMPTY_BUFFER;

    protected WireRow(int size) {
        offsets = new int[size];
        lengths = new int[size];
        converted = new byte[size][];
    }

    protected final void moveTo(ByteBuf next) {
        buffer = next;
    }

    /** The value is this stretch of the buffer, or NULL if its length is -1. */
    protected final void set(int column, int offset, int length) {
        offsets[column] = offset;
        lengths[column] = length;
    }

    /** A column has either all its values converted, or none. */
    protected final void setConverted(int column, byte[] value) {
        converted[column] = value;
        lengths[column] = value.length;
    }

    @Override
    public final int size() {
        return lengths.length;
    }

    @Override
    public final int length(int column) {
        return lengths[column];
    }

    @Override
    public final byte @Nullable [] bytes(int column) {
        if (lengths[column] < 0) {
            return null;
        }
        byte[] value = converted[column];
        return value != null ? value : ByteBufUtil.getBytes(buffer, offsets[column], lengths[column]);
    }

    @Override
    public final void writeTo(int column, ByteBuf out) {
        byte[] value = converted[column];
        if (value != null) {
            out.writeBytes(value);
        } else {
            out.writeBytes(buffer, offsets[column], lengths[column]);
        }
    }
}
