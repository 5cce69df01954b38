package sqlrelay.daemons.frontend;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.auth.Addresses;
import sqlrelay.daemons.auth.Authenticator;
import sqlrelay.daemons.net.Framer;

/** A socket until its client has logged in: the limits on time and size, and the waits for the authenticator. */
public abstract class LoginHandler<F extends Framer> extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(LoginHandler.class);
    private static final int MAX_UNREAD_BYTES = 128 * 1024;

    private enum State {
        READING,
        CHECKING,
        DONE
    }

    protected final Channel channel;
    protected final F input;
    private final Future<?> deadline;
    private State state = State.READING;

    protected LoginHandler(Channel channel, F input) {
        this.channel = channel;
        this.input = input;
        this.deadline = channel.eventLoop()
                .schedule(this::onDeadline, Authenticator.LOGIN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Acts on the next message. False means that it is not all here. */
    protected abstract boolean readMessage();

    protected abstract void writeRefusal(ByteBuf out, RelayError reason);

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (state == State.DONE) {
            bytes.release();
            return;
        }
        input.add(bytes);
        guarded(this::readMessages);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        finish();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        LOG.debug("{}: connection failed before login: {}", Addresses.describe(channel), cause.toString());
        finish();
        channel.close();
    }

    /** The client is in: the pipe takes the socket over, with what has not been read. */
    protected final void handOver(LinkPipe pipe) {
        pipe.hold(input.bytes().retain());
        finish();
        channel.pipeline().replace(this, null, pipe);
    }

    private void readMessages() {
        boolean progress = true;
        while (progress && state == State.READING) {
            progress = readMessage();
        }
        input.trim();
        if (input.bytes().readableBytes() > MAX_UNREAD_BYTES) {
            throw violation("too much data was sent before the login was accepted");
        }
    }

    /** Goes on in a task of its own, so that a step never runs inside another. */
    protected final <T> void await(CompletableFuture<T> future, Consumer<T> next) {
        state = State.CHECKING;
        future.whenCompleteAsync(
                (result, failure) -> {
                    if (state == State.DONE) {
                        return;
                    }
                    guarded(() -> {
                        if (failure != null) {
                            throw RelayError.from(failure);
                        }
                        state = State.READING;
                        next.accept(result);
                        readMessages();
                    });
                },
                channel.eventLoop());
    }

    private void guarded(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException failure) {
            refuse(RelayError.from(failure));
        }
    }

    protected final void send(Consumer<ByteBuf> writer) {
        ByteBuf out = channel.alloc().ioBuffer();
        try {
            writer.accept(out);
            if (out.isReadable()) {
                channel.writeAndFlush(out.retain(), channel.voidPromise());
            }
        } finally {
            out.release();
        }
    }

    private void onDeadline() {
        refuse(new RelayError(
                ErrorKind.CANCELLED,
                "the login was not completed within %d s".formatted(Authenticator.LOGIN_TIMEOUT.toSeconds())));
        channel.close();
    }

    protected final void refuse(RelayError reason) {
        if (reason.kind() == ErrorKind.INTERNAL) {
            LOG.error("{}: login failed", Addresses.describe(channel), reason);
        }
        finish();
        ByteBuf out = channel.alloc().ioBuffer();
        writeRefusal(out, reason);
        channel.writeAndFlush(out).addListener(ChannelFutureListener.CLOSE);
    }

    protected final void finish() {
        state = State.DONE;
        deadline.cancel(false);
        input.release();
    }

    protected static RelayError violation(String message) {
        return new RelayError(ErrorKind.PROTOCOL_VIOLATION, message);
    }
}
