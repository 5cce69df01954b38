package sqlrelay.daemons.backend.mysql.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import java.util.ArrayDeque;
import java.util.Deque;

/** Holds commands back while the server is checking a login, since it would take the next packet for the password. */
final class LoginGate {
    /** An empty buffer stands in the queue behind each further login. */
    private static final ByteBuf CLOSE = Unpooled.EMPTY_BUFFER;

    private final Channel channel;
    private final Deque<ByteBuf> held = new ArrayDeque<>();
    private boolean closed;

    LoginGate(Channel channel) {
        this.channel = channel;
    }

    void send(ByteBuf bytes) {
        if (!bytes.isReadable()) {
            bytes.release();
        } else if (closed) {
            held.add(bytes);
        } else {
            channel.writeAndFlush(bytes, channel.voidPromise());
        }
    }

    /** A login has just been given to {@link #send}. */
    void close() {
        if (closed) {
            held.add(CLOSE);
        }
        closed = true;
    }

    /** The login that was under way has ended. */
    void open() {
        closed = false;
        while (!closed && !held.isEmpty()) {
            ByteBuf next = held.remove();
            closed = !next.isReadable();
            if (!closed) {
                send(next);
            }
        }
    }

    void release() {
        held.forEach(ByteBuf::release);
        held.clear();
    }
}
