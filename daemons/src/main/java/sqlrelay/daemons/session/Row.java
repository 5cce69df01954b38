package sqlrelay.daemons.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/** A row's values, in the form that {@link sqlrelay.core.ValueType} describes. Columns count from 0. */
public interface Row {
    int size();

    /** The value's length in bytes, or -1 for NULL. */
    int length(int column);

    /** Appends the bytes of a value that is not NULL. */
    void writeTo(int column, ByteBuf out);

    default byte @Nullable [] bytes(int column) {
        int length = length(column);
        if (length < 0) {
            return null;
        }
        byte[] bytes = new byte[length];
        writeTo(column, Unpooled.wrappedBuffer(bytes).clear());
        return bytes;
    }

    default @Nullable String text(int column) {
        byte[] bytes = bytes(column);
        return bytes == null ? null : new String(bytes, UTF_8);
    }
}
