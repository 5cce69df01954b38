package sqlrelay.daemons.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.Protocol;
import sqlrelay.config.control.ControlRequest.Action;
import sqlrelay.config.control.ReplicationStatus;
import sqlrelay.config.control.ReplicationStatus.Role;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Metrics;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

class CopiesTest {
    @Test
    void anOperatorAddsACopyAndRetiresTheLead(@TempDir Path folder) throws Exception {
        try (PostgresServer server = PostgresServer.start("max_prepared_transactions=10")) {
            TestDatabase first = server.createDatabase();
            TestDatabase added = server.createDatabase();
            first.execute("create table t (id serial, v int)", "insert into t (v) values (1)");
            try (ControlledRelay relay = new ControlledRelay(folder, xml(List.of(first)))) {
                relay.reload(xml(List.of(first, added, first)));
                Await.until(
                        "the new copies are listed", () -> roles(relay).equals(List.of(Role.LEAD, Role.OUT, Role.OUT)));
                assertThatThrownBy(() -> mend(relay, Action.VERIFY_COPY, "db1"))
                        .hasMessageContaining("not every copy equals");
                assertThatThrownBy(() -> mend(relay, Action.RESEED_COPY, "db2"))
                        .hasMessageContaining("the same database");
                assertThatThrownBy(() -> mend(relay, Action.DROP_COPY, "db0")).hasMessageContaining("only copy");
                assertThatThrownBy(() -> mend(relay, Action.RESEED_COPY, "typo"))
                        .hasMessageContaining("no copy");
                relay.reload(xml(List.of(first, added)));

                mend(relay, Action.RESEED_COPY, "db1");
                try (Connection client = relay.connect()) {
                    client.createStatement().execute("insert into t (v) values (2)");
                    mend(relay, Action.DROP_COPY, "db0");
                    client.createStatement().execute("insert into t (v) values (3)");
                }

                assertThat(roles(relay)).containsExactly(Role.OUT, Role.LEAD);
                assertThat(added.queryColumn("select id || ':' || v from t order by id"))
                        .containsExactly("1:1", "2:2", "3:3");
                assertThat(first.queryLong("select count(*) from t")).isEqualTo(2);
                assertThat(Metrics.at(relay.port(Protocol.METRICS)))
                        .containsPattern("sqlrelay_replication_serving\\{.*} 1")
                        .containsPattern("sqlrelay_replication_commits_total\\{.*} 2");
            }
        }
    }

    @Test
    void aPoolTooSmallForItsCopiesIsRefused() {
        String xml = RunningRelay.of("postgresql")
                .set("replication", "statement")
                .poolSize(3)
                .server("db=a", 1)
                .server("db=b", 1)
                .xml();
        assertThatThrownBy(() -> ConfigLoader.parse(xml).orThrow()).hasMessageContaining("maxconnections to 4");
    }

    private static String xml(List<TestDatabase> copies) {
        RunningRelay.Builder relay = RunningRelay.of("postgresql")
                .set("replication", "statement")
                .set("maxconnections", 9)
                .listener("postgresql")
                .listener("metrics");
        copies.forEach(copy -> relay.server(copy.connectString(), 1));
        return relay.xml();
    }

    private static void mend(ControlledRelay relay, Action action, String server) {
        relay.control.mendCopy(action, RunningRelay.ID, server);
    }

    private static List<Role> roles(ControlledRelay relay) {
        return relay.status().replication().copies().stream()
                .map(ReplicationStatus.Copy::role)
                .toList();
    }
}
