package sqlrelay.daemons.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollDomainDatagramChannel;
import io.netty.channel.unix.DomainSocketAddress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells systemd of the relay's state, as sd_notify(3) describes. */
public final class Systemd {
    private static final Logger LOG = LoggerFactory.getLogger(Systemd.class);
    private static final String SOCKET = System.getenv().getOrDefault("NOTIFY_SOCKET", "");

    private Systemd() {}

    public static boolean isSupervising() {
        return !SOCKET.isEmpty();
    }

    static void tell(String state, EventLoopGroup loops) {
        if (!isSupervising()) {
            return;
        }
        if (!Epoll.isAvailable()) {
            // The JDK has no Unix datagram sockets.
            LOG.warn("can't notify systemd without Netty's epoll library; use Type=exec in the unit");
            return;
        }
        EpollDomainDatagramChannel channel = new EpollDomainDatagramChannel();
        loops.register(channel).syncUninterruptibly();
        DomainSocketAddress address = new DomainSocketAddress(SOCKET.replaceFirst("^@", "\0"));
        ChannelFuture step = channel.connect(address).awaitUninterruptibly();
        if (step.isSuccess()) {
            step = channel.writeAndFlush(Unpooled.copiedBuffer(state, UTF_8)).awaitUninterruptibly();
        }
        channel.close();
        if (!step.isSuccess()) {
            LOG.warn("can't notify systemd at {}: {}", SOCKET, step.cause().toString());
        }
    }
}
