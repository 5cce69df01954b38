package sqlrelay.daemons.pgwire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;

/**
 * Reads the fields of one whole message without moving its buffer's indexes. Strings are raw text (see {@link Utf8View}). Reading past
 * the message's end throws a protocol violation.
 */
public final class PgReader {
    private final ByteBuf buffer;
    private final int end;
    private int position;

    /** Reads the body of the message at the buffer's reader index. */
    public PgReader(ByteBuf buffer) {
        this(buffer, buffer.readerIndex());
    }

    /** Reads the body of the message whose type byte is at this index. */
    public PgReader(ByteBuf buffer, int message) {
        this(buffer, message + PgProtocol.HEADER, message + 1 + buffer.getInt(message + 1));
    }

    public PgReader(ByteBuf buffer, int from, int to) {
        this.buffer = buffer;
        this.position = from;
        this.end = to;
    }

    public byte int8() {
        return buffer.getByte(advance(1));
    }

    /** Unsigned, as counts are. */
    public int int16() {
        return buffer.getUnsignedShort(advance(2));
    }

    public int int32() {
        return buffer.getInt(advance(4));
    }

    public String string() {
        int length = position < end ? buffer.bytesBefore(position, end - position, (byte) 0) : -1;
        if (length < 0) {
            throw malformed();
        }
        String text = bytes(length);
        position++;
        return text;
    }

    public String bytes(int length) {
        return buffer.toString(advance(length), length, ISO_8859_1);
    }

    /** A length and that many bytes, as in Bind and DataRow. */
    public @Nullable String value() {
        int length = int32();
        return length == -1 ? null : bytes(length);
    }

    public void skipValue() {
        int length = int32();
        skip(length == -1 ? 0 : length);
    }

    /** A count and that many type ids, as in Parse and ParameterDescription. */
    public List<Integer> types() {
        int count = int16();
        if (count == 0) {
            return List.of();
        }
        List<Integer> types = new ArrayList<>();
        while (types.size() < count) {
            types.add(int32());
        }
        return types;
    }

    public void skip(int length) {
        advance(length);
    }

    public int position() {
        return position;
    }

    public int remaining() {
        return end - position;
    }

    public void expectEnd() {
        if (position != end) {
            throw malformed();
        }
    }

    private int advance(int length) {
        if (length < 0 || length > end - position) {
            throw malformed();
        }
        position += length;
        return position - length;
    }

    private static RelayError malformed() {
        return new RelayError(ErrorKind.PROTOCOL_VIOLATION, "invalid message format");
    }
}
