package sqlrelay.daemons.javaclient;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static sqlrelay.daemons.javaclient.Relays.POSTGRESQL;
import static sqlrelay.daemons.javaclient.Relays.column;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.TlsSettings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.CertificateAuthority;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.TestDatabase;

class ConnectingTest {
    private static final CertificateAuthority AUTHORITY = new CertificateAuthority();

    @Test
    void aWrongPasswordIsRefusedAndTheRightOneThenWorks() {
        try (RunningRelay relay = RunningRelay.inFrontOf(POSTGRESQL.database())
                        .user("zoë", "pässⅨword", "")
                        .listener("sqlrclient")
                        .start();
                RelayConnection connection =
                        new RelayConnection(Relays.settingsFor(relay).login("zoë", "wrong"))) {
            assertThat(catchThrowableOfType(
                                    RelayError.class, () -> connection.cursor().sendQuery("select 1"))
                            .kind())
                    .isEqualTo(ErrorKind.LOGIN_REFUSED);
            connection.settings().login("zoë", "pässⅨword");
            assertThat(column(connection.cursor().sendQuery("select 1"))).containsExactly("1");
        }
    }

    @Test
    void aPasswordForTheDatabaseTravelsOnlyWhereItIsSafeOrAllowed(@TempDir Path folder) {
        TestDatabase database = Relays.MARIADB.database();
        String socket = folder.resolve("relay.socket").toString();
        try (RunningRelay relay = RunningRelay.inFrontOf(database)
                        .set("authtier", "database")
                        .listener("sqlrclient", "socket='" + socket + "'")
                        .start();
                RelayConnection connection =
                        new RelayConnection(Relays.settingsFor(relay).login(database.user(), database.password()))) {
            assertThatThrownBy(connection::ping).hasMessageContaining("password in clear");
            connection.settings().allowClearPassword(true);
            connection.ping();
            connection.endSession();

            connection.settings().allowClearPassword(false).address("", 0).socket(socket);
            String large = "x".repeat(400_000);
            assertThat(column(connection.cursor().sendQuery("select '" + large + "'")))
                    .containsExactly(large);
            connection.settings().setResponseTimeout(Duration.ofMillis(100));
            assertThatThrownBy(() -> connection.cursor().sendQuery("select sleep(5)"))
                    .hasMessageContaining("did not answer within 100 ms");
        }
    }

    @Test
    void aMissingSocketFallsBackToTcpAndNoRelayIsNamed(@TempDir Path folder) {
        String socket = folder.resolve("none").toString();
        try (RelayConnection connection = POSTGRESQL.connect()) {
            connection.settings().socket(socket);
            connection.ping();
            connection.endSession();
            connection.settings().address("", 0).retry(2, Duration.ZERO);
            assertThatThrownBy(connection::ping).hasMessage("could not connect to the relay at " + socket);
        }
    }

    @Test
    void tlsChecksTheRelaysCertificateAsFarAsItIsAsked(@TempDir Path folder) throws Exception {
        try (RunningRelay relay = withTls(AUTHORITY.issue("other.example.org"), "")) {
            assertThatThrownBy(() -> ping(relay, trusting())).hasMessageContaining("could not connect");
            assertThatThrownBy(() -> ping(relay, trusting().validation(TlsSettings.Validation.CA_AND_DOMAIN)))
                    .hasMessageContaining("could not connect");
            assertThatThrownBy(() -> ping(relay, new TlsSettings().validation(TlsSettings.Validation.CA)))
                    .hasMessageContaining("could not connect");
            ping(relay, trusting().validation(TlsSettings.Validation.CA).version("TLS1.2"));
            Path trusted = Files.createDirectory(folder.resolve("trusted"));
            Files.copy(AUTHORITY.certificate(), trusted.resolve("ca.pem"));
            Path link = Files.createSymbolicLink(folder.resolve("link"), trusted);
            ping(relay, new TlsSettings().validation(TlsSettings.Validation.CA).authority(link));
            ping(relay, new TlsSettings().validation(TlsSettings.Validation.NO).ciphers("TLS_AES_128_GCM_SHA256"));
        }
    }

    @Test
    void aClientCertificateLogsIn(@TempDir Path folder) throws Exception {
        CertificateAuthority.Identity client = AUTHORITY.issue(RunningRelay.USER);
        Path store = folder.resolve("client.p12");
        Command.of(List.of(
                        "openssl",
                        "pkcs12",
                        "-export",
                        "-passout",
                        "pass:pw",
                        "-in",
                        client.certificate(),
                        "-inkey",
                        client.key(),
                        "-out",
                        store))
                .output();
        try (RunningRelay relay =
                withTls(AUTHORITY.issueForLocalhost(), "tlsvalidate='yes' tlsca='" + AUTHORITY.certificate() + "'")) {
            assertThatThrownBy(() -> ping(relay, trusting())).isInstanceOf(RelayError.class);
            ping(relay, trusting().certificate(store).password("pw"));
            String url = "jdbc:sqlrelay://localhost:%d?tlsCa=%s&tlsCert=%s&tlsKey=%s"
                    .formatted(relay.port("sqlrclient"), AUTHORITY.certificate(), client.certificate(), client.key());
            try (Connection connection = DriverManager.getConnection(url)) {
                assertThat(connection.isValid(5)).isTrue();
            }
        }
    }

    private static RunningRelay withTls(CertificateAuthority.Identity server, String more) {
        return RunningRelay.inFrontOf(POSTGRESQL.database())
                .listener(
                        "sqlrclient",
                        "tls='yes' tlscert='%s' tlskey='%s' %s".formatted(server.certificate(), server.key(), more))
                .start();
    }

    private static TlsSettings trusting() {
        return new TlsSettings().authority(AUTHORITY.certificate());
    }

    private static void ping(RunningRelay relay, TlsSettings tls) {
        try (RelayConnection connection =
                new RelayConnection(Relays.settingsFor(relay).enableTls(tls))) {
            connection.ping();
        }
    }
}
