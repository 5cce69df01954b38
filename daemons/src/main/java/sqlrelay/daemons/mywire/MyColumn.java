package sqlrelay.daemons.mywire;

import io.netty.buffer.ByteBuf;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import sqlrelay.core.Column.Flag;

/**
 * A column definition. Its names are raw text.
 *
 * @param length the greatest length of a value, in bytes
 */
public record MyColumn(
        String database,
        String table,
        String originalTable,
        String name,
        String originalName,
        int collation,
        long length,
        int type,
        int flags,
        int decimals) {
    private static final int FIXED_FIELDS = 12;

    private static final Map<Integer, Flag> FLAGS = Map.of(
            MyProtocol.PRI_KEY_FLAG, Flag.PRIMARY_KEY,
            MyProtocol.UNIQUE_KEY_FLAG, Flag.UNIQUE,
            MyProtocol.MULTIPLE_KEY_FLAG, Flag.PART_OF_KEY,
            MyProtocol.UNSIGNED_FLAG, Flag.UNSIGNED,
            MyProtocol.ZEROFILL_FLAG, Flag.ZERO_FILLED,
            MyProtocol.BINARY_FLAG, Flag.BINARY,
            MyProtocol.AUTO_INCREMENT_FLAG, Flag.AUTO_INCREMENT);

    /** What a definition's flags say, in the relay's own terms. The caller may change the set. */
    public static Set<Flag> meaningOf(int flags) {
        Set<Flag> meant = EnumSet.noneOf(Flag.class);
        FLAGS.forEach((bit, flag) -> {
            if ((flags & bit) != 0) {
                meant.add(flag);
            }
        });
        if ((flags & MyProtocol.NOT_NULL_FLAG) == 0) {
            meant.add(Flag.NULLABLE);
        }
        return meant;
    }

    public static MyColumn read(MyReader payload) {
        payload.skip(payload.number());
        return new MyColumn(
                payload.string(),
                payload.string(),
                payload.string(),
                payload.string(),
                payload.string(),
                payload.skip(1).int2(),
                Integer.toUnsignedLong(payload.int4()),
                payload.int1(),
                payload.int2(),
                payload.int1());
    }

    public boolean has(int flag) {
        return (flags & flag) != 0;
    }

    /** Returns the next sequence number. */
    public int write(ByteBuf out, int sequence) {
        int begun = MyWriter.begin(out);
        for (String text : new String[] {"def", database, table, originalTable, name, originalName}) {
            MyWriter.string(out, text);
        }
        out.writeByte(FIXED_FIELDS).writeShortLE(collation).writeIntLE((int) length);
        out.writeByte(type).writeShortLE(flags).writeByte(decimals).writeShort(0);
        return MyWriter.end(out, begun, sequence);
    }
}
