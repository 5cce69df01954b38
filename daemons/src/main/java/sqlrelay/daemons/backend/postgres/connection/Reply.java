package sqlrelay.daemons.backend.postgres.connection;

import io.netty.buffer.ByteBuf;

/** Takes the server's answer to one message. Buffers are valid only during a call, and must be left as they are. */
public interface Reply {
    Reply IGNORED = (type, message) -> {};

    /** One whole message, at the buffer's reader index. */
    void onMessage(byte type, ByteBuf message);

    /** Whether rows and COPY data should come to {@link #onRows}, unparsed and as they arrive. */
    default boolean streamsRows() {
        return false;
    }

    /** A stretch of DataRow or CopyData messages, which may start or end inside one. */
    default void onRows(ByteBuf rows) {}

    /** The server ignored the message, because one before it had failed. */
    default void onSkipped() {}
}
