package sqlrelay.daemons.route;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Link;
import sqlrelay.daemons.sharing.ClientOutput;

/** What a neutral session takes for a link of its own: its requests, one at a time, share a leg's. */
public abstract class Tap implements Link, LinkLeg.Exchange {
    protected final ClientOutput output;

    private final LinkLeg<?> leg;
    private final Peer peer;
    private boolean isAsking;
    private boolean isWaiting;
    private boolean closed;

    protected Tap(LinkLeg<?> leg, Peer peer) {
        this.leg = leg;
        this.peer = peer;
        this.output = new ClientOutput(peer);
    }

    /** Sends the request on the leg, with this to take its answer. */
    protected abstract void ask(ByteBuf request);

    /** Writes the answer to a request that was never sent. */
    protected abstract void writeRefusal(RelayError reason);

    @Override
    public final void receive(ByteBuf bytes) {
        if (isAsking) {
            leg.write(bytes);
            return;
        }
        isWaiting = true;
        leg.use(new Leg.Job() {
            @Override
            public void start() {
                isWaiting = false;
                isAsking = true;
                ask(bytes);
            }

            @Override
            public void refuse(RelayError reason) {
                isWaiting = false;
                bytes.release();
                writeRefusal(reason);
                output.flush();
            }
        });
    }

    @Override
    public final boolean wantsMore() {
        return output.isWritable();
    }

    @Override
    public final void onEnd(@Nullable RelayError lost) {
        isAsking = false;
        output.flush();
    }

    @Override
    public final void onPeerWritable() {
        leg.onClientWritable();
    }

    @Override
    public final void cancel() {
        if (isAsking || isWaiting) {
            leg.cancel();
        }
    }

    @Override
    public void close() {
        closed = true;
        output.close();
    }

    public final boolean isClosed() {
        return closed;
    }

    /** Passes on what has gathered, and tells the session if the leg takes no more input for now. */
    public final void endRound() {
        if (!closed) {
            output.flush();
            peer.setReading(leg.takesInput());
        }
    }

    /** The leg has lost its connection. */
    public final void fail(RelayError reason) {
        if (!closed) {
            output.flush();
            peer.onFailed(reason);
        }
    }
}
