package sqlrelay.daemons.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.control.ControlledRelay.run;
import static sqlrelay.testkit.Jdbc.text;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.Protocol;
import sqlrelay.config.control.ClientStatus;
import sqlrelay.config.control.InstanceStatus.State;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.config.control.StatementStatus;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

class OperationsTest {
    private static final Duration LONG = Duration.ofSeconds(30);
    private static final PostgresDatabase DATABASE = PostgresServer.shared().createDatabase();

    private final RunningRelay.Builder builder = RunningRelay.inFrontOf(DATABASE);

    @TempDir
    Path folder;

    @Test
    void statusTellsWhoWaitsWhoIdlesInATransactionAndWhoIsPinned() throws Exception {
        try (ControlledRelay relay =
                        new ControlledRelay(folder, builder.poolSize(2).xml());
                Connection pinned = relay.connect();
                Connection idle = relay.connect();
                Connection waiting = relay.connect()) {
            run(pinned, "create temporary table scratch (n int)");
            run(idle, "begin; select 1");
            Future<String> answer = meanwhile(() -> text(waiting, "select 'secret'"));
            relay.awaitClient(ClientStatus.State.WAITING);

            List<ClientStatus> clients = relay.status().clients();
            assertThat(clients)
                    .extracting(ClientStatus::state)
                    .containsExactly(
                            ClientStatus.State.IDLE_IN_TRANSACTION,
                            ClientStatus.State.WAITING,
                            ClientStatus.State.IDLE);
            assertThat(clients.get(2).pinReason()).containsIgnoringCase("temporary");
            run(idle, "commit");
            assertThat(answer.get()).isEqualTo("secret");
            assertThat(relay.status().toString()).doesNotContain("secret");
        }
    }

    @Test
    void topStatementsAreGroupedWithoutTheirValues() throws Exception {
        try (ControlledRelay relay = new ControlledRelay(folder, builder.xml());
                Connection client = relay.connect()) {
            for (int i = 0; i < 3; i++) {
                run(client, "select pg_sleep(0.05), 'card-%d'".formatted(i));
            }
            assertThatThrownBy(() -> run(client, "select 1/0")).isInstanceOf(SQLException.class);
            Await.until("it is counted", () -> relay.status().stats().errors() == 1);

            StatementStatus top = relay.status().statements().get(0);
            assertThat(top.statement()).contains("pg_sleep").doesNotContain("card", "0.05");
            assertThat(top.calls()).isEqualTo(3);
            assertThat(top.latency().p50Micros()).isGreaterThan(45_000);
        }
    }

    @Test
    void cancelEndsAStatementAndKillRollsBack() throws Exception {
        try (ControlledRelay relay = new ControlledRelay(folder, builder.xml());
                Connection client = relay.connect()) {
            Future<String> sleep = meanwhile(() -> text(client, "select pg_sleep(60)"));
            Await.until("it sleeps", () -> DATABASE.sleepers() == 1);
            long id = relay.awaitClient(ClientStatus.State.ACTIVE).id();
            relay.control.cancel(id);
            assertThatThrownBy(sleep::get).hasMessageContaining("cancel");

            run(client, "begin; create table killed (n int)");
            relay.control.kill(id);
            Await.until("it is gone", () -> relay.status().clients().isEmpty());
            assertThatThrownBy(() -> run(client, "commit")).isInstanceOf(SQLException.class);
            assertThat(DATABASE.queryText("select to_regclass('killed')")).isNull();
            assertThatThrownBy(() -> relay.control.kill(id)).hasMessage("there is no client " + id);
        }
    }

    @Test
    void aPauseThatATransactionOutlastsIsGivenUp() throws Exception {
        try (ControlledRelay relay = new ControlledRelay(folder, builder.xml());
                Connection client = relay.connect()) {
            run(client, "begin; select 1");
            assertThatThrownBy(() -> relay.control.pause("", Duration.ZERO)).hasMessageContaining("serves again");
            assertThat(relay.status().state()).isEqualTo(State.SERVING);
        }
    }

    @Test
    void aDrainedServerGetsNoWorkUntilItIsEnabled() throws Exception {
        PostgresDatabase other = PostgresServer.shared().createDatabase();
        try (ControlledRelay relay = new ControlledRelay(
                        folder, builder.server(other.connectString(), 1).xml());
                Connection first = relay.connect();
                Connection second = relay.connect()) {
            relay.control.drain("", "db0", LONG);
            assertThat(relay.status().servers().get(0).health()).isEqualTo(ServerStatus.Health.DRAINED);
            assertThat(text(first, "select current_database()")).isEqualTo(other.name());
            assertThat(text(second, "select current_database()")).isEqualTo(other.name());

            relay.control.enable("", "db0");
            relay.control.addConnection("", "db0");
            Await.until("it has two", () -> relay.status().servers().get(0).idle() == 2);
        }
    }

    @Test
    void stopLetsATransactionCommit() throws Exception {
        try (ControlledRelay relay = new ControlledRelay(folder, builder.xml());
                Connection client = relay.connect()) {
            int port = relay.port(Protocol.POSTGRESQL);
            run(client, "begin; create table finished (n int)");
            Future<List<String>> stop = meanwhile(() -> relay.control.stop("", LONG));
            Await.until("it drains", () -> relay.status().state() == State.STOPPING);
            assertThat(Ports.isListening(port)).isFalse();
            run(client, "commit");
            assertThat(stop.get()).containsExactly("relay: stopped");
            assertThat(relay.daemon.ended()).isDone();
            assertThat(DATABASE.queryText("select to_regclass('finished')")).isEqualTo("finished");
        }
    }

    @Test
    void stopRollsBackAtItsDeadline() throws Exception {
        try (ControlledRelay relay = new ControlledRelay(folder, builder.xml());
                Connection client = relay.connect()) {
            run(client, "begin; create table unfinished (n int)");
            assertThat(relay.control.stop("", Duration.ZERO).get(0)).contains("cut off");
            assertThatThrownBy(() -> run(client, "commit")).isInstanceOf(SQLException.class);
            assertThat(DATABASE.queryText("select to_regclass('unfinished')")).isNull();
        }
    }

    @Test
    void theControlSocketIsTheOwnersAlone() throws Exception {
        try (ControlledRelay relay = new ControlledRelay(folder, builder.xml())) {
            assertThat(Files.getPosixFilePermissions(relay.state.list(".sock").get(0)))
                    .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        }
        assertThat(folder.resolve("state")).isEmptyDirectory();
    }

    @Test
    void aUnixListenerReplacesOnlyADeadSocket() throws Exception {
        Path path = folder.resolve("socket");
        String xml = builder.listener("postgresql", "socket='" + path + "'").xml();
        Files.writeString(path, "data");
        assertThatThrownBy(() -> new ControlledRelay(folder, xml)).hasMessageContaining("is not a socket");
        assertThat(path).hasContent("data");

        Files.delete(path);
        try (ServerSocketChannel other = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            other.bind(UnixDomainSocketAddress.of(path));
            assertThatThrownBy(() -> new ControlledRelay(folder, xml)).hasMessageContaining("already in use");
        }
        new ControlledRelay(folder, xml).close();
        assertThat(path).doesNotExist();
    }

    @Test
    void runAsUserIsHonouredOrRefused() throws Exception {
        assertThatThrownBy(() -> new ControlledRelay(
                        folder, builder.set("runasuser", "daemon").xml()))
                .hasMessageContaining("runasuser is \"daemon\"");
        new ControlledRelay(
                        folder,
                        builder.set("runasuser", System.getProperty("user.name"))
                                .xml())
                .close();
        assertThatThrownBy(() -> new ControlledRelay(
                        folder, builder.set("runasgroup", "daemon").xml()))
                .hasMessageContaining("runasgroup is \"daemon\"");
    }
}
