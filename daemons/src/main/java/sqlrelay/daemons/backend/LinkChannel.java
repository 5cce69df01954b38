package sqlrelay.daemons.backend;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link;

/** A link that opens with the first request, and that is never called from within one of its own calls. */
public abstract class LinkChannel implements Link.Peer {
    public interface Listener {
        /** Takes over the bytes. */
        void onBytes(ByteBuf bytes);

        boolean wantsBytes();

        /** The link takes input again. */
        void onWritable();

        /** If the link had not started, the next request tries a new one. */
        void onBroken(RelayError reason, boolean hadStarted);
    }

    private final Client client;
    private final Listener listener;
    private @Nullable Link link;
    private @Nullable ByteBuf firstRequest;
    private boolean started;
    private boolean writable = true;
    private boolean insideLink;
    private int deferredWrites;

    protected LinkChannel(Client client, Listener listener) {
        this.client = client;
        this.listener = listener;
    }

    /** Takes over the bytes. */
    void write(ByteBuf bytes) {
        if (!started) {
            firstRequest = bytes;
            link = open();
        } else if (insideLink || deferredWrites > 0) {
            writeLater(bytes);
        } else {
            writeNow(bytes);
        }
    }

    @Nullable
    Link link() {
        return link;
    }

    boolean hasStarted() {
        return started;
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
            onFailed(RelayError.cancelled());
        }
    }

    void close() {
        Link closing = link;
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

    /** Opens a link that has this as its peer. */
    protected abstract Link open();

    /** The link has started, and is fit for use. */
    protected final void onReady() {
        if (firstRequest != null) {
            started = true;
            writeLater(firstRequest);
            firstRequest = null;
        }
    }

    /** Replaces a link that has just started. */
    protected final void reopen() {
        if (link != null) {
            link.close();
        }
        link = open();
    }

    @Override
    public boolean sendsAhead() {
        return false;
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
