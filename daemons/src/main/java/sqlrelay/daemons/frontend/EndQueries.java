package sqlrelay.daemons.frontend;

import io.netty.buffer.ByteBuf;

/** A protocol's way to run the configured end-of-session queries on a link whose client has left. */
public interface EndQueries {
    /** Follows all of the client's stream, and gives the index at which its goodbye starts, or -1. */
    int findGoodbye(ByteBuf bytes);

    /** Whether the stream has stopped where a new request may start. */
    boolean isBetweenMessages();

    /** Writes a rollback, the queries and a goodbye. */
    void write(ByteBuf out);
}
