package sqlrelay.testkit;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Loopback ports for scratch servers. */
public final class Ports {
    // Below the kernel's ephemeral range, so that no outgoing connection takes the port of a stopped server.
    private static final int FIRST = 12_000;
    private static final int LAST = 32_000;
    private static final int BLOCK = 100;
    private static final int ATTEMPTS = 200;

    /** A UDP socket on a block's first port keeps other test JVMs out of it, also while a server there is stopped. */
    @SuppressWarnings("ModifiedButNotUsed") // A socket that nothing refers to would be closed.
    private static final List<DatagramSocket> CLAIMS = new ArrayList<>();

    private static int next;

    private Ports() {}

    /** A port that nothing listens on, and that no running JVM has handed out before. */
    public static synchronized int free() {
        IOException last = null;
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            try {
                if (next % BLOCK == 0) {
                    int first = BLOCK * ThreadLocalRandom.current().nextInt(FIRST / BLOCK, LAST / BLOCK);
                    CLAIMS.add(new DatagramSocket(first, InetAddress.getLoopbackAddress()));
                    next = first;
                }
                try (ServerSocket socket = new ServerSocket(next++, 1, InetAddress.getLoopbackAddress())) {
                    return socket.getLocalPort();
                }
            } catch (IOException taken) {
                last = taken;
            }
        }
        throw new IllegalStateException("no free loopback port", last);
    }

    public static boolean isListening(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException refused) {
            return false;
        }
    }
}
