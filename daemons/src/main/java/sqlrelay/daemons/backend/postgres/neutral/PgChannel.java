package sqlrelay.daemons.backend.postgres.neutral;

import java.util.HashMap;
import java.util.Map;
import sqlrelay.daemons.backend.LinkChannel;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link;

/** A link whose text is UTF-8 and whose dates are in ISO order. */
final class PgChannel extends LinkChannel implements PgLink.Peer {
    private final PgLink.Source source;
    private final Client client;
    private final Map<String, String> startup = new HashMap<>(Map.of("client_encoding", "UTF8"));

    PgChannel(PgLink.Source source, Client client, Listener listener) {
        super(client, listener);
        this.source = source;
        this.client = client;
    }

    @Override
    protected Link open() {
        return source.link(client, (int) client.id(), Map.copyOf(startup), this);
    }

    @Override
    public void onStarted(Map<String, String> parameterStatus) {
        if (!parameterStatus.getOrDefault("DateStyle", "ISO").startsWith("ISO") && !startup.containsKey("DateStyle")) {
            // Asked for only when needed, because clients with different settings share less.
            startup.put("DateStyle", "ISO");
            reopen();
        } else {
            onReady();
        }
    }
}
