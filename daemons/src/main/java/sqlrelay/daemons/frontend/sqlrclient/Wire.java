package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.protocol.Extension;
import sqlrelay.client.protocol.Tag;
import sqlrelay.core.Value;

/** Writes the protocol's counted fields. */
final class Wire {
    static final int S16_BYTES = 65_535;

    private Wire() {}

    static ByteBuf s16(ByteBuf out, String text) {
        return s16(out, text, S16_BYTES);
    }

    /** Cuts the text, between characters, to at most this many bytes. */
    static ByteBuf s16(ByteBuf out, String text, int mostBytes) {
        int lengthAt = out.writerIndex();
        int length = ByteBufUtil.writeUtf8(out.writeShort(0), text);
        int start = lengthAt + Short.BYTES;
        if (length > mostBytes) {
            length = mostBytes;
            while (length > 0 && (out.getByte(start + length) & 0xc0) == 0x80) {
                length--;
            }
        }
        return out.setShort(lengthAt, length).writerIndex(start + length);
    }

    static ByteBuf s32(ByteBuf out, String text) {
        return s32(out, text.getBytes(UTF_8));
    }

    static ByteBuf s32(ByteBuf out, byte[] bytes) {
        return out.writeInt(bytes.length).writeBytes(bytes);
    }

    /** A tagged value, as in a row. */
    static void value(ByteBuf out, byte @Nullable [] bytes) {
        if (bytes == null) {
            out.writeShort(Tag.NULL);
        } else {
            s32(out.writeShort(Tag.BYTES), bytes);
        }
    }

    /** The extension's value, which carries its type. */
    static void typedValue(ByteBuf out, Value value) {
        byte[] bytes = value.bytes();
        out.writeShort(Extension.code(value.type()));
        if (bytes == null) {
            out.writeInt(-1);
        } else {
            s32(out, bytes);
        }
    }
}
