package sqlrelay.daemons.frontend.postgres;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.frontend.StartFailure;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.ForwardingPeer;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.session.Client;

/** Runs the configured start-of-session queries on a new link before the client is told that it is ready. */
final class StartQueries extends ForwardingPeer {
    private final Client client;
    private final Iterator<String> queries;
    private final Map<String, String> reported = new LinkedHashMap<>();
    private final PgFramer output = new PgFramer();
    private @Nullable PgLink link;
    private boolean running = true;

    private StartQueries(Client client, List<String> queries, PgLink.Peer peer) {
        super(peer);
        this.client = client;
        this.queries = queries.iterator();
    }

    static PgLink.Source around(PgLink.Source source, List<String> queries) {
        if (queries.isEmpty()) {
            return source;
        }
        return (client, processId, startup, peer) -> {
            StartQueries starter = new StartQueries(client, queries, peer);
            starter.link = source.link(client, processId, startup, starter);
            return starter.link;
        };
    }

    @Override
    public void onStarted(Map<String, String> parameterStatus) {
        reported.putAll(parameterStatus);
        sendNext();
    }

    @Override
    public void send(ByteBuf bytes) {
        if (!running) {
            super.send(bytes);
            return;
        }
        // Copied to the heap, so that nothing is left to release if the client leaves.
        output.add(Unpooled.copiedBuffer(bytes));
        bytes.release();
        while (running && output.hasMessage()) {
            onMessage(output.type(), output.bytes());
            output.skip();
        }
        output.trim();
    }

    private void onMessage(byte type, ByteBuf message) {
        if (type == PgProtocol.PARAMETER_STATUS) {
            PgReader reader = new PgReader(message);
            reported.put(reader.string(), reader.string());
        } else if (type == PgProtocol.ERROR) {
            // Such a query may be what restricts the client, so the session must not go on without it.
            RelayError cause = PgErrors.read(message);
            running = false;
            onFailed(StartFailure.of(cause));
        } else if (type == PgProtocol.READY && queries.hasNext()) {
            sendNext();
        } else if (type == PgProtocol.READY) {
            running = false;
            super.onStarted(reported);
        }
    }

    private void sendNext() {
        String sql = Utf8View.of(queries.next());
        client.loop().execute(() -> {
            ByteBuf out = Transport.ALLOCATOR.ioBuffer();
            PgWriter.text(out, PgProtocol.QUERY, sql);
            requireNonNull(link).receive(out);
        });
    }
}
