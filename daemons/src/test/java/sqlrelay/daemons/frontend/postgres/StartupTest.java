package sqlrelay.daemons.frontend.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.Protocol;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.auth.Login;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.PostgresServer;

/** What happens before a client has logged in. */
class StartupTest {
    private static RunningRelay relay;

    @BeforeAll
    static void start() {
        relay = RunningRelay.inFrontOf(EmbeddedDatabases.sqlite())
                .user("digested", "0".repeat(64), "passwordencryptionid='sha'")
                .element("<passwordencryptions><passwordencryption id='sha' module='sha256'/></passwordencryptions>")
                .user("boss", "boss-secret", "admin='yes'")
                .start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @Test
    void encryptionRequestsAreDeclinedAndTheLoginGoesOnByteByByte() throws IOException {
        try (Wire wire = connect()) {
            assertThat(wire.raw(out -> out.writeInt(8).writeInt(PgProtocol.GSS_REQUEST))
                            .nextByte())
                    .isEqualTo('N');
            assertThat(wire.raw(out -> out.writeInt(8).writeInt(PgProtocol.SSL_REQUEST))
                            .nextByte())
                    .isEqualTo('N');
            assertThat(wire.startup(PgProtocol.VERSION_3, "user", "app")
                            .sendInPiecesOf(1)
                            .next())
                    .isEqualTo("R 10 SCRAM-SHA-256");
        }
    }

    @Test
    void aLaterMinorVersionIsNegotiatedDown() throws IOException {
        try (Wire wire = connect()) {
            wire.startup(PgProtocol.VERSION_3 + 2, "user", "app", "_pq_.new", "on");
            assertThat(wire.next()).startsWith("v " + PgProtocol.VERSION_3).endsWith("_pq_.new");
            assertThat(wire.next()).startsWith("R 10");
        }
    }

    @Test
    void whatCannotBeServedIsRefusedClearly() throws IOException {
        assertRefused("0A000", wire -> wire.startup(2 << 16, "user", "app"));
        assertRefused("0A000", wire -> wire.startup(PgProtocol.VERSION_3, "user", "app", "replication", "database"));
        assertRefused("28000", wire -> wire.startup(PgProtocol.VERSION_3, "database", "relay"));
        assertRefused("08P01", wire -> wire.startup(PgProtocol.VERSION_3, "user"));
        assertRefused("08P01", wire -> wire.raw(out -> out.writeInt(Integer.MAX_VALUE)));
        assertRefused("08P01", wire -> wire.raw(out -> out.writeInt(-1)));
        assertRefused("08P01", wire -> wire.raw(out -> out.writeCharSequence("GET / HTTP/1.1\r\n\r\n", UTF_8)));
    }

    @Test
    void nothingButASmallWellFormedPasswordMessageIsTakenDuringLogin() throws IOException {
        assertRefused("08P01", wire -> greet(wire).query("select 1"));
        assertRefused("08P01", wire -> greet(wire).raw(out -> out.writeByte('p').writeInt(1 << 20)));
        assertRefused("08P01", wire -> greet(wire).saslFirst("SCRAM-SHA-256-PLUS", "p=tls-server-end-point,,n=,r=abc"));
        assertRefused("08P01", wire -> greet(wire).saslFirst("SCRAM-SHA-256", "n,a=other,n=,r=abc"));
    }

    @Test
    void damagedOpeningsCostOnlyTheirOwnConnection() throws Exception {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            try (Wire wire = connect()) {
                greet(wire).saslFirst("SCRAM-SHA-256", "n,,n=,r=abc").raw(out -> {
                    out.setByte(random.nextInt(out.writerIndex()), random.nextInt());
                    out.writerIndex(out.writerIndex() - random.nextInt(2) * random.nextInt(out.writerIndex()));
                });
                wire.stopSending();
                assertThat(wire.until("EOF")).doesNotContain("R 0", "E XX000");
            }
        }
        try (Wire wire = Wire.to(relay)) {
            assertThat(wire.query("select 1").untilReady()).contains("D 1");
        }
    }

    @Test
    void theDatabaseNameIsCheckedOnlyOnceThePasswordIsRight() {
        assertThat(psql("app", "app-secret", "other", "select 1").stderr())
                .contains("database \"other\" does not exist");
        assertThat(psql("app", "wrong", "other", "select 1").stderr()).contains("password authentication failed");
        String file = relay.instance()
                .config()
                .servers()
                .get(0)
                .connectString()
                .get("db")
                .orElseThrow();
        assertThat(psql("app", "app-secret", file, "select 1").stdout()).isEqualTo("1\n");
    }

    @Test
    void aPasswordIsNotAskedForInClearAcrossANetworkUnlessTheListenerSaysSo() {
        Login login = relay.instance()
                .authenticator()
                .begin(new EmbeddedChannel(), Protocol.POSTGRESQL, "digested")
                .join();
        ByteBuf out = Unpooled.buffer();
        assertThatThrownBy(() -> new PasswordExchange(login, Login.Method.SCRAM, null, false).start(out))
                .hasMessageContaining("in clear");
        new PasswordExchange(login, Login.Method.PASSWORD, null, false).start(out);
        assertThat(new PgReader(out).int32()).isEqualTo(PgProtocol.AUTH_CLEARTEXT);
    }

    @Test
    void theConsoleIsForAdministrators() {
        assertThat(psql("boss", "boss-secret", "pgbouncer", "show pools; show clients")
                        .stdout())
                .contains("relay", "boss");
        assertThat(psql("app", "app-secret", "pgbouncer", "show pools").stderr())
                .contains("may not administer");
    }

    @Test
    void aUnixSocketServesPsql(@TempDir Path folder) {
        String socket = "socket='" + folder.resolve(".s.PGSQL.5432") + "'";
        try (RunningRelay local = RunningRelay.inFrontOf(EmbeddedDatabases.sqlite())
                .listener("postgresql", socket)
                .start()) {
            Command psql =
                    Command.of(PostgresServer.binary("psql"), "-XAt", "-h", folder, "-p", 5432, "-c", "select 6 * 7");
            assertThat(psql.env(local.environment()).output()).isEqualTo("42\n");
        }
    }

    private static Command.Result psql(String user, String password, String database, String sql) {
        return Command.of(PostgresServer.binary("psql"), "-XAt", "-U", user, "-d", database, "-c", sql)
                .env(relay.environment())
                .env("PGPASSWORD", password)
                .run();
    }

    private static Wire greet(Wire wire) {
        return wire.startup(PgProtocol.VERSION_3, "user", "app");
    }

    private static void assertRefused(String sqlState, Consumer<Wire> opening) throws IOException {
        try (Wire wire = connect()) {
            opening.accept(wire);
            assertThat(wire.until("EOF")).endsWith("E " + sqlState, "EOF");
        }
    }

    private static Wire connect() throws IOException {
        return new Wire(relay.port("postgresql"));
    }
}
