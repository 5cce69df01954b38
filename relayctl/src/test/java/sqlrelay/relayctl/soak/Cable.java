package sqlrelay.relayctl.soak;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Carries one client's connections to the relay, and can stall or break them at any byte, whatever the protocol. */
final class Cable implements AutoCloseable {
    enum Ending {
        GOES_ON,
        CLOSED,
        RESET
    }

    /** After so many more bytes in one direction, nothing moves that way for a while; then comes the ending. */
    record Mishap(boolean toRelay, int afterBytes, long stallMillis, Ending ending) {
        Mishap less(int bytes) {
            return new Mishap(toRelay, afterBytes - bytes, stallMillis, ending);
        }
    }

    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final ServerSocket listener = new ServerSocket(0, 8, LOOPBACK);
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable Mishap> next = new AtomicReference<>();
    private final int relayPort;

    Cable(int relayPort) throws IOException {
        this.relayPort = relayPort;
        Threads.start("cable", this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    void expect(@Nullable Mishap mishap) {
        next.set(mishap);
    }

    boolean expectsMishap() {
        return next.get() != null;
    }

    /** Whether the relay knows one of its connections by this address. */
    boolean carries(String address) {
        return sockets.stream().anyMatch(socket -> address.endsWith(":" + socket.getLocalPort()));
    }

    void cut() {
        sockets.forEach(this::close);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                join(listener.accept());
            } catch (IOException closedOrRefused) {
                cut();
            }
        }
    }

    private void join(Socket client) throws IOException {
        Socket relay = new Socket();
        sockets.addAll(Set.of(client, relay));
        relay.setReceiveBufferSize(64 << 10); // So that the relay soon feels a stall.
        relay.setTcpNoDelay(true);
        client.setTcpNoDelay(true);
        relay.connect(new InetSocketAddress(LOOPBACK, relayPort));
        Threads.start("cable", () -> carry(client, relay, true));
        Threads.start("cable", () -> carry(relay, client, false));
    }

    private void carry(Socket from, Socket to, boolean toRelay) {
        byte[] bytes = new byte[16 << 10];
        try {
            for (int count; (count = from.getInputStream().read(bytes)) > 0; ) {
                Mishap mishap = strikesWithin(count, toRelay);
                int before = mishap == null ? count : mishap.afterBytes();
                to.getOutputStream().write(bytes, 0, before);
                if (mishap != null) {
                    Threads.sleep(mishap.stallMillis());
                    if (mishap.ending() != Ending.GOES_ON) {
                        (toRelay ? to : from).setSoLinger(mishap.ending() == Ending.RESET, 0);
                        return;
                    }
                    to.getOutputStream().write(bytes, before, count - before);
                }
            }
        } catch (IOException ended) {
            // Either end may go at any time.
        } finally {
            close(from);
            close(to);
        }
    }

    private @Nullable Mishap strikesWithin(int count, boolean toRelay) {
        Mishap mishap = next.get();
        if (mishap == null || mishap.toRelay() != toRelay) {
            return null;
        }
        boolean strikes = mishap.afterBytes() <= count;
        return next.compareAndSet(mishap, strikes ? null : mishap.less(count)) && strikes ? mishap : null;
    }

    private void close(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException gone) {
            // There is nothing left to close.
        }
    }
}
