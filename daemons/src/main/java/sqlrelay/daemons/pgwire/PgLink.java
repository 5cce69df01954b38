package sqlrelay.daemons.pgwire;

import java.util.Map;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link;

/** A link that speaks PostgreSQL's protocol. */
public interface PgLink extends Link {
    @Override
    default Reading reading() {
        return new Reading(LexicalRules.POSTGRESQL, "");
    }

    /** The client's side of a link. */
    interface Peer extends Link.Peer {
        /** The session has started, with these values to report. The peer makes up the first ReadyForQuery. */
        void onStarted(Map<String, String> parameterStatus);
    }

    /** A back end that speaks PostgreSQL's protocol itself, so that its rows can pass through undecoded. */
    interface Source {
        /** Whether statements before one Sync go to one server as they are. A route may treat them as a whole. */
        default boolean takesBatches() {
            return false;
        }

        /**
         * Opens a link, which calls the peer only after this has returned.
         *
         * @param processId what the client is told in BackendKeyData
         * @param startup the StartupMessage's parameters, each char standing for one byte
         */
        PgLink link(Client client, int processId, Map<String, String> startup, Peer peer);
    }
}
