package sqlrelay.daemons.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Jdbc.number;
import static sqlrelay.testkit.Jdbc.text;

import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

class MariaDbReplicasTest extends ReplicasContract {
    @Override
    Cluster newCluster() {
        return new MariaDbCluster();
    }

    @Override
    String setTimeZone() {
        return "set time_zone = '+05:00'";
    }

    @Override
    String hourOfEpoch() {
        return "from_unixtime(0, '%H')";
    }

    /** R1, R2 and R3 */
    @Test
    @Order(HARMLESS)
    void whatOnlyLooksLikeAReadHasItsEffectOnThePrimary() throws Exception {
        cluster.setUp(
                "create table log (n int)",
                "insert into log values (1), (2)",
                "create sequence numbers",
                "create function note() returns int deterministic begin insert into log values (3); return 3; end");
        try (Connection client = cluster.connectThrough(relay.port(0), RunningRelay.USER, "allowMultiQueries=true")) {
            for (List<String> each : List.of(
                    List.of("delete from log where n = 1 returning n", "1"),
                    List.of("select port from whoami for update skip locked", Integer.toString(cluster.port(0))),
                    List.of("select note()", "3"))) {
                awaitReplicaRead(client);
                assertThat(text(client, each.get(0))).as(each.get(0)).isEqualTo(each.get(1));
            }
            for (String sql : List.of(
                    "analyze delete from log where n = 2",
                    "select 1; insert into log values (4)",
                    "select max(n) into @most from log",
                    "select get_lock('mine', 0)")) {
                awaitReplicaRead(client);
                execute(client, sql);
            }
            assertThat(number(client, "select @most")).isEqualTo(4);
            assertThat(cluster.database(0).queryColumn("select n from log")).containsExactlyInAnyOrder("3", "4");
            assertThat(cluster.database(0).queryLong("select is_free_lock('mine')"))
                    .isZero();
            assertThat(number(client, "select nextval(numbers)")).isOne();
            execute(client, "create temporary table mine as select 6 as n");
            assertThat(number(client, "select n from mine")).isEqualTo(6);
        }
    }

    @Test
    @Order(HARMLESS)
    void aWritableReplicaGetsNoWritesAndOneThatDiffersNoReads() throws Exception {
        cluster.database(1).execute("stop slave", "set global replicate_ignore_table = 'app.none'", "start slave");
        cluster.database(2).execute("set global read_only = off", "set global time_zone = '+01:00'");
        try (ClusterRelay own = start(only(2, 1, 0));
                Connection client = connect(own)) {
            assertThat(own.servers()).extracting("role").containsExactly("replica", "replica", "primary");
            Await.until(
                    "both are left out",
                    () -> own.servers().get(0).lastError().contains("time_zone")
                            && own.servers().get(1).lastError().contains("filters"));
            assertThat(number(client, WHO)).isEqualTo(cluster.port(0));
        } finally {
            cluster.database(1).execute("stop slave", "set global replicate_ignore_table = ''", "start slave");
            cluster.database(2).execute("set global read_only = on", "set global time_zone = default");
        }
        relay.awaitUp(1, "replica");
        relay.awaitUp(2, "replica");
    }

    @Test
    @Order(HARMLESS)
    void aLoginThatMayNotSeeReplicationIsToldWhatItLacks() throws Exception {
        try (ClusterRelay own = start(unprivileged(1, 0));
                Connection client = connect(own)) {
            assertThat(number(client, WHO)).isEqualTo(cluster.port(0));
            assertThat(own.servers().get(0).lastError()).contains("REPLICA MONITOR");
        }
    }

    /** It looks just so while its primary restarts. */
    @Test
    @Order(HARMLESS)
    void aWritableReplicaThatHasLostItsSourceIsStillOneToSuchALogin() throws Exception {
        RunningRelay.Builder config = unprivileged(1, 0);
        cluster.database(1).execute("set global read_only = off", "stop slave io_thread");
        try (ClusterRelay own = start(config)) {
            assertThat(own.servers()).extracting("role").containsExactly("replica", "primary");
        } finally {
            cluster.database(1).execute("set global read_only = on", "start slave");
        }
        relay.awaitUp(1, "replica");
    }

    /** A replica that waits for an acknowledgement of its own has logged the transaction, but not committed it. */
    @Test
    @Order(HARMLESS)
    void aWriteThatAReplicaHasOnlyLoggedIsReadOnThePrimary() throws Exception {
        TestDatabase replica = cluster.database(1);
        try (ClusterRelay own = start(only(0, 1));
                Connection client = connect(own)) {
            awaitReplicaRead(client);
            replica.execute("set global rpl_semi_sync_master_wait_point = after_sync,"
                    + " global rpl_semi_sync_master_timeout = 1000, global rpl_semi_sync_master_enabled = on");
            execute(client, "insert into items values (5)");
            assertThat(onReplica(client, "(select count(*) from items where id = 5)"))
                    .isEqualTo("1");
        } finally {
            replica.execute("set global rpl_semi_sync_master_enabled = off");
        }
    }

    @Test
    @Order(HARMLESS)
    void aClientThatTurnsTheLogOffStillReadsItsWrites() throws Exception {
        cluster.setUp("create table unlogged (n int)");
        try (Connection client = connect(relay);
                Connection sibling = connect(relay)) {
            execute(client, "set sql_log_bin = 0");
            execute(client, "insert into unlogged values (1)");
            execute(client, "set sql_log_bin = 1");
            awaitReplicaRead(sibling);
            assertThat(number(client, "select count(*) from unlogged")).isOne();
        }
    }

    @Test
    @Order(HARMLESS)
    void aReplicaThatSkipsADomainGetsNoReads() {
        String change = "change master to ignore_domain_ids = (%s)";
        cluster.database(1).execute("stop slave", change.formatted(7), "start slave");
        try {
            Await.until(
                    "it is left out", () -> relay.servers().get(1).lastError().contains("filters"));
        } finally {
            cluster.database(1).execute("stop slave", change.formatted(""), "start slave");
        }
        relay.awaitUp(1, "replica");
    }

    @Test
    @Order(HARMLESS)
    void aPrimaryThatLogsOnlySomeDatabasesKeepsAllReads() throws Exception {
        try (MariaDbServer selective = MariaDbServer.startLogging("binlog-ignore-db=app");
                ClusterRelay own =
                        start(only(1).server(selective.database("mysql").connectString(), 1))) {
            Await.until(
                    "the replica is left out",
                    () -> own.servers().get(0).lastError().equals("on the primary, the binary log has filters"));
        }
    }

    private RunningRelay.Builder unprivileged(int... servers) {
        cluster.setUp("grant all on app.* to plain@'%' identified by '" + MariaDbServer.PASSWORD + "'");
        RunningRelay.Builder config = only();
        for (int server : servers) {
            config.server(cluster.database(server).connectString().replace("user=tester", "user=plain"), 1);
        }
        return config;
    }
}
