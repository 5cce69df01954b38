package sqlrelay.daemons.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Jdbc.number;
import static sqlrelay.testkit.Jdbc.text;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.control.ServerStatus.Health;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Metrics;
import sqlrelay.testkit.TestDatabase;

/** Splitting and failover on a real primary and two replicas. The tests that do most harm to them come last. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class ReplicasContract {
    static final String WHO = "select port from whoami";
    static final int HARMLESS = 1;
    private static final String ENDLESS = "select count(*) from digits a, digits b, digits c, digits d, digits e";
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    Cluster cluster;

    /** Shared by the harmless tests. The second replica has three times the first one's metric. */
    ClusterRelay relay;

    private Path folder;

    abstract Cluster newCluster();

    /** Gives the session a time zone of +05:00. */
    abstract String setTimeZone();

    /** A proven read that gives "05" in that zone. */
    abstract String hourOfEpoch();

    @BeforeAll
    void start(@TempDir Path shared) throws IOException {
        cluster = newCluster();
        cluster.setUp(
                "create table items (id int primary key)",
                "create table digits (d int)",
                IntStream.range(0, 300)
                        .mapToObj(digit -> "(" + digit + ")")
                        .collect(Collectors.joining(",", "insert into digits values ", "")));
        relay = new ClusterRelay(shared, config().listener("metrics"));
        awaitRoles(relay);
    }

    @BeforeEach
    void takeFolder(@TempDir Path own) {
        folder = own;
    }

    @AfterAll
    void stop() {
        relay.close();
        cluster.close();
    }

    @Test
    @Order(HARMLESS)
    void readsGoToReplicasByMetricAndAreCounted() throws Exception {
        awaitReplicaRead(relay);
        List<Integer> ports = new ArrayList<>();
        Await.until("many new clients have read from replicas", () -> {
            try (Connection client = connect(relay)) {
                ports.add((int) number(client, WHO));
            }
            ports.remove(Integer.valueOf(cluster.port(0))); // On a busy machine, a replica may answer too late.
            return ports.size() == 24;
        });
        assertThat(Collections.frequency(ports, cluster.port(2))).isBetween(14, 22);

        assertThat(relay.servers().get(0).replicaReads()).isZero();
        assertThat(relay.servers().get(2).replicaReads()).isGreaterThanOrEqualTo(14);
        assertThat(Metrics.at(relay.port(1)))
                .containsPattern("server_role\\{.*role=\"primary\",server=\"db0\"} 1")
                .containsPattern("replica_lag_seconds\\{.*server=\"db1\"}")
                .containsPattern("replica_reads_total\\{.*server=\"db2\"} [1-9]");
    }

    @Test
    @Order(HARMLESS)
    void aTransactionStaysOnThePrimary() throws Exception {
        try (Connection client = connect(relay)) {
            awaitReplicaRead(client);
            client.setAutoCommit(false);
            assertThat(number(client, WHO)).isEqualTo(cluster.port(0));
        }
    }

    /** R4 */
    @Test
    @Order(HARMLESS)
    void aLoginReadsItsWritesOnEveryConnectionAndRelayWhileReplicasLag() throws Exception {
        String count = "select count(*) from items where id = 4";
        try (ClusterRelay second = start(config().set("maxreplicalag", "0.3"));
                Connection writer = connect(relay);
                Connection sibling = connect(relay);
                Connection stranger = cluster.connectThrough(relay.port(0), ClusterRelay.OTHER_USER, "")) {
            awaitReplicaRead(second);
            for (Connection client : List.of(writer, sibling, stranger)) {
                awaitReplicaRead(client);
            }
            cluster.replicas().forEach(replica -> cluster.setReplaying(replica, false));
            try {
                execute(writer, "insert into items values (4)");
                assertThat(number(sibling, count)).isOne();
                assertThat(number(writer, count)).isOne();
                try (Connection reconnected = connect(second)) {
                    assertThat(number(reconnected, count)).isOne();
                }
                assertThat(number(stranger, WHO))
                        .as("another login is not held up")
                        .isNotEqualTo(cluster.port(0));

                Await.until(
                        "the lag is past the limit",
                        () -> second.servers().get(1).health() == Health.WITHHELD);
                assertThat(second.servers().get(1).lastError()).contains("maxreplicalag");
                assertThat(second.servers().get(1).lagMillis()).isGreaterThanOrEqualTo(300);
            } finally {
                cluster.replicas().forEach(replica -> cluster.setReplaying(replica, true));
            }
            awaitRoles(second);
            awaitReplicaRead(writer);
            assertThat(number(writer, count)).isOne();
        }
    }

    /** R4 */
    @Test
    @Order(HARMLESS)
    void aClientNeverGoesBackInTimeAsItMovesBetweenServers() throws Exception {
        try (Connection client = connect(relay);
                Connection outsider = cluster.database(0).connect()) {
            long latest = 0;
            for (int lagging : List.of(2, 1)) {
                Await.until("it reads from that one", () -> number(client, WHO) == cluster.port(lagging));
                cluster.setReplaying(lagging, false);
                try {
                    for (long end = System.nanoTime() + 600_000_000L; System.nanoTime() - end < 0; ) {
                        execute(outsider, "update beat set n = n + 1");
                        long seen = number(client, "select n from beat");
                        assertThat(seen).isGreaterThanOrEqualTo(latest);
                        latest = seen;
                    }
                    latest = number(client, "select n from beat for update");
                    assertThat(number(client, "select n from beat")).isEqualTo(latest);
                } finally {
                    cluster.setReplaying(lagging, true);
                }
            }
        }
    }

    /** R5 */
    @Test
    @Order(HARMLESS)
    void aReplicaAppliesTheClientsSettings() throws Exception {
        try (Connection client = connect(relay);
                Connection other = connect(relay)) {
            execute(client, setTimeZone());
            assertThat(onReplica(client, hourOfEpoch())).isEqualTo("05");
            assertThat(onReplica(other, hourOfEpoch())).isNotEqualTo("05");
        }
    }

    @Test
    @Order(HARMLESS)
    void aReadSeesDdlAtOnce() throws Exception {
        try (Connection client = connect(relay);
                Connection other = cluster.connectThrough(relay.port(0), ClusterRelay.OTHER_USER, "")) {
            awaitReplicaRead(other);
            execute(client, "create view fresh as select 7 as n");
            assertThat(number(other, "select n from fresh")).isEqualTo(7);
            assertThat(onReplica(other, "(select n from fresh)")).isEqualTo("7");
        }
    }

    /** F4 */
    @Test
    @Order(HARMLESS)
    void aKilledQueryOrSessionFailsThatClientAloneAndIsNotRetried() throws Exception {
        try (Connection bystander = connect(relay)) {
            for (boolean queryOnly : List.of(true, false)) {
                try (Connection victim = connect(relay)) {
                    awaitReplicaRead(victim);
                    Future<Long> read = meanwhile(() -> number(victim, ENDLESS));
                    int server = awaitRunning(ENDLESS);
                    cluster.endSession(server, cluster.running(server, ENDLESS).get(0), queryOnly);
                    assertThatThrownBy(read::get).hasCauseInstanceOf(SQLException.class);
                }
                awaitReplicaRead(bystander);
                assertThat(relay.servers()).extracting("role").containsExactly("primary", "replica", "replica");
            }
        }
    }

    /** A2 */
    @Test
    @Order(HARMLESS)
    void aReloadAddsAReplicaUnderLoad() throws Exception {
        cluster.setUp("create table reloaded (n int)");
        try (ClusterRelay growing = start(only(0));
                Connection reader = cluster.connectThrough(growing.port(0), ClusterRelay.OTHER_USER, "")) {
            Writers writers = new Writers("reloaded", () -> connect(growing));
            writers.awaitProgress();
            growing.reload(only(0, 1));
            awaitReplicaRead(reader);
            growing.reload(only(0, 1));
            writers.awaitProgress();
            writers.verifyOn(cluster.database(0));
            assertThat(writers.errors).isEmpty();
        }
    }

    @Test
    @Order(HARMLESS)
    void replicasWithoutAPrimaryServeWholeSessions() throws Exception {
        try (ClusterRelay readOnly = start(only(1, 2));
                Connection client = connect(readOnly)) {
            client.setAutoCommit(false);
            assertThat(number(client, WHO)).isNotEqualTo(cluster.port(0));
            assertThat(readOnly.servers()).extracting("role").containsOnly("read only");
        }
    }

    @Test
    @Order(2)
    void everyWaitEndsWhenALoneServerIsFrozen() throws Exception {
        try (ClusterRelay lone = start(only(0).set("servertimeout", "0.8").set("waitfordowndatabase", "no"));
                Connection idle = connect(lone);
                Connection working = connect(lone)) {
            Connection leaving = connect(lone);
            leaving.setAutoCommit(false);
            execute(leaving, "insert into items values (20)");
            cluster.freeze(0);
            try {
                leaving.abort(Runnable::run);
                assertThatThrownBy(() -> execute(working, "insert into items values (21)"))
                        .hasMessageContaining("stopped answering");
                Await.until("no connection is held", () -> lone.servers().get(0).active() == 0);
                assertThatThrownBy(() -> execute(idle, "insert into items values (22)"))
                        .hasMessageContaining("stopped answering");
            } finally {
                cluster.thaw(0);
            }
            lone.awaitUp(0, "");
            try (Connection later = connect(lone)) {
                assertThat(number(later, "select count(*) from items where id in (20, 22)"))
                        .isZero();
            }
        }
    }

    /** F3 and F5 */
    @Test
    @Order(3)
    void aReadThatHasSentNoRowSurvivesItsReplicaWhichIsLaterReadmitted() throws Exception {
        try (ClusterRelay one = start(only(0, 1).set("servertimeout", "0.8"));
                Connection client = connect(one);
                Connection streaming = connect(one)) {
            awaitReplicaRead(client);
            cluster.freeze(1);
            try {
                assertThat(number(client, WHO)).isEqualTo(cluster.port(0));
            } finally {
                cluster.thaw(1);
            }

            awaitReplicaRead(client);
            awaitReplicaRead(streaming);
            String large = "select a.d * 90000 + b.d * 300 + c.d from digits a, digits b, digits c";
            long received =
                    one.control.status("", 0, 0).instances().get(0).stats().sentBytes();
            Future<Long> rows = meanwhile(() -> number(streaming, large));
            Await.until(
                    "rows flow",
                    () -> one.control
                                    .status("", 0, 0)
                                    .instances()
                                    .get(0)
                                    .stats()
                                    .sentBytes()
                            > received + 100_000);
            cluster.freeze(1);
            Future<Long> read = meanwhile(() -> number(client, WHO));
            cluster.kill(1);
            assertThat(read.get()).isEqualTo(cluster.port(0));
            assertThatThrownBy(rows::get).hasCauseInstanceOf(SQLException.class);

            execute(client, "insert into items values (30)");
            cluster.resume(1);
            assertThat(onReplica(client, "(select count(*) from items where id = 30)"))
                    .isEqualTo("1");
        }
    }

    @Test
    @Order(4)
    void aSwitchoverThatCannotFinishChangesNothing() throws Exception {
        try (ClusterRelay own = start(config());
                Connection client = connect(own)) {
            awaitRoles(own);
            cluster.setReplaying(1, false);
            execute(client, "insert into items values (40)");
            assertThatThrownBy(() -> own.control.switchOver("", "db1", Duration.ofMillis(300)))
                    .hasMessageContaining("no switchover");
            cluster.setReplaying(1, true);
            assertThatThrownBy(() -> own.control.switchOver("", "db0", PATIENCE))
                    .hasMessageContaining("not a replica");
            execute(client, "insert into items values (41)");
            awaitRoles(own);
        }
    }

    /** F2 */
    @Test
    @Order(5)
    void aSwitchoverUnderLoadFailsNoClientAndLosesNothing() throws Exception {
        cluster.setUp("create table switched (n int)");
        try (ClusterRelay own = start(config());
                Connection reader = cluster.connectThrough(own.port(0), ClusterRelay.OTHER_USER, "")) {
            awaitRoles(own);
            Writers writers = new Writers("switched", () -> connect(own));
            writers.awaitProgress();
            assertThat(own.control.switchOver("", "db1", PATIENCE))
                    .contains("relay: server \"db1\" is the primary", "relay: server \"db2\" follows it");
            cluster.primary = 1;
            writers.awaitProgress();
            Await.until("the other replica serves", () -> number(reader, WHO) == cluster.port(2));
            writers.verifyOn(cluster.database(1));
            assertThat(writers.errors).isEmpty();
            assertThat(own.servers()).extracting("role").containsExactly("superseded", "primary", "replica");

            cluster.rejoin(0);
            awaitRoles(own);
            awaitRoles(relay);
            try (Connection client = connectForWriting(relay)) {
                execute(client, "insert into items values (50)");
            }
            assertThat(cluster.database(1).queryLong("select count(*) from items where id = 50"))
                    .isOne();
        }
    }

    /** F1 and F3 */
    @Test
    @Order(6)
    void aStalledPrimaryThatReturnsIsNeverWrittenToAgain() throws Exception {
        int old = cluster.primary;
        int heir = cluster.replicas().get(1);
        int other = cluster.replicas().get(0);
        cluster.setUp("create table stalled (n int)");
        RunningRelay.Builder config = config();
        try (ClusterRelay own = start(config);
                ClusterRelay diskless = new ClusterRelay(folder.resolve("diskless"), config);
                Connection waiting = connect(diskless);
                Connection idle = connect(own);
                Connection busy = connect(own);
                PreparedStatement insert = idle.prepareStatement("insert into stalled values (?)")) {
            awaitRoles(own);
            awaitRoles(diskless);
            Path spare = diskless.state.file(RunningRelay.ID, ".roles-spare");
            Files.delete(spare);
            Files.createDirectory(spare); // No write there can succeed.
            execute(idle, setTimeZone());
            for (int number = 1; number <= 6; number++) {
                insert.setInt(1, number);
                insert.execute();
            }
            busy.setAutoCommit(false);
            execute(busy, "insert into stalled values (100)");
            cluster.setUp();

            cluster.freeze(old);
            Future<Void> commit = meanwhile(() -> {
                busy.commit();
                return null;
            });
            cluster.promote(heir);
            cluster.redirect(other);
            assertThatThrownBy(commit::get).hasCauseInstanceOf(SQLException.class);
            own.awaitUp(heir, "primary");
            insert.setInt(1, 7);
            insert.execute();
            assertThat(text(idle, "select " + hourOfEpoch())).isEqualTo("05");
            cluster.thaw(old);
            insert.setInt(1, 8);
            insert.execute();

            Await.until(
                    "it says why it waits",
                    () -> diskless.servers().get(heir).lastError().contains("not recorded"));
            Future<Long> held = meanwhile(() -> number(waiting, "select n from stalled for update"));
            assertThat(diskless.servers().get(old).role()).isEqualTo("superseded");
            assertThat(held).isNotDone();
            Files.delete(spare);
            held.get();
        }
        assertThat(cluster.database(heir).queryColumn("select n from stalled"))
                .containsExactlyInAnyOrder("1", "2", "3", "4", "5", "6", "7", "8");

        // Only the old primary answers when the relay comes back.
        try (ClusterRelay restarted = start(withOthersDown(old).set("waitfordowndatabase", "no"));
                ClusterRelay forgetful = new ClusterRelay(folder.resolve("new"), config())) {
            assertThatThrownBy(() -> {
                        try (Connection client = connect(restarted)) {
                            execute(client, "insert into stalled values (9)");
                        }
                    })
                    .hasMessageContaining("can serve");
            assertThat(forgetful.servers().get(old).role()).isEqualTo("superseded");
            forgetful.awaitUp(heir, "primary");
        }
        assertThat(cluster.database(old).queryLong("select count(*) from stalled where n between 7 and 9"))
                .isZero();
        cluster.rejoin(old);
        awaitRoles(relay);
    }

    /** F3 and F5 */
    @Test
    @Order(7)
    void killingThePrimaryUnderLoadLosesAndRepeatsNothing() throws Exception {
        int old = cluster.primary;
        int dead = cluster.replicas().get(0);
        int heir = cluster.replicas().get(1);
        cluster.setUp("create table killed (n int)");
        cluster.makeSynchronous();
        Path calls = folder.resolve("calls");
        String command = "echo $SQLRELAY_LOST_SERVER $SQLRELAY_CANDIDATE_SERVER >>%s; %s"
                .formatted(calls, cluster.promoteCommand());
        try (ClusterRelay own = start(config().set("failovercommand", command).set("failoverdelay", "0.3"))) {
            awaitRoles(own);
            Writers writers = new Writers("killed", () -> connect(own));
            writers.awaitProgress();
            cluster.kill(dead);
            cluster.database(old).execute("update beat set n = n + 1"); // The survivor has all that the dead one had.
            writers.awaitProgress();
            assertThat(writers.errors).isEmpty();
            cluster.kill(old);
            own.awaitUp(heir, "primary");
            cluster.primary = heir;
            writers.awaitProgress();
            writers.verifyOn(cluster.database(heir));
            assertThat(Files.readAllLines(calls)).containsExactly("db%d db%d".formatted(old, heir));

            cluster.resume(dead);
            cluster.redirect(dead);
            own.awaitUp(dead, "replica");
            awaitReplicaRead(own);
        }
    }

    Connection connect(ClusterRelay through) throws SQLException {
        return cluster.connectThrough(through.port(0), RunningRelay.USER, "");
    }

    /** As a driver does that insists on a writable server. */
    Connection connectForWriting(ClusterRelay through) throws SQLException {
        return connect(through);
    }

    void awaitReplicaRead(Connection client) {
        Await.until("it reads from a replica", () -> number(client, WHO) != cluster.port(cluster.primary));
    }

    /** The value of an expression, once a replica has given it. */
    String onReplica(Connection client, String expression) {
        List<String> values = new ArrayList<>();
        Await.until("a replica answers", () -> {
            try (Statement statement = client.createStatement();
                    ResultSet row = statement.executeQuery("select port, " + expression + " from whoami")) {
                row.next();
                return row.getInt(1) != cluster.port(cluster.primary) && values.add(row.getString(2));
            }
        });
        return values.get(0);
    }

    ClusterRelay start(RunningRelay.Builder config) throws IOException {
        return new ClusterRelay(folder, config);
    }

    RunningRelay.Builder only(int... servers) {
        RunningRelay.Builder config = ClusterRelay.config(cluster.database(0).dbase());
        for (int server : servers) {
            config.server(cluster.database(server).connectString(), server == 2 ? 3 : 1);
        }
        return config;
    }

    private RunningRelay.Builder config() {
        return only(0, 1, 2);
    }

    /** The other servers turn the relay away, so it learns nothing from them. */
    private RunningRelay.Builder withOthersDown(int live) {
        RunningRelay.Builder config = only();
        for (int server = 0; server < Cluster.SIZE; server++) {
            TestDatabase database = cluster.database(server);
            config.server(
                    database.connectString()
                            .replace(database.password(), server == live ? database.password() : "wrong"),
                    1);
        }
        return config;
    }

    private void awaitReplicaRead(ClusterRelay through) throws SQLException {
        try (Connection client = connect(through)) {
            awaitReplicaRead(client);
        }
    }

    private void awaitRoles(ClusterRelay through) {
        through.awaitUp(cluster.primary, "primary");
        cluster.replicas().forEach(replica -> through.awaitUp(replica, "replica"));
    }

    private int awaitRunning(String sql) {
        List<Integer> found = new ArrayList<>();
        Await.until(
                "it runs",
                () -> IntStream.range(0, Cluster.SIZE)
                        .anyMatch(server -> !cluster.running(server, sql).isEmpty() && found.add(server)));
        return found.get(0);
    }
}
