package sqlrelay.daemons.backend.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.testkit.CertificateAuthority;
import sqlrelay.testkit.MariaDbServer;

/** The connect string's ways to a server. */
class MyServerLoginTest {
    private static final CertificateAuthority AUTHORITY = new CertificateAuthority();
    private static final String LOGIN = "user=" + MariaDbServer.USER + ";password=" + MariaDbServer.PASSWORD;
    private static final String CIPHER = "show session status like 'Ssl_version'";

    private static MariaDbServer server;
    private static String tcp;

    @BeforeAll
    static void start() {
        server = MariaDbServer.startWithTls(AUTHORITY.issueForLocalhost());
        tcp = LOGIN + ";host=localhost;port=" + server.port();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void tlsIsUsedAndVerifiedAsTheKeysSay() throws IOException {
        assertThat(ask(tcp, CIPHER)).isEqualTo("Ssl_version,");
        assertThat(ask(tcp + ";sslmode=required;tlsversion=TLSv1.2", CIPHER)).endsWith("TLSv1.2");
        assertThat(ask(tcp + ";sslmode=verify-full;sslca=" + AUTHORITY.certificate(), CIPHER))
                .endsWith("TLSv1.3");
        assertThat(ask(tcp + ";sslca=" + new CertificateAuthority().certificate(), CIPHER))
                .contains("trust anchors");
        assertThatThrownBy(() -> ask(tcp + ";sslcrl=revoked.pem", CIPHER)).hasMessageContaining("sslcrl");
    }

    @Test
    void socketTimeoutAndIsolationLevelApply() throws IOException {
        String sql = "select user(), database(), @@max_statement_time, @@tx_isolation";
        assertThat(ask(LOGIN + ";querytimeout=7;socket=" + server.socket(), sql))
                .isEqualTo("tester@localhost,null,7.000000,READ-COMMITTED");
    }

    @Test
    void wrongPasswordIsReportedAndNotShown() throws IOException {
        assertThat(ask(tcp.replace(MariaDbServer.PASSWORD, "mistaken"), "select 1"))
                .contains("Access denied")
                .doesNotContain("mistaken");
    }

    /** The first value, or why the client got none. */
    private static String ask(String connectString, String sql) throws IOException {
        try (RunningRelay relay = RunningRelay.of("mysql")
                        .server(connectString, 1)
                        .poolSize(1)
                        .set("isolationlevel", "read committed")
                        .set("listenertimeout", 1)
                        .listener("mysql")
                        .start();
                MyClient client = new MyClient(
                        relay.port("mysql"),
                        RunningRelay.USER,
                        RunningRelay.PASSWORD,
                        "",
                        MyClient.USUAL,
                        MyProtocol.UTF8MB4_GENERAL_CI)) {
            return client.value(sql);
        } catch (IOException refused) {
            return refused.getMessage();
        }
    }
}
