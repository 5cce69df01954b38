package sqlrelay.daemons;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.testkit.HaProxy;
import sqlrelay.testkit.PostgresServer;

class ProxyHeaderTest {
    private static RunningRelay relay;

    @BeforeAll
    static void start() {
        relay = RunningRelay.inFrontOf(PostgresServer.shared().createDatabase())
                .set("deniedips", "^127\\.0\\.0\\.9$")
                .listener("postgresql", "proxies='10.0.0.0/8, 127.0.0.1'")
                .listener("peer", "peerid='1' peers='127.0.0.1:1, relay_2:1, [::1]:1' secret='sixteen characters'")
                .start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"send-proxy", "send-proxy-v2"})
    void clientsAreKnownAndJudgedByTheirOwnAddress(String header) throws Exception {
        try (HaProxy proxy = new HaProxy(header, relay.port("postgresql"));
                Connection connection = connect(proxy.port(), "127.0.0.7")) {
            assertThat(connection.isValid(5)).isTrue();
            assertThat(relay.instance().clients())
                    .anyMatch(client -> client.identity().address().startsWith("127.0.0.7:"));
            assertThatThrownBy(() -> connect(proxy.port(), "127.0.0.9"))
                    .hasMessageContaining("connections from 127.0.0.9 are not allowed");
        }
    }

    @Test
    void onlyListedAddressesMayNameAClientAndTheyMust() throws Exception {
        int port = relay.port("postgresql");
        try (Socket unlisted = new Socket("127.0.0.1", port, InetAddress.getByName("127.0.0.8"), 0)) {
            unlisted.getOutputStream().write("PROXY TCP4 127.0.0.7 127.0.0.1 1234 5432\r\n".getBytes(US_ASCII));
            assertThat(new String(unlisted.getInputStream().readAllBytes(), US_ASCII))
                    .contains("FATAL");
        }
        // Longer than any header, or the relay would wait for the end of one.
        assertThatThrownBy(() -> connect(port, "127.0.0.1&options=-capplication_name=" + "a".repeat(100)))
                .isInstanceOf(SQLException.class);
        try (Connection direct = connect(port, "127.0.0.8")) {
            assertThat(direct.isValid(5)).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "peer"})
    void rubbishCostsOnlyItsSender(String listener) throws Exception {
        Random random = new Random(7);
        for (int round = 0; round < 100; round++) {
            byte[] rubbish = new byte[120 + random.nextInt(200)];
            random.nextBytes(rubbish);
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), relay.port(listener))) {
                socket.getOutputStream().write(rubbish);
                assertThat(bytesUntilClosed(socket)).isLessThan(20);
            }
        }
        try (Connection connection = connect(relay.port("postgresql"), "127.0.0.8")) {
            assertThat(connection.isValid(5)).isTrue();
        }
    }

    private static int bytesUntilClosed(Socket socket) throws IOException {
        try {
            return socket.getInputStream().readAllBytes().length;
        } catch (SocketException reset) {
            return 0;
        }
    }

    private static Connection connect(int port, String from) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:%d/relay?sslmode=disable&localSocketAddress=%s".formatted(port, from),
                RunningRelay.USER,
                RunningRelay.PASSWORD);
    }
}
