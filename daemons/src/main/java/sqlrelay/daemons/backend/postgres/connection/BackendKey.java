package sqlrelay.daemons.backend.postgres.connection;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import sqlrelay.daemons.pgwire.PgProtocol;

/** What it takes to cancel one server process's work. */
final class BackendKey {
    private final PgDialer dialer;
    private final int processId;
    private final int secret;

    BackendKey(PgDialer dialer, int processId, int secret) {
        this.dialer = dialer;
        this.processId = processId;
        this.secret = secret;
    }

    int processId() {
        return processId;
    }

    /** The future completes when the server hangs up, which it does after it has signalled the process. */
    CompletableFuture<Void> cancel(EventLoop loop) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        dialer.dial(loop, done).whenComplete((channel, failure) -> {
            if (failure != null) {
                done.completeExceptionally(failure);
                return;
            }
            channel.closeFuture().addListener(closed -> done.complete(null));
            channel.pipeline().addLast(new QuietEnd());
            channel.writeAndFlush(channel.alloc()
                    .buffer(16)
                    .writeInt(16)
                    .writeInt(PgProtocol.CANCEL_REQUEST)
                    .writeInt(processId)
                    .writeInt(secret));
        });
        return done;
    }

    /** The server may end a cancel request's socket with a reset. */
    private static final class QuietEnd extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            context.close();
        }
    }
}
