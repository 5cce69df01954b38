package sqlrelay.daemons.cancel;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.ListenerConfig;
import sqlrelay.config.PeerSettings;
import sqlrelay.config.Protocol;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Passes an interruption on to the relay that has the client. */
final class Peers {
    private static final Logger LOG = LoggerFactory.getLogger(Peers.class);
    private static final int PATIENCE_MILLIS = 2000;

    /** A cancel request needs no login, so only this many are ever under way. */
    private static final ThreadPoolExecutor CALLERS = new ThreadPoolExecutor(
            8, 8, 10, TimeUnit.SECONDS, new ArrayBlockingQueue<>(256), new DefaultThreadFactory("relay-peer", true));

    static {
        CALLERS.allowCoreThreadTimeOut(true);
    }

    private Peers() {}

    static Optional<ListenerConfig> listenerOf(InstanceConfig instance) {
        return instance.listeners().stream()
                .filter(listener -> listener.protocol() == Protocol.PEER)
                .findFirst();
    }

    static CompletableFuture<Boolean> ask(InstanceConfig instance, int peerId, Interruption request) {
        ListenerConfig own = listenerOf(instance).orElse(null);
        List<InetSocketAddress> peers = own == null ? List.of() : own.get(PeerSettings.PEERS);
        if (own == null || peerId < 1 || peerId > peers.size() || peerId == own.get(PeerSettings.PEER_ID)) {
            return CompletableFuture.completedFuture(false);
        }
        try {
            return CompletableFuture.supplyAsync(
                    () -> call(peers.get(peerId - 1), own.get(PeerSettings.SECRET), request), CALLERS);
        } catch (RejectedExecutionException full) {
            return CompletableFuture.failedFuture(
                    new RelayError(ErrorKind.LIMIT_EXCEEDED, "too many cancel requests are waiting for other relays"));
        }
    }

    private static boolean call(InetSocketAddress peer, String secret, Interruption request) {
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(peer.getHostString(), peer.getPort()), PATIENCE_MILLIS);
            socket.setSoTimeout(PATIENCE_MILLIS);
            DataInputStream in = new DataInputStream(socket.getInputStream());
            byte[] challenge = new byte[PeerMessage.CHALLENGE_BYTES];
            in.readFully(challenge);
            socket.getOutputStream().write(PeerMessage.write(request, secret, challenge));
            byte answer = in.readByte();
            if (answer != PeerMessage.DONE && answer != PeerMessage.NOT_FOUND) {
                throw failed(peer, "it has another secret");
            }
            return answer == PeerMessage.DONE;
        } catch (IOException e) {
            throw failed(peer, e.getMessage() == null ? "it closed the connection" : e.getMessage());
        }
    }

    private static RelayError failed(InetSocketAddress peer, String why) {
        RelayError error = new RelayError(
                ErrorKind.CONFIGURATION,
                "a cancel could not be passed to the relay at %s:%d: %s"
                        .formatted(peer.getHostString(), peer.getPort(), why),
                "",
                "Check that it runs, and that its peer listener has the same peers and secret.");
        LOG.warn("{}", error.fullText());
        return error;
    }
}
