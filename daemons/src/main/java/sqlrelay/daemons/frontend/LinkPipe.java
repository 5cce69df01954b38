package sqlrelay.daemons.frontend;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link;

/** Pipes a logged-in client's socket to and from its link, with back-pressure both ways and no work per message. */
public abstract class LinkPipe extends ChannelInboundHandlerAdapter implements Link.Peer, Client.Control {
    private static final Logger LOG = LoggerFactory.getLogger(LinkPipe.class);

    /** While the link takes no input, this much is still read, so that the end of the stream is seen. */
    private static final int READ_AHEAD_BYTES = 64 * 1024;

    /** How long the last output may wait for a client that does not read it. */
    private static final long FAREWELL_SECONDS = 10;

    private static final long END_QUERIES_SECONDS = 30;

    protected final Channel channel;
    protected final Client client;
    private final Instance instance;
    private final Queue<ByteBuf> held = new ArrayDeque<>(2);
    private @Nullable Link link;
    private @Nullable EndQueries endQueries;
    private @Nullable Future<?> endQueriesDeadline;
    private int heldBytes;
    private boolean started;
    private boolean awaitsAnswer;
    private boolean reading = true;
    private boolean ended;

    protected LinkPipe(Instance instance, Channel channel, Client.Identity identity) {
        this.instance = instance;
        this.channel = channel;
        this.client = new Client(identity, channel.eventLoop(), this);
    }

    protected abstract void writeFatal(ByteBuf out, RelayError reason);

    /** Whether the output is known to have stopped between messages, although a request is running. */
    protected abstract boolean isOutputWhole();

    /** The client has left. */
    protected abstract void onEnded();

    /** Takes the link that was opened with this as its peer. */
    protected final void attach(Link opened, @Nullable EndQueries atEnd) {
        link = opened;
        endQueries = atEnd;
        try {
            instance.join(client);
        } catch (RelayError refused) {
            opened.close();
            throw refused;
        }
    }

    /** Sends what ends the login, and lets the client's input flow. */
    protected final void start(ByteBuf greeting) {
        started = true;
        send(greeting);
        passHeldLater();
    }

    protected final boolean isStarted() {
        return started;
    }

    /** Whether the client has sent something since it was last sent anything. */
    protected final boolean awaitsAnswer() {
        return awaitsAnswer;
    }

    /** Ends the session but keeps the socket open. It gives what the link had not yet been passed. */
    protected final List<ByteBuf> detach() {
        List<ByteBuf> unread = List.copyOf(held);
        held.clear();
        end();
        channel.config().setAutoRead(true);
        return unread;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (started && reading && heldBytes == 0 && !ended) {
            pass(bytes);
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
                    link().onPeerWritable();
                }
            });
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        interrupt();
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
            LOG.error("client {} is disconnected after an internal error", client.id(), cause);
        }
        onFailed(error);
    }

    @Override
    public void send(ByteBuf bytes) {
        awaitsAnswer = false;
        if (ended) {
            bytes.release();
        } else {
            channel.writeAndFlush(bytes, channel.voidPromise());
        }
    }

    @Override
    public boolean isWritable() {
        return ended || channel.isWritable();
    }

    @Override
    public void setReading(boolean reading) {
        this.reading = reading;
        passHeldLater();
    }

    @Override
    public void onFailed(RelayError reason) {
        if (!ended) {
            closeWith(reason);
        }
        stopEndQueries();
    }

    @Override
    public void onClosed() {
        if (!ended) {
            closeAfter(channel.alloc().ioBuffer(0));
        }
        stopEndQueries();
    }

    @Override
    public void cancel() {
        if (!ended) {
            link().cancel();
        }
    }

    @Override
    public void disconnect(RelayError reason) {
        if (ended) {
            return;
        }
        if (isOutputWhole() || client.activity() != Client.Activity.ACTIVE) {
            interrupt();
            closeWith(reason);
        } else {
            // The output may have stopped inside a message, where an error would be read as data.
            channel.close();
        }
    }

    /** Takes over input that the link is not ready for. */
    public final void hold(ByteBuf bytes) {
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
                pass(bytes);
            }
            channel.config().setAutoRead(heldBytes < READ_AHEAD_BYTES);
        } catch (RuntimeException failure) {
            channel.pipeline().fireExceptionCaught(failure);
        }
    }

    /** The client goes without a goodbye. Its end queries run all the same, if they can be told from its own input. */
    private void interrupt() {
        if (started && !ended && endQueries != null && endQueries.isBetweenMessages()) {
            link().cancel();
            runEndQueries(endQueries);
        }
    }

    private void closeWith(RelayError reason) {
        ByteBuf out = channel.alloc().ioBuffer();
        writeFatal(out, reason);
        closeAfter(out);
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
            onEnded();
            instance.leave(client);
            if (endQueriesDeadline == null) {
                link().close();
            }
        }
    }

    private void pass(ByteBuf bytes) {
        awaitsAnswer = true;
        int goodbye = endQueries == null ? -1 : endQueries.findGoodbye(bytes);
        link().receive(goodbye < 0 ? bytes : bytes.writerIndex(goodbye));
        if (goodbye >= 0 && endQueries != null && !ended) {
            runEndQueries(endQueries);
            closeAfter(channel.alloc().ioBuffer(0));
        }
    }

    /** The link outlives the client, until it has answered them. */
    private void runEndQueries(EndQueries queries) {
        endQueriesDeadline = channel.eventLoop().schedule(this::stopEndQueries, END_QUERIES_SECONDS, TimeUnit.SECONDS);
        channel.eventLoop().execute(() -> {
            if (endQueriesDeadline != null) {
                ByteBuf out = channel.alloc().ioBuffer();
                queries.write(out);
                link().onPeerWritable();
                link().receive(out);
            }
        });
    }

    private void stopEndQueries() {
        if (endQueriesDeadline != null) {
            endQueriesDeadline.cancel(false);
            endQueriesDeadline = null;
            link().close();
        }
    }

    protected final Link link() {
        return requireNonNull(link);
    }
}
