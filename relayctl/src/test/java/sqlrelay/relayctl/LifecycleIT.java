package sqlrelay.relayctl;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.Command.Result;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresServer;

/** Real processes, started through bin/. */
class LifecycleIT {
    private final int port = Ports.free();
    private final String xml = RunningRelay.inFrontOf(PostgresServer.shared().createDatabase())
            .set("slowquerytime", 20)
            .xml()
            .replace("port='0'", "port='" + port + "'");

    @TempDir
    Path folder;

    private Installation bin;
    private Path config;

    @BeforeEach
    void writeTheFile() throws IOException {
        bin = new Installation(Installation.CHECKOUT.resolve("bin"), folder);
        config = Files.writeString(folder.resolve("my relay.conf"), xml);
    }

    @AfterEach
    void endWhatIsLeft() {
        bin.close();
    }

    @Test
    void startsIsWatchedReloadsRestartsAndStops() throws Exception {
        assertThat(bin.command("relayctl start --log-format json -c", config).output())
                .contains("listening on postgresql 127.0.0.1:" + port);
        query("select pg_sleep(0.05), 'card-1234'");
        Result again = bin.command("relayctl start -c", config).run();
        assertThat(again.exitCode()).isOne();
        assertThat(again.stderr()).contains("\"relay\" is already running (pid " + pid() + ")");

        for (String quick : new String[] {"relayctl status", "relayctl show pools"}) {
            assertThat(bin.command(quick)
                            .env("SQLRELAY_JAVA_OPTS", "-verbose:class")
                            .output())
                    .contains("serving", "picocli.CommandLine ")
                    .doesNotContain("io.netty", "ch.qos", "databind");
        }
        JsonNode top = new ObjectMapper()
                .readTree(bin.command("relayctl show queries --json").output())
                .get(0);
        assertThat(top.get("statement").asText()).contains("pg_sleep").doesNotContain("card");
        assertThat(top.get("p99_ms").doubleValue()).isGreaterThan(45);

        Files.writeString(config, xml.replace("maxconnections='4'", "maxconnections='9'"));
        Command.of("sh", "-c", "kill -HUP " + pid()).output();
        Await.until("it reloads", () -> status().pool().maxConnections() == 9);

        long before = pid();
        Files.writeString(config, "<instances>");
        assertThat(bin.command("relayctl restart").run().exitCode()).isOne();
        Files.writeString(config, xml);
        assertThat(bin.command("relayctl restart --log-size 0").run().stderr()).contains("expected 1 or more");
        assertThat(bin.command("relayctl restart --log-file", config.resolve("log"))
                        .run()
                        .stderr())
                .contains("can't write the log file");
        assertThat(pid()).as("left running").isEqualTo(before);
        bin.command("relayctl restart").output();
        assertThat(pid()).isNotEqualTo(before);
        query("select 1");

        assertThat(bin.command("relayctl stop -c", config).output()).isEqualTo("relay: stopped\n");
        assertThat(bin.command("relayctl status").run().exitCode()).isEqualTo(3);
        assertThat(bin.state().resolve("relay.pid")).doesNotExist();
        String log = bin.command("relayctl logs").output();
        assertThat(log).contains("\"slow query\"", "pg_sleep").doesNotContain("card", PostgresServer.PASSWORD);
        assertThat(log.lines()).as("the restart kept the format").allMatch(line -> line.startsWith("{\"time\":"));
    }

    @Test
    void theOriginalsCommandsRecoverFromATakenPortAndAKill() throws Exception {
        try (ServerSocket taken = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            Result refused = bin.command("sqlr-start -id relay -config", config).run();
            assertThat(refused.exitCode()).isOne();
            assertThat(refused.stderr()).contains("127.0.0.1:" + taken.getLocalPort() + ": Address already in use");
        }
        bin.command("sqlr-listener -id relay -config", config).output();
        ProcessHandle first = ProcessHandle.of(pid()).orElseThrow();
        first.destroyForcibly();
        assertThat(Background.awaitEnd(first, Duration.ofSeconds(10))).isTrue();
        assertThat(bin.command("sqlr-status -id relay").run().stdout()).contains("not running", "stale");

        bin.command("sqlr-start -id relay -config", config).output();
        bin.command("sqlr-connection-postgresql -id relay -connectionid db0").output();
        Await.until("it has one more", () -> status().pool().open() == 3);
        bin.command("sqlr-stop -id relay").output();
        assertThat(Ports.isListening(port)).isFalse();
    }

    @Test
    void instancesOfOneFileStopAndStartApartAndAllSurviveARestart() throws Exception {
        int otherPort = Ports.free();
        String other = xml.replace("id='relay'", "id='other'").replace("port='" + port, "port='" + otherPort);
        Files.writeString(Files.createDirectory(Path.of(config + ".d")).resolve("other.conf"), other);
        assertThat(bin.command("relayctl check -c", config).output()).containsOnlyOnce("not nobody");
        Process listener = background("listener.out", "sqlr-listener", "-nodetach", "-config", "file://" + config);
        Await.until(
                "both serve",
                () -> bin.command("relayctl status --id other").run().exitCode() == 0);
        Process follower = background("follower.out", "relayctl", "logs", "-f");
        try {
            assertThat(pid()).as("it did not detach").isEqualTo(listener.pid());
            Await.until(
                    "the log is shown",
                    () -> Files.readString(folder.resolve("follower.out")).contains("listening"));

            assertThat(bin.command("relayctl stop --id other").output()).isEqualTo("other: stopped\n");
            assertThat(Ports.isListening(otherPort)).isFalse();
            query("select 1");
            Await.until(
                    "the log is followed",
                    () -> Files.readString(folder.resolve("follower.out")).contains("other: stopped"));
        } finally {
            follower.destroy();
        }

        Result start = bin.command("relayctl start -c", config).run();
        assertThat(start.stdout()).startsWith("other: started");
        assertThat(start.stderr()).contains("relay: already running (pid " + listener.pid());
        assertThat(bin.command("relayctl restart").output()).contains("relay: started", "other: started");
        assertThat(Ports.isListening(otherPort)).isTrue();
        query("select 1");
    }

    @Test
    void killsqlrEndsOnlyTheHoldersOfPidFiles() throws Exception {
        Process bystander = new ProcessBuilder("sleep", "60").start();
        try {
            bin.command("sqlr-cachemanager 5").output();
            Files.writeString(bin.state().resolve("old.pid"), bystander.pid() + "\n");
            String manager =
                    Files.readString(bin.state().resolve("@cachemanager.pid")).strip();
            assertThat(bin.command("killsqlr").output()).isEqualTo("stopped pid " + manager + "\n");
            assertThat(bystander.isAlive()).isTrue();
        } finally {
            bystander.destroy();
        }
    }

    @Test
    void runTellsSystemdAndEndsCleanlyOnSigterm() throws Exception {
        String listen = """
                import socket, sys
                s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
                s.bind(sys.argv[1]); s.settimeout(30); print("bound", flush=True)
                for _ in range(2): print(s.recv(99).decode(), flush=True)
                """;
        String socket = folder.resolve("notify").toString();
        Process supervisor =
                new ProcessBuilder(Command.require("python3", "/usr/bin").toString(), "-c", listen, socket).start();
        Path link =
                Files.createSymbolicLink(folder.resolve("any-name"), bin.bin().resolve("relayctl"));
        ProcessBuilder run = new ProcessBuilder(link.toString(), "run", "-c", config.toString());
        run.environment().put("NOTIFY_SOCKET", socket);
        run.environment().put(StateDirectory.VARIABLE, bin.state().toString());
        try (BufferedReader messages = supervisor.inputReader()) {
            assertThat(messages.readLine()).isEqualTo("bound");
            Process relay = run.redirectError(folder.resolve("err").toFile()).start();
            assertThat(messages.readLine()).isEqualTo("READY=1");
            assertThat(pid()).as("the launcher execs").isEqualTo(relay.pid());
            query("select 1");
            relay.destroy();
            assertThat(messages.readLine()).isEqualTo("STOPPING=1");
            assertThat(relay.waitFor()).isZero();
            assertThat(folder.resolve("err"))
                    .content()
                    .contains("relay: stopped")
                    .doesNotContain("WARNING", "systemd");
        } finally {
            supervisor.destroy();
            Files.delete(link);
        }
    }

    private Process background(String output, String program, String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(bin.bin().resolve(program).toString());
        builder.command().addAll(List.of(arguments));
        builder.environment().put(StateDirectory.VARIABLE, bin.state().toString());
        return builder.redirectErrorStream(true)
                .redirectOutput(folder.resolve(output).toFile())
                .start();
    }

    private long pid() throws IOException {
        return Long.parseLong(Files.readString(bin.state().resolve("relay.pid")).strip());
    }

    private InstanceStatus status() throws IOException {
        return new ControlClient(new StateDirectory(bin.state()).controlSocket(pid()))
                .status("", 0, 0)
                .instances()
                .get(0);
    }

    private void query(String sql) throws SQLException {
        try (Connection client = DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + port + "/relay", RunningRelay.USER, RunningRelay.PASSWORD)) {
            assertThat(client.createStatement().executeQuery(sql).next()).isTrue();
        }
    }
}
