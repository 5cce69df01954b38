package sqlrelay.daemons.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.TestDatabase;

/** Stands between a relay and a server on loopback, and acts once at the very moment that a certain request passes. */
final class Tripwire implements AutoCloseable {
    private record Trap(Pattern request, boolean afterAnswer, Runnable action) {}

    private record Swap(Pattern request, String substitute) {}

    private final int port = Ports.free();
    private final int serverPort;
    private final AtomicReference<@Nullable Trap> armed = new AtomicReference<>();
    private final AtomicReference<@Nullable Swap> swap = new AtomicReference<>();
    private volatile ServerSocket listener;

    Tripwire(int serverPort) throws IOException {
        this.serverPort = serverPort;
        this.listener = listen();
    }

    /** The connect string that leads through here to the database. */
    String inFrontOf(TestDatabase database) {
        return database.connectString().replaceFirst("port=\\d+", "port=" + port);
    }

    /** The request, or else its answer, is held back during the action, and is then lost with its connection. */
    void arm(String request, boolean afterAnswer, Runnable action) {
        armed.set(new Trap(Pattern.compile(request), afterAnswer, action));
    }

    /** The next text that matches reaches the server as this one, which must be no longer. */
    void replaceOnce(String request, String substitute) {
        swap.set(new Swap(Pattern.compile(request), substitute));
    }

    boolean hasReplaced() {
        return swap.get() == null;
    }

    /** Refuses connections, as a host without its server does. */
    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    void reopen() throws IOException {
        listener = listen();
    }

    private ServerSocket listen() throws IOException {
        ServerSocket opened = new ServerSocket();
        opened.setReuseAddress(true);
        opened.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        inBackground(() -> {
            while (true) {
                Socket relay = opened.accept();
                inBackground(() -> serve(relay));
            }
        });
        return opened;
    }

    private void serve(Socket relay) throws IOException {
        try (relay;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            relay.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            AtomicReference<@Nullable Runnable> onAnswer = new AtomicReference<>();
            inBackground(() -> answer(server, relay, onAnswer));
            byte[] bytes = new byte[1 << 16];
            for (int length; (length = relay.getInputStream().read(bytes)) > 0; ) {
                Trap trap = armed.get();
                if (trap != null
                        && trap.request()
                                .matcher(new String(bytes, 0, length, ISO_8859_1))
                                .find()
                        && armed.compareAndSet(trap, null)) {
                    if (!trap.afterAnswer()) {
                        trap.action().run();
                        return;
                    }
                    onAnswer.set(trap.action());
                }
                replaceIn(bytes, length);
                server.getOutputStream().write(bytes, 0, length);
            }
        }
    }

    private void replaceIn(byte[] bytes, int length) {
        Swap due = swap.get();
        if (due == null) {
            return;
        }
        Matcher found = due.request().matcher(new String(bytes, 0, length, ISO_8859_1));
        if (found.find() && swap.compareAndSet(due, null)) {
            Arrays.fill(bytes, found.start(), found.end(), (byte) ' ');
            byte[] substitute = due.substitute().getBytes(ISO_8859_1);
            System.arraycopy(substitute, 0, bytes, found.start(), substitute.length);
        }
    }

    private static void answer(Socket server, Socket relay, AtomicReference<@Nullable Runnable> onAnswer)
            throws IOException {
        try (relay) {
            byte[] bytes = new byte[1 << 16];
            for (int length; (length = server.getInputStream().read(bytes)) > 0; ) {
                Runnable action = onAnswer.get();
                if (action != null) {
                    action.run();
                    return;
                }
                relay.getOutputStream().write(bytes, 0, length);
            }
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void inBackground(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // One side has gone, which is how every connection here ends.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
