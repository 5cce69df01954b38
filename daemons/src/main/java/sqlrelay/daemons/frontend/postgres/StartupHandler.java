package sqlrelay.daemons.frontend.postgres;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.Protocol;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.auth.Addresses;
import sqlrelay.daemons.auth.Authenticator;
import sqlrelay.daemons.auth.Login;
import sqlrelay.daemons.auth.ServerTls;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.session.Client;

/**
 * A socket from its first byte until the client has logged in, when a {@link LinkHandler} takes over.
 *
 * <pre>
 * OPENING --StartupMessage--> CHECKING <--password message--> ASKING
 *  |  ^ SSLRequest, GSSENCRequest  \--accepted or refused--> DONE
 *  \--CancelRequest--> DONE
 * </pre>
 */
final class StartupHandler extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(StartupHandler.class);

    /** PostgreSQL's own limit. */
    private static final int MAX_MESSAGE_BYTES = 10_000;

    private static final int MAX_UNREAD_BYTES = 128 * 1024;
    private static final int CANCEL_KEY_BYTES = 8;
    private static final byte TLS_HANDSHAKE = 0x16;

    private enum State {
        OPENING,
        CHECKING,
        ASKING,
        DONE
    }

    private final PgFrontEnd frontEnd;
    private final Channel channel;
    private final @Nullable ServerTls tls;
    private final Login.Method preferredMethod;
    private final PgFramer input = new PgFramer();
    private final Future<?> deadline;
    private State state = State.OPENING;
    private @Nullable SslHandler encryption;
    private boolean isDirectTls;
    private boolean askedForTls;
    private boolean askedForGss;
    private @Nullable StartupMessage startup;
    private @Nullable PasswordExchange exchange;

    StartupHandler(PgFrontEnd frontEnd, PgFrontEnd.Security security, Channel channel) {
        this.preferredMethod = security.preferredMethod();
        this.frontEnd = frontEnd;
        this.channel = channel;
        // No PostgreSQL client offers TLS on a Unix socket.
        this.tls = channel.localAddress() instanceof InetSocketAddress ? security.tls() : null;
        this.deadline = channel.eventLoop()
                .schedule(this::onDeadline, Authenticator.LOGIN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    }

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
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        // Without ALPN, a connection that was meant for another protocol could be steered here.
        if (event instanceof SslHandshakeCompletionEvent
                && isDirectTls
                && !Protocol.POSTGRESQL
                        .toString()
                        .equals(Objects.requireNonNull(encryption).applicationProtocol())) {
            refuse(violation("a direct TLS connection must negotiate ALPN protocol \"postgresql\""));
        }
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

    private void readMessages() {
        boolean progress = true;
        while (progress) {
            progress = switch (state) {
                case OPENING -> readOpening();
                case ASKING -> readAnswer();
                case CHECKING, DONE -> false;
            };
        }
        input.trim();
        if (input.bytes().readableBytes() > MAX_UNREAD_BYTES) {
            throw violation("too much data was sent before the login was accepted");
        }
    }

    private boolean readOpening() {
        ByteBuf bytes = input.bytes();
        if (bytes.isReadable() && input.type() == TLS_HANDSHAKE && tls != null && encryption == null && !askedForGss) {
            isDirectTls = true;
            askedForTls = true;
            ByteBuf hello = bytes.readBytes(bytes.readableBytes());
            encrypt(tls);
            channel.pipeline().fireChannelRead(hello);
            return false;
        }
        if (bytes.readableBytes() < Integer.BYTES) {
            return false;
        }
        int start = bytes.readerIndex();
        int length = bytes.getInt(start);
        if (length < 2 * Integer.BYTES || length > MAX_MESSAGE_BYTES) {
            throw new RelayError(
                    ErrorKind.PROTOCOL_VIOLATION,
                    "invalid length of startup packet",
                    "",
                    "This port speaks PostgreSQL's protocol.");
        }
        if (bytes.readableBytes() < length) {
            return false;
        }
        PgReader reader = new PgReader(bytes, start + Integer.BYTES, start + length);
        bytes.skipBytes(length);
        int code = reader.int32();
        if (code == PgProtocol.CANCEL_REQUEST) {
            onCancelRequest(reader);
        } else if (code == PgProtocol.SSL_REQUEST && !askedForTls) {
            onTlsRequest();
        } else if (code == PgProtocol.GSS_REQUEST && !askedForGss && encryption == null) {
            askedForGss = true;
            send(out -> out.writeByte('N'));
        } else {
            onStartup(StartupMessage.read(code, reader));
        }
        return true;
    }

    private void onCancelRequest(PgReader key) {
        Client target = key.remaining() == CANCEL_KEY_BYTES ? CancelKeys.find(key.int32(), key.int32()) : null;
        finish();
        if (target == null) {
            channel.close();
        } else {
            // Drivers take the close to mean that the cancel can no longer hit their next statement.
            target.cancel();
            target.loop().execute(channel::close);
        }
    }

    private void onTlsRequest() {
        askedForTls = true;
        if (tls != null && input.bytes().isReadable()) {
            throw violation("received unencrypted data after SSL request");
        }
        send(out -> out.writeByte(tls == null ? 'N' : 'S'));
        if (tls != null) {
            encrypt(tls);
        }
    }

    private void encrypt(ServerTls server) {
        encryption = server.newHandler(channel.alloc());
        channel.pipeline().addFirst(encryption);
    }

    private void onStartup(StartupMessage message) {
        if (tls != null && encryption == null) {
            throw new RelayError(
                    ErrorKind.ACCESS_DENIED, "this listener accepts only TLS", "", "Connect with sslmode=verify-full.");
        }
        startup = message;
        await(
                frontEnd.instance().authenticator().begin(channel, Protocol.POSTGRESQL, message.user()),
                login -> ask(message, login));
    }

    private void ask(StartupMessage message, Login login) {
        PasswordExchange started = new PasswordExchange(
                login,
                preferredMethod,
                tls == null ? null : tls.channelBinding(),
                encryption != null || Addresses.isLocal(channel));
        exchange = started;
        send(out -> {
            message.negotiate(out);
            awaitVerdict(started.start(out));
        });
    }

    private boolean readAnswer() {
        if (input.hasHeader() && (input.type() != PgProtocol.PASSWORD || input.size() > MAX_MESSAGE_BYTES)) {
            throw violation("expected a password message of at most " + MAX_MESSAGE_BYTES + " bytes");
        }
        if (!input.hasMessage()) {
            return false;
        }
        PgReader answer = new PgReader(input.bytes());
        input.skip();
        send(out -> awaitVerdict(Objects.requireNonNull(exchange).onAnswer(answer, out)));
        return true;
    }

    private void awaitVerdict(@Nullable CompletableFuture<Client.Identity> verdict) {
        if (verdict == null) {
            state = State.ASKING;
        } else {
            await(verdict, this::admit);
        }
    }

    private void admit(Client.Identity identity) {
        StartupMessage message = Objects.requireNonNull(startup);
        // Left unflushed, so that it travels with the rest of the greeting.
        ByteBuf accepted = channel.alloc().ioBuffer();
        Objects.requireNonNull(exchange).accept(accepted);
        channel.write(accepted, channel.voidPromise());
        PgLink.Source links = frontEnd.linksTo(message.database());
        LinkHandler handler = new LinkHandler(frontEnd.instance(), links, channel, identity, message);
        handler.hold(input.bytes().retain());
        finish();
        channel.pipeline().replace(this, null, handler);
    }

    /** Goes on in a task of its own, so that a step never runs inside another. */
    private <T> void await(CompletableFuture<T> future, Consumer<T> next) {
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

    private void send(Consumer<ByteBuf> writer) {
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

    private void refuse(RelayError reason) {
        if (reason.kind() == ErrorKind.INTERNAL) {
            LOG.error("{}: login failed", Addresses.describe(channel), reason);
        }
        finish();
        ByteBuf out = channel.alloc().ioBuffer();
        PgErrors.write(out, PgErrors.FATAL, reason);
        channel.writeAndFlush(out).addListener(ChannelFutureListener.CLOSE);
    }

    private void finish() {
        state = State.DONE;
        deadline.cancel(false);
        input.release();
    }

    private static RelayError violation(String message) {
        return new RelayError(ErrorKind.PROTOCOL_VIOLATION, message);
    }
}
