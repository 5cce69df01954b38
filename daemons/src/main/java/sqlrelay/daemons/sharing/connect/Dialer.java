package sqlrelay.daemons.sharing.connect;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.File;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pool.SignsOfLife;

/** Opens sockets to one server, with TLS as {@code sslmode} asks. */
public class Dialer {
    /** For name look-ups, key files and password hashing, which must stay off the event loops. */
    public static final Executor BLOCKING =
            Executors.newCachedThreadPool(new DefaultThreadFactory("relay-connect", true));

    private final Endpoint endpoint;
    private final SignsOfLife signs;
    private @Nullable SocketAddress address;
    private @Nullable SslContext tls;

    public Dialer(Endpoint endpoint, SignsOfLife signs) {
        this.endpoint = endpoint;
        this.signs = signs;
    }

    /**
     * Connects a socket that starts with this handler. Every call reaches the same address, as a cancel request must.
     * {@code done} fails if there is no connection, or if it has not completed within the connect timeout; the socket
     * is closed whenever it fails.
     */
    public final void dial(EventLoop loop, ChannelHandler handler, CompletableFuture<?> done) {
        CompletableFuture.supplyAsync(this::address, BLOCKING)
                .thenAcceptAsync(target -> connect(loop, target, handler, done), loop)
                .exceptionallyAsync(
                        failure -> {
                            done.completeExceptionally(unreachable(failure));
                            return null;
                        },
                        loop);
    }

    /** Starts TLS on a socket whose server is ready for it. The future completes on the socket's loop. */
    public final CompletableFuture<Void> startTls(Channel channel) {
        CompletableFuture<Void> secured = new CompletableFuture<>();
        CompletableFuture.supplyAsync(this::tls, BLOCKING)
                .whenCompleteAsync(
                        (built, failure) -> {
                            if (failure != null) {
                                secured.completeExceptionally(failure);
                                return;
                            }
                            SslHandler handler = built.newHandler(channel.alloc(), endpoint.host(), endpoint.port());
                            channel.pipeline().addFirst(handler);
                            handler.handshakeFuture().addListener(handshake -> {
                                if (handshake.isSuccess()) {
                                    secured.complete(null);
                                } else {
                                    secured.completeExceptionally(handshake.cause());
                                }
                            });
                        },
                        channel.eventLoop());
        return secured;
    }

    public final RelayError unreachable(Throwable failure) {
        Throwable cause = failure;
        while (!(cause instanceof RelayError) && cause.getCause() != null) {
            cause = cause.getCause();
        }
        // Netty's native transport puts its system call and error number before the reason.
        String reason = String.valueOf(cause.getMessage()).replaceFirst("^\\w+\\(\\.\\.\\) failed[^:]*: ", "");
        return cause instanceof RelayError error ? error : unreachable(reason);
    }

    public final RelayError unreachable(String reason) {
        return new RelayError(ErrorKind.DATABASE_DOWN, endpoint + ": " + reason);
    }

    private void connect(EventLoop loop, SocketAddress target, ChannelHandler handler, CompletableFuture<?> done) {
        ChannelFuture connecting = Transport.client(loop, target)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
                .handler(new Listening(handler))
                .connect();
        connecting.addListener(attempt -> {
            if (!attempt.isSuccess()) {
                done.completeExceptionally(unreachable(attempt.cause()));
            }
        });
        long limit = endpoint.connectTimeout().toSeconds();
        var timer = loop.schedule(
                () -> done.completeExceptionally(unreachable("no answer within " + limit + " s")),
                limit,
                TimeUnit.SECONDS);
        done.whenComplete((result, failure) -> {
            timer.cancel(false);
            if (failure != null) {
                connecting.channel().close();
            }
        });
    }

    private synchronized SocketAddress address() {
        if (address == null) {
            address = endpoint.resolve();
        }
        if (address instanceof InetSocketAddress inet && inet.isUnresolved()) {
            throw unreachable("unknown host");
        }
        return address;
    }

    private synchronized SslContext tls() {
        if (tls == null) {
            String authorities = endpoint.authorities();
            String sslMode = endpoint.sslMode();
            SslContextBuilder builder = SslContextBuilder.forClient()
                    .endpointIdentificationAlgorithm(sslMode.equals("verify-full") ? "HTTPS" : null);
            if (!authorities.isEmpty()) {
                builder.trustManager(new File(authorities));
            } else if (!sslMode.startsWith("verify")) {
                builder.trustManager(InsecureTrustManagerFactory.INSTANCE); // As in libpq, these modes only encrypt.
            }
            String certificate = endpoint.value("sslcert", "");
            if (!certificate.isEmpty()) {
                builder.keyManager(new File(certificate), new File(endpoint.value("sslkey", certificate)));
            }
            String versions = endpoint.value("tlsversion", "");
            if (!versions.isEmpty()) {
                builder.protocols(versions.split("[,; ]+"));
            }
            try {
                tls = builder.build();
            } catch (SSLException failure) {
                throw new CompletionException(failure);
            }
        }
        return tls;
    }

    /** Stays in front of whatever speaks on the socket, and notes that the server is there. */
    private final class Listening extends ChannelInboundHandlerAdapter {
        private final ChannelHandler first;

        Listening(ChannelHandler first) {
            this.first = first;
        }

        @Override
        public void handlerAdded(ChannelHandlerContext context) {
            context.pipeline().addLast(first);
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            signs.onHeard();
            context.fireChannelRead(bytes);
        }
    }
}
