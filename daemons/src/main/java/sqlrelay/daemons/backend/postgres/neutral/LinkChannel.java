package sqlrelay.daemons.backend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.session.Client;

/** A link that opens with the first request, and that is never called from within one of its own calls. */
final class LinkChannel implements PgLink.Peer {
    interface Listener {
        /** Takes over the bytes. */
        void onBytes(ByteBuf bytes);

        boolean wantsBytes();

        /** The link takes input again. */
        void onWritable();

        /** If the link had not started, the next request tries a new one. */
        void onBroken(RelayError reason, boolean hadStarted);
    }

    private final PgLink.Source source;
    private final Client client;
    private final Listener listener;
    private final Map<String, String> startup = new HashMap<>(Map.of("client_encoding", "UTF8"));
    private @Nullable PgLink link;
    private @Nullable ByteBuf firstRequest;
    private boolean started;
    private boolean writable = true;
    private boolean insideLink;
    private int deferredWrites;

    LinkChannel(PgLink.Source source, Client client, Listener listener) {
        this.source = source;
        this.client = client;
        this.listener = listener;
    }

    /** Takes over the bytes. */
    void write(ByteBuf bytes) {
        if (!started) {
            firstRequest = bytes;
            open();
        } else if (insideLink || deferredWrites > 0) {
            writeLater(bytes);
        } else {
            writeNow(bytes);
        }
    }

    boolean takesInput() {
        return writable && deferredWrites == 0;
    }

    void askForBytes() {
        if (link != null) {
            link.onPeerWritable();
        }
    }

    void cancel() {
        if (link != null && started) {
            link.cancel();
        } else if (link != null) {
            onFailed(new RelayError(ErrorKind.CANCELLED, "canceling statement due to user request"));
        }
    }

    void close() {
        PgLink closing = link;
        link = null;
        if (firstRequest != null) {
            firstRequest.release();
            firstRequest = null;
        }
        if (closing != null && insideLink) {
            client.loop().execute(closing::close);
        } else if (closing != null) {
            closing.close();
        }
    }

    @Override
    public void onStarted(Map<String, String> parameterStatus) {
        if (!parameterStatus.getOrDefault("DateStyle", "ISO").startsWith("ISO") && !startup.containsKey("DateStyle")) {
            // Asked for only when needed, because clients with different settings share less.
            startup.put("DateStyle", "ISO");
            if (link != null) {
                link.close();
            }
            open();
        } else if (firstRequest != null) {
            started = true;
            writeLater(firstRequest);
            firstRequest = null;
        }
    }

    @Override
    public void send(ByteBuf bytes) {
        insideLink = true;
        try {
            listener.onBytes(bytes);
        } finally {
            insideLink = false;
        }
    }

    @Override
    public boolean isWritable() {
        return listener.wantsBytes();
    }

    @Override
    public void setReading(boolean reading) {
        if (reading && !writable) {
            client.loop().execute(listener::onWritable);
        }
        writable = reading;
    }

    @Override
    public void onFailed(RelayError reason) {
        if (link != null) {
            close();
            listener.onBroken(reason, started);
        }
    }

    @Override
    public void onClosed() {
        onFailed(new RelayError(ErrorKind.CONNECTION_LOST, "the database closed the connection"));
    }

    private void open() {
        link = source.link(client, (int) client.id(), Map.copyOf(startup), this);
    }

    private void writeLater(ByteBuf bytes) {
        deferredWrites++;
        client.loop().execute(() -> {
            deferredWrites--;
            writeNow(bytes);
            listener.onWritable();
        });
    }

    private void writeNow(ByteBuf bytes) {
        if (link == null) {
            bytes.release();
        } else {
            link.receive(bytes);
        }
    }
}
