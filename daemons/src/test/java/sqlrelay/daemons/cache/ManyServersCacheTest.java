package sqlrelay.daemons.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.cache.CachingRelay.read;
import static sqlrelay.testkit.Jdbc.execute;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.backend.postgres.PgBackend;
import sqlrelay.daemons.commit.CommitDialect;
import sqlrelay.daemons.commit.SessionQueries;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** The cache beside replicas, replication and routers. */
class ManyServersCacheTest {
    private static final String COUNT = "select count(*) from items";
    private static PostgresServer server;

    @BeforeAll
    static void start() {
        server = PostgresServer.start("max_prepared_transactions=20");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void aLaggingReplicaNeverFillsTheCache() throws SQLException {
        PostgresDatabase primary = database(server);
        try (PostgresServer standby = server.startStandby("max_prepared_transactions=20")) {
            PostgresDatabase replica = standby.database(primary.name());
            RunningRelay.Builder builder = RunningRelay.inFrontOf(primary)
                    .server(replica.connectString(), 1)
                    .set("readyourwrites", "client")
                    .set("maxreplicalag", 0)
                    .element(CachingRelay.EVERYTHING);
            try (CachingRelay cache = new CachingRelay(primary, builder.start())) {
                Await.until("the replica serves", () -> {
                    read(cache.reader, "select now() from items");
                    return cache.relay
                                    .instance()
                                    .monitor()
                                    .status(0, 0)
                                    .servers()
                                    .get(1)
                                    .replicaReads()
                            > 0;
                });
                replica.execute("select pg_wal_replay_pause()");
                for (int round = 0; round < 5; round++) {
                    cache.assertSeen(COUNT, "insert into items values (1)");
                }
                assertThat(replica.queryLong(COUNT)).isZero();
            }
        }
    }

    @Test
    void whatAFailoverLosesIsNotServedFromTheCache() throws SQLException {
        try (PostgresServer doomed = PostgresServer.start()) {
            PostgresDatabase primary = database(doomed);
            try (PostgresServer standby = doomed.startStandby()) {
                PostgresDatabase heir = standby.database(primary.name());
                RunningRelay.Builder builder = RunningRelay.inFrontOf(primary)
                        .server(heir.connectString(), 1)
                        .element(CachingRelay.EVERYTHING);
                try (CachingRelay cache = new CachingRelay(heir, builder.start())) {
                    heir.execute("alter system set primary_conninfo = ''", "select pg_reload_conf()");
                    Await.until(
                            "it is cut off", () -> primary.queryLong("select count(*) from pg_stat_replication") == 0);
                    execute(cache.reader, "insert into items values (1), (2)");
                    assertThat(cache.cached(COUNT)).isEqualTo("2");
                    doomed.killHard();
                    heir.execute("select pg_promote()");
                    Await.until(
                            "the heir answers", () -> read(cache.reader, COUNT).equals("0"));
                    cache.assertSeen(COUNT, "insert into items values (3)");
                }
            }
        }
    }

    @Test
    void theRelaysOwnQueriesSeeTheDatabaseItself() throws Exception {
        PostgresDatabase database = database(server);
        try (CachingRelay cache = new CachingRelay(database, CachingRelay.EVERYTHING)) {
            cache.cached(COUNT);
            Instance instance = cache.relay.instance();
            SessionQueries own = new SessionQueries(
                    instance::openSession, instance.transport().loops().next());
            for (int rows = 1; rows <= 3; rows++) {
                database.execute("insert into items values (1)");
                assertThat(own.run(COUNT).get().get(0)).containsExactly(Integer.toString(rows));
            }
            own.close();
        }
    }

    @Test
    void aCommitByRecoveryInvalidates() throws Exception {
        PostgresDatabase database = database(server);
        database.execute("begin", "insert into items values (1)", "prepare transaction 'left'");
        try (CachingRelay cache = new CachingRelay(database, CachingRelay.EVERYTHING)) {
            assertThat(cache.cached(COUNT)).isEqualTo("0");
            PgBackend backend = (PgBackend) cache.relay.instance().backend();
            backend.besidePool(backend.pool().servers().get(0))
                    .run(CommitDialect.POSTGRESQL.finish("left", true))
                    .get();
            assertThat(read(cache.reader, COUNT)).isEqualTo("1");
        }
    }

    @Test
    void aReplicatedWriteInvalidatesOnMariaDbToo() throws SQLException {
        try (MariaDbServer one = MariaDbServer.start();
                MariaDbServer two = MariaDbServer.start()) {
            List<TestDatabase> copies = List.of(one.createDatabase(), two.createDatabase());
            copies.forEach(copy -> copy.execute("create table items (n int primary key)"));
            RunningRelay.Builder builder = RunningRelay.inFrontOf(copies.get(0))
                    .server(copies.get(1).connectString(), 1)
                    .listener("mysql")
                    .set("replication", "statement")
                    .set("maxconnections", 12)
                    .element("<filters><filter module='regex' pattern='^delete' error='no deleting'/></filters>")
                    .element(CachingRelay.EVERYTHING);
            try (CachingRelay cache = new CachingRelay(copies.get(0), builder.start())) {
                for (int rows = 1; rows <= 4; rows++) {
                    cache.cached(COUNT);
                    cache.assertSeen(COUNT, "insert into items values (" + rows + ")");
                    assertThatThrownBy(() -> execute(cache.reader, "/* c */ DELETE from items"))
                            .hasMessageContaining("no deleting");
                    assertThat(read(cache.reader, COUNT)).isEqualTo(Integer.toString(rows));
                }
            }
        }
    }

    @Test
    void aReplicatedWriteInvalidatesItsTableOnEveryCopy() throws SQLException {
        try (PostgresServer other = PostgresServer.start("max_prepared_transactions=20")) {
            PostgresDatabase first = database(server);
            RunningRelay.Builder builder = RunningRelay.inFrontOf(first)
                    .server(database(other).connectString(), 1)
                    .set("replication", "statement")
                    .set("maxconnections", 12)
                    .element(CachingRelay.EVERYTHING);
            try (CachingRelay cache = new CachingRelay(first, builder.start());
                    Connection writer = cache.connect()) {
                for (int rows = 1; rows <= 5; rows++) {
                    for (int copy = 0; copy < 4; copy++) {
                        cache.cached(COUNT);
                        cache.cached("select n from still");
                    }
                    execute(writer, "insert into items values (1)");
                    for (int copy = 0; copy < 4; copy++) {
                        assertThat(read(cache.reader, COUNT)).isEqualTo(Integer.toString(rows));
                    }
                }
                assertThat(cache.status().statements())
                        .anyMatch(kept -> kept.tables().contains("still"));
            }
        }
    }

    @Test
    void aRoutersWritesInvalidateItsMembersCache() throws SQLException {
        PostgresDatabase database = database(server);
        String xml = """
                <instances>
                  <instance id="member" dbase="postgresql">
                    <connections><connection string="%s"/></connections>%s
                  </instance>
                  <instance id="relay" dbase="router">
                    <listeners><listener protocol="postgresql" port="0"/></listeners>
                    <users><user user="%s" password="%s"/></users>
                    <connections><connection connectionid="only" string="instance=member"/></connections>
                    <routers><router module="regex" connectionid="only"><pattern pattern=".*"/></router></routers>
                  </instance>
                </instances>""".formatted(
                        database.connectString(), CachingRelay.EVERYTHING, RunningRelay.USER, RunningRelay.PASSWORD);
        try (CachingRelay cache = new CachingRelay(database, RunningRelay.start(xml))) {
            cache.assertSeen(COUNT, "begin", "insert into items values (1)", "commit");
        }
    }

    private static PostgresDatabase database(PostgresServer host) {
        PostgresDatabase database = host.createDatabase();
        database.execute("create table items (n int); create table still (n int)");
        return database;
    }
}
