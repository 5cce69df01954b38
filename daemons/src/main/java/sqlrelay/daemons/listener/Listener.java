package sqlrelay.daemons.listener;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import sqlrelay.config.ConfigFiles;
import sqlrelay.config.ListenerConfig;
import sqlrelay.config.PeerSettings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.frontend.FrontEnd;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.net.Transport;

/** One configured endpoint: its open sockets, which hand each client to one front end. */
public final class Listener implements AutoCloseable {
    /** Linux has room for 108 bytes with the terminator, and macOS for 104. */
    private static final int LONGEST_SOCKET_PATH = 107;

    private final Instance instance;
    private final FrontEnd frontEnd;
    private final List<Channel> sockets = new ArrayList<>();
    private volatile ListenerConfig config;
    private volatile int port;

    public Listener(Instance instance, ListenerConfig config) {
        this.instance = instance;
        this.config = config;
        this.port = config.port().orElse(-1);
        this.frontEnd = FrontEnds.create(instance, config);
    }

    /** Binds its sockets, unless they are open. */
    public void open() {
        if (!sockets.isEmpty()) {
            return;
        }
        if (port >= 0) {
            config.addresses().forEach(this::bindTcp);
        }
        config.socket().ifPresent(this::bindUnix);
    }

    /** Stops accepting. Its clients stay, and {@link #open} can undo this. */
    public void unbind() {
        sockets.forEach(socket -> socket.close().syncUninterruptibly());
        sockets.clear();
    }

    /** Whether the other configuration has the same protocol on the same sockets, so that they can stay open. */
    public boolean canBecome(ListenerConfig other) {
        return config.protocol() == other.protocol()
                && config.port().equals(other.port())
                && config.addresses().equals(other.addresses())
                && config.socket().equals(other.socket());
    }

    /** Checks the configuration and its certificates, and returns the step that puts them in use. */
    public Runnable prepare(ListenerConfig next) {
        Runnable swap = frontEnd.reconfigure(next);
        return () -> {
            config = next;
            swap.run();
        };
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

    /** The protocol and address of each socket. */
    public List<String> describe() {
        List<String> places = new ArrayList<>();
        if (port >= 0) {
            config.addresses().forEach(address -> places.add(NetUtil.toSocketAddressString(address, port)));
        }
        config.socket().ifPresent(path -> places.add(path.toString()));
        return places.stream().map(place -> config.protocol() + " " + place).toList();
    }

    @Override
    public void close() {
        unbind();
        frontEnd.close();
    }

    private void bindTcp(String host) {
        InetSocketAddress address = new InetSocketAddress(host, port);
        String place = NetUtil.toSocketAddressString(host, port);
        if (address.isUnresolved()) {
            throw cannotListen(place, "no such host");
        }
        port = ((InetSocketAddress) bind(address, place).localAddress()).getPort();
    }

    private void bindUnix(Path path) {
        try {
            if (path.toString().getBytes(UTF_8).length > LONGEST_SOCKET_PATH) {
                throw cannotListen(path, "a socket's path may have at most " + LONGEST_SOCKET_PATH + " bytes");
            }
            removeIfStale(path);
            bind(Transport.unixAddress(path), path).closeFuture().addListener(closed -> Files.deleteIfExists(path));
            // As with a TCP port, anyone may connect and the login decides; a folder's mode can restrict it further.
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-rw-rw-"));
        } catch (IOException e) {
            throw cannotListen(path, ConfigFiles.reason(e));
        }
    }

    /** Netty would replace whatever is at the path, be it another server's socket or a data file. */
    private void removeIfStale(Path path) throws IOException {
        if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        if (!Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                .isOther()) {
            throw cannotListen(path, "it exists and is not a socket");
        }
        try {
            SocketChannel.open(UnixDomainSocketAddress.of(path)).close();
        } catch (ConnectException nobodyListens) {
            Files.delete(path);
            return;
        }
        throw cannotListen(path, "Address already in use");
    }

    private Channel bind(SocketAddress address, Object place) {
        ChannelFuture bound = instance.transport()
                .server(address)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        if (ProxyHeader.isDue(channel, config.get(PeerSettings.PROXIES))) {
                            ProxyHeader.expect(channel, () -> serve(channel));
                        } else {
                            serve(channel);
                        }
                    }
                })
                .bind()
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw cannotListen(place, String.valueOf(bound.cause().getMessage()).replaceFirst("^bind.*?: ", ""));
        }
        sockets.add(bound.channel());
        return bound.channel();
    }

    private void serve(Channel channel) {
        if (config.protocol().servesClients()) {
            instance.monitor().countBytesOf(channel);
        }
        frontEnd.serve(channel);
    }

    private RelayError cannotListen(Object place, String why) {
        return new RelayError(
                ErrorKind.CONFIGURATION,
                "instance \"%s\" can't listen on %s: %s".formatted(instance.id(), place, why),
                "",
                "%s, or choose another port or socket at %s."
                        .formatted(
                                why.equalsIgnoreCase("permission denied")
                                        ? "Give the relay the right (a port below 1024 needs CAP_NET_BIND_SERVICE)"
                                        : "Stop whatever uses it",
                                config.section().place()));
    }
}
