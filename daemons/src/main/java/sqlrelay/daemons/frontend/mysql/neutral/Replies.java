package sqlrelay.daemons.frontend.mysql.neutral;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.net.Transport;

/** The packets on their way to the client. */
final class Replies {
    private static final int FLUSH_BYTES = 64 * 1024;

    private final MyLink.Peer peer;
    private final IntSupplier status;
    private final Diagnostics diagnostics;
    private @Nullable ByteBuf out;
    private int sequence;
    private boolean closed;

    Replies(MyLink.Peer peer, IntSupplier status, Diagnostics diagnostics) {
        this.peer = peer;
        this.status = status;
        this.diagnostics = diagnostics;
    }

    void startAt(int firstSequence) {
        sequence = firstSequence;
    }

    /** Writes one payload, or nothing if the writer throws. */
    void packet(Consumer<ByteBuf> payload) {
        ByteBuf buffer = out();
        int begun = MyWriter.begin(buffer);
        try {
            payload.accept(buffer);
        } catch (RuntimeException failure) {
            buffer.writerIndex(begun);
            throw failure;
        }
        sequence = MyWriter.end(buffer, begun, sequence);
    }

    void ok(int flags) {
        ok(0, 0, flags);
    }

    void ok(long affectedRows, long insertId, int flags) {
        sequence = new MyOk(affectedRows, insertId, status.getAsInt() | flags, diagnostics.count(), "")
                .write(out(), sequence);
    }

    void eof(int flags) {
        sequence = MyWriter.eof(out(), sequence, diagnostics.count(), status.getAsInt() | flags);
    }

    /** Writes the definitions and their EOF, if there are any. */
    void definitions(List<MyColumn> columns, int flags) {
        for (MyColumn column : columns) {
            sequence = column.write(out(), sequence);
        }
        if (!columns.isEmpty()) {
            eof(flags);
        }
    }

    void error(RelayError error) {
        sequence = MyErrors.write(out(), sequence, error);
    }

    /** Sends what has gathered, if it is much. False means that the client is behind. */
    boolean takesMore() {
        if (out != null && out.readableBytes() >= FLUSH_BYTES) {
            flush();
        }
        return !closed && peer.isWritable();
    }

    void flush() {
        ByteBuf bytes = out;
        out = null;
        if (bytes != null && closed) {
            bytes.release();
        } else if (bytes != null) {
            peer.send(bytes);
        }
    }

    void close() {
        closed = true;
        flush();
    }

    private ByteBuf out() {
        if (out == null) {
            out = closed ? Unpooled.buffer() : Transport.ALLOCATOR.ioBuffer();
        }
        return out;
    }
}
