package sqlrelay.daemons.pgwire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Utf8View;

/** Appends protocol messages to a buffer. Strings are raw text (see {@link Utf8View}). */
public final class PgWriter {
    private PgWriter() {}

    /** Starts a message; pass the result to {@link #end} once its body is written. */
    public static int begin(ByteBuf out, byte type) {
        out.writeByte(type).writeInt(0);
        return out.writerIndex() - 4;
    }

    public static void end(ByteBuf out, int begun) {
        out.setInt(begun, out.writerIndex() - begun);
    }

    /** A message with no body, such as Sync or ParseComplete. */
    public static void empty(ByteBuf out, byte type) {
        out.writeByte(type).writeInt(4);
    }

    /** A message that is one string, such as Query or CommandComplete. */
    public static void text(ByteBuf out, byte type, String text) {
        out.writeByte(type).writeInt(text.length() + 5);
        string(out, text);
    }

    public static void string(ByteBuf out, String text) {
        bytes(out, text);
        out.writeByte(0);
    }

    public static void bytes(ByteBuf out, String text) {
        out.writeCharSequence(text, ISO_8859_1);
    }

    /** Appends the whole message at the other buffer's reader index, and leaves that buffer as it is. */
    public static void copy(ByteBuf out, ByteBuf message) {
        int start = message.readerIndex();
        out.writeBytes(message, start, 1 + message.getInt(start + 1));
    }

    /** A length and that many bytes, as in Bind and DataRow. */
    public static void value(ByteBuf out, @Nullable String value) {
        if (value == null) {
            out.writeInt(-1);
        } else {
            out.writeInt(value.length()).writeCharSequence(value, ISO_8859_1);
        }
    }

    public static void parse(ByteBuf out, String statement, String sql, List<Integer> parameterTypes) {
        int begun = begin(out, PgProtocol.PARSE);
        string(out, statement);
        string(out, sql);
        out.writeShort(parameterTypes.size());
        for (int type : parameterTypes) {
            out.writeInt(type);
        }
        end(out, begun);
    }

    /** A Bind with no parameters, for results in text. */
    public static void bind(ByteBuf out, String portal, String statement) {
        int begun = begin(out, PgProtocol.BIND);
        string(out, portal);
        string(out, statement);
        out.writeZero(6);
        end(out, begun);
    }

    public static void describe(ByteBuf out, byte kind, String name) {
        named(out, PgProtocol.DESCRIBE, kind, name);
    }

    public static void close(ByteBuf out, byte kind, String name) {
        named(out, PgProtocol.CLOSE, kind, name);
    }

    /** An Execute with no row limit. */
    public static void execute(ByteBuf out, String portal) {
        out.writeByte(PgProtocol.EXECUTE).writeInt(portal.length() + 9);
        string(out, portal);
        out.writeInt(0);
    }

    public static void ready(ByteBuf out, byte status) {
        out.writeByte(PgProtocol.READY).writeInt(5).writeByte(status);
    }

    public static void parameterStatus(ByteBuf out, String name, String value) {
        int begun = begin(out, PgProtocol.PARAMETER_STATUS);
        string(out, name);
        string(out, value);
        end(out, begun);
    }

    private static void named(ByteBuf out, byte type, byte kind, String name) {
        out.writeByte(type).writeInt(name.length() + 6).writeByte(kind);
        string(out, name);
    }
}
