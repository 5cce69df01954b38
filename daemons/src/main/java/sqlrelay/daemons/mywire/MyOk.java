package sqlrelay.daemons.mywire;

import io.netty.buffer.ByteBuf;

/** An OK packet, or an EOF packet, which has only the status and warnings. The info is raw text. */
public record MyOk(long affectedRows, long insertId, int status, int warnings, String info) {
    public static MyOk of(int status) {
        return new MyOk(0, 0, status, 0, "");
    }

    /** Whether a packet that stands where a row could is an EOF packet. */
    public static boolean isEof(int first, int length) {
        return first == MyProtocol.EOF && length < 9;
    }

    /** Reads either kind, from its first byte. */
    public static MyOk read(MyReader payload) {
        if (payload.int1() == MyProtocol.EOF) {
            int warnings = payload.int2();
            return new MyOk(0, 0, payload.int2(), warnings, "");
        }
        return new MyOk(
                payload.number(),
                payload.number(),
                payload.int2(),
                payload.int2(),
                payload.remaining() == 0 ? "" : payload.string());
    }

    public boolean has(int statusFlag) {
        return (status & statusFlag) != 0;
    }

    /** Writes it as an OK packet, and returns the next sequence number. */
    public int write(ByteBuf out, int sequence) {
        int begun = MyWriter.begin(out);
        MyWriter.number(out.writeByte(MyProtocol.OK), affectedRows);
        MyWriter.number(out, insertId).writeShortLE(status).writeShortLE(warnings);
        if (!info.isEmpty()) {
            MyWriter.string(out, info);
        }
        return MyWriter.end(out, begun, sequence);
    }
}
