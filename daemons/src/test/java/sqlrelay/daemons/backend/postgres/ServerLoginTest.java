package sqlrelay.daemons.backend.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.CertificateAuthority;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** How the relay reaches and logs in to PostgreSQL. */
class ServerLoginTest {
    private static final CertificateAuthority AUTHORITY = new CertificateAuthority();
    private static PostgresServer server;
    private static PostgresDatabase database;

    @BeforeAll
    static void start() {
        server = PostgresServer.startWithTls(AUTHORITY.issueForLocalhost());
        database = server.createDatabase();
        database.execute(
                "set password_encryption = md5; create role old login password 'pässword'",
                "create role clear login password 'pässword'");
        server.setHba("host all old 127.0.0.1/32 md5", "host all clear 127.0.0.1/32 password");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    /** The user and whether TLS is on, or why the relay can't connect. */
    private static String outcome(String connectString) throws IOException {
        try (RunningRelay relay = RunningRelay.of("postgresql")
                .server(connectString, 1)
                .poolSize(1)
                .start()) {
            String error = relay.pool().servers().get(0).lastError();
            if (!error.isEmpty()) {
                return error;
            }
            try (Wire client = Wire.to(relay)) {
                return client.query("select user, ssl from pg_stat_ssl where pid = pg_backend_pid()")
                        .untilReady()
                        .get(1);
            }
        }
    }

    private static String with(PostgresDatabase target, String more) {
        return "host=127.0.0.1;port=%d;db=%s;user=%s;password=%s;%s"
                .formatted(target.port(), target.name(), target.user(), target.password(), more);
    }

    @Test
    void itLogsInByEachPasswordMethod() throws IOException {
        assertThat(outcome(with(database.as("old", "pässword"), "sslmode=disable")))
                .isEqualTo("D old,f");
        assertThat(outcome(with(database.as("clear", "pässword"), ""))).isEqualTo("D clear,t");
        assertThat(outcome(with(database.as("old", "wrong-secret"), "")))
                .contains("authentication failed")
                .doesNotContain("wrong-secret");
        assertThat(outcome(with(database, "")
                        .replace("127.0.0.1", server.socketFolder().toString())))
                .isEqualTo("D tester,f");
    }

    @Test
    void sslmodeIsHonoured() throws IOException {
        String trusting = "sslrootcert=" + AUTHORITY.certificate();
        assertThat(outcome(with(database, "sslmode=require"))).isEqualTo("D tester,t");
        assertThat(outcome(with(database, "sslmode=verify-full;" + trusting))).isEqualTo("D tester,t");
        assertThat(outcome(with(database, "sslmode=verify-ca;sslrootcert=" + new CertificateAuthority().certificate())))
                .doesNotStartWith("D ");
        assertThat(outcome(with(database, "sslmode=verify-full"))).contains("certification path");
        assertThat(outcome(with(PostgresServer.shared().createDatabase(), "sslmode=require")))
                .contains("offers no TLS");
    }

    @Test
    void aCancelWorksOverTls() throws IOException {
        try (RunningRelay relay = RunningRelay.of("postgresql")
                        .server(with(database, "sslmode=require"), 1)
                        .start();
                Wire client = Wire.to(relay)) {
            client.query("select pg_sleep(60)").send();
            Await.until("it runs", () -> database.sleepers() == 1);
            client.cancel(0);
            assertThat(client.untilReady()).contains("E 57014");
        }
    }
}
