package sqlrelay.daemons.backend.postgres.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.ongres.scram.client.ScramClient;
import com.ongres.scram.common.StringPreparation;
import com.ongres.scram.common.exception.ScramException;
import com.ongres.scram.common.util.TlsServerEndpoint;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslHandler;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgMd5;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.SignsOfLife;
import sqlrelay.daemons.sharing.connect.Dialer;

/** Logs in to a server, and then hands the socket to a {@link PgConnection}. */
public final class PgLogin extends ChannelInboundHandlerAdapter {
    private static final int LONGEST_MESSAGE = 1 << 20;

    private final PgDialer dialer;
    private final Credentials credentials;
    private final Channel channel;
    private final CompletableFuture<PgConnection> result;
    private final PgFramer input = new PgFramer();
    private final Map<String, String> reported = new HashMap<>();
    private @Nullable ScramClient scram;
    private boolean serverProven;
    private @Nullable BackendKey key;

    private PgLogin(PgDialer dialer, Credentials credentials, Channel channel, CompletableFuture<PgConnection> result) {
        this.dialer = dialer;
        this.credentials = credentials;
        this.channel = channel;
        this.result = result;
    }

    /** Connects as this login, or as the connect string's if it is null. */
    public static CompletableFuture<PgConnection> connect(
            PgEndpoint endpoint, SignsOfLife signs, @Nullable Credentials login, EventLoop loop) {
        CompletableFuture<PgConnection> result = new CompletableFuture<>();
        PgDialer dialer = new PgDialer(endpoint, signs);
        Credentials credentials = endpoint.credentials(login);
        dialer.dial(loop, result)
                .thenAccept(channel -> new PgLogin(dialer, credentials, channel, result)
                        .begin(endpoint.startupParameters(credentials.user())))
                .exceptionally(failure -> {
                    result.completeExceptionally(dialer.unreachable(failure));
                    return null;
                });
        return result;
    }

    private void begin(Map<String, String> parameters) {
        channel.pipeline().addLast(this);
        ByteBuf out = channel.alloc().buffer().writeInt(0).writeInt(PgProtocol.VERSION_3);
        parameters.forEach((name, value) -> {
            PgWriter.string(out, name);
            PgWriter.string(out, Utf8View.of(value));
        });
        PgWriter.end(out.writeByte(0), 0);
        channel.writeAndFlush(out);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes)
            throws ScramException, GeneralSecurityException, SSLPeerUnverifiedException {
        input.add((ByteBuf) bytes);
        while (!result.isDone() && input.hasHeader()) {
            if (input.size() > LONGEST_MESSAGE) {
                throw dialer.unreachable("it does not speak PostgreSQL's protocol");
            }
            if (!input.hasMessage()) {
                return;
            }
            PgReader message = new PgReader(input.bytes());
            switch (input.type()) {
                case PgProtocol.AUTHENTICATION -> authenticate(message);
                case PgProtocol.PARAMETER_STATUS -> reported.put(message.string(), message.string());
                case PgProtocol.BACKEND_KEY -> key = new BackendKey(dialer, message.int32(), message.int32());
                case PgProtocol.ERROR -> throw refusal(PgErrors.read(input.bytes()));
                case PgProtocol.READY -> {
                    PgConnection connection = new PgConnection(channel, requireNonNull(key), reported);
                    context.pipeline().remove(this);
                    result.complete(connection);
                    return;
                }
                default -> {}
            }
            input.skip();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        result.completeExceptionally(dialer.unreachable("the server closed the connection during login"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        result.completeExceptionally(dialer.unreachable(failure));
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        input.release();
    }

    private void authenticate(PgReader message)
            throws ScramException, GeneralSecurityException, SSLPeerUnverifiedException {
        int method = message.int32();
        switch (method) {
            case PgProtocol.AUTH_OK -> {
                if (scram != null && !serverProven) {
                    throw dialer.unreachable("the server did not prove that it knows the password");
                }
            }
            case PgProtocol.AUTH_CLEARTEXT -> answer(out -> PgWriter.string(out, Utf8View.of(password())));
            case PgProtocol.AUTH_MD5 -> {
                String response = PgMd5.response(
                        PgMd5.stored(credentials.user(), password()),
                        message.bytes(4).getBytes(ISO_8859_1));
                answer(out -> PgWriter.string(out, response));
            }
            case PgProtocol.AUTH_SASL -> beginScram(message);
            case PgProtocol.AUTH_SASL_CONTINUE -> {
                ScramClient exchange = requireNonNull(scram);
                exchange.serverFirstMessage(message.bytes(message.remaining()));
                CompletableFuture.supplyAsync(
                                () -> exchange.clientFinalMessage().toString(), Dialer.BLOCKING)
                        .thenAcceptAsync(proof -> answer(out -> PgWriter.bytes(out, proof)), channel.eventLoop())
                        .exceptionallyAsync(
                                failure -> {
                                    result.completeExceptionally(dialer.unreachable(failure));
                                    return null;
                                },
                                channel.eventLoop());
            }
            case PgProtocol.AUTH_SASL_FINAL -> {
                requireNonNull(scram).serverFinalMessage(message.bytes(message.remaining()));
                serverProven = true;
            }
            default ->
                throw dialer.unreachable("the server asks for login method " + method
                        + "; let pg_hba.conf use scram-sha-256, md5, password, cert or trust");
        }
    }

    private void beginScram(PgReader message) throws GeneralSecurityException, SSLPeerUnverifiedException {
        List<String> mechanisms = new ArrayList<>();
        for (String name = message.string(); !name.isEmpty(); name = message.string()) {
            mechanisms.add(name);
        }
        // PostgreSQL takes the user from the start-up message.
        ScramClient.PasswordBuildStage named =
                ScramClient.builder().advertisedMechanisms(mechanisms).username("*");
        Credentials.ScramKeys keys = credentials.scramKeys();
        ScramClient.FinalBuildStage builder = keys == null
                ? named.password(password().toCharArray()).stringPreparation(StringPreparation.POSTGRESQL_PREPARATION)
                : named.clientAndServerKey(keys.clientKey(), keys.serverKey());
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        if (tls != null) {
            X509Certificate certificate =
                    (X509Certificate) tls.engine().getSession().getPeerCertificates()[0];
            builder.channelBinding(
                    TlsServerEndpoint.TLS_SERVER_END_POINT, TlsServerEndpoint.getChannelBindingHash(certificate));
        }
        ScramClient exchange = builder.build();
        scram = exchange;
        answer(out -> {
            PgWriter.string(out, exchange.getScramMechanism().getName());
            PgWriter.value(out, exchange.clientFirstMessage().toString());
        });
    }

    private String password() {
        if (credentials.password().isEmpty()) {
            throw new RelayError(
                    ErrorKind.LOGIN_REFUSED,
                    "the server asks for the password of \"%s\", and the relay has none".formatted(credentials.user()));
        }
        return credentials.password();
    }

    private void answer(Consumer<ByteBuf> body) {
        ByteBuf out = channel.alloc().buffer();
        int begun = PgWriter.begin(out, PgProtocol.PASSWORD);
        body.accept(out);
        PgWriter.end(out, begun);
        channel.writeAndFlush(out);
    }

    private static RelayError refusal(RelayError error) {
        String state = error.sqlState();
        boolean aboutLogin = state.startsWith("28") || state.equals("42501") || state.equals("3D000");
        return new RelayError(
                        aboutLogin ? ErrorKind.LOGIN_REFUSED : ErrorKind.DATABASE_DOWN,
                        error.getMessage(),
                        error.detail(),
                        error.hint())
                .withCodes(state, 0);
    }
}
