package sqlrelay.federation.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.federation.shard.Stage.outcome;
import static sqlrelay.federation.shard.Stage.value;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** A shard is an instance, with all that an instance can have. Key k is on shard k / 10. */
class ShardNestingTest {
    private static final String POOL = "dbase='postgresql' connections='2' maxconnections='8'";

    @Test
    void replicatedShardsKeepTheirCopiesAlike() throws SQLException {
        List<PostgresDatabase> copies = Stage.newShards(5);
        String xml = Stage.routerOver(
                "shardgatherlimit='1'",
                ShardTransactionsTest.MAP,
                List.of(
                        member("replication='statement'", copies.subList(0, 2)),
                        member("", copies.subList(2, 3)),
                        member("replication='statement'", copies.subList(3, 5))));
        try (RunningRelay relay = RunningRelay.start(xml);
                Connection client = relay.connect()) {
            value(client, "create table t (k int primary key, n int, made timestamptz default now())");
            value(client, "insert into t select k, 0 from generate_series(0, 29) k");
            value(client, "update t set n = n + 1");
            value(client, "begin; update t set n = n + 1 where k = 15; update t set n = n + 1 where k = 25; commit");
            value(client, "update t set k = 35 where k = 5");
            assertThat(outcome(client, "insert into t values (5), (26)")).startsWith("error 23505");

            assertThat(value(client, "select count(*), sum(n) from t")).isEqualTo("30|32");

            String upsert =
                    "insert into t select k, 0 from generate_series(100, 12000) k on conflict (k) do update set n = 1";
            assertThat(String.join(" ", outcome(client, upsert)))
                    .startsWith("error 0A000")
                    .contains("a replicated shard");
            assertThat(value(client, "select count(*) from t")).isEqualTo("30");

            value(client, "begin; alter table t drop constraint t_pkey, add primary key (k) initially deferred");
            value(client, "insert into t select k, k from generate_series(100, 700) k");
            assertThat(String.join(" ", outcome(client, "update t set k = k + 1 where k >= 100")))
                    .startsWith("error 0A000")
                    .contains("the same primary key");
            value(client, "rollback");
        }
        List<String> rows = copies.stream()
                .map(copy -> copy.queryText("select string_agg(t::text, ' ' order by k) from t"))
                .toList();
        assertThat(rows.get(0)).isEqualTo(rows.get(1)).doesNotContain("(5,");
        assertThat(rows.get(3)).isEqualTo(rows.get(4)).contains("(35,1,");
    }

    @Test
    void shardReadsFromItsReplicaAndFollowsItsPromotion() throws SQLException {
        try (PostgresServer primary = PostgresServer.start(Stage.PREPARED)) {
            PostgresDatabase last = primary.createDatabase();
            try (PostgresServer standby = primary.startStandby(Stage.PREPARED)) {
                PostgresDatabase replica = standby.database(last.name());
                List<PostgresDatabase> others = Stage.newShards(2);
                String xml = Stage.routerOver(
                        "",
                        ShardTransactionsTest.MAP,
                        List.of(
                                member("", others.subList(0, 1)),
                                member("", others.subList(1, 2)),
                                member("", List.of(last, replica))));
                try (RunningRelay relay = RunningRelay.start(xml);
                        Connection client = relay.connect()) {
                    value(client, "create table t as select k, 0 as n from generate_series(0, 29) k");
                    Await.until(
                            "the replica serves",
                            () -> value(client, "select n as probe from t where k = 25")
                                            .equals("0")
                                    && replica.queryLong(
                                                    "select count(*) from pg_stat_activity where query ~ 'as probe from' and pid <> pg_backend_pid()")
                                            > 0);
                    for (int round = 1; round <= 10; round++) {
                        value(client, "update t set n = n + 1");
                        assertThat(value(client, "select n from t where k = 25"))
                                .isEqualTo(Integer.toString(round));
                        assertThat(value(client, "select sum(n) from t")).isEqualTo(Integer.toString(30 * round));
                    }
                    Await.until("the replica has it all", () -> replica.queryLong("select min(n) from t") == 10);

                    primary.kill();
                    replica.execute("select pg_promote()");

                    Await.until("writes work again", () -> !Stage.isError(outcome(client, "update t set n = 11")));
                    assertThat(value(client, "select sum(n) from t")).isEqualTo("330");
                }
            }
        }
    }

    private static String member(String attributes, List<PostgresDatabase> servers) {
        return POOL + " " + attributes + "><connections>"
                + String.join("", servers.stream().map(Stage::connection).toList()) + "</connections>";
    }
}
