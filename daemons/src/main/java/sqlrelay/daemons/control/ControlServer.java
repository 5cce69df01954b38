package sqlrelay.daemons.control;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import jdk.net.ExtendedSocketOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.control.ControlCodec;
import sqlrelay.config.control.ControlReply;
import sqlrelay.config.control.ControlRequest;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The control socket, for its owner and root alone. It has its own threads, so a busy relay still answers. */
final class ControlServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ControlServer.class);

    private final ExecutorService threads = Executors.newCachedThreadPool(new DefaultThreadFactory("control", true));
    private final Path path;
    private final ServerSocketChannel socket;
    private final UserPrincipal owner;

    /** Binds at once, so that a bad path fails the start early. Callers wait until {@link #serve}. */
    ControlServer(Path path) throws IOException {
        this.path = path;
        Files.deleteIfExists(path);
        socket = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(path));
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
        owner = Files.getOwner(path);
    }

    void serve(Function<ControlRequest, ControlReply> handler) {
        threads.execute(() -> {
            while (socket.isOpen()) {
                try {
                    SocketChannel caller = socket.accept();
                    threads.execute(() -> answer(caller, handler));
                } catch (ClosedChannelException closed) {
                    return;
                } catch (IOException e) {
                    // Most likely out of file descriptors, which will pass.
                    LOG.warn("can't accept on the control socket: {}", e.getMessage());
                    LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
                }
            }
        });
    }

    /** Lets the answers under way, such as the one to a stop, reach their callers. */
    @Override
    public void close() {
        try {
            socket.close();
            Files.deleteIfExists(path);
            threads.shutdown();
            threads.awaitTermination(2, TimeUnit.SECONDS);
        } catch (IOException e) {
            LOG.warn("can't remove the control socket {}: {}", path, e.toString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void answer(SocketChannel caller, Function<ControlRequest, ControlReply> handler) {
        try (caller) {
            // The file's mode was set only after the bind, so it isn't enough.
            UserPrincipal peer =
                    caller.getOption(ExtendedSocketOptions.SO_PEERCRED).user();
            if (peer.equals(owner) || peer.getName().equals("root")) {
                ControlCodec.write(replyTo(caller, handler), Channels.newOutputStream(caller));
            }
        } catch (IOException e) {
            LOG.debug("a controller left before its answer: {}", e.getMessage());
        }
    }

    private static ControlReply replyTo(SocketChannel caller, Function<ControlRequest, ControlReply> handler) {
        try {
            ControlRequest request = ControlCodec.read(ControlRequest.class, Channels.newInputStream(caller));
            return request.version() == ControlRequest.VERSION
                    ? handler.apply(request)
                    : notUnderstood("it is of version " + request.version() + ", not " + ControlRequest.VERSION);
        } catch (IOException e) {
            return notUnderstood(String.valueOf(e.getMessage()));
        } catch (RelayError e) {
            return ControlReply.of(e);
        } catch (RuntimeException e) {
            LOG.error("a control request failed", e);
            return ControlReply.of(RelayError.from(e));
        }
    }

    private static ControlReply notUnderstood(String why) {
        return ControlReply.of(new RelayError(
                ErrorKind.PROTOCOL_VIOLATION,
                "the relay does not understand this request",
                why,
                "Use the relayctl that came with it, or end it with killsqlr and start the new one."));
    }
}
