package sqlrelay.daemons.sharing;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.session.Link;

/** Gathers what goes to one client, so that an answer costs one write and can be taken back until then. */
public final class ClientOutput {
    private final Link.Peer peer;
    private @Nullable ByteBuf pending;
    private @Nullable Consumer<ByteBuf> tap;
    private boolean closed;

    public ClientOutput(Link.Peer peer) {
        this.peer = peer;
    }

    public ByteBuf out() {
        return out(256);
    }

    public void append(ByteBuf bytes) {
        append(bytes, bytes.readerIndex(), bytes.readableBytes());
    }

    public void append(ByteBuf bytes, int start, int length) {
        if (!closed) {
            out(length + 64).writeBytes(bytes, start, length);
        }
    }

    /** Takes over a buffer that can be written to, as the start of its output. Nothing may be pending. */
    public void adopt(ByteBuf bytes) {
        takeBack();
        pending = bytes;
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
            tapPending();
            pending = null;
            peer.send(bytes);
        }
    }

    /** Shows all that is flushed from now on to this reader, which must leave the buffer as it is. */
    public void tap(@Nullable Consumer<ByteBuf> reader) {
        tap = reader;
    }

    /** Shows the tap what has yet to be flushed. */
    public void tapPending() {
        if (tap != null && pending != null) {
            tap.accept(pending);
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
            // Answers can still arrive once the client has gone, and then nobody would release a pooled buffer.
            pending = closed ? Unpooled.buffer() : Transport.ALLOCATOR.directBuffer(Math.max(256, capacity));
        }
        return pending;
    }
}
