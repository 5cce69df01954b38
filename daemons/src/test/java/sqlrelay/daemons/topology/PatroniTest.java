package sqlrelay.daemons.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Jdbc.number;
import static sqlrelay.testkit.Jdbc.text;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PatroniCluster;

@EnabledIfSystemProperty(named = "sqlrelay.patroni", matches = "true")
class PatroniTest {
    @Test
    @Timeout(200)
    void theRelayFollowsAFailoverAndASwitchoverThatPatroniMakes(@TempDir Path folder) throws Exception {
        try (PatroniCluster patroni = new PatroniCluster(3)) {
            RunningRelay.Builder config = ClusterRelay.config("postgresql");
            List.of(0, 1, 2)
                    .forEach(node -> config.server(patroni.database(node).connectString(), 1));
            patroni.database(0).execute("create table written (n int)");
            awaitSynchronousStandby(patroni);
            try (ClusterRelay relay = new ClusterRelay(folder, config);
                    Connection idle = connect(relay)) {
                relay.awaitUp(0, "primary");
                execute(idle, "set lock_timeout = '71s'");
                Writers writers = new Writers("written", () -> connect(relay));
                writers.awaitProgress();

                patroni.kill(0);
                Await.until("Patroni has promoted a standby", Duration.ofSeconds(60), () -> primary(relay) > 0);
                int heir = primary(relay);
                writers.awaitProgress();
                assertThat(text(idle, "show lock_timeout")).isEqualTo("71s");

                patroni.resume(0);
                relay.awaitUp(0, "replica");
                relay.awaitUp(3 - heir, "replica");
                awaitSynchronousStandby(patroni);
                int next = patroni.control("list").matches("(?s).*node0[^\n]*Sync Standby.*") ? 0 : 3 - heir;
                patroni.control("switchover", "--force", "--candidate", "node" + next);
                relay.awaitUp(next, "primary");
                writers.awaitProgress();
                relay.awaitUp(heir, "replica");
                writers.verifyOn(patroni.database(next));

                long reads = relay.servers().get(heir).replicaReads();
                Await.until(
                        "the last primary serves reads",
                        () -> number(idle, "select 1") == 1
                                && relay.servers().get(heir).replicaReads() > reads);
            }
        }
    }

    private static void awaitSynchronousStandby(PatroniCluster patroni) {
        Await.until("a standby is synchronous", () -> patroni.control("list").contains("Sync Standby"));
    }

    private static int primary(ClusterRelay relay) {
        return relay.servers().stream().map(ServerStatus::role).toList().indexOf("primary");
    }

    private static Connection connect(ClusterRelay relay) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:%d/%s".formatted(relay.port(0), RunningRelay.ID),
                RunningRelay.USER,
                RunningRelay.PASSWORD);
    }
}
