package sqlrelay.daemons.auth;

import io.netty.channel.Channel;
import io.netty.util.NetUtil;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Where a client connects from. */
public final class Addresses {
    private static final String UNIX_SOCKET = "local";
    private static final int IPV6_NETWORK_BYTES = 8;

    private Addresses() {}

    /** The IP address and port, or {@code local} for a Unix socket. */
    public static String describe(Channel channel) {
        return channel.remoteAddress() instanceof InetSocketAddress remote
                ? NetUtil.toSocketAddressString(NetUtil.toAddressString(remote.getAddress()), remote.getPort())
                : UNIX_SOCKET;
    }

    /** Whether its bytes stay on this machine. */
    public static boolean isLocal(Channel channel) {
        InetAddress address = ip(channel);
        return address == null || address.isLoopbackAddress();
    }

    /** Null for a Unix socket. */
    static @Nullable InetAddress ip(Channel channel) {
        return channel.remoteAddress() instanceof InetSocketAddress remote ? remote.getAddress() : null;
    }

    /** The same for all addresses that one party can easily have: for IPv6, that is a /64. */
    static String origin(Channel channel) {
        InetAddress address = ip(channel);
        if (address instanceof Inet6Address) {
            return HexFormat.of().formatHex(address.getAddress(), 0, IPV6_NETWORK_BYTES);
        }
        return address == null ? UNIX_SOCKET : address.getHostAddress();
    }
}
