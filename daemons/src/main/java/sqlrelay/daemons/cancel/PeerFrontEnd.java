package sqlrelay.daemons.cancel;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.FixedLengthFrameDecoder;
import java.security.SecureRandom;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import sqlrelay.config.ListenerConfig;
import sqlrelay.config.PeerSettings;
import sqlrelay.daemons.auth.Authenticator;
import sqlrelay.daemons.frontend.FrontEnd;

/** Takes the interruptions that other relays pass on, one for each connection. */
public final class PeerFrontEnd implements FrontEnd {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final long PATIENCE_SECONDS = 5;

    private final Authenticator authenticator;
    private volatile String secret;

    public PeerFrontEnd(Authenticator authenticator, ListenerConfig listener) {
        this.authenticator = authenticator;
        this.secret = listener.get(PeerSettings.SECRET);
    }

    @Override
    public void serve(Channel channel) {
        authenticator.expectLogin(channel);
        Future<?> deadline = channel.eventLoop().schedule(() -> channel.close(), PATIENCE_SECONDS, TimeUnit.SECONDS);
        channel.closeFuture().addListener(closed -> deadline.cancel(false));
        byte[] challenge = new byte[PeerMessage.CHALLENGE_BYTES];
        RANDOM.nextBytes(challenge);
        channel.pipeline().addLast(new FixedLengthFrameDecoder(PeerMessage.BYTES), new Call(challenge));
        channel.writeAndFlush(Unpooled.wrappedBuffer(challenge));
    }

    @Override
    public Runnable reconfigure(ListenerConfig next) {
        return () -> secret = next.get(PeerSettings.SECRET);
    }

    private final class Call extends SimpleChannelInboundHandler<ByteBuf> {
        private final byte[] challenge;

        Call(byte[] challenge) {
            this.challenge = challenge;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf message) {
            Interruption request = PeerMessage.read(ByteBufUtil.getBytes(message), secret, challenge);
            if (request == null) {
                answer(context, PeerMessage.REFUSED);
            } else {
                ClientIds.interruptHere(request)
                        .thenAccept(found -> answer(context, found ? PeerMessage.DONE : PeerMessage.NOT_FOUND));
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }

        private static void answer(ChannelHandlerContext context, byte answer) {
            context.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {answer})).addListener(ChannelFutureListener.CLOSE);
        }
    }
}
