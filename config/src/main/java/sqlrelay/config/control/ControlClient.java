package sqlrelay.config.control;

import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.control.ControlRequest.Action;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * Controls one relay process. Each call is a connection of its own, blocks until the relay has answered, and fails with
 * a {@link RelayError}: of kind {@code CONNECTION_LOST} if the relay is gone or silent. An empty instance id means
 * every instance in the process. Actions return lines that tell the operator what was done.
 */
public final class ControlClient {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Duration RELOAD_TIME = Duration.ofMinutes(2);

    /** A relay that answered, and its status with only the instances that were looked for. */
    public record Found(ControlClient client, RelayStatus status) {}

    private final Path socket;

    public ControlClient(Path socket) {
        this.socket = socket;
    }

    /**
     * Finds the running relays. Call it again after a failure, since a restarted relay has a new socket.
     *
     * @param configFile only those started from this file, or null for any; ignored if an id is given
     * @param instance only the one that runs this instance, or empty for any
     */
    public static List<Found> find(
            StateDirectory state, @Nullable Path configFile, String instance, int maxClients, int maxStatements) {
        List<Found> found = new ArrayList<>();
        for (Path socket : state.list(".sock")) {
            ControlClient client = new ControlClient(socket);
            RelayStatus status = client.probe(instance, maxClients, maxStatements);
            if (status != null
                    && !status.instances().isEmpty()
                    && (configFile == null || !instance.isEmpty() || isSame(configFile, status.configFile()))) {
                found.add(new Found(client, status));
            }
        }
        return found;
    }

    /** Counters, queue, servers, clients and top statements in one call. */
    public RelayStatus status(String instance, int maxClients, int maxStatements) {
        return Objects.requireNonNull(
                call(statusRequest(instance, maxClients, maxStatements)).status());
    }

    /** Reads the file again. If it has errors, the call fails with them and the old settings remain. */
    public List<String> reload(String instance) {
        return act(Action.RELOAD, instance, "", RELOAD_TIME);
    }

    /** Holds new work, and returns once transactions have ended. If they outlast the timeout, it resumes and fails. */
    public List<String> pause(String instance, Duration timeout) {
        return act(Action.PAUSE, instance, "", timeout);
    }

    public List<String> resume(String instance) {
        return act(Action.RESUME, instance, "", Duration.ZERO);
    }

    /** Lets transactions end until the timeout, then closes. The process exits after its last instance. */
    public List<String> stop(String instance, Duration timeout) {
        return act(Action.STOP, instance, "", timeout);
    }

    /** Takes a server out of service, and waits up to the timeout for its last connection to close. */
    public List<String> drain(String instance, String server, Duration timeout) {
        return act(Action.DRAIN, instance, server, timeout);
    }

    /** Makes a replica the primary; an empty id means the one that is furthest ahead. */
    public List<String> switchOver(String instance, String server, Duration timeout) {
        return act(Action.SWITCH_OVER, instance, server, timeout);
    }

    public List<String> enable(String instance, String server) {
        return act(Action.ENABLE, instance, server, Duration.ZERO);
    }

    /** Keeps one more connection open to a server; an empty id means the first. */
    public List<String> addConnection(String instance, String server) {
        return act(Action.ADD_CONNECTION, instance, server, Duration.ZERO);
    }

    /** Drops the cached results of the tables of this name, in which * stands for any characters. */
    public List<String> clearCache(String instance, String table) {
        return act(Action.CLEAR_CACHE, instance, table, Duration.ZERO);
    }

    /** Cancels the client's running or queued statement. */
    public List<String> cancel(long client) {
        return act(Action.CANCEL, "", Long.toString(client), Duration.ZERO);
    }

    /** Disconnects the client, which rolls its transaction back. */
    public List<String> kill(long client) {
        return act(Action.KILL, "", Long.toString(client), Duration.ZERO);
    }

    /** Verifies, reseeds or drops a copy of a replicated instance, however long that takes. */
    public List<String> mendCopy(Action action, String instance, String server) {
        return act(action, instance, server, Duration.ofDays(7));
    }

    private List<String> act(Action action, String instance, String target, Duration timeout) {
        return call(new ControlRequest(ControlRequest.VERSION, action, instance, target, timeout.toMillis(), 0, 0))
                .notes();
    }

    private static ControlRequest statusRequest(String instance, int maxClients, int maxStatements) {
        return new ControlRequest(ControlRequest.VERSION, Action.STATUS, instance, "", 0, maxClients, maxStatements);
    }

    /** The status, or null where the socket was left by a dead process or belongs to another user. */
    private @Nullable RelayStatus probe(String instance, int maxClients, int maxStatements) {
        String name = socket.getFileName().toString();
        if (!Character.isDigit(name.charAt(0))) {
            return null;
        }
        try {
            return exchange(statusRequest(instance, maxClients, maxStatements)).status();
        } catch (SocketTimeoutException e) {
            throw silent(e);
        } catch (IOException e) {
            return null;
        }
    }

    private ControlReply call(ControlRequest request) {
        try {
            return exchange(request);
        } catch (IOException e) {
            throw silent(e);
        }
    }

    private ControlReply exchange(ControlRequest request) throws IOException {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket));
                Selector selector = Selector.open()) {
            ControlCodec.write(request, Channels.newOutputStream(channel));
            channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            long patience = request.timeoutMillis() + PATIENCE.toMillis();
            ControlReply reply = ControlCodec.read(ControlReply.class, new TimedInput(channel, selector, patience));
            ControlReply.Failure failure = reply.failure();
            if (failure != null) {
                throw new RelayError(failure.kind(), failure.message(), failure.detail(), failure.hint());
            }
            return reply;
        }
    }

    private RelayError silent(IOException cause) {
        return new RelayError(
                ErrorKind.CONNECTION_LOST,
                "the relay at " + socket + " does not answer",
                String.valueOf(cause.getMessage()).lines().findFirst().orElse(""),
                "See \"relayctl logs\"; killsqlr ends a relay that hangs.");
    }

    private static boolean isSame(Path file, String other) {
        try {
            return file.toFile()
                    .getCanonicalPath()
                    .equals(Path.of(other).toFile().getCanonicalPath());
        } catch (IOException e) {
            return false;
        }
    }

    /** Unix sockets have no read timeout of their own. */
    private static final class TimedInput extends InputStream {
        private final SocketChannel channel;
        private final Selector selector;
        private final long timeoutMillis;

        TimedInput(SocketChannel channel, Selector selector, long timeoutMillis) {
            this.channel = channel;
            this.selector = selector;
            this.timeoutMillis = timeoutMillis;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (selector.select(timeoutMillis) == 0) {
                throw new SocketTimeoutException("no answer within " + timeoutMillis / 1000 + " s");
            }
            selector.selectedKeys().clear();
            return channel.read(ByteBuffer.wrap(into, offset, length));
        }
    }
}
