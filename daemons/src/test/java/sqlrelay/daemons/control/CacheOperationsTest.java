package sqlrelay.daemons.control;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.control.ControlledRelay.run;
import static sqlrelay.testkit.Jdbc.text;

import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.config.Protocol;
import sqlrelay.config.control.CacheStatus;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.Metrics;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

class CacheOperationsTest {
    private static final String CACHE = "<cache><rule tables='items'/></cache>";
    private static final String SQL = "select count(*) from items where name <> 'a secret'";

    private final PostgresDatabase database = PostgresServer.shared().createDatabase();
    private final String xml = ControlledRelay.withAdmin(RunningRelay.inFrontOf(database))
            .listener("postgresql")
            .listener("metrics")
            .element(CACHE)
            .xml();

    @TempDir
    Path folder;

    @Test
    void anOperatorSeesClearsAndTurnsOffTheCache() throws Exception {
        database.execute("create table items (name text)");
        try (ControlledRelay relay = new ControlledRelay(folder, xml);
                Connection client = relay.connect();
                Connection console = relay.connect("pgbouncer", ControlledRelay.ADMIN)) {
            Await.until(
                    "a hit",
                    () -> text(client, SQL).equals("0")
                            && relay.status().cache().hits() == 1);
            assertThat(CacheStatus.contents(List.of(relay.status())).rows().toString())
                    .contains("60.000, items, select count(*) from items where name <> ?")
                    .doesNotContain("secret");
            assertThat(run(console, "show cache").get(0)).containsEntry("hits", "1");
            assertThat(Metrics.at(relay.port(Protocol.METRICS)))
                    .contains("sqlrelay_cache_hits_total{id=\"relay\"} 1.0");

            database.execute("insert into items values ('b')");
            assertThat(relay.control.clearCache("", "other")).containsExactly("relay: cleared 0 cached results");
            assertThat(text(client, SQL)).isEqualTo("0");
            assertThat(relay.control.clearCache("", "items")).containsExactly("relay: cleared 1 cached results");
            assertThat(text(client, SQL)).isEqualTo("1");

            database.execute("insert into items values ('c')");
            relay.reload(xml.replace(CACHE, ""));
            assertThat(text(client, SQL)).isEqualTo("2");
            assertThat(relay.status().cache().entries()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFirstCacheWaitsForTheTransactionsThatItHasNotSeen(boolean overJdbc) throws Exception {
        TestDatabase served = overJdbc ? EmbeddedDatabases.sqlite() : database;
        served.execute("create table items (name text)");
        RunningRelay.Builder plain = RunningRelay.inFrontOf(served).listener("postgresql");
        try (ControlledRelay relay = new ControlledRelay(folder, plain.xml());
                Connection client = relay.connect();
                Connection writer = relay.connect()) {
            run(writer, "create temporary view alias as select * from items");
            run(writer, "begin");
            run(writer, "insert into items values ('a')");
            relay.reload(plain.element(CACHE).xml());
            // Over JDBC not even the catalog is read meanwhile, so reads are not counted as misses.
            AtomicInteger reads = new AtomicInteger();
            Await.until(
                    "reads are offered to it",
                    () -> text(client, SQL).equals("0")
                            && (overJdbc
                                    ? reads.incrementAndGet() > 9
                                    : relay.status().cache().misses() > 2));
            assertThat(relay.status().cache().hits()).isZero();
            run(writer, "commit");
            assertThat(text(client, SQL)).isEqualTo("1");

            Await.until(
                    "a hit",
                    () -> text(client, SQL).equals("1")
                            && relay.status().cache().hits() > 1);
            run(writer, "insert into " + (overJdbc ? "items" : "alias") + " values ('b')");
            assertThat(text(client, SQL)).isEqualTo("2");
        }
    }
}
