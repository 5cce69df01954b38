package sqlrelay.daemons.control;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.control.ControlledRelay.run;
import static sqlrelay.testkit.Jdbc.text;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.Protocol;
import sqlrelay.config.ScramVerifier;
import sqlrelay.config.control.InstanceStatus.State;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.CertificateAuthority;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

class ReloadTest {
    private static final Duration LONG = Duration.ofSeconds(30);

    private final PostgresDatabase database = PostgresServer.shared().createDatabase();

    @TempDir
    Path folder;

    @Test
    void aPauseWaitsForTransactionsAndSurvivesAMoveToAnotherHost() throws Exception {
        PostgresDatabase next = PostgresServer.shared().createDatabase();
        String moved = RunningRelay.inFrontOf(next).xml().replace("host=127.0.0.1", "host=localhost");
        try (ControlledRelay relay = start(RunningRelay.inFrontOf(database));
                Connection old = relay.connect()) {
            run(old, "begin; create table t (n int)");
            Future<List<String>> pause = meanwhile(() -> relay.control.pause("", LONG));
            Await.until("it pauses", () -> relay.status().state() == State.PAUSED);
            run(old, "insert into t values (1)");
            assertThat(pause).isNotDone();
            run(old, "commit");
            assertThat(pause.get()).containsExactly("relay: paused");

            relay.reload(moved);
            Future<String> oldAnswer = meanwhile(() -> text(old, "select current_database()"));
            Future<String> newAnswer = meanwhile(() -> {
                try (Connection fresh = relay.connect()) {
                    return text(fresh, "select current_database()");
                }
            });
            Await.until("both wait", () -> relay.status().pool().waiting() == 2);
            assertThat(relay.status().state()).isEqualTo(State.PAUSED);

            relay.control.resume("");
            assertThat(List.of(oldAnswer.get(), newAnswer.get())).containsOnly(next.name());
            assertThat(database.queryLong("select count(*) from t")).isOne();
        }
    }

    @Test
    void untouchedConnectionsStayOpen() throws Exception {
        RunningRelay.Builder builder = RunningRelay.inFrontOf(database).poolSize(1);
        try (ControlledRelay relay = start(builder);
                Connection client = relay.connect()) {
            String pid = text(client, "select pg_backend_pid()");
            assertThat(relay.reload(builder.xml())).containsExactly("relay: reloaded");
            assertThat(text(client, "select pg_backend_pid()")).isEqualTo(pid);

            relay.reload(builder.poolSize(2).server(database.connectString(), 1).xml());
            assertThat(text(client, "select pg_backend_pid()")).isEqualTo(pid);
            assertThat(relay.status().servers()).extracting(ServerStatus::id).containsExactly("db0", "db1");

            assertThatThrownBy(
                            () -> relay.reload(builder.set("connections", "ten").xml()))
                    .isInstanceOfSatisfying(
                            RelayError.class,
                            error -> assertThat(error.fullText())
                                    .contains("old settings remain", "sqlrelay.conf:2:", "connections"));
            assertThat(text(client, "select pg_backend_pid()")).isEqualTo(pid);
            assertThat(relay.status().pool().maxConnections()).isEqualTo(2);
        }
    }

    @Test
    void aStoredVerifierLogsInAcrossNewConnectionsUntilItExpires() throws Exception {
        String verifier = ScramVerifier.of(RunningRelay.PASSWORD).render();
        String xml = RunningRelay.inFrontOf(database).user("sam", verifier, "").xml();
        try (ControlledRelay relay = new ControlledRelay(folder, xml)) {
            String before = backendPidOf(relay, "sam");
            relay.control.drain("", "db0", LONG);
            relay.control.enable("", "db0");
            assertThat(backendPidOf(relay, "sam")).isNotEqualTo(before);

            relay.reload(xml.replace("user='sam'", "user='sam' validuntil='2020-01-01'"));
            assertThatThrownBy(() -> backendPidOf(relay, "sam"))
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            refusal -> assertThat(refusal.getSQLState()).isEqualTo("28P01"));
        }
    }

    @Test
    void aTakenPortUndoesTheWholeReload() throws Exception {
        RunningRelay.Builder builder = RunningRelay.inFrontOf(database);
        try (ControlledRelay relay = start(builder);
                ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String clashing = builder.poolSize(9).xml().replace("port='0'", "port='" + taken.getLocalPort() + "'");
            assertThatThrownBy(() -> relay.reload(clashing))
                    .isInstanceOfSatisfying(
                            RelayError.class,
                            error -> assertThat(error.detail())
                                    .contains(taken.getLocalPort() + ": Address already in use"));
            assertThat(relay.status().pool().maxConnections()).isEqualTo(4);
            assertThat(backendPidOf(relay, RunningRelay.USER)).isNotEmpty();
        }
    }

    @Test
    void instancesComeAndGoAndCanTakeOverAPort() throws Exception {
        int port = Ports.free();
        String xml = RunningRelay.inFrontOf(database).xml().replace("port='0'", "port='" + port + "'");
        try (ControlledRelay relay = new ControlledRelay(folder, xml)) {
            assertThat(relay.reload(xml.replace("id='relay'", "id='other'")))
                    .containsExactly("other: started", "relay: stopped");
            assertThat(relay.state.list(".pid")).containsExactly(relay.state.pidFile("other"));
            try (Connection client = relay.connect("other", RunningRelay.USER)) {
                assertThat(text(client, "select 1")).isEqualTo("1");
            }
            assertThat(relay.port(Protocol.POSTGRESQL)).isEqualTo(port);
        }
    }

    @Test
    void pgbenchLosesNothingThroughReloadsAndPauses() throws Exception {
        Path pgbench = PostgresServer.binary("pgbench");
        Command.of(pgbench, "-iq").env(database.environment()).output();
        Path certificate = folder.resolve("relay.crt");
        Path key = folder.resolve("relay.key");
        RunningRelay.Builder builder = RunningRelay.inFrontOf(database)
                .listener("postgresql", "tls='yes' tlscert='%s' tlskey='%s'".formatted(certificate, key));
        CertificateAuthority second = new CertificateAuthority();
        install(new CertificateAuthority().issueForLocalhost(), certificate, key);
        CertificateAuthority.Identity renewed = second.issueForLocalhost();
        try (ControlledRelay relay = start(builder)) {
            Map<String, String> environment = Map.of(
                    "PGHOST", "127.0.0.1",
                    "PGPORT", Integer.toString(relay.port(Protocol.POSTGRESQL)),
                    "PGDATABASE", RunningRelay.ID,
                    "PGUSER", RunningRelay.USER,
                    "PGPASSWORD", RunningRelay.PASSWORD);
            Future<String> load = meanwhile(() -> Command.of(pgbench, "-n", "-c8", "-t250", "-R600", "-Mprepared")
                    .env(environment)
                    .output());
            Await.until("the load runs", () -> relay.status().stats().transactions() > 30);
            install(renewed, certificate, key);
            builder.user("late", RunningRelay.PASSWORD, "");
            String oneServer = builder.poolSize(2).xml();
            String twoServers =
                    builder.poolSize(6).server(database.connectString(), 2).xml();
            int rounds = 0;
            for (; !load.isDone(); rounds++) {
                long before = relay.status().stats().transactions();
                relay.reload(rounds % 2 == 0 ? twoServers : oneServer);
                assertThatThrownBy(() -> relay.reload("<instances><instance")).isInstanceOf(RelayError.class);
                relay.control.pause("", LONG);
                relay.control.resume("");
                Await.until(
                        "work goes on",
                        () -> load.isDone() || relay.status().stats().transactions() > before + 50);
            }
            assertThat(rounds).isGreaterThan(2);
            assertThat(load.get()).contains("processed: 2000/2000");
            assertThat(database.queryLong("select count(*) from pgbench_history"))
                    .isEqualTo(2000);
            assertThat(database.queryText("select sum(abalance) from pgbench_accounts"))
                    .isEqualTo(database.queryText("select sum(delta) from pgbench_history"));
            assertThat(Command.of(PostgresServer.binary("psql"), "-XAtc", "select 7", "-U", "late")
                            .env(environment)
                            .env("PGSSLMODE", "verify-full")
                            .env("PGSSLROOTCERT", second.certificate().toString())
                            .output())
                    .isEqualTo("7\n");

            Files.writeString(certificate, "not a certificate");
            assertThatThrownBy(() -> relay.reload(oneServer)).isInstanceOf(RelayError.class);
            assertThat(backendPidOf(relay, RunningRelay.USER)).isNotEmpty();
        }
    }

    private ControlledRelay start(RunningRelay.Builder builder) throws Exception {
        return new ControlledRelay(folder, builder.xml());
    }

    private static void install(CertificateAuthority.Identity identity, Path certificate, Path key) throws Exception {
        Files.copy(identity.certificate(), certificate, REPLACE_EXISTING);
        Files.copy(identity.key(), key, REPLACE_EXISTING);
    }

    private static String backendPidOf(ControlledRelay relay, String user) throws SQLException {
        try (Connection client = relay.connect(RunningRelay.ID, user)) {
            return text(client, "select pg_backend_pid()");
        }
    }
}
