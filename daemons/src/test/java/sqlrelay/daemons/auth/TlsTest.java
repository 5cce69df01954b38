package sqlrelay.daemons.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.auth.LoginTest.sqlite;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.testkit.CertificateAuthority;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.PostgresServer;

class TlsTest {
    private static final CertificateAuthority AUTHORITY = new CertificateAuthority();
    private static final CertificateAuthority STRANGER = new CertificateAuthority();
    private static final CertificateAuthority.Identity SERVER = AUTHORITY.issueForLocalhost();
    private static final String VERIFIED = "sslmode=verify-full sslrootcert=" + AUTHORITY.certificate();
    private static RunningRelay relay;

    @BeforeAll
    static void start() {
        relay = listening(SERVER, "").start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @Test
    void aLoginWithChannelBindingSucceeds() {
        assertThat(psql(relay, VERIFIED + " channel_binding=require")).isEqualTo("1\n");
        assertThat(psql(relay, VERIFIED + " channel_binding=disable")).isEqualTo("1\n");
    }

    @Test
    void directTlsServesQueriesAndCancels() throws SQLException {
        try (Connection connection =
                        relay.connect("sslmode=require", "sslNegotiation=direct", "channelBinding=require");
                PreparedStatement endless = connection.prepareStatement(
                        "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n")) {
            endless.unwrap(org.postgresql.jdbc.PgStatement.class).setQueryTimeoutMs(200);
            assertThatThrownBy(endless::executeQuery).hasFieldOrPropertyWithValue("SQLState", "57014");
        }
    }

    @Test
    void aClientWithoutTlsIsRefusedBeforeItIsAskedForAPassword() throws IOException {
        assertThat(psql(relay, "sslmode=disable")).contains("accepts only TLS");
        try (Wire wire = new Wire(relay.port("postgresql"))) {
            wire.raw(out -> out.writeInt(8).writeInt(PgProtocol.SSL_REQUEST))
                    .startup(PgProtocol.VERSION_3, "user", "app");
            assertThat(wire.until("EOF"))
                    .as("clear text sent ahead of the handshake")
                    .containsExactly("E 08P01", "EOF");
        }
    }

    @Test
    void aCertificateIsDemandedAndStandsInOnlyForItsOwnUsersPassword() {
        try (RunningRelay strict = listening(SERVER, "tlsvalidate='yes' tlsca='" + AUTHORITY.certificate() + "'")
                .start()) {
            assertThat(psql(strict, showing(AUTHORITY.issue("app")) + " password=wrong"))
                    .isEqualTo("1\n");
            String other = showing(AUTHORITY.issue("other"));
            assertThat(psql(strict, other)).isEqualTo("1\n");
            assertThat(psql(strict, other + " password=wrong")).contains("password authentication failed");
            assertThat(psql(strict, showing(STRANGER.issue("app")))).contains("error");
            assertThat(psql(strict, VERIFIED)).contains("error");
        }
    }

    @Test
    void aReloadReadsTheFilesAgainAndKeepsTheOldIfTheyAreBad(@TempDir Path folder) throws Exception {
        Path both = folder.resolve("both.pem");
        CertificateAuthority.Identity first = STRANGER.issueForLocalhost();
        Files.writeString(both, Files.readString(first.key()) + Files.readString(first.certificate()));
        RunningRelay.Builder config = sqlite().listener("postgresql", "tls='yes' tlscert='" + both + "'");
        try (RunningRelay renewed = config.start();
                Connection kept = renewed.connect("sslmode=require")) {
            assertThat(psql(renewed, VERIFIED)).contains("certificate verify failed");
            Files.writeString(
                    both,
                    "\ufeff"
                            + (Files.readString(SERVER.certificate()) + "\n" + Files.readString(SERVER.key()))
                                    .replace("\n", "\r\n"));
            renewed.reload(config.xml());
            Files.copy(SERVER.certificate(), both, StandardCopyOption.REPLACE_EXISTING);
            assertThatThrownBy(() -> renewed.reload(config.xml())).hasMessageContaining("can't set up TLS");
            Files.writeString(both, Files.readString(SERVER.certificate()) + Files.readString(first.key()));
            assertThatThrownBy(() -> renewed.reload(config.xml())).hasMessageContaining("can't set up TLS");
            assertThat(psql(renewed, VERIFIED + " channel_binding=require")).isEqualTo("1\n");
            assertThat(kept.isValid(5)).isTrue();
        }
    }

    @Test
    void anEncryptedKeyAVersionAndCiphersAreHonoured(@TempDir Path folder) {
        Path key = folder.resolve("key.pem");
        Command.of("openssl", "pkey", "-in", SERVER.key(), "-aes256", "-passout", "pass:open", "-out", key)
                .output();
        String settings = "tlspassword='open' tlsversion='TLS1.2' tlsciphers='ECDHE-ECDSA-AES256-GCM-SHA384'";
        try (RunningRelay narrow = listening(new CertificateAuthority.Identity(SERVER.certificate(), key), settings)
                .start()) {
            assertThat(Command.of(PostgresServer.binary("psql"), "-Xc", "\\conninfo")
                            .env(narrow.environment())
                            .output())
                    .contains("TLSv1.2", "ECDHE-ECDSA-AES256-GCM-SHA384");
        }
        assertThatThrownBy(() -> listening(SERVER, "tlsciphers='HIGH'").start()).hasMessageContaining("tlsciphers");
        assertThatThrownBy(() -> listening(SERVER, "tlsversion='SSL3'").start()).hasMessageContaining("tlsversion");
    }

    private static RunningRelay.Builder listening(CertificateAuthority.Identity identity, String more) {
        return sqlite().listener(
                        "postgresql",
                        "tls='yes' tlscert='%s' tlskey='%s' %s"
                                .formatted(identity.certificate(), identity.key(), more));
    }

    private static String showing(CertificateAuthority.Identity identity) {
        return VERIFIED + " sslcert=" + identity.certificate() + " sslkey=" + identity.key();
    }

    private static String psql(RunningRelay target, String options) {
        Command.Result result = Command.of(PostgresServer.binary("psql"), "-XAtc", "select 1", options)
                .env(target.environment())
                .run();
        return result.stdout() + result.stderr();
    }
}
