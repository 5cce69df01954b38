package sqlrelay.daemons.backend.postgres.connection;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.File;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Set;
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
import sqlrelay.daemons.pgwire.PgProtocol;

/** Opens sockets to one server, with TLS as {@code sslmode} asks. */
final class PgDialer {
    /** For name look-ups, key files and password hashing, which must stay off the event loops. */
    static final Executor BLOCKING = Executors.newCachedThreadPool(new DefaultThreadFactory("relay-connect", true));

    private static final Set<String> PLAIN_MODES = Set.of("disable", "allow");

    private final PgEndpoint endpoint;
    private final String sslMode;
    private @Nullable SocketAddress address;
    private @Nullable SslContext tls;

    PgDialer(PgEndpoint endpoint) {
        this.endpoint = endpoint;
        this.sslMode = endpoint.isUnixSocket() ? "disable" : endpoint.value("sslmode", "prefer");
    }

    /**
     * A socket that is ready for a first message. Every call reaches the same address, as a cancel request must. The
     * socket is closed after the connect timeout unless {@code done} has completed by then.
     */
    CompletableFuture<Channel> dial(EventLoop loop, CompletableFuture<?> done) {
        CompletableFuture<Channel> dialled = new CompletableFuture<>();
        CompletableFuture.supplyAsync(this::address, BLOCKING)
                .thenAcceptAsync(target -> connect(loop, target, dialled, done), loop)
                .exceptionallyAsync(
                        failure -> {
                            dialled.completeExceptionally(unreachable(failure));
                            return null;
                        },
                        loop);
        return dialled;
    }

    RelayError unreachable(Throwable failure) {
        Throwable cause = failure;
        while (!(cause instanceof RelayError) && cause.getCause() != null) {
            cause = cause.getCause();
        }
        return cause instanceof RelayError error ? error : unreachable(String.valueOf(cause.getMessage()));
    }

    RelayError unreachable(String reason) {
        return new RelayError(ErrorKind.DATABASE_DOWN, endpoint + ": " + reason);
    }

    private void connect(
            EventLoop loop, SocketAddress target, CompletableFuture<Channel> dialled, CompletableFuture<?> done) {
        ChannelFuture connecting = Transport.client(loop, target)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
                .handler(new TlsRequest(dialled))
                .connect();
        connecting.addListener(attempt -> {
            if (!attempt.isSuccess()) {
                dialled.completeExceptionally(unreachable(attempt.cause()));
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
            String authorities = endpoint.value("sslrootcert", "");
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
            try {
                tls = builder.build();
            } catch (SSLException failure) {
                throw new CompletionException(failure);
            }
        }
        return tls;
    }

    /** Asks for TLS, and leaves the pipeline once the socket is ready. */
    private final class TlsRequest extends SimpleChannelInboundHandler<ByteBuf> {
        private final CompletableFuture<Channel> dialled;
        private boolean answered;

        TlsRequest(CompletableFuture<Channel> dialled) {
            this.dialled = dialled;
        }

        @Override
        public void channelActive(ChannelHandlerContext context) {
            if (PLAIN_MODES.contains(sslMode)) {
                finish(context);
            } else {
                context.writeAndFlush(context.alloc().buffer(8).writeInt(8).writeInt(PgProtocol.SSL_REQUEST));
            }
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf answer) {
            // Bytes behind the answer were not protected by TLS, so they must not be believed.
            byte verdict = answer.readableBytes() == 1 && !answered ? answer.readByte() : 0;
            answered = true;
            if (verdict == 'S') {
                CompletableFuture.supplyAsync(PgDialer.this::tls, BLOCKING)
                        .thenAcceptAsync(built -> startTls(context, built), context.executor())
                        .exceptionallyAsync(
                                failure -> {
                                    exceptionCaught(context, failure);
                                    return null;
                                },
                                context.executor());
            } else if (verdict == 'N' && sslMode.equals("prefer")) {
                finish(context);
            } else {
                throw unreachable(
                        verdict == 'N'
                                ? "the server offers no TLS, but sslmode is " + sslMode
                                : "it refused the connection, or is not PostgreSQL");
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            dialled.completeExceptionally(unreachable("the server closed the connection"));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            dialled.completeExceptionally(unreachable(failure));
            context.close();
        }

        private void startTls(ChannelHandlerContext context, SslContext built) {
            SslHandler handler = built.newHandler(context.alloc(), endpoint.host(), endpoint.port());
            context.pipeline().addFirst(handler);
            handler.handshakeFuture().addListener(handshake -> {
                if (handshake.isSuccess()) {
                    finish(context);
                } else {
                    exceptionCaught(context, handshake.cause());
                }
            });
        }

        private void finish(ChannelHandlerContext context) {
            context.pipeline().remove(this);
            dialled.complete(context.channel());
        }
    }
}
