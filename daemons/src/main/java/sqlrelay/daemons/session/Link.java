package sqlrelay.daemons.session;

import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;

/**
 * What looks like a logged-in database connection of one's own: its protocol's bytes go in, and its bytes come out. Every
 * call, in both directions, is on the client's event loop.
 */
public interface Link {
    /**
     * How the client's SQL is to be read.
     *
     * @param characterSet as the server names it, or empty if it is UTF-8
     */
    record Reading(LexicalRules rules, String characterSet) {}

    /** As of the session's latest settings. */
    Reading reading();

    /** Takes over any stretch of the client's stream; it need not end between messages. */
    void receive(ByteBuf bytes);

    /** The peer can take output again. */
    void onPeerWritable();

    /** As {@link Session#renew}, once every request has been answered. The protocol's own prepared statements may stay. */
    default CompletableFuture<Boolean> renew(boolean seemsClean) {
        return CompletableFuture.completedFuture(seemsClean);
    }

    /** Cancels the running or queued request. */
    void cancel();

    /** Ends the session, rolling back. The peer is not called again. */
    void close();

    /** The client's side of a link. */
    interface Peer {
        /** Takes over a stretch of output, which need not end between messages, and sends it now. */
        void send(ByteBuf bytes);

        /** False holds the output back until {@link Link#onPeerWritable}. */
        boolean isWritable();

        /** False asks for no more input until it is called with true. */
        void setReading(boolean reading);

        /** Whether it may send a request before it has read the answer to the last, as any driver may. */
        default boolean sendsAhead() {
            return true;
        }

        /** The session could not start, or is over. The peer reports this as a fatal error and closes. */
        void onFailed(RelayError reason);

        /** The session is over with nothing more to say. */
        void onClosed();
    }
}
