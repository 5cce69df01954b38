package sqlrelay.daemons.backend.postgres.state;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgWriter;

/** Gathers what goes to one client, so that an answer costs one write and can be taken back until then. */
public final class ClientOutput {
    private final PgLink.Peer peer;
    private @Nullable ByteBuf pending;
    private boolean closed;

    public ClientOutput(PgLink.Peer peer) {
        this.peer = peer;
    }

    public ByteBuf out() {
        return out(256);
    }

    /** Appends the whole message at the buffer's reader index. */
    public void forward(ByteBuf message) {
        PgWriter.copy(out(), message);
    }

    public void forwardRows(ByteBuf rows) {
        int length = rows.readableBytes();
        out(length + 64).writeBytes(rows, rows.readerIndex(), length);
    }

    public int pendingBytes() {
        return pending == null ? 0 : pending.readableBytes();
    }

    public boolean isWritable() {
        return closed || peer.isWritable();
    }

    public void flush() {
        ByteBuf bytes = pending;
        if (closed) {
            takeBack();
        } else if (bytes != null) {
            pending = null;
            peer.send(bytes);
        }
    }

    /** Drops all that was written since the last flush. */
    public void takeBack() {
        if (pending != null) {
            pending.release();
            pending = null;
        }
    }

    public void close() {
        closed = true;
        takeBack();
    }

    private ByteBuf out(int capacity) {
        if (pending == null) {
            pending = Transport.ALLOCATOR.directBuffer(Math.max(256, capacity));
        }
        return pending;
    }
}
