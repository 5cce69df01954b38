package sqlrelay.client.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.Arrays;
import sqlrelay.core.RelayError;

/**
 * Reads the protocol's fields from a stream. The buffer grows only as bytes really arrive, so a wrong length costs no
 * memory. A stretch of input can be kept in the buffer, which lets a row be used where it lies.
 */
public final class WireInput {
    private static final int INITIAL_BYTES = 2048;
    private static final int STREAMING_BYTES = 128 * 1024;
    private static final int MAX_BYTES = Integer.MAX_VALUE - 16;
    private static final int NOTHING_KEPT = -1;

    private final InputStream stream;
    private final StreamOwner owner;
    private byte[] buffer = new byte[INITIAL_BYTES];
    private int position;
    private int limit;
    private int kept = NOTHING_KEPT;

    public WireInput(InputStream stream, StreamOwner owner) {
        this.stream = stream;
        this.owner = owner;
    }

    public int u8() {
        require(1);
        return buffer[position++] & 0xff;
    }

    public int peekU16() {
        require(2);
        return (buffer[position] & 0xff) << 8 | (buffer[position + 1] & 0xff);
    }

    public int u16() {
        int value = peekU16();
        position += 2;
        return value;
    }

    public int i32() {
        require(4);
        int at = position;
        position = at + 4;
        return buffer[at] << 24
                | (buffer[at + 1] & 0xff) << 16
                | (buffer[at + 2] & 0xff) << 8
                | (buffer[at + 3] & 0xff);
    }

    public long i64() {
        return (long) i32() << 32 | Integer.toUnsignedLong(i32());
    }

    /** Doubles travel in the sender's byte order, which is little-endian wherever the protocol is in use. */
    public double f64() {
        return Double.longBitsToDouble(Long.reverseBytes(i64()));
    }

    public byte[] bytes(long length) {
        int count = checked(length);
        require(count);
        position += count;
        return Arrays.copyOfRange(buffer, position - count, position);
    }

    public String s16() {
        return text(u16());
    }

    public String s32() {
        return text(i32());
    }

    public String text(long length) {
        int count = checked(length);
        require(count);
        position += count;
        return count == 0 ? "" : new String(buffer, position - count, count, UTF_8);
    }

    /** Keeps what is read from here on together in the buffer. */
    void keep() {
        kept = position;
    }

    /** Steps over bytes, and gives their offset in the kept stretch. */
    int pass(int length) {
        require(checked(length));
        position += length;
        return position - length - kept;
    }

    void moveKept(int from, int to, int length) {
        System.arraycopy(buffer, kept + from, buffer, kept + to, length);
    }

    /** Ends the kept stretch and gives its place in {@link #buffer}, where it stays until the next read. */
    int release() {
        int start = kept;
        kept = NOTHING_KEPT;
        return start;
    }

    byte[] buffer() {
        return buffer;
    }

    /** Gives back the memory that a large value took. */
    public void trim() {
        if (buffer.length > STREAMING_BYTES && position == limit) {
            buffer = new byte[INITIAL_BYTES];
            position = 0;
            limit = 0;
        }
    }

    /** The error for input that makes no sense, after which the stream is of no further use. */
    public RelayError malformed(String what) {
        return owner.failed(new ProtocolException(what));
    }

    private int checked(long length) {
        if (length < 0 || length > MAX_BYTES) {
            throw malformed("a length of " + length + " bytes");
        }
        return (int) length;
    }

    private void require(int count) {
        if (limit - position < count) {
            fill(count);
        }
    }

    private void fill(int count) {
        boolean wasFull = limit == buffer.length;
        int first = kept == NOTHING_KEPT ? position : kept;
        if (first > 0) {
            System.arraycopy(buffer, first, buffer, 0, limit - first);
            position -= first;
            limit -= first;
            kept = kept == NOTHING_KEPT ? NOTHING_KEPT : 0;
        }
        if (wasFull && buffer.length < STREAMING_BYTES) {
            grow();
        }
        try {
            while (limit - position < count) {
                if (limit == buffer.length) {
                    grow();
                }
                int received = stream.read(buffer, limit, buffer.length - limit);
                if (received < 0) {
                    throw new EOFException("it ended unexpectedly");
                }
                limit += received;
            }
        } catch (IOException failure) {
            throw owner.failed(failure);
        }
    }

    private void grow() {
        if (buffer.length == MAX_BYTES) {
            throw malformed("a row of more than 2 GiB");
        }
        buffer = Arrays.copyOf(buffer, (int) Math.min(2L * buffer.length, MAX_BYTES));
    }
}
