package sqlrelay.federation.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.federation.shard.Stage.outcome;
import static sqlrelay.federation.shard.Stage.value;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;

/** A firewall in front of the shards, and a cache and a firewall on each. */
class GuardedShardsTest {
    private static final String SUM = "select sum(n) from items";
    private static final String ONE = "select n from items where id = 1";

    @Test
    void writesInvalidateEveryShardAndRefusalsReachNone() throws SQLException {
        List<PostgresDatabase> shards = Stage.newShards(2);
        shards.forEach(shard -> shard.execute(
                "create table items (id int primary key, n int)",
                "create function one() returns int language sql as 'select pg_cancel_backend(0)::int'"));
        String xml = Stage.xml(shards, "", "<table name='items' key='id'/>")
                .replace("</connections>", """
                        </connections><cache><rule tables='*' ttl='600'/></cache>
                        <filters><filter module='regex' pattern='^create schema'/></filters>""")
                .replace("</users>", """
                        <user user='reader' password='%s' readonly='yes'/></users>
                        <filters><filter module='regex' pattern='^delete' error='no deleting'/></filters>""".formatted(RunningRelay.PASSWORD));
        try (RunningRelay relay = RunningRelay.start(xml);
                Connection writer = relay.connect();
                Connection reader = DriverManager.getConnection(
                        RunningRelay.url("postgresql", relay.port("postgresql")), "reader", RunningRelay.PASSWORD)) {
            assertThat(value(writer, "insert into items values (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0)"))
                    .isEqualTo("count 6");
            for (int round = 1; round <= 3; round++) {
                long before = hits(relay);
                Await.until("a shard's cache answers", () -> {
                    value(reader, SUM);
                    value(reader, ONE);
                    return hits(relay) > before;
                });
                value(writer, "update items set n = n + 1");
                assertThat(value(reader, SUM)).isEqualTo(Integer.toString(6 * round));
                assertThat(value(reader, ONE)).isEqualTo(Integer.toString(round));
            }
            assertThat(outcome(reader, "update items set n = 0").toString()).contains("42501", "may only read");
            assertThat(outcome(reader, "select one()").toString()).contains("42501", "may not run code");
            writer.setAutoCommit(false);
            value(writer, "update items set n = 0");
            assertThat(outcome(writer, "delete from items").toString()).contains("42501", "no deleting");
            assertThat(outcome(writer, ONE)).startsWith("error 25P02");
            writer.rollback();
            assertThat(value(reader, SUM)).isEqualTo("18");
        }
    }

    private static long hits(RunningRelay relay) {
        return relay.relay().instances().stream()
                .mapToLong(instance -> instance.monitor().status(0, 0).cache().hits())
                .sum();
    }
}
