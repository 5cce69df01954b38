package sqlrelay.daemons.frontend.postgres;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.pgwire.RawText;
import sqlrelay.daemons.session.Client;

/** Keeps a link open when its client leaves, to roll back and run the configured end-of-session queries. */
final class EndQueries extends ForwardingPeer implements PgLink {
    private static final long LIMIT_SECONDS = 30;

    private enum State {
        STARTING,
        SERVING,
        ENDING,
        OVER
    }

    private final EventLoop loop;
    private final List<String> queries;
    private final PgLink link;
    private State state = State.STARTING;
    private @Nullable Future<?> deadline;
    private int headerBytes;
    private long length;
    private long bodyLeft;

    private EndQueries(Client client, List<String> queries, Peer peer, Function<Peer, PgLink> opener) {
        super(peer);
        this.loop = client.loop();
        this.queries = queries;
        this.link = opener.apply(this);
    }

    static Source around(Source source, List<String> queries) {
        return queries.isEmpty()
                ? source
                : (client, processId, startup, peer) ->
                        new EndQueries(client, queries, peer, self -> source.link(client, processId, startup, self));
    }

    @Override
    public void receive(ByteBuf bytes) {
        int terminate = findTerminate(bytes);
        if (terminate < 0) {
            link.receive(bytes);
            return;
        }
        link.receive(bytes.writerIndex(terminate));
        end();
        super.onClosed();
    }

    @Override
    public void onPeerWritable() {
        link.onPeerWritable();
    }

    @Override
    public void cancel() {
        link.cancel();
    }

    @Override
    public void close() {
        if (state == State.SERVING && headerBytes == 0 && bodyLeft == 0) {
            link.cancel();
            end();
        } else if (state != State.ENDING) {
            stop();
        }
    }

    @Override
    public void onStarted(Map<String, String> parameterStatus) {
        state = State.SERVING;
        super.onStarted(parameterStatus);
    }

    @Override
    public void send(ByteBuf bytes) {
        if (state == State.ENDING) {
            bytes.release();
        } else {
            super.send(bytes);
        }
    }

    @Override
    public boolean isWritable() {
        return state == State.ENDING || super.isWritable();
    }

    @Override
    public void onFailed(RelayError reason) {
        stop();
        super.onFailed(reason);
    }

    @Override
    public void onClosed() {
        stop();
        super.onClosed();
    }

    private void end() {
        if (state != State.SERVING) {
            return;
        }
        state = State.ENDING;
        deadline = loop.schedule(this::stop, LIMIT_SECONDS, TimeUnit.SECONDS);
        loop.execute(() -> {
            if (state == State.ENDING) {
                ByteBuf out = Transport.ALLOCATOR.ioBuffer();
                PgWriter.text(out, PgProtocol.QUERY, "ROLLBACK");
                PgWriter.empty(out, PgProtocol.SYNC); // After an error, the server skips everything up to one.
                queries.forEach(sql -> PgWriter.text(out, PgProtocol.QUERY, RawText.encode(sql)));
                PgWriter.empty(out, PgProtocol.TERMINATE);
                link.onPeerWritable();
                link.receive(out);
            }
        });
    }

    private void stop() {
        state = State.OVER;
        if (deadline != null) {
            deadline.cancel(false);
        }
        link.close();
    }

    /** Follows the messages' lengths, and gives the index at which a Terminate starts, or -1. */
    private int findTerminate(ByteBuf bytes) {
        int at = bytes.readerIndex();
        while (at < bytes.writerIndex()) {
            if (bodyLeft > 0) {
                int skipped = (int) Math.min(bodyLeft, bytes.writerIndex() - at);
                bodyLeft -= skipped;
                at += skipped;
            } else if (headerBytes == 0 && bytes.getByte(at) == PgProtocol.TERMINATE) {
                return at;
            } else {
                length = headerBytes == 0 ? 0 : (length << 8) | bytes.getUnsignedByte(at);
                at++;
                headerBytes = (headerBytes + 1) % PgProtocol.HEADER;
                bodyLeft = headerBytes == 0 ? length - Integer.BYTES : 0;
            }
        }
        return -1;
    }
}
