package sqlrelay.daemons.listener;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol.AddressFamily;
import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.PeerSettings;
import sqlrelay.daemons.auth.Addresses;

/** Reads the PROXY protocol's header, which a listed load balancer must send before its client is served. */
final class ProxyHeader extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(ProxyHeader.class);
    private static final long PATIENCE_SECONDS = 5;

    private final Runnable serve;
    private final Future<?> deadline;

    private ProxyHeader(Channel channel, Runnable serve) {
        this.serve = serve;
        this.deadline = channel.eventLoop().schedule(() -> refuse(channel), PATIENCE_SECONDS, TimeUnit.SECONDS);
    }

    static boolean isDue(Channel channel, List<PeerSettings.Network> proxies) {
        return !proxies.isEmpty()
                && channel.remoteAddress() instanceof InetSocketAddress remote
                && proxies.stream()
                        .map(proxy -> new IpSubnetFilterRule(proxy.address(), proxy.bits(), IpFilterRuleType.ACCEPT))
                        .anyMatch(rule -> rule.matches(remote));
    }

    static void expect(Channel channel, Runnable serve) {
        channel.pipeline().addLast(new HAProxyMessageDecoder(), new ProxyHeader(channel, serve));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof ByteBuf afterRefusal) {
            afterRefusal.release();
            return;
        }
        HAProxyMessage header = (HAProxyMessage) message;
        try {
            // A health check names no client.
            AddressFamily family = header.proxiedProtocol().addressFamily();
            if (family == AddressFamily.AF_IPv4 || family == AddressFamily.AF_IPv6) {
                Addresses.announce(
                        context.channel(),
                        new InetSocketAddress(
                                NetUtil.createInetAddressFromIpAddressString(header.sourceAddress()),
                                header.sourcePort()));
            }
        } finally {
            header.release();
        }
        deadline.cancel(false);
        context.pipeline().remove(this);
        serve.run();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        deadline.cancel(false);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException) {
            context.close();
        } else if (deadline.cancel(false)) {
            refuse(context.channel());
        }
    }

    private static void refuse(Channel channel) {
        LOG.warn(
                "{} is listed in proxies but sent no valid PROXY header; set send-proxy there, or use another listener",
                Addresses.describe(channel));
        channel.close();
    }
}
