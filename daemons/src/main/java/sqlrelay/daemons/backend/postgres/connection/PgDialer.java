package sqlrelay.daemons.backend.postgres.connection;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pool.SignsOfLife;
import sqlrelay.daemons.sharing.connect.Dialer;

/** Opens sockets to one PostgreSQL server, and asks it for TLS as {@code sslmode} says. */
final class PgDialer extends Dialer {
    private static final Set<String> PLAIN_MODES = Set.of("disable", "allow");

    private final String sslMode;

    PgDialer(PgEndpoint endpoint, SignsOfLife signs) {
        super(endpoint, signs);
        this.sslMode = endpoint.sslMode();
    }

    /** A socket that is ready for a first message. It is closed after the connect timeout unless {@code done} is. */
    CompletableFuture<Channel> dial(EventLoop loop, CompletableFuture<?> done) {
        CompletableFuture<Channel> dialled = new CompletableFuture<>();
        dial(loop, new TlsRequest(dialled), done);
        return dialled;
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
                startTls(context.channel()).whenComplete((secured, failure) -> {
                    if (failure == null) {
                        finish(context);
                    } else {
                        exceptionCaught(context, failure);
                    }
                });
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

        private void finish(ChannelHandlerContext context) {
            context.pipeline().remove(this);
            dialled.complete(context.channel());
        }
    }
}
