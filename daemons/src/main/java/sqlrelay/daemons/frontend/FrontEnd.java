package sqlrelay.daemons.frontend;

import io.netty.channel.Channel;
import sqlrelay.config.ListenerConfig;

/** One listener's protocol. */
public interface FrontEnd {
    /** Sets up the pipeline of a socket that was just accepted, TLS included. Called on the socket's event loop. */
    void serve(Channel channel);

    /**
     * Called on every reload. It reads the certificates again, throws if they are bad, and changes nothing yet.
     *
     * @return the step that puts the new settings in use, which must not fail
     */
    default Runnable reconfigure(ListenerConfig next) {
        return () -> {};
    }

    /** The listener has closed: ends whatever outlives a socket, such as a suspended session. */
    default void close() {}
}
