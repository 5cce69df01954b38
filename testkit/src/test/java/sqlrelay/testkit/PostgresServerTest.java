package sqlrelay.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class PostgresServerTest {
    @Test
    void keepsItsDataAcrossACrashAndLeavesNothingBehind() {
        CertificateAuthority authority = new CertificateAuthority();
        Path folder;
        int port;
        try (PostgresServer server = PostgresServer.startWithTls(authority.issueForLocalhost(), "work_mem=5MB")) {
            folder = server.socketFolder();
            port = server.port();
            PostgresDatabase database = server.createDatabase();
            database.execute("create table kept as select 7 as n");
            server.kill();
            assertThat(Ports.isListening(port)).isFalse();
            server.resume();

            assertThat(Command.of(
                                    PostgresServer.binary("psql"),
                                    "-XAtc",
                                    "select n, current_setting('work_mem') from kept")
                            .env(database.environment())
                            .env("PGSSLMODE", "verify-full")
                            .env("PGSSLROOTCERT", authority.certificate().toString())
                            .output())
                    .isEqualTo("7|5MB\n");
            server.setHba("host all all all reject");
            assertThatThrownBy(database::connect).hasMessageContaining("pg_hba.conf rejects");
        }
        assertThat(Ports.isListening(port)).isFalse();
        assertThat(folder).doesNotExist();
    }
}
