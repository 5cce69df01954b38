package sqlrelay.daemons.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.cache.CachingRelay.execute;
import static sqlrelay.daemons.cache.CachingRelay.read;

import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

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
                    return cache.relay.instance().monitor().status(0, 0).servers().get(1).replicaReads() > 0;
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
                assertThat(cache.status().statements()).anyMatch(kept -> kept.tables().contains("still"));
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
                </instances>""".formatted(database.connectString(), CachingRelay.EVERYTHING, RunningRelay.USER, RunningRelay.PASSWORD);
        try (CachingRelay cache = new CachingRelay(database, RunningRelay.start(xml, 2))) {
            cache.assertSeen(COUNT, "begin", "insert into items values (1)", "commit");
        }
    }

    private static PostgresDatabase database(PostgresServer host) {
        PostgresDatabase database = host.createDatabase();
        database.execute("create table items (n int); create table still (n int)");
        return database;
    }
}
