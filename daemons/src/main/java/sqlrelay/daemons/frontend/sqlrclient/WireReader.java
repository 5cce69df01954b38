package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.Charset;

/** Reads the protocol's fields from a buffer that may not hold them all yet. */
final class WireReader {
    /** The buffer ends before the field does. */
    @SuppressWarnings("StaticAssignmentOfThrowable") // It carries no trace, and only unwinds a half-read request.
    static final class Incomplete extends RuntimeException {
        private static final long serialVersionUID = 1L;
        private static final Incomplete INSTANCE = new Incomplete();

        private Incomplete() {
            super(null, null, false, false);
        }
    }

    private static final byte[] EMPTY = {};

    private ByteBuf in = Unpooled.EMPTY_BUFFER;
    private Charset charset = UTF_8;
    private int start;
    private boolean measuring;
    private int needed;

    /** While measuring, values are skipped and not copied, so that a long request costs little until it is whole. */
    void begin(ByteBuf buffer, boolean measureOnly) {
        in = buffer;
        start = buffer.readerIndex();
        measuring = measureOnly;
    }

    void setCharset(Charset ofTexts) {
        charset = ofTexts;
    }

    boolean isMeasuring() {
        return measuring;
    }

    /** After {@link Incomplete}: the size that the request has at least. */
    int needed() {
        return needed;
    }

    int u8() {
        return require(Byte.BYTES).readUnsignedByte();
    }

    int u16() {
        return require(Short.BYTES).readUnsignedShort();
    }

    int i16() {
        return require(Short.BYTES).readShort();
    }

    int i32() {
        return require(Integer.BYTES).readInt();
    }

    long u32() {
        return require(Integer.BYTES).readUnsignedInt();
    }

    long i64() {
        return require(Long.BYTES).readLong();
    }

    /** A count, where any too large for a long is as good as endless. */
    long u64() {
        long value = i64();
        return value < 0 ? Long.MAX_VALUE : value;
    }

    /** Doubles are never swapped, and every platform that has a client is little-endian. */
    double f64() {
        return require(Double.BYTES).readDoubleLE();
    }

    String s16() {
        return text(u16());
    }

    /** An {@code s16} that is read even while measuring, because it is checked. */
    String word() {
        int length = u16();
        return require(length).readCharSequence(length, UTF_8).toString();
    }

    String text(long length) {
        return length == 0 ? "" : new String(bytes(length), charset);
    }

    byte[] bytes(long length) {
        require(length);
        if (measuring || length == 0) {
            in.skipBytes((int) length);
            return EMPTY;
        }
        byte[] bytes = new byte[(int) length];
        in.readBytes(bytes);
        return bytes;
    }

    private ByteBuf require(long length) {
        if (length > in.readableBytes()) {
            if (length > Limits.REQUEST_BYTES - (in.readerIndex() - start)) {
                throw Errors.malformed("a request is larger than %d MiB".formatted(Limits.REQUEST_BYTES >> 20));
            }
            needed = in.readerIndex() - start + (int) length;
            throw Incomplete.INSTANCE;
        }
        return in;
    }
}
