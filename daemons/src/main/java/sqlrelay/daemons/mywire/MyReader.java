package sqlrelay.daemons.mywire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * Reads a payload's fields without moving the buffer. Text is raw: one char for each byte. Reading past the end throws a
 * protocol violation.
 */
public final class MyReader {
    private final ByteBuf bytes;
    private final int end;
    private int at;

    /** Reads the buffer's readable bytes, which have no header. */
    public MyReader(ByteBuf payload) {
        this(payload, payload.readerIndex(), payload.readableBytes());
    }

    public MyReader(ByteBuf bytes, int start, int length) {
        this.bytes = bytes;
        this.at = start;
        this.end = start + length;
    }

    public static RelayError malformed() {
        return new RelayError(ErrorKind.PROTOCOL_VIOLATION, "Malformed communication packet");
    }

    public int remaining() {
        return end - at;
    }

    /** The next byte, which is not consumed. */
    public int peek() {
        int next = int1();
        at--;
        return next;
    }

    public MyReader skip(long count) {
        take(count);
        return this;
    }

    public int int1() {
        return bytes.getUnsignedByte(take(1));
    }

    public int int2() {
        return bytes.getUnsignedShortLE(take(2));
    }

    public int int4() {
        return bytes.getIntLE(take(4));
    }

    public long int8() {
        return bytes.getLongLE(take(8));
    }

    /** A length-encoded integer, which is unsigned. */
    public long number() {
        int first = int1();
        return switch (first) {
            case 0xfc -> int2();
            case 0xfd -> bytes.getUnsignedMediumLE(take(3));
            case 0xfe -> int8();
            case 0xfb, 0xff -> throw malformed();
            default -> first;
        };
    }

    public byte[] bytes(long count) {
        int start = take(count);
        byte[] copy = new byte[(int) count];
        bytes.getBytes(start, copy);
        return copy;
    }

    public String text(long count) {
        return bytes.toString(take(count), (int) count, ISO_8859_1);
    }

    /** A length-encoded string. */
    public String string() {
        return text(number());
    }

    /** A value in a row of text. */
    public @Nullable String stringOrNull() {
        if (peek() == MyProtocol.NULL) {
            at++;
            return null;
        }
        return string();
    }

    /** A string that ends with a zero byte, or with the payload. */
    public String terminated() {
        int zero = at == end ? -1 : bytes.indexOf(at, end, (byte) 0);
        String text = text((zero < 0 ? end : zero) - at);
        at = Math.min(end, at + 1);
        return text;
    }

    public String rest() {
        return text(remaining());
    }

    private int take(long count) {
        if (count < 0 || count > end - at) {
            throw malformed();
        }
        int start = at;
        at += (int) count;
        return start;
    }
}
