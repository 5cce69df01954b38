package sqlrelay.federation.shard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.federation.shard.Stage.outcome;
import static sqlrelay.federation.shard.Stage.value;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import sqlrelay.daemons.session.Client;
import sqlrelay.testkit.Await;

/** Key k of the table is on shard k / 10. */
class ShardTransactionsTest {
    static final String MAP = """
            <table name='t' key='k' method='range'>
              <part shard='s0'/><part shard='s1' from='10'/><part shard='s2' from='20'/>
            </table>""";

    private static Stage stage;

    @BeforeAll
    static void start() throws SQLException {
        stage = new Stage(Stage.newShards(3), "shardlocktimeout='2'", MAP);
        stage.run("create table t (k int primary key, n int)");
    }

    @AfterAll
    static void stop() throws SQLException {

        stage.close();
    }

    @BeforeEach
    void fill() {
        stage.run("truncate t", "insert into t select k, 0 from generate_series(0, 29) k");
    }

    /** With more writers than a pool has connections, and in both orders of shards, so that pools would deadlock too. */
    @Test
    void readersNeverSeeHalfOfACommit() throws Exception {
        List<Future<?>> writers = new ArrayList<>();
        for (int writer = 0; writer < 7; writer++) {
            int own = writer;
            Random random = new Random(own);
            writers.add(client(connection -> {
                for (int round = 0; round < 25; round++) {
                    int from = random.nextInt(3);
                    value(connection, (own + round) % 2 == 0 ? "begin" : "begin; set local work_mem = '5MB'");
                    value(connection, "update t set n = n - 1 where k = " + (10 * from + own));
                    value(
                            connection,
                            "update t set n = n + 1 where k = " + (10 * ((from + 1 + random.nextInt(2)) % 3) + own));
                    value(connection, "commit");
                }
            }));
        }
        writers.add(client(connection -> {
            for (int round = 0; round < 40; round++) {
                value(connection, "update t set n = n + case k when 9 then 1 else -1 end where k in (9, 29)");
            }
        }));
        Callable<Boolean> isOver = () -> writers.stream().allMatch(Future::isDone);
        List<Future<?>> readers = List.of(
                repeating(
                        isOver,
                        connection ->
                                assertThat(sum(connection, "select n from t")).isZero()),
                repeating(
                        isOver,
                        connection -> assertThat(value(connection, "select sum(n) from t"))
                                .isEqualTo("0")),
                repeating(isOver, connection -> {
                    value(connection, "begin");
                    assertThat(sum(connection, "select n from t")).isZero();
                    value(connection, "commit");
                }),
                repeating(isOver, connection -> {
                    value(connection, "begin isolation level repeatable read");
                    assertThat(sum(connection, "select n from t where k = 29")
                                    + sum(connection, "select n from t where k = 9"))
                            .isZero();
                    value(connection, "commit");
                }),
                repeating(
                        isOver,
                        connection -> assertThat(sum(connection, "select n from t where k = 9")
                                        + sum(connection, "select n from t where k = 29"))
                                .isNotPositive()));
        awaitAll(writers);
        awaitAll(readers);
        assertThat(value(stage.sharded, "select n from t where k = 9")).isEqualTo("40");
    }

    @Test
    void writesToAllShardsDoNotDeadlockWithEachOther() throws Exception {
        List<Future<?>> writers = new ArrayList<>();
        for (int writer = 0; writer < 4; writer++) {
            writers.add(client(connection -> {
                for (int round = 0; round < 10; round++) {
                    value(connection, "update t set n = n + 1");
                }
            }));
        }
        awaitAll(writers);
        assertThat(sum(stage.sharded, "select n from t")).isEqualTo(30 * 40);
    }

    @Test
    void commitEndsAlthoughThoseWhoWaitForItsLocksFillThePool() throws Exception {
        value(stage.sharded, "begin; update t set n = 1 where k in (1, 11)");
        List<Future<?>> waiters = new ArrayList<>();
        while (waiters.size() < 6) {
            waiters.add(client(connection -> value(connection, "update t set n = n + 1 where k = 11")));
        }
        Await.until(
                "the pool is full",
                () -> stage.relay.relay().instances().stream()
                        .anyMatch(shard -> shard.config().id().equals("s1")
                                && shard.backend().pool().snapshot().waiting() >= 3));

        value(stage.sharded, "commit");

        awaitAll(waiters);
        assertThat(value(stage.sharded, "select n from t where k = 11")).isEqualTo("7");
    }

    @Test
    void whatAnotherRelayLeftPreparedIsUndoneAlthoughItsLocksFillThePool() throws Exception {
        String branch = Stream.of("shards", "s0", "", "s1")
                .map(name -> name.isEmpty()
                        ? "0".repeat(24)
                        : UUID.nameUUIDFromBytes(name.getBytes(UTF_8))
                                .toString()
                                .substring(0, 8))
                .collect(Collectors.joining(".", "sqlrelay1.", ""));
        stage.shards.get(1).execute("begin; update t set n = 100 where k = 11; prepare transaction '" + branch + "'");
        List<Future<?>> waiters = new ArrayList<>();
        while (waiters.size() < 6) {
            waiters.add(client(connection -> value(connection, "update t set n = n + 1 where k = 11")));
        }

        awaitAll(waiters);
        assertThat(value(stage.sharded, "select n from t where k = 11")).isEqualTo("6");
    }

    /** One of them waits behind a third write. */
    @ParameterizedTest
    @ValueSource(strings = {"k = 11", "k in (11, 21)"})
    void deadlockAcrossShardsFailsTheLastToCome(String keys) throws Exception {
        try (Connection one = stage.relay.connect();
                Connection other = stage.relay.connect()) {
            value(one, "begin; set local lock_timeout = '1min'; update t set n = 1 where k = 1");
            value(other, "begin; set local lock_timeout = '1min'; update t set n = 2 where k = 11");
            Future<?> between = client(connection -> value(connection, "update t set n = n + 10 where k = 1"));
            stage.awaitLockWaits(1);
            Future<List<String>> survivor = meanwhile(() -> outcome(other, "update t set n = 2 where k = 1; commit"));
            stage.awaitLockWaits(2);

            assertThat(outcome(one, "update t set n = 1 where " + keys)).startsWith("error 40P01");
            assertThat(outcome(one, "select 1")).startsWith("error 25P02");
            value(one, "rollback");
            between.get();
            assertThat(survivor.get()).containsExactly("count 1");
        }
    }

    /** Each transaction needs the pool that is full of those who wait for the other's lock. */
    @ParameterizedTest
    @ValueSource(strings = {"update t set n = n where k = 2", "set local work_mem = '5MB'"})
    void deadlockThroughFullPoolsFailsOneTransaction(String onFirst) throws Exception {
        try (Connection one = stage.relay.connect();
                Connection other = stage.relay.connect()) {
            value(other, "begin; update t set n = 10 where k = 11");
            value(one, "begin; update t set n = 10 where k = 1");
            List<Future<?>> waiters = new ArrayList<>();
            for (int key : List.of(11, 1)) {
                String write = "update t set n = n + 1 where k = " + key;
                waiters.addAll(waitingForLocks(1, "begin; " + write + "; commit"));
                waiters.addAll(waitingForLocks(2, write));
            }

            Future<List<String>> first = meanwhile(() -> outcome(one, "update t set n = n where k = 12; commit"));
            Future<List<String>> second = meanwhile(() -> outcome(other, onFirst + "; commit"));

            assertThat(List.of(first.get().get(0), second.get().get(0)))
                    .filteredOn(line -> !line.startsWith("count"))
                    .containsExactly("error 40P01");
            awaitAll(waiters);
        }
        assertThat(sum(stage.sharded, "select n from t")).isEqualTo(10 + 6);
    }

    /** No transaction would have a seat on every full shard, but the one that is relied on waits for the one that asks. */
    @Test
    void blockerGetsAPoolsLastConnection() throws Exception {
        value(stage.sharded, "begin; update t set n = 10 where k = 11");
        String both = "begin; update t set n = n + 1 where k = %d; update t set n = n + 1 where k = %d; commit";
        List<Future<?>> waiters = new ArrayList<>(waitingForLocks(1, both.formatted(21, 11)));
        waiters.addAll(waitingForLocks(3, both.formatted(21, 22)));
        waiters.addAll(waitingForLocks(1, both.formatted(1, 11)));
        waiters.addAll(waitingForLocks(2, both.formatted(1, 2)));

        value(stage.sharded, "update t set n = 10 where k = 3; commit");
        awaitAll(waiters);
        assertThat(sum(stage.sharded, "select n from t")).isEqualTo(2 * 10 + 2 * waiters.size());
    }

    @Test
    void writersThatWaitForTheirTurnLeaveConnectionsForTheirBlocker() throws Exception {
        value(stage.sharded, "begin; update t set n = 1 where k = 21");
        CountDownLatch connected = new CountDownLatch(5);
        List<Future<?>> writers = Stream.<Future<?>>generate(() -> client(connection -> {
                    connected.countDown();
                    value(connection, "update t set n = n + 1 where k in (11, 21)");
                }))
                .limit(5)
                .toList();
        connected.await();
        stage.awaitLockWaits(1);

        value(stage.sharded, "update t set n = 1 where k = 12; commit");

        awaitAll(writers);
        assertThat(value(stage.sharded, "select n from t where k = 21")).isEqualTo("6");
    }

    @Test
    void writersThatCancelOrLeaveWhileQueuedWriteNothingAndHoldNobodyUp() throws Exception {
        String write = "update t set n = n + 1 where k in (11, 21)";
        value(stage.sharded, "begin; update t set n = 10 where k = 21");
        try (Connection cancelling = stage.relay.connect();
                Connection leaving = stage.relay.connect()) {
            Future<?> first = client(connection -> value(connection, write));
            stage.awaitLockWaits(1);
            Future<List<String>> cancelled = meanwhile(() -> outcome(cancelling, write));
            Future<List<String>> lost = meanwhile(() -> outcome(leaving, write));
            awaitActive(3);

            leaving.abort(Runnable::run);
            cancelling.unwrap(PGConnection.class).cancelQuery();

            assertThat(cancelled.get()).startsWith("error 57014");
            assertThat(Stage.isError(lost.get())).isTrue();
            awaitActive(1);
            value(stage.sharded, "commit");
            first.get();
            value(cancelling, write);
        }
        assertThat(value(stage.sharded, "select n from t where k = 21")).isEqualTo("12");
    }

    @Test
    void waitThatIsNoDeadlockLastsUntilTheLockTimeout() throws Exception {
        try (Connection one = stage.relay.connect();
                Connection other = stage.relay.connect();
                Connection direct = stage.shards.get(0).connect()) {
            value(direct, "begin; update t set n = 3 where k = 1");
            value(one, "begin; update t set n = 1 where k = 11");
            value(other, "begin; set local lock_timeout = '1min'; update t set n = 2 where k = 2");
            Future<List<String>> behind = meanwhile(() -> outcome(other, "update t set n = 2 where k = 11"));

            assertThat(outcome(one, "update t set n = 1 where k = 1")).startsWith("error 55P03");
            value(one, "rollback");
            assertThat(behind.get()).containsExactly("count 1");
        }
    }

    @Test
    void failureAtCommitOnOneShardUndoesAll() {
        stage.run(
                "create table if not exists t_child () inherits (t)",
                "alter table t_child add unique (k) deferrable initially deferred");
        for (int key : List.of(1, 21)) {
            stage.run("begin", "update t set n = 5", "insert into t_child values (%1$d, 1), (%1$d, 2)".formatted(key));

            assertThat(stage.same("commit")).startsWith("error 23505");
            stage.run("select * from t");
        }
        stage.run("drop table t_child");
    }

    @Test
    void noticesOfEveryShardsDeferredTriggersReachTheClient() throws SQLException {
        stage.run(
                "create function tell() returns trigger language plpgsql"
                        + " as $$ begin raise notice 'row %', new.k; return null; end $$",
                "create constraint trigger tell after update on t initially deferred"
                        + " for each row execute function tell()");
        String update = "update t set n = 1 where k in (1, 11, 21)";
        try {
            for (String sql : List.of(
                    update,
                    "begin; " + update + "; commit",
                    "begin; " + update + "; set constraints all immediate; commit")) {
                assertThat(notices(stage.sharded, sql))
                        .containsExactlyInAnyOrderElementsOf(notices(stage.single, sql))
                        .hasSize(3);
            }
        } finally {
            stage.run("drop function tell() cascade");
        }
    }

    private static List<String> notices(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
            return Stream.iterate(statement.getWarnings(), Objects::nonNull, SQLWarning::getNextWarning)
                    .map(SQLWarning::getMessage)
                    .toList();
        }
    }

    @Test
    void serializableIsKeptOnOneShardAndRefusedAcrossThem() {
        value(stage.sharded, "begin isolation level serializable");
        value(stage.sharded, "update t set n = 1 where k = 21");
        value(stage.sharded, "select n from t where k = 22");

        stage.refused("select n from t where k = 1", "SERIALIZABLE");
        value(stage.sharded, "rollback");
    }

    @Test
    void sampleIsTakenRowByRowOrRefused() {
        stage.run("select k from t tablesample bernoulli (100)");
        stage.refused("select count(*) from t as x tablesample bernoulli (100)", "TABLESAMPLE");
    }

    @Test
    void cancelStopsEveryShard() throws Exception {
        Future<List<String>> slow =
                meanwhile(() -> outcome(stage.sharded, "update t set n = length(pg_sleep(60)::text)"));

        Await.until("all shards sleep", () -> Stage.sleepers(stage.shards) == 3);

        stage.sharded.unwrap(PGConnection.class).cancelQuery();

        assertThat(slow.get()).startsWith("error 57014");
        assertThat(Stage.sleepers(stage.shards)).isZero();
        stage.run("select * from t");
    }

    @Test
    void commitThatHasWaitedLongEnoughFailsTheReaderRatherThanShowItHalf() throws Exception {
        try (Connection reader = stage.relay.connect()) {
            value(reader, "begin");
            Future<List<String>> slow = meanwhile(() -> outcome(reader, "select n, pg_sleep(60) from t"));
            Await.until("the reader has begun", () -> Stage.sleepers(stage.shards) == 3);

            stage.run("update t set n = 1");

            assertThat(slow.get()).startsWith("error 40001");
        }
    }

    /** The lock keeps the write from starting on one shard, when it has long started on the other. */
    @ParameterizedTest
    @ValueSource(strings = {"delete from t where n = 1", "select k from t where n = 1 for update"})
    void writeThatStartsLateOnOneShardFailsRatherThanFindHalfOfACommit(String sql) throws Exception {
        stage.run("create table if not exists t_late () inherits (t)");
        try (Connection writer = stage.relay.connect();
                Connection direct = stage.shards.get(2).connect()) {
            value(stage.sharded, "begin; update only t set n = 1 where k in (1, 21)");
            value(direct, "begin; lock t_late in exclusive mode");
            Future<List<String>> late = meanwhile(() -> outcome(writer, sql));
            stage.awaitLockWaits(1);
            value(stage.sharded, "commit");
            value(direct, "rollback");
            assertThat(late.get()).startsWith("error 40001");
        }
        assertThat(value(stage.sharded, "select count(*) from t where n = 1")).isEqualTo("2");
        stage.run("drop table t_late");
    }

    @ParameterizedTest
    @ValueSource(strings = {"update t set n = n + 1", "select k from t for update"})
    void writeThatWaitsForTheRowsOfACommitLetsItPass(String sql) throws Exception {
        try (Connection writer = stage.relay.connect()) {
            value(stage.sharded, "begin; update t set n = 1 where k in (1, 21)");
            Future<List<String>> waiter = meanwhile(() -> outcome(writer, sql));
            stage.awaitLockWaits(1);
            value(stage.sharded, "commit");
            assertThat(waiter.get()).isEqualTo(outcome(stage.single, sql));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "begin; update t set n = 1 where k = 0; update t set n = 1 where k = 21; commit",
                "begin; update t set n = 1 where k = 0; update t set n = 1 where k = 1; commit",
                "update t set n = 1 where k in (0, 1)"
            })
    void noCommitComesBetweenWhatAWriteFetchesAndTheRowsThatItFinds(String write) throws Exception {
        Future<?> deleter = client(connection -> assertThat(outcome(
                        connection,
                        "delete from t where n > (select n + length(pg_sleep(0.3)::text) from t where k = 0)"))
                .containsExactly("count 0"));
        Await.until("the subquery runs", () -> deleter.isDone() || Stage.sleepers(stage.shards) > 0);
        value(stage.sharded, write);
        deleter.get();
    }

    @Test
    void writeThatWaitsForARowWhichMovesAwayFailsRatherThanMissIt() throws Exception {
        try (Connection writer = stage.relay.connect()) {
            value(stage.sharded, "begin; update t set k = 100 where k = 1");
            Future<List<String>> waiter = meanwhile(() -> outcome(writer, "update t set n = n + 1"));
            stage.awaitLockWaits(1);
            value(stage.sharded, "commit");
            assertThat(waiter.get()).startsWith("error 40001");
        }
        assertThat(value(stage.sharded, "select n from t where k = 100")).isEqualTo("0");
    }

    @Test
    void writeThatFetchesRowsWaitsForAKeyedWriteWithoutHoldingUpItsBlocker() throws Exception {
        value(stage.sharded, "begin; update t set n = 1 where k = 0");
        Future<?> keyed = client(connection -> value(connection, "update t set n = n + 1 where k = 0"));
        stage.awaitLockWaits(1);
        Future<?> fetching = client(
                connection -> value(connection, "update t set n = (select n from t where k = 0) where k in (11, 21)"));
        Await.until(
                "it has reached every shard",
                () -> stage.whole.queryLong(
                                "select count(distinct database) from pg_locks where mode = 'AccessShareLock'"
                                        + " and database <> (select oid from pg_database where datname = current_database())")
                        >= 3);

        value(stage.sharded, "commit");

        keyed.get();
        fetching.get();
        assertThat(value(stage.sharded, "select n from t where k = 21")).isEqualTo("2");
    }

    @Test
    void writeThatFetchesRowsDoesNotWaitForAKeyedWriteThatHasNoConnection() throws Exception {
        String keyed = "update t set n = n + 1 where k = 11";
        value(stage.sharded, keyed);
        List<Connection> holders = new ArrayList<>();
        try {
            while (holders.size() < 4) {
                holders.add(stage.relay.connect());
                value(holders.get(holders.size() - 1), "begin; select count(*) from t");
            }
            long before = stage.relay.instance().backend().shards().keyed();
            Future<?> waiter = meanwhile(() -> value(stage.sharded, keyed));
            Await.until(
                    "it has arrived",
                    () -> stage.relay.instance().backend().shards().keyed() > before);

            value(holders.get(0), "update t set n = (select n from t where k = 11) where k = 21; commit");

            waiter.get();
        } finally {
            for (Connection holder : holders) {
                holder.close();
            }
        }
        assertThat(outcome(stage.sharded, "select n from t where k in (11, 21) order by k"))
                .containsExactly("n:int4", "2", "1");
    }

    /** Each step is S for the session or L for local, and the key on whose shard it runs; or else a statement. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "S11,S21,rollback",
                "L11,L21,rollback",
                "S11,S21,commit",
                "L11,L21,commit",
                "S11,L21,commit",
                "L11,S21,commit",
                "L11,L21,L1,L12,L22,commit",
                "S11,L21,L12,L1,commit",
                "L11,S21,L1,L22,commit",
                "set local app.tenant = 'first',L21,commit",
                "S11,S21,L12,commit",
                "S11,S21,S11,commit",
                "L11,S21,S12,L22,commit",
                "L21,S11,S22,L12,L21,commit",
                "L21,set app.tenant = 'of 21',commit",
                "L21,savepoint a,set app.tenant = 'undone',rollback to a,commit",
                "S11,savepoint a,S21,release a,savepoint b,S12,rollback to b,commit",
                "L11,savepoint a,L12,S21,rollback to a,commit",
                "S11,L21,savepoint a,S1,rollback to a,L22,commit"
            })
    void settingThatChangesOnSeveralShardsIsAsOnOneServer(String steps) {
        String show = "select current_setting('app.tenant') from t where k = ";
        for (boolean looksBetween : List.of(false, true)) {
            stage.run("set app.tenant = 'old'", "begin");
            for (String step : steps.split(",", -1)) {
                stage.run(
                        step.matches("[SL]\\d+")
                                ? "select set_config('app.tenant', 'of ' || k, %s) from t where k = %s"
                                        .formatted(step.startsWith("L"), step.substring(1))
                                : step);
                if (looksBetween || step.matches("commit|rollback.*")) {
                    stage.run(show + 21, show + 1, show + 11);
                }
            }
        }
    }

    @Test
    void localSettingThatChangesTwiceEndsWithItsTransaction() {
        stage.run(
                "set app.tenant = 'old'",
                "begin",
                "select n from t where k = 21",
                "select set_config('app.tenant', 'a', true)",
                "select n from t where k = 11",
                "select set_config('app.tenant', 'b', true)",
                "commit",
                "select current_setting('app.tenant') from t where k = 11");
    }

    @Test
    void statementsThatReadAShardTwiceSeeItsOwnCommitsWholly() throws Exception {
        String balance = "(select sum(n) from t where k % 2 = 0) + (select sum(n) from t where k % 2 = 1)";
        List<Future<?>> readers = Stream.of(
                        "select " + balance,
                        "with recursive refused_by_planner as (select 1) select " + balance,
                        "insert into t values (30, (select n from t where k = 11)), (31, (select n from t where k = 12))"
                                + " returning n")
                .<Future<?>>map(sql -> client(connection -> {
                    for (int round = 0; round < 10; round++) {
                        value(connection, "begin");
                        assertThat(sum(connection, sql)).as(sql).isZero();
                        value(connection, "rollback");
                    }
                }))
                .toList();
        Future<?> writer = repeating(
                () -> readers.stream().allMatch(Future::isDone),
                connection -> value(connection, "update t set n = n + 23 - 2 * k where k in (11, 12)"));
        awaitAll(readers);
        writer.get();
    }

    private static List<Future<?>> waitingForLocks(int clients, String sql) {
        long wanted = stage.lockWaits() + clients;
        List<Future<?>> waiters = Stream.<Future<?>>generate(() -> client(connection -> value(connection, sql)))
                .limit(clients)
                .toList();
        stage.awaitLockWaits(wanted);
        return waiters;
    }

    private static void awaitAll(List<Future<?>> clients) throws InterruptedException, ExecutionException {
        for (Future<?> each : clients) {
            each.get();
        }
    }

    private static void awaitActive(int clients) {
        Await.until(
                clients + " are active",
                () -> stage.relay.instance().clients().stream()
                                .filter(client -> client.activity() == Client.Activity.ACTIVE)
                                .count()
                        == clients);
    }

    private static long sum(Connection connection, String sql) {
        List<String> rows = outcome(connection, sql);
        assertThat(Stage.isError(rows)).as("%s", rows).isFalse();
        return rows.stream().skip(1).mapToLong(Long::parseLong).sum();
    }

    private static Future<?> repeating(Callable<Boolean> isOver, Consumer<Connection> read) {
        return meanwhile(() -> {
            try (Connection connection = stage.relay.connect()) {
                do {
                    read.accept(connection);
                } while (!isOver.call());
            }
            return null;
        });
    }

    private static Future<?> client(Consumer<Connection> work) {
        return repeating(() -> true, work);
    }
}
