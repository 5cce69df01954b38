package sqlrelay.client;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A server on loopback that says the same whatever it hears. */
final class ScriptedServer implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
    private final ExecutorService thread = Executors.newSingleThreadExecutor();

    ScriptedServer() throws IOException {}

    int port() {
        return listener.getLocalPort();
    }

    RelayConnection client(Dialect dialect, String password) {
        RelayConnection connection = new RelayConnection("127.0.0.1", port(), "", "app", password);
        connection.settings().dialect(dialect).setResponseTimeout(Duration.ofSeconds(20));
        return connection;
    }

    /** Answers the next connection with these bytes, and gives what its client sent, in hex. */
    Future<String> answer(byte[] reply) {
        return thread.submit(() -> {
            try (Socket socket = listener.accept()) {
                socket.getOutputStream().write(reply);
                socket.shutdownOutput();
                return HexFormat.of().formatHex(socket.getInputStream().readAllBytes());
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        thread.shutdownNow();
    }
}
