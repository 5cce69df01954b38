package sqlrelay.federation.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.federation.shard.Stage.outcome;
import static sqlrelay.federation.shard.Stage.value;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** Key k of each table is on shard k / 10. */
class ShardFailuresTest {
    private static final String MAP = ShardTransactionsTest.MAP + ShardTransactionsTest.MAP.replace("'t'", "'u'")
            + "<table name='copied' method='reference'/>";
    private static final String ROWS = " select k, 0 from generate_series(0, 29) k";
    private static final String STALLED = " from pg_stat_activity where wait_event = 'SyncRep'";

    /** An insert into it makes the first shard's commit, once it is durable, wait for a standby that there is not. */
    private static final String[] STALL = {
        "create table stall ()",
        "create function stall() returns trigger language plpgsql as $$ begin perform set_config('synchronous_commit', 'on', true); return null; end $$",
        "create constraint trigger stall after insert on stall initially deferred for each row execute function stall()"
    };

    /** A relay that can be killed. It ends when its parent does. */
    static final class RelayProcess {
        private RelayProcess() {}

        public static void main(String[] arguments) throws IOException {
            System.out.println("port " + RunningRelay.start(arguments[0]).port("postgresql"));
            System.in.readAllBytes();
            System.exit(0);
        }
    }

    @Test
    void killedRelaysCommitsAreFinishedOrUndoneBeforeAnyoneReads() throws Exception {
        List<PostgresDatabase> shards = Stage.newShards(3);
        String xml = Stage.xml(shards, "shardlocktimeout='0'", MAP);
        Process relay = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        RelayProcess.class.getName(),
                        xml)
                .redirectErrorStream(true)
                .start();
        try (BufferedReader output = relay.inputReader()) {
            String port = output.lines()
                    .filter(line -> line.startsWith("port "))
                    .findFirst()
                    .orElseThrow()
                    .substring(5);
            String url = RunningRelay.url("postgresql", Integer.parseInt(port));
            List<Connection> clients = new ArrayList<>();
            while (clients.size() < 3) {
                clients.add(DriverManager.getConnection(url, RunningRelay.USER, RunningRelay.PASSWORD));
            }
            value(
                    clients.get(0),
                    "create table t (k int, n int); create table u (k int, n int); insert into t" + ROWS
                            + "; insert into u" + ROWS + "; " + String.join("; ", STALL));
            // A reader holds one commit back when all is prepared. The other stops just after its decision.
            Future<?> reader = meanwhile(() -> outcome(clients.get(0), "begin; select pg_sleep(60) from t"));
            Await.until("the reader has begun", () -> Stage.sleepers(shards) == 3);
            Future<?> undecided = meanwhile(() -> outcome(clients.get(1), "update t set n = 1"));
            Await.until("one is prepared", () -> shards.get(2).queryLong(Stage.LEFT_PREPARED) == 1);
            Future<?> decided = meanwhile(() ->
                    outcome(clients.get(2), "begin; update u set n = 1; insert into stall default values; commit"));
            Await.until("the other is decided", () -> shards.get(0).queryLong("select count(*)" + STALLED) == 1);

            relay.destroyForcibly().waitFor();

            assertThat(List.of(reader.get(), undecided.get(), decided.get()))
                    .allMatch(end -> end.toString().startsWith("[error 08"));
        } finally {
            relay.destroyForcibly();
            shards.get(0)
                    .execute(
                            "select pg_terminate_backend(pid, 10000) from pg_stat_activity where wait_event in ('SyncRep', 'PgSleep')");
        }
        assertThat(shards.get(1).queryLong(Stage.LEFT_PREPARED)).isEqualTo(2);
        try (RunningRelay next = RunningRelay.start(xml);
                Connection client = next.connect()) {
            assertThat(value(client, "select n from u where k = 25")).isEqualTo("1");
            assertThat(value(client, "select (select sum(n) from t), (select sum(n) from u)"))
                    .isEqualTo("0|30");
        }
        assertThat(shards).allMatch(shard -> shard.queryLong(Stage.LEFT_PREPARED) == 0);
    }

    @Test
    void deadShardGivesErrorsAndItsPartOfACommitIsFinishedWhenItIsBack() throws Exception {
        try (PostgresServer fragile = PostgresServer.start(Stage.PREPARED, "synchronous_commit=local")) {
            List<PostgresDatabase> shards = new ArrayList<>(Stage.newShards(2));
            shards.add(fragile.createDatabase());
            try (Stage stage = new Stage(shards, "", MAP)) {
                stage.run(
                        "create table t (k int, n int)",
                        "insert into t" + ROWS,
                        "create table copied as select 7 as n");
                stage.run(STALL);
                Future<List<String>> commit = meanwhile(() ->
                        outcome(stage.sharded, "begin; update t set n = 1; insert into stall default values; commit"));
                Await.until("it is decided", () -> shards.get(0).queryLong("select count(*)" + STALLED) == 1);

                fragile.killHard();
                shards.get(0).execute("select pg_cancel_backend(pid)" + STALLED);

                assertThat(Stage.isError(commit.get())).as("%s", commit.get()).isFalse();
                assertOnlyTheLastShardIsMissing(stage.relay);
                try (RunningRelay startedMeanwhile = RunningRelay.start(Stage.xml(shards, "", MAP))) {
                    assertOnlyTheLastShardIsMissing(startedMeanwhile);
                }
                fragile.resume();
                Await.until(
                        "the shard is back",
                        () -> !Stage.isError(outcome(stage.sharded, "select 1 from t where k = 25")));
                assertThat(value(stage.sharded, "select sum(n), count(*) from t"))
                        .isEqualTo("30|30");
            }
        }
    }

    private static void assertOnlyTheLastShardIsMissing(RunningRelay relay) throws SQLException {
        try (Connection client = relay.connect()) {
            for (String sql : List.of(
                    "select * from t",
                    "select count(*) from t",
                    "select * from t where k = 25",
                    "delete from t",
                    "insert into t values (1), (21)",
                    "delete from copied",
                    "alter table t add x int")) {
                assertThat(outcome(client, sql).get(0)).as(sql).startsWith("error 08");
            }
            assertThat(outcome(client, "select * from t where k in (1, 11)"))
                    .containsExactly("k:int4|n:int4", "11|1", "1|1");
            assertThat(value(client, "select n from copied")).isEqualTo("7");
        }
    }
}
