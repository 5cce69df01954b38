package sqlrelay.daemons.mywire;

import io.netty.buffer.ByteBuf;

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
