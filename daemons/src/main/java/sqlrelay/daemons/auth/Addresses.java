package sqlrelay.daemons.auth;

import io.netty.channel.Channel;
import io.netty.util.AttributeKey;
import io.netty.util.NetUtil;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Where a client connects from. */
public final class Addresses {
    private static final String UNIX_SOCKET = "local";
    private static final int IPV6_NETWORK_BYTES = 8;

    private static final AttributeKey<InetSocketAddress> ANNOUNCED = AttributeKey.valueOf("announced address");

    private Addresses() {}

    /** A trusted load balancer has said whom this socket serves. */
    public static void announce(Channel channel, InetSocketAddress client) {
        channel.attr(ANNOUNCED).set(client);
    }

    /** The IP address and port, or {@code local} for a Unix socket. */
    public static String describe(Channel channel) {
        return remote(channel) instanceof InetSocketAddress remote
                ? NetUtil.toSocketAddressString(NetUtil.toAddressString(remote.getAddress()), remote.getPort())
                : UNIX_SOCKET;
    }

    /** Whether its bytes stay on this machine. */
    public static boolean isLocal(Channel channel) {
        return isLocal(channel.remoteAddress()) && isLocal(remote(channel));
    }

    /** Null for a Unix socket. */
    static @Nullable InetAddress ip(Channel channel) {
        return remote(channel) instanceof InetSocketAddress remote ? remote.getAddress() : null;
    }

    /** The same for all addresses that one party can easily have: for IPv6, that is a /64. */
    static String origin(Channel channel) {
        InetAddress address = ip(channel);
        if (address instanceof Inet6Address) {
            return HexFormat.of().formatHex(address.getAddress(), 0, IPV6_NETWORK_BYTES);
        }
        return address == null ? UNIX_SOCKET : address.getHostAddress();
    }

    private static SocketAddress remote(Channel channel) {
        return channel.hasAttr(ANNOUNCED) ? channel.attr(ANNOUNCED).get() : channel.remoteAddress();
    }

    private static boolean isLocal(SocketAddress address) {
        return !(address instanceof InetSocketAddress remote)
                || remote.getAddress().isLoopbackAddress();
    }
}
