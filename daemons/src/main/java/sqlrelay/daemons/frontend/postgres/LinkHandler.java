package sqlrelay.daemons.frontend.postgres;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.session.Client;

/** Pipes a logged-in client's socket to and from its link, with back-pressure both ways and no work per message. */
final class LinkHandler extends ChannelInboundHandlerAdapter implements PgLink.Peer, Client.Control {
    private static final Logger LOG = LoggerFactory.getLogger(LinkHandler.class);

    /** While the link takes no input, this much is still read, so that the end of the stream is seen. */
    private static final int READ_AHEAD_BYTES = 64 * 1024;

    /** How long the last output may wait for a client that does not read it. */
    private static final long FAREWELL_SECONDS = 10;

    private final Instance instance;
    private final Channel channel;
    private final CancelKeys.Key key;
    private final PgLink link;
    private final Queue<ByteBuf> held = new ArrayDeque<>(2);
    private int heldBytes;
    private boolean started;
    private boolean lastSentReady = true;
    private boolean reading = true;
    private boolean ended;

    LinkHandler(
            Instance instance, PgLink.Source links, Channel channel, Client.Identity identity, StartupMessage startup) {
        this.instance = instance;
        this.channel = channel;
        Client client = new Client(identity, channel.eventLoop(), this);
        client.setLabel(startup.text("application_name"));
        this.key = CancelKeys.issue(client);
        try {
            this.link = links.link(client, key.processId(), startup.parameters(), this);
        } catch (RuntimeException refused) {
            CancelKeys.withdraw(key);
            throw refused;
        }
        instance.join(client);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (started && reading && heldBytes == 0 && !ended) {
            link.receive(bytes);
        } else {
            hold(bytes);
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        // Nothing follows in the pipeline.
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        // Netty also reports this from within a flush, when the link is in the middle of a send.
        if (channel.isWritable()) {
            channel.eventLoop().execute(() -> {
                if (!ended && channel.isWritable()) {
                    link.onPeerWritable();
                }
            });
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        end();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException || cause.getCause() instanceof IOException) {
            channel.close();
            return;
        }
        RelayError error = RelayError.from(cause);
        if (error.kind() == ErrorKind.INTERNAL) {
            LOG.error(
                    "client {} is disconnected after an internal error",
                    key.client().id(),
                    cause);
        }
        onFailed(error);
    }

    @Override
    public void onStarted(Map<String, String> parameterStatus) {
        ByteBuf out = channel.alloc().ioBuffer(1024);
        parameterStatus.forEach((name, value) -> PgWriter.parameterStatus(out, name, value));
        int begun = PgWriter.begin(out, PgProtocol.BACKEND_KEY);
        out.writeInt(key.processId()).writeInt(key.secret());
        PgWriter.end(out, begun);
        PgWriter.ready(out, PgProtocol.IDLE);
        send(out);
        started = true;
        passHeldLater();
    }

    @Override
    public void send(ByteBuf bytes) {
        int last = bytes.writerIndex() - PgProtocol.HEADER - 1;
        lastSentReady = last >= bytes.readerIndex()
                && bytes.getByte(last) == PgProtocol.READY
                && bytes.getInt(last + 1) == PgProtocol.HEADER;
        channel.writeAndFlush(bytes, channel.voidPromise());
    }

    @Override
    public boolean isWritable() {
        return channel.isWritable();
    }

    @Override
    public void setReading(boolean reading) {
        this.reading = reading;
        passHeldLater();
    }

    @Override
    public void onFailed(RelayError reason) {
        if (!ended) {
            ByteBuf out = channel.alloc().ioBuffer();
            PgErrors.write(out, PgErrors.FATAL, reason);
            closeAfter(out);
        }
    }

    @Override
    public void onClosed() {
        if (!ended) {
            closeAfter(channel.alloc().ioBuffer(0));
        }
    }

    @Override
    public void cancel() {
        if (!ended) {
            link.cancel();
        }
    }

    @Override
    public void disconnect(RelayError reason) {
        if (lastSentReady || key.client().activity() != Client.Activity.ACTIVE) {
            onFailed(reason);
        } else {
            // The output may have stopped inside a message, where an error would be read as data.
            channel.close();
        }
    }

    /** Takes over input that the link is not ready for. */
    void hold(ByteBuf bytes) {
        if (ended || !bytes.isReadable()) {
            bytes.release();
            return;
        }
        held.add(bytes);
        heldBytes += bytes.capacity();
        if (heldBytes >= READ_AHEAD_BYTES) {
            channel.config().setAutoRead(false);
        }
    }

    private void passHeldLater() {
        if (started && reading && heldBytes > 0) {
            channel.eventLoop().execute(this::passHeld);
        }
    }

    private void passHeld() {
        try {
            while (reading && !held.isEmpty()) {
                ByteBuf bytes = held.remove();
                heldBytes -= bytes.capacity();
                link.receive(bytes);
            }
            channel.config().setAutoRead(heldBytes < READ_AHEAD_BYTES);
        } catch (RuntimeException failure) {
            channel.pipeline().fireExceptionCaught(failure);
        }
    }

    private void closeAfter(ByteBuf last) {
        end();
        channel.writeAndFlush(last).addListener(ChannelFutureListener.CLOSE);
        if (channel.isOpen()) {
            Future<?> limit = channel.eventLoop().schedule(() -> channel.close(), FAREWELL_SECONDS, TimeUnit.SECONDS);
            channel.closeFuture().addListener(closed -> limit.cancel(false));
        }
    }

    private void end() {
        if (!ended) {
            ended = true;
            held.forEach(ByteBuf::release);
            held.clear();
            heldBytes = 0;
            CancelKeys.withdraw(key);
            instance.leave(key.client());
            link.close();
        }
    }
}
