package sqlrelay.daemons.frontend;

import io.netty.channel.Channel;

/** One listener's protocol. */
public interface FrontEnd {
    /** Sets up the pipeline of a socket that was just accepted, TLS included. Called on the socket's event loop. */
    void serve(Channel channel);

    /** The listener has closed: ends whatever outlives a socket, such as a suspended session. */
    default void close() {}
}
