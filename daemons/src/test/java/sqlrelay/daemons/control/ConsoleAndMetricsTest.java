package sqlrelay.daemons.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.control.ControlledRelay.ADMIN;
import static sqlrelay.daemons.control.ControlledRelay.run;
import static sqlrelay.daemons.control.ControlledRelay.withAdmin;
import static sqlrelay.testkit.Jdbc.text;
import static sqlrelay.testkit.Tasks.meanwhile;

import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.Protocol;
import sqlrelay.config.control.ClientStatus;
import sqlrelay.config.control.InstanceStatus.State;
import sqlrelay.config.control.View;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.CertificateAuthority;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

class ConsoleAndMetricsTest {
    private static final PostgresDatabase DATABASE = PostgresServer.shared().createDatabase();
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private final RunningRelay.Builder builder = withAdmin(RunningRelay.inFrontOf(DATABASE))
            .poolSize(1)
            .listener("postgresql")
            .listener("sqlrclient")
            .listener("metrics");

    @TempDir
    Path folder;

    @Test
    void pgBouncersCommandsWorkWhileThePoolIsExhaustedOrPaused() throws Exception {
        try (ControlledRelay relay = new ControlledRelay(folder, builder.xml());
                Connection holder = relay.connect();
                Connection waiter = relay.connect()) {
            run(holder, "begin; select 1");
            Future<String> answer = meanwhile(() -> text(waiter, "select 2"));
            relay.awaitClient(ClientStatus.State.WAITING);
            try (Connection console = relay.connect("pgbouncer", ADMIN)) {
                assertThat(run(console, "SHOW POOLS").get(0))
                        .containsAllEntriesOf(Map.of(
                                "database", "relay", "cl_waiting", "1", "sv_active", "1", "pool_mode", "transaction"));
                assertThat(run(console, "SHOW RELAY POOLS").get(0)).containsEntry("idle_in_transaction", "1");
                run(
                        console,
                        "KILL CLIENT " + run(console, "SHOW CLIENTS").get(0).get("id"));
                assertThat(answer.get()).isEqualTo("2");
                run(console, "PAUSE");
            }
            try (Connection console = relay.connect("pgbouncer", ADMIN)) {
                assertThat(relay.status().state()).isEqualTo(State.PAUSED);
                Files.writeString(relay.file, builder.poolSize(3).xml());
                run(console, "RELOAD");
                run(console, "RESUME relay");
                assertThat(relay.status().state()).isEqualTo(State.SERVING);
                assertThat(relay.status().pool().maxConnections()).isEqualTo(3);
                assertThatThrownBy(() -> run(console, "select 1")).hasMessageContaining("no such command");
            }
        }
    }

    @Test
    void pgBouncersStatsCountBytesAndTheIdleTimeInTransactions() throws Exception {
        try (ControlledRelay relay = new ControlledRelay(folder, builder.xml());
                Connection client = relay.connect();
                Connection console = relay.connect("pgbouncer", ADMIN)) {
            run(client, "begin");
            run(client, "select repeat('x', 500000) -- " + "y".repeat(100_000));
            Await.until(
                    "it has been idle a while",
                    () -> relay.status().clients().stream()
                            .anyMatch(each -> each.state() == ClientStatus.State.IDLE_IN_TRANSACTION
                                    && each.stateMillis() >= 200));
            run(client, "commit");

            Map<String, Long> stats = new HashMap<>();
            run(console, "SHOW STATS").get(0).forEach((name, value) -> {
                if (!name.equals("database")) {
                    stats.put(name, Long.parseLong(value));
                }
            });
            assertThat(stats.get("total_received")).isBetween(100_000L, 110_000L);
            assertThat(stats.get("total_sent")).isBetween(500_000L, 510_000L);
            assertThat(stats.get("total_xact_time"))
                    .isGreaterThanOrEqualTo(stats.getOrDefault("total_query_time", 0L) + 200_000);
            assertThat(stats.get("avg_xact_time")).isPositive();
        }
    }

    @Test
    void theMetricsListenerCanRequireTls() throws Exception {
        CertificateAuthority authority = new CertificateAuthority();
        CertificateAuthority.Identity identity = authority.issueForLocalhost();
        RunningRelay.Builder secured = RunningRelay.inFrontOf(DATABASE)
                .listener(
                        "metrics",
                        "tls='yes' tlscert='%s' tlskey='%s'".formatted(identity.certificate(), identity.key()));
        SSLContext trusting = ((JdkSslContext) SslContextBuilder.forClient()
                        .sslProvider(SslProvider.JDK)
                        .trustManager(authority.certificate().toFile())
                        .build())
                .context();
        try (ControlledRelay relay = new ControlledRelay(folder, secured.xml())) {
            URI ready = URI.create("https://localhost:" + relay.port(Protocol.METRICS) + "/ready");
            HttpClient https = HttpClient.newBuilder().sslContext(trusting).build();

            assertThat(https.send(HttpRequest.newBuilder(ready).build(), HttpResponse.BodyHandlers.ofString())
                            .body())
                    .isEqualTo("serving\n");
            assertThatThrownBy(() -> get(relay, "/ready")).isInstanceOf(IOException.class);
        }
    }

    @Test
    void onlyAdminsGetTheConsoleAndOnlyWhileTheyAreAdmins() throws Exception {
        try (ControlledRelay relay = new ControlledRelay(folder, builder.xml());
                Connection console = relay.connect("pgbouncer", ADMIN);
                Connection ordinary = sqlrclient(relay, RunningRelay.USER)) {
            assertThatThrownBy(() -> relay.connect("pgbouncer", RunningRelay.USER))
                    .hasMessageContaining("may not administer");
            assertThatThrownBy(() -> run(ordinary, "pause")).hasMessageContaining("syntax error");
            relay.reload(builder.xml().replace("admin='yes'", ""));
            assertThatThrownBy(() -> run(console, "PAUSE")).hasMessageContaining("may not administer");
            assertThat(relay.status().state()).isEqualTo(State.SERVING);
        }
    }

    @Test
    void anAdminOnTheSqlrclientListenerHasBothTheViewsAndTheDatabase() throws Exception {
        try (ControlledRelay relay = new ControlledRelay(folder, builder.xml())) {
            relay.control.pause("", Duration.ofSeconds(30));
            try (Connection admin = sqlrclient(relay, ADMIN)) {
                assertThat(run(admin, "show pools").get(0)).containsEntry("state", "paused");
                run(admin, "resume");
                assertThat(text(admin, "select 6 * 7")).isEqualTo("42");
                for (View view : View.values()) {
                    assertThat(run(admin, "show " + view))
                            .allSatisfy(row -> assertThat(row).containsEntry("instance", "relay"));
                }
                assertThat(run(admin, "show servers")).hasSize(1);
            }
        }
    }

    @Test
    void aDownDatabaseIsHealthyButNotReadyAndCanBeAdministered() throws Exception {
        String down = builder.xml().replace("port=" + DATABASE.port(), "port=" + Ports.free());
        try (ControlledRelay relay = new ControlledRelay(folder, down);
                Connection console = relay.connect("pgbouncer", ADMIN)) {
            Map<String, String> server = run(console, "SHOW SERVERS").get(0);
            assertThat(server).containsEntry("health", "down");
            assertThat(server.get("last_error")).containsIgnoringCase("refused");
            assertThat(get(relay, "/health").statusCode()).isEqualTo(200);
            assertThat(get(relay, "/ready").statusCode()).isEqualTo(503);

            relay.reload(builder.xml());
            Await.until("it is ready", () -> get(relay, "/ready").statusCode() == 200);
        }
    }

    @Test
    void metricsCountStatements() throws Exception {
        try (ControlledRelay relay = new ControlledRelay(folder, builder.xml());
                Connection client = relay.connect()) {
            run(client, "select 1");
            assertThatThrownBy(() -> run(client, "select 1/0")).isInstanceOf(SQLException.class);
            Await.until("it is counted", () -> relay.status().stats().errors() == 1);
            long statements = relay.status().stats().statements();

            assertThat(get(relay, "/metrics").body().lines())
                    .contains(
                            "sqlrelay_errors_total{id=\"relay\"} 1.0",
                            "sqlrelay_clients{id=\"relay\"} 1.0",
                            "sqlrelay_server_up{id=\"relay\",server=\"db0\"} 1.0",
                            "sqlrelay_statement_duration_seconds_bucket{id=\"relay\",le=\"+Inf\"} " + statements);
            assertThat(get(relay, "/other").statusCode()).isEqualTo(404);

            relay.reload(builder.set("deniedips", ".*").xml());
            assertThatThrownBy(() -> get(relay, "/metrics")).isInstanceOf(IOException.class);
        }
    }

    private static Connection sqlrclient(ControlledRelay relay, String user) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:sqlrelay://127.0.0.1:" + relay.port(Protocol.SQLRCLIENT), user, RunningRelay.PASSWORD);
    }

    private static HttpResponse<String> get(ControlledRelay relay, String path) throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + relay.port(Protocol.METRICS) + path);
        return HTTP.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
    }
}
