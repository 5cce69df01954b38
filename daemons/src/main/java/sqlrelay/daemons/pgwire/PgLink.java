package sqlrelay.daemons.pgwire;

import io.netty.buffer.ByteBuf;
import java.util.Map;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Client;

/**
 * What looks like a logged-in PostgreSQL connection of one's own: the protocol's bytes go in, and its bytes come out.
 * Every call, in both directions, is on the client's event loop.
 */
public interface PgLink {
    /** Takes over any stretch of the client's stream; it need not end between messages. */
    void receive(ByteBuf bytes);

    /** The peer can take output again. */
    void onPeerWritable();

    /** Does what a CancelRequest does. */
    void cancel();

    /** Ends the session, rolling back. The peer is not called again. */
    void close();

    /** The client's side of a link. */
    interface Peer {
        /** The session has started, with these values to report. The peer makes up the first ReadyForQuery. */
        void onStarted(Map<String, String> parameterStatus);

        /** Takes over a stretch of output, which need not end between messages, and sends it now. */
        void send(ByteBuf bytes);

        /** False holds the output back until {@link PgLink#onPeerWritable}. */
        boolean isWritable();

        /** False asks for no more input until it is called with true. */
        void setReading(boolean reading);

        /** The session could not start, or is over. The peer reports this as FATAL and closes. */
        void onFailed(RelayError reason);

        /** The session is over with nothing more to say: the client sent Terminate, or was sent a FATAL error. */
        void onClosed();
    }

    /** A back end that speaks PostgreSQL's protocol itself, so that its rows can pass through undecoded. */
    interface Source {
        /**
         * Opens a link, which calls the peer only after this has returned.
         *
         * @param processId what the client is told in BackendKeyData
         * @param startup the StartupMessage's parameters, each char standing for one byte
         */
        PgLink link(Client client, int processId, Map<String, String> startup, Peer peer);
    }
}
