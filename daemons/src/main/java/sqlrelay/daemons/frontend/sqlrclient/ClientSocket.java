package sqlrelay.daemons.frontend.sqlrclient;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.client.protocol.Command;
import sqlrelay.daemons.auth.Addresses;

/** One client's socket: messages in, bytes out, and back-pressure in both directions. */
final class ClientSocket extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(ClientSocket.class);

    /** How far it reads ahead of a running request, so as to see a CANCEL or the client's going. */
    private static final int READ_AHEAD_BYTES = 256 * 1024;

    private static final int LINGER_SECONDS = 2;

    /** Whoever talks to the client now. */
    interface Peer {
        /** A message may have arrived, or the client has read what was sent. */
        void onReady();

        void onClosed();
    }

    private record Queued(Message message, int bytes) {}

    private final Channel channel;
    private final MessageDecoder decoder = new MessageDecoder();
    private final ArrayDeque<Queued> queued = new ArrayDeque<>(2);
    /** The first of the queued messages, while they are being looked at. */
    private final ArrayDeque<Queued> seen = new ArrayDeque<>(0);

    private int queuedBytes;
    private ByteBuf input = Unpooled.EMPTY_BUFFER;
    private @Nullable ByteBuf output;
    private @Nullable Peer peer;
    private boolean starved = true;
    private boolean reading = true;
    private boolean closing;

    ClientSocket(Channel channel) {
        this.channel = channel;
    }

    Channel channel() {
        return channel;
    }

    MessageDecoder decoder() {
        return decoder;
    }

    void handTo(Peer next) {
        peer = next;
    }

    /** The next request, or null if it has not arrived whole. */
    @Nullable
    Message next() {
        forgetSeen();
        Queued early = queued.poll();
        queuedBytes -= early == null ? 0 : early.bytes();
        Message message = early == null ? decoder.decode(input) : early.message();
        starved = message == null;
        settle();
        return message;
    }

    /** The next request's command, if it has begun to arrive, without taking it. */
    @Nullable
    Command peekCommand() {
        return decoder.peekCommand(input);
    }

    /** Shows the next request that it has not shown since {@link #next}, if that is a REEXECUTE and is all here. */
    Message.@Nullable Query peekReexecute() {
        if (queued.isEmpty() && queuedBytes < READ_AHEAD_BYTES && peekCommand() == Command.REEXECUTE) {
            readAhead();
        }
        Queued first = queued.peek();
        if (first != null && first.message() instanceof Message.Query query && query.sql() == null) {
            seen.add(queued.remove());
            return query;
        }
        return null;
    }

    /** Reads ahead of the running request, and tells whether a CANCEL was waiting there. */
    boolean takeCancel() {
        boolean found = false;
        while (queuedBytes < READ_AHEAD_BYTES && !endsWhatCanBeRead(queued.peekLast())) {
            Message message = readAhead();
            if (message == null) {
                break;
            }
            found |= message.command() == Command.CANCEL;
        }
        settle();
        return found;
    }

    /** Where replies are written. Ask again after each {@link #flush}. */
    ByteBuf out() {
        if (output == null) {
            output = closing ? Unpooled.buffer() : channel.alloc().ioBuffer();
        }
        return output;
    }

    void flush() {
        ByteBuf written = output;
        output = null;
        if (written == null) {
            return;
        }
        if (written.isReadable() && !closing) {
            channel.writeAndFlush(written, channel.voidPromise());
        } else {
            written.release();
        }
    }

    /** Sends what was written and closes. Closing on unread input could reset the connection, and lose the reply. */
    void closeAfterReply() {
        if (closing) {
            return;
        }
        flush();
        stop();
        channel.config().setAutoRead(true);
        Future<?> linger = channel.eventLoop().schedule(() -> channel.close(), LINGER_SECONDS, TimeUnit.SECONDS);
        channel.closeFuture().addListener(closed -> linger.cancel(false));
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> ((DuplexChannel) channel).shutdownOutput());
    }

    void close() {
        flush();
        stop();
        channel.close();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (closing) {
            bytes.release();
            return;
        }
        // More follows a full buffer, and a batch that is seen whole takes one round trip to the database.
        boolean mayGoOn = !bytes.isWritable() && input.readableBytes() < READ_AHEAD_BYTES;
        append(bytes);
        if (mayGoOn) {
            channel.eventLoop().execute(this::ready);
        } else {
            ready();
        }
        settle();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.isWritable()) {
            // Netty also reports this from within a flush.
            channel.eventLoop().execute(this::ready);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        Peer last = peer;
        stop();
        if (last != null) {
            last.onClosed();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException || cause.getCause() instanceof IOException) {
            LOG.debug("{}: connection failed: {}", Addresses.describe(channel), cause.toString());
        } else {
            LOG.error("{}: connection failed", Addresses.describe(channel), cause);
        }
        channel.close();
    }

    private void ready() {
        if (peer != null) {
            peer.onReady();
        }
    }

    /** Decodes a message, and queues it unless it is a CANCEL. */
    private @Nullable Message readAhead() {
        int before = input.readableBytes();
        Message message = decoder.decode(input);
        if (message != null && message.command() != Command.CANCEL) {
            queued.add(new Queued(message, before - input.readableBytes()));
            queuedBytes += before - input.readableBytes();
        }
        return message;
    }

    private void forgetSeen() {
        while (!seen.isEmpty()) {
            queued.addFirst(seen.removeLast());
        }
    }

    /** What follows a NEXT_RESULT depends on its reply. */
    private static boolean endsWhatCanBeRead(@Nullable Queued last) {
        return last != null
                && (last.message() instanceof Message.Malformed
                        || last.message().command() == Command.NEXT_RESULT);
    }

    private void append(ByteBuf bytes) {
        if (!input.isReadable()) {
            input.release();
            input = bytes;
            return;
        }
        if (input.writableBytes() < bytes.readableBytes() || input.refCnt() > 1) {
            long size = (long) input.readableBytes() + bytes.readableBytes();
            ByteBuf larger = channel.alloc().buffer((int) Math.max(size, Math.min(2 * size, Limits.REQUEST_BYTES)));
            larger.writeBytes(input);
            input.release();
            input = larger;
        }
        input.writeBytes(bytes);
        bytes.release();
    }

    private void settle() {
        if (!input.isReadable()) {
            input.release();
            input = Unpooled.EMPTY_BUFFER;
        }
        boolean wanted = starved || input.readableBytes() < READ_AHEAD_BYTES;
        if (wanted != reading && !closing) {
            reading = wanted;
            channel.config().setAutoRead(wanted);
        }
    }

    private void stop() {
        closing = true;
        peer = null;
        queued.clear();
        seen.clear();
        input.release();
        input = Unpooled.EMPTY_BUFFER;
        if (output != null) {
            output.release();
            output = null;
        }
    }
}
