package sqlrelay.client.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Collects the protocol's fields in memory, so that only whole messages reach a stream. */
public final class WireOutput {
    private static final int INITIAL_BYTES = 256;
    private static final int RETAINED_BYTES = 256 * 1024;
    private static final int MAX_BYTES = Integer.MAX_VALUE - 16;
    private static final int MAX_U16 = 0xffff;

    private byte[] buffer = new byte[INITIAL_BYTES];
    private int size;

    public WireOutput u8(int value) {
        reserve(1);
        buffer[size++] = (byte) value;
        return this;
    }

    public WireOutput u16(int value) {
        if (value > MAX_U16) {
            throw tooLarge("a count or the length of a name is " + value + ", and the protocol allows " + MAX_U16);
        }
        return u8(value >> 8).u8(value);
    }

    public WireOutput i32(int value) {
        reserve(4);
        setI32(size, value);
        size += 4;
        return this;
    }

    public WireOutput i64(long value) {
        return i32((int) (value >> 32)).i32((int) value);
    }

    public WireOutput f64(double value) {
        return i64(Long.reverseBytes(Double.doubleToRawLongBits(value)));
    }

    public WireOutput raw(byte[] bytes) {
        return raw(bytes, 0, bytes.length);
    }

    public WireOutput raw(byte[] bytes, int offset, int length) {
        reserve(length);
        System.arraycopy(bytes, offset, buffer, size, length);
        size += length;
        return this;
    }

    public WireOutput s16(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return u16(bytes.length).raw(bytes);
    }

    public WireOutput s32(@Nullable String text) {
        return s32(text == null ? null : text.getBytes(UTF_8));
    }

    /** Null has the length -1, which only the extension's fields allow. */
    public WireOutput s32(byte @Nullable [] bytes) {
        return bytes == null ? i32(-1) : i32(bytes.length).raw(bytes);
    }

    public WireOutput s64(String text) {
        return i32(0).s32(text);
    }

    public void setI32(int offset, int value) {
        buffer[offset] = (byte) (value >> 24);
        buffer[offset + 1] = (byte) (value >> 16);
        buffer[offset + 2] = (byte) (value >> 8);
        buffer[offset + 3] = (byte) value;
    }

    public int size() {
        return size;
    }

    /** Forgets all but the first bytes. */
    public void truncate(int length) {
        size = length;
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(buffer, size);
    }

    public void drainTo(OutputStream stream) throws IOException {
        if (size > 0) {
            stream.write(buffer, 0, size);
            size = 0;
        }
        if (buffer.length > RETAINED_BYTES) {
            buffer = new byte[INITIAL_BYTES];
        }
    }

    private void reserve(int count) {
        if (buffer.length - size < count) {
            long needed = (long) size + count;
            if (needed > MAX_BYTES) {
                throw tooLarge("it has more than 2 GiB");
            }
            buffer = Arrays.copyOf(
                    buffer, (int) Math.min(Math.max(needed + INITIAL_BYTES, 2L * buffer.length), MAX_BYTES));
        }
    }

    private static RelayError tooLarge(String why) {
        return new RelayError(ErrorKind.LIMIT_EXCEEDED, "the request is too large", why, "Split it into smaller ones.");
    }
}
