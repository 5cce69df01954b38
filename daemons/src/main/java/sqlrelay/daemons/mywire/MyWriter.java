package sqlrelay.daemons.mywire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static sqlrelay.daemons.mywire.MyProtocol.HEADER;
import static sqlrelay.daemons.mywire.MyProtocol.LONGEST_PACKET;

import io.netty.buffer.ByteBuf;

/** Writes packets. Text is raw: one char for each byte. Whatever ends a packet returns the next sequence number. */
public final class MyWriter {
    private MyWriter() {}

    /** Starts a payload, and returns what {@link #end} needs. */
    public static int begin(ByteBuf out) {
        int begun = out.writerIndex();
        out.writeInt(0);
        return begun;
    }

    /** Ends a payload, splitting it into packets if it is long. */
    public static int end(ByteBuf out, int begun, int sequence) {
        int length = out.writerIndex() - begun - HEADER;
        if (length < LONGEST_PACKET) {
            out.setIntLE(begun, length | (sequence << 24));
            return (sequence + 1) & 0xff;
        }
        ByteBuf rest = out.copy(begun + HEADER + LONGEST_PACKET, length - LONGEST_PACKET);
        out.setIntLE(begun, LONGEST_PACKET | (sequence << 24)).writerIndex(begun + HEADER + LONGEST_PACKET);
        int next = sequence + 1;
        int count;
        do {
            count = Math.min(rest.readableBytes(), LONGEST_PACKET);
            out.writeIntLE(count | (next++ << 24)).writeBytes(rest, count);
        } while (count == LONGEST_PACKET);
        rest.release();
        return next & 0xff;
    }

    /** A length-encoded integer, which is unsigned. */
    public static ByteBuf number(ByteBuf out, long value) {
        if (value < 0 || value >= 1 << 24) {
            return out.writeByte(0xfe).writeLongLE(value);
        }
        if (value >= 1 << 16) {
            return out.writeByte(0xfd).writeMediumLE((int) value);
        }
        return value >= 0xfb ? out.writeByte(0xfc).writeShortLE((int) value) : out.writeByte((int) value);
    }

    public static ByteBuf text(ByteBuf out, String raw) {
        out.writeCharSequence(raw, ISO_8859_1);
        return out;
    }

    /** A length-encoded string. */
    public static ByteBuf string(ByteBuf out, String raw) {
        return text(number(out, raw.length()), raw);
    }

    public static ByteBuf terminated(ByteBuf out, String raw) {
        return text(out, raw).writeByte(0);
    }

    /** A command whose argument is the rest of its payload. */
    public static int command(ByteBuf out, int command, String raw) {
        int begun = begin(out);
        return end(text(out.writeByte(command), raw), begun, 0);
    }

    /** A command whose only argument is a statement's id. */
    public static void command(ByteBuf out, int command, int statementId) {
        out.writeIntLE(5).writeByte(command).writeIntLE(statementId);
    }

    public static int eof(ByteBuf out, int sequence, int warnings, int status) {
        int begun = begin(out);
        return end(out.writeByte(MyProtocol.EOF).writeShortLE(warnings).writeShortLE(status), begun, sequence);
    }
}
