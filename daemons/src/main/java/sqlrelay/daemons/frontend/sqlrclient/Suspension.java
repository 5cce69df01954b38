package sqlrelay.daemons.frontend.sqlrclient;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.ListenerConfig;
import sqlrelay.config.Settings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.auth.Addresses;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.session.Client;

/**
 * The addresses at which one suspended session can be resumed, once.
 *
 * <p>The original's clients resume without logging in, so whoever reaches the address inherits the session. They get a
 * Unix socket that only the relay's user and group can reach. The TCP port asks for the same login or certificate,
 * unless {@code openresumeport} is set.
 */
final class Suspension {
    private static final Logger LOG = LoggerFactory.getLogger(Suspension.class);

    /** Leaves room for the socket's own folder and name within the hundred or so bytes of an address. */
    private static final int LONGEST_FOLDER = 56;

    private final SqlrclientFrontEnd frontEnd;
    private final Profile profile;
    private final Conversation conversation;
    private final EventLoop loop;
    private final boolean portIsOpen;
    private final List<Channel> listeners = new ArrayList<>();
    private @Nullable Path socket;
    private int port;
    private @Nullable Future<?> deadline;
    private boolean closed;

    Suspension(SqlrclientFrontEnd frontEnd, Profile profile, Conversation conversation) {
        this.frontEnd = frontEnd;
        this.profile = profile;
        this.conversation = conversation;
        this.loop = conversation.client().loop();
        this.portIsOpen = profile.config().get(Settings.OPEN_RESUME_PORT);
    }

    /** Starts listening, on behalf of this client. */
    CompletableFuture<Void> open(ClientSocket client) {
        ListenerConfig listener = frontEnd.listener();
        boolean canUsePort = portIsOpen || client.decoder().dialect().isExtended() || checksCertificates();
        if (!canUsePort && !Addresses.isLocal(client.channel())) {
            return failedFuture(
                    new RelayError(
                            ErrorKind.UNSUPPORTED,
                            "a client on another machine could resume this session only at a port that asks for no login",
                            "",
                            "Set openresumeport=\"yes\" on the instance if the network is trusted, or use client certificates."));
        }
        CompletableFuture<Void> opened = openSocket(listener);
        if (canUsePort && listener.port().isPresent()) {
            for (String address : listener.addresses()) {
                opened = opened.thenCompose(previous -> listen(new InetSocketAddress(address, port), portIsOpen)
                        .thenAccept(channel -> port = ((InetSocketAddress) channel.localAddress()).getPort()));
            }
        }
        Duration timeout = profile.config().get(Settings.SESSION_TIMEOUT);
        if (!timeout.isZero()) {
            deadline = loop.schedule(conversation::abandon, timeout.toMillis(), TimeUnit.MILLISECONDS);
        }
        frontEnd.suspended().add(conversation.client());
        return opened;
    }

    String socketPath() {
        return socket == null ? "" : socket.toString();
    }

    int port() {
        return port;
    }

    void close() {
        closed = true;
        frontEnd.suspended().remove(conversation.client());
        if (deadline != null) {
            deadline.cancel(false);
        }
        listeners.forEach(Channel::close);
        if (socket != null) {
            try {
                Files.deleteIfExists(socket);
                Files.deleteIfExists(socket.getParent());
            } catch (IOException e) {
                LOG.warn("can't remove {}: {}", socket, e.toString());
            }
        }
    }

    private boolean checksCertificates() {
        return frontEnd.listener().tls() && frontEnd.listener().get(Settings.TLS_VALIDATE);
    }

    /** Beside the listener's own socket if it can be, because a service's temporary folder may be its alone. */
    private CompletableFuture<Void> openSocket(ListenerConfig listener) {
        Path parent = listener.socket()
                .map(Path::getParent)
                .filter(folder -> folder.toString().length() <= LONGEST_FOLDER && Files.isWritable(folder))
                .orElse(Path.of(System.getProperty("java.io.tmpdir")));
        Path path;
        try {
            path = Files.createTempDirectory(parent, "sqlr-").resolve("resume");
        } catch (IOException e) {
            return failedFuture(unavailable(e));
        }
        socket = path;
        return listen(Transport.unixAddress(path), true).thenAccept(channel -> {
            try {
                Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-rw----"));
                Files.setPosixFilePermissions(path.getParent(), PosixFilePermissions.fromString("rwx--x---"));
            } catch (IOException e) {
                throw unavailable(e);
            }
        });
    }

    private CompletableFuture<Channel> listen(SocketAddress address, boolean withoutLogin) {
        CompletableFuture<Channel> listening = new CompletableFuture<>();
        ChannelFuture bound = Transport.server(loop, address)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        frontEnd.greet(channel, new Resumption(withoutLogin));
                    }
                })
                .bind();
        listeners.add(bound.channel());
        bound.addListener(outcome -> {
            if (outcome.isSuccess() && !closed) {
                listening.complete(bound.channel());
            } else {
                bound.channel().close();
                listening.completeExceptionally(unavailable(outcome.cause()));
            }
        });
        return listening;
    }

    private static RelayError unavailable(@Nullable Throwable cause) {
        return new RelayError(
                ErrorKind.CONFIGURATION,
                "the relay can't open an address to resume the session at",
                String.valueOf(cause),
                "The session goes on. Check the relay's temporary folder and its limit on open files.");
    }

    private final class Resumption implements Greeting.Entrance {
        private final boolean withoutLogin;

        Resumption(boolean withoutLogin) {
            this.withoutLogin = withoutLogin;
        }

        @Override
        public void admit(ClientSocket client, Client.Identity identity, String signature) {
            Greeting.requireSameUser(identity, conversation.client().identity());
            if (closed) {
                throw new RelayError(
                        ErrorKind.ACCESS_DENIED,
                        "the session was already resumed, or has ended",
                        "",
                        "Start a new one.");
            }
            conversation.attach(client, signature);
        }

        @Override
        public boolean admitWithoutLogin(ClientSocket client) {
            if (!withoutLogin || frontEnd.instance().authenticator().refusalOfAddress(client.channel()) != null) {
                return false;
            }
            admit(client, conversation.client().identity(), "");
            return true;
        }

        @Override
        public @Nullable String certifiedUser() {
            return checksCertificates() ? conversation.client().identity().user() : null;
        }
    }
}
