package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import sqlrelay.client.protocol.BindType;

/** The binds of a request from an {@link OriginalClient}. */
final class Binds {
    private final ByteBuf[] lists = {Unpooled.buffer(), Unpooled.buffer(), Unpooled.buffer()};
    private final int[] counts = new int[3];

    Binds text(String name, String value) {
        return bytes(name, BindType.STRING, value.getBytes(UTF_8));
    }

    Binds bytes(String name, int type, byte[] value) {
        entry(0, name, type).writeInt(value.length).writeBytes(value);
        return this;
    }

    Binds integer(String name, long value) {
        entry(0, name, BindType.INTEGER).writeLong(value);
        return this;
    }

    Binds real(String name, double value, int precision, int scale) {
        entry(0, name, BindType.DOUBLE).writeDoubleLE(value).writeInt(precision).writeInt(scale);
        return this;
    }

    /** Year, month, day, hour, minute and second. */
    Binds date(String name, int... parts) {
        ByteBuf out = entry(0, name, BindType.DATE);
        Arrays.stream(parts).forEach(out::writeShort);
        out.writeInt(0).writeShort(0).writeByte(0);
        return this;
    }

    Binds none(String name) {
        entry(0, name, BindType.NULL);
        return this;
    }

    Binds output(String name, int type) {
        ByteBuf out = entry(1, name, type);
        if (type == BindType.STRING || type == BindType.BLOB || type == BindType.CLOB) {
            out.writeInt(type == BindType.STRING ? 100 : 0);
        }
        return this;
    }

    Binds inOut(String name, String value, int capacity) {
        entry(2, name, BindType.STRING).writeInt(capacity).writeBytes(Arrays.copyOf(value.getBytes(UTF_8), capacity));
        return this;
    }

    Binds inOut(String name, long value) {
        entry(2, name, BindType.INTEGER).writeLong(value);
        return this;
    }

    void write(ByteBuf out, int version) {
        for (int list = 0; list < (version == 1 ? 2 : 3); list++) {
            out.writeShort(counts[list]).writeBytes(lists[list].duplicate());
        }
    }

    private ByteBuf entry(int list, String name, int type) {
        counts[list]++;
        return lists[list]
                .writeShort(name.length())
                .writeBytes(name.getBytes(UTF_8))
                .writeShort(type);
    }
}
