package sqlrelay.daemons.listener;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import sqlrelay.config.ListenerConfig;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.frontend.FrontEnd;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.net.Transport;

/** One configured endpoint: its open sockets, which hand each client to one front end. */
public final class Listener implements AutoCloseable {
    private final Instance instance;
    private final ListenerConfig config;
    private final FrontEnd frontEnd;
    private final List<Channel> sockets = new ArrayList<>();
    private int port = -1;

    public Listener(Instance instance, ListenerConfig config) {
        this.instance = instance;
        this.config = config;
        this.frontEnd = FrontEnds.create(instance, config);
    }

    public void open() {
        if (config.port().isPresent()) {
            port = config.port().getAsInt();
            for (String address : config.addresses()) {
                port = ((InetSocketAddress)
                                bind(new InetSocketAddress(address, port)).localAddress())
                        .getPort();
            }
        }
        config.socket().ifPresent(path -> bind(Transport.unixAddress(path)));
    }

    public Instance instance() {
        return instance;
    }

    public ListenerConfig config() {
        return config;
    }

    /** The TCP port in use, or -1. */
    public int port() {
        return port;
    }

    @Override
    public void close() {
        sockets.forEach(socket -> socket.close().syncUninterruptibly());
        frontEnd.close();
    }

    private Channel bind(SocketAddress address) {
        ChannelFuture bound = instance.transport()
                .server(address)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        frontEnd.serve(channel);
                    }
                })
                .bind()
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "instance \"%s\" can't listen on %s: %s"
                            .formatted(
                                    instance.config().id(),
                                    address,
                                    bound.cause().getMessage()),
                    "",
                    "Stop whatever uses it, or choose another port or socket.");
        }
        sockets.add(bound.channel());
        return bound.channel();
    }
}
