package sqlrelay.daemons.frontend.postgres;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Protocol;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.auth.Addresses;
import sqlrelay.daemons.auth.Login;
import sqlrelay.daemons.auth.ServerTls;
import sqlrelay.daemons.cancel.ClientIds;
import sqlrelay.daemons.cancel.Interruption;
import sqlrelay.daemons.frontend.LoginHandler;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.session.Client;

/**
 * A socket from its first byte until the client has logged in, when a {@link LinkHandler} takes over.
 */
final class StartupHandler extends LoginHandler<PgFramer> {
    /** PostgreSQL's own limit. */
    private static final int MAX_MESSAGE_BYTES = 10_000;

    private static final int CANCEL_KEY_BYTES = 8;
    private static final byte TLS_HANDSHAKE = 0x16;

    private final PgFrontEnd frontEnd;
    private final @Nullable ServerTls tls;
    private final Login.Method preferredMethod;
    private @Nullable SslHandler encryption;
    private boolean isDirectTls;
    private boolean askedForTls;
    private boolean askedForGss;
    private @Nullable StartupMessage startup;
    private @Nullable PasswordExchange exchange;

    StartupHandler(PgFrontEnd frontEnd, PgFrontEnd.Security security, Channel channel) {
        super(channel, new PgFramer());
        this.preferredMethod = security.preferredMethod();
        this.frontEnd = frontEnd;
        // No PostgreSQL client offers TLS on a Unix socket.
        this.tls = channel.localAddress() instanceof InetSocketAddress ? security.tls() : null;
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
    protected boolean readMessage() {
        return exchange == null ? readOpening() : readAnswer();
    }

    @Override
    protected void writeRefusal(ByteBuf out, RelayError reason) {
        PgErrors.write(out, PgErrors.FATAL, reason);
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
        if (key.remaining() != CANCEL_KEY_BYTES) {
            finish();
            channel.close();
            return;
        }
        Interruption request = new Interruption(key.int32(), Interruption.proofOfSecret(key.int32()), false);
        finish();
        // Drivers take the close to mean that the cancel can no longer hit their next statement.
        ClientIds.interrupt(frontEnd.instance().config(), request).whenComplete((found, failure) -> channel.close());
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
        if (verdict != null) {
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
        handOver(new LinkHandler(frontEnd.instance(), links, channel, identity, message));
    }
}
