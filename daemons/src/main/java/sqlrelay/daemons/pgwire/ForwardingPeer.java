package sqlrelay.daemons.pgwire;

import io.netty.buffer.ByteBuf;
import java.util.Map;
import sqlrelay.core.RelayError;

/** Passes everything on; a decorator overrides what it changes. */
public abstract class ForwardingPeer implements PgLink.Peer {
    private final PgLink.Peer peer;

    protected ForwardingPeer(PgLink.Peer peer) {
        this.peer = peer;
    }

    @Override
    public void onStarted(Map<String, String> parameterStatus) {
        peer.onStarted(parameterStatus);
    }

    @Override
    public void send(ByteBuf bytes) {
        peer.send(bytes);
    }

    @Override
    public boolean isWritable() {
        return peer.isWritable();
    }

    @Override
    public void setReading(boolean reading) {
        peer.setReading(reading);
    }

    @Override
    public boolean sendsAhead() {
        return peer.sendsAhead();
    }

    @Override
    public void onFailed(RelayError reason) {
        peer.onFailed(reason);
    }

    @Override
    public void onClosed() {
        peer.onClosed();
    }
}
