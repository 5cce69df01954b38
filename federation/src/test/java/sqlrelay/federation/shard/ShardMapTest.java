package sqlrelay.federation.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.federation.shard.Stage.value;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

class ShardMapTest {
    private static final String BY_K = "<table name='t' key='k'/>";

    @Test
    void refusesToStartOnAMapThatDoesNotMatchTheData() throws SQLException {
        List<PostgresDatabase> all = Stage.newShards(4);
        List<PostgresDatabase> shards = all.subList(0, 3);
        all.forEach(shard -> shard.execute("create table t (k int, n int)"));
        assertThat(run(shards, BY_K, "insert into t select k, k + 1 from generate_series(1, 40) k"))
                .isEqualTo("count 40");

        assertRefused(shards, "<table name='t' key='n'/>", "that the map puts elsewhere");
        assertRefused(shards, ShardTransactionsTest.MAP, "that the map puts elsewhere");
        assertRefused(shards, "<table name='t' method='reference'/>", "other rows in the reference table");
        assertRefused(shards, "", "not in the map");
        assertRefused(shards, "<table name='t' key='missing'/>", "needs a column");
        assertRefused(all, BY_K, "that the map puts elsewhere");
        assertRefused(all.subList(0, 2), BY_K, "more shards than are listed");
        assertRefused(List.of(all.get(0), all.get(2), all.get(1)), BY_K, "was shard 2");
        assertRefused(List.of(all.get(0), all.get(1), all.get(3)), BY_K, "not the database that was in this place");
        assertRefused(
                List.of(all.get(3), all.get(1), all.get(2)), BY_K, "that the map puts elsewhere|another first shard");
        assertThat(run(shards, BY_K, "select n from t where k = 17")).isEqualTo("18");
    }

    @Test
    void takesAChangedMapThatEveryRowSuits() throws SQLException {
        List<PostgresDatabase> shards = Stage.newShards(3);
        shards.forEach(shard -> shard.execute("create table t (k int)"));
        run(
                shards.subList(0, 2),
                "<table name='t' key='k' method='range'><part shard='s0'/><part shard='s1' from='10'/></table>",
                "insert into t values (5), (15)");

        run(shards, ShardTransactionsTest.MAP, "insert into t values (25)");

        assertThat(shards)
                .extracting(shard -> shard.queryText("select k from t"))
                .containsExactly("5", "15", "25");
    }

    @Test
    void keyThatHasNoShardIsAnError() throws SQLException {
        try (Stage stage = new Stage("<table name='t' key='k' method='list'><part shard='s1' values='1'/></table>")) {
            stage.run("create table t (k int)");

            assertThat(Stage.outcome(stage.sharded, "insert into t values (1), (2)"))
                    .startsWith("error 23514");
            assertThat(stage.counts("t")).containsOnly(0L);
        }
    }

    @Test
    void noticesDdlThatCameAnotherWay() throws SQLException {
        try (Stage stage = new Stage(BY_K)) {
            stage.shards.forEach(shard -> shard.execute("create table t (k int)", "create view v as table t"));
            value(stage.sharded, "insert into t select generate_series(1, 9)");
            assertThat(value(stage.sharded, "select count(*) from v")).isEqualTo("9");

            stage.shards.forEach(shard -> shard.execute("alter table t add n int unique"));

            Await.until(
                    "the constraint is seen",
                    () -> Stage.outcome(stage.sharded, "delete from t where k = 0")
                            .toString()
                            .contains("can't be enforced"));
        }
    }

    @Test
    void refusesServersThatCannotPrepare() {
        assertRefused(List.of(PostgresServer.shared().createDatabase()), "", "max_prepared_transactions");
    }

    @Test
    void refusesShardsThatSortTextDifferently() {
        PostgresDatabase first = Stage.newShards(1).get(0);
        first.execute("create database swedish template template0 locale_provider icu icu_locale 'sv-SE'");
        assertRefused(List.of(first, Stage.server().database("swedish")), "", "would compare text otherwise");
    }

    @Test
    void refusesShardsThatReadTimesDifferently() throws SQLException {
        List<PostgresDatabase> shards = Stage.newShards(2);
        String alter = "do $$ begin execute format('alter database %%I set %s', current_database()); end $$";
        shards.get(0).execute(alter.formatted("timezone = ''Etc/UTC''"));
        shards.get(1).execute(alter.formatted("timezone = ''Asia/Tokyo''"));
        assertRefused(shards, "", "another default for TimeZone");

        shards.get(1).execute(alter.formatted("timezone = ''UTC''"), alter.formatted("datestyle = ''ISO, DMY''"));
        assertRefused(shards, "", "another default for DateStyle");

        shards.get(1).execute(alter.formatted("datestyle = default"), alter.formatted("array_nulls = off"));
        assertRefused(shards, "", "another default for array_nulls");

        shards.get(0).execute(alter.formatted("lc_monetary = ''C''"));
        shards.get(1).execute(alter.formatted("array_nulls = on"), alter.formatted("lc_monetary = ''POSIX''"));
        assertThat(run(shards, "", "select 1")).isEqualTo("1");
    }

    private static String run(List<PostgresDatabase> shards, String tables, String sql) throws SQLException {
        try (RunningRelay relay = RunningRelay.start(Stage.xml(shards, "", tables));
                Connection connection = relay.connect()) {
            return value(connection, sql);
        }
    }

    private static void assertRefused(List<PostgresDatabase> shards, String tables, String reason) {
        assertThatThrownBy(() -> run(shards, tables, "select 1")).as(tables).hasMessageFindingMatch(reason);
    }
}
