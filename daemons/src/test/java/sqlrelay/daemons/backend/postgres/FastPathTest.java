package sqlrelay.daemons.backend.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** Each safety rule of batching and plan reuse. */
class FastPathTest {
    private final PostgresDatabase database = PostgresServer.shared().createDatabase();
    private final List<Wire> clients = new ArrayList<>();
    private RunningRelay relay;

    private void start(int poolSize, int loops, int clientCount, String... setUp) throws IOException {
        database.execute(
                "create table t (id int primary key, v int); insert into t select n, n from generate_series(0, 999) n",
                "create table other (id int primary key); insert into other select generate_series(0, 999)");
        database.execute(setUp);
        relay = RunningRelay.inFrontOf(database).poolSize(poolSize).loops(loops).start();
        while (clients.size() < clientCount) {
            clients.add(Wire.to(relay));
        }
    }

    @AfterEach
    void stop() throws IOException {
        for (Wire client : clients) {
            client.close();
        }
        relay.close();
    }

    /** Gives the statement a history of being quick on every loop. */
    private void warm(String sql) throws IOException {
        for (int round = 0; round < 12; round++) {
            for (Wire client : clients.subList(0, Math.min(4, clients.size()))) {
                assertThat(client.query(sql).untilReady()).noneMatch(reply -> reply.startsWith("E "));
            }
        }
    }

    private List<List<String>> together(IntFunction<String> sql) throws IOException {
        for (int number = 0; number < clients.size(); number++) {
            clients.get(number).query(sql.apply(number)).send();
        }
        List<List<String>> replies = new ArrayList<>();
        for (Wire client : clients) {
            replies.add(client.untilReady());
        }
        return replies;
    }

    private List<String> serverQueries() {
        return database.queryColumn("select query from pg_stat_activity where datname = current_database()");
    }

    private long waitingForLocks() {
        return database.queryLong(
                "select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void everyClientGetsItsOwnRowsAndErrorsFromABatch(int loops) throws IOException {
        start(2, loops, 24);
        for (Wire client : clients) {
            client.parse("s", "select 1000 / v from t where id = $1").sync().untilReady();
        }
        Random random = new Random(loops);
        for (int round = 0; round < 120; round++) {
            int[] ids = random.ints(clients.size(), 0, 40).toArray();
            for (int number = 0; number < ids.length; number++) {
                Wire client = clients.get(number);
                switch ((number + round) % 3) {
                    case 0 -> client.query("select 1000 / v from t where id = " + ids[number]);
                    case 1 ->
                        client.run("select 1000 / v from t where id = $1", "" + ids[number])
                                .sync();
                    default ->
                        client.bind("", "s", "" + ids[number]).execute("", 0).sync();
                }
                client.send();
            }
            for (int number = 0; number < ids.length; number++) {
                List<String> expected = new ArrayList<>(
                        List.of(List.of("T"), List.of("1", "2"), List.of("2")).get((number + round) % 3));
                expected.addAll(
                        ids[number] == 0 ? List.of("E 22012") : List.of("D " + 1000 / ids[number], "C SELECT 1"));
                expected.add("Z I");
                assertThat(clients.get(number).untilReady()).isEqualTo(expected);
            }
        }
    }

    @Test
    void onlyAPlanThatCannotDependOnTheValueIsReused() throws IOException {
        start(1, 1, 1, "create index on t (v)");
        warm("select v from t where id = 7");
        assertThat(serverQueries()).contains("select v from t where id = $1");
        warm("select id from t where v = 7");
        assertThat(serverQueries()).contains("select id from t where v = 7");
    }

    @Test
    void aKeptPlanFollowsItsTablesGrowth() throws IOException {
        start(
                1,
                1,
                1,
                "create table grows (id int primary key) with (autovacuum_enabled = off)",
                "insert into grows values (1)",
                "analyze grows");
        String sql = "select id from grows where id = 1";
        warm(sql);
        database.execute("insert into grows select generate_series(2, 20000)");
        Await.until("the index is used", () -> {
            assertThat(clients.get(0).query(sql).untilReady()).contains("D 1");
            return database.queryLong("select idx_scan from pg_stat_user_tables where relname = 'grows'") > 0;
        });
    }

    @Test
    void theClientNeverSeesThatABatchIsReadOnly() throws IOException {
        start(1, 1, 1);
        Wire client = clients.get(0);
        warm("select v from t where id = 1");
        assertThat(client.query("select current_setting('transaction_read_only')")
                        .untilReady())
                .containsExactly("T", "D off", "C SELECT 1", "Z I");
        warm("select v from t where id = 1");
        assertThat(client.query("update t set v = 0 where id = 1").untilReady()).containsExactly("C UPDATE 1", "Z I");
    }

    @Test
    void aReadThatHasJustBecomeAWriteWritesOnce() throws IOException {
        start(2, 1, 8, "create table log (n int)", "create function f() returns int stable language sql as 'select 1'");
        warm("select f()");
        database.execute(
                "create or replace function f() returns int language sql as 'insert into log values (1) returning 1'");
        assertThat(together(number -> "select f()")).allMatch(replies -> replies.contains("D 1"));
        assertThat(database.queryLong("select count(*) from log")).isEqualTo(8);
    }

    @Test
    void aColumnsNewTypeIsObeyedAtOnce() throws IOException {
        start(1, 1, 1, "create table codes (code char(4) primary key, n int); insert into codes values ('ab', 1)");
        String sql = "select n from codes where code = 'ab '";
        warm(sql);
        assertThat(clients.get(0).query(sql).untilReady()).contains("D 1");
        database.execute("alter table codes alter code type varchar(4)");
        assertThat(clients.get(0).query(sql).untilReady()).containsExactly("T", "C SELECT 0", "Z I");
    }

    @Test
    void aTableThatShadowsAnotherIsSeenAtCommitOrWithinThePoll() throws IOException {
        start(2, 1, 2, "create schema first", "create schema second");
        Wire reader = clients.get(0);
        reader.query("set search_path = first, second, public").untilReady();
        String sql = "select v from t where id = 5";
        warm(sql);
        clients.get(1)
                .query("create table second.t (id int primary key, v int); insert into second.t values (5, -2)")
                .untilReady();
        assertThat(reader.query(sql).untilReady()).contains("D -2");
        warm(sql);
        database.execute("create table first.t (id int primary key, v int); insert into first.t values (5, -1)");
        Await.until("the relay has polled", () -> reader.query(sql).untilReady().contains("D -1"));
    }

    /** The readers of the other table can't finish at all unless the blocked ones leave them a connection. */
    @ParameterizedTest
    @CsvSource({"warm, 2", "cold, 2", "varied, 2", "varied, 16"})
    void readersOfALockedTableHoldUpNobodyElse(String kind, int loops) throws Exception {
        start(4, loops, 40);
        IntFunction<String> sql =
                number -> "select v as c%d from t where id = %d".formatted(kind.equals("varied") ? number : 0, number);
        if (kind.equals("warm")) {
            warm(sql.apply(0));
        }
        warm("select id from other where id = 1");
        try (Connection locker = database.connect();
                Wire bystander = Wire.to(relay)) {
            locker.setAutoCommit(false);
            locker.createStatement().execute("lock table t");
            for (int number = 0; number < clients.size(); number++) {
                clients.get(number).query(sql.apply(number)).send();
            }
            for (int id = 0; id < 50; id++) {
                assertThat(bystander
                                .query("select id from other where id = " + id)
                                .untilReady())
                        .contains("D " + id);
            }
            assertThat(bystander.query("delete from other where id = 999").untilReady())
                    .contains("C DELETE 1");
            assertThat(waitingForLocks()).isLessThanOrEqualTo(4);

            clients.get(39).cancel(0);
            assertThat(clients.get(39).untilReady()).containsExactly("E 57014", "Z I");
            locker.commit();
            for (int number = 0; number < 39; number++) {
                assertThat(clients.get(number).untilReady()).containsExactly("T", "D " + number, "C SELECT 1", "Z I");
            }
        }
    }

    /** The table is never free, so only a reader that is in the server's queue gets a turn. */
    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void aReaderGetsItsTurnBetweenOneLockAndTheNext(int loops) throws Exception {
        start(4, loops, 2);
        String sql = "select v from t where id = 1";
        warm(sql);
        try (Wire locker = Wire.to(database)) {
            locker.query("begin; lock table t").untilReady();
            for (int round = 0; round < 4; round++) {
                Wire reader = clients.get(round / 2).query(sql).send();
                Await.until(
                        "it stays in the server's queue",
                        () -> database.queryLong(
                                        "select count(*) from pg_locks where relation = 't'::regclass and mode = 'AccessShareLock'"
                                                + " and waitstart < clock_timestamp() - interval '200 ms'")
                                == 1);
                locker.query("commit; begin; lock table t").untilReady();
                assertThat(reader.untilReady()).contains("D 1");
            }
        }
    }

    @Test
    void aReadThatWaitsInTheRelayStillTimesOut() throws Exception {
        start(2, 1, 6);
        together(number -> "set lock_timeout = '300ms'");
        warm("select v from t where id = 1");
        try (Connection locker = database.connect()) {
            locker.setAutoCommit(false);
            locker.createStatement().execute("lock table t");
            assertThat(together(number -> "select v from t where id = 1"))
                    .allMatch(replies -> replies.contains("E 55P03"));
        }
    }

    @Test
    void aSlowReaderOfALargeAnswerHoldsUpNobodyElse() throws IOException {
        start(2, 1, 8);
        String sql = "select repeat('x', 1000) from generate_series(1, %d)";
        warm(sql.formatted(1));
        Wire slow = clients.remove(0);
        slow.query(sql.formatted(100_000)).send();
        for (int round = 0; round < 10; round++) {
            assertThat(together(number -> sql.formatted(1))).allMatch(replies -> replies.contains("C SELECT 1"));
        }
        assertThat(relay.pool().active())
                .as("the server is held back, not buffered")
                .isGreaterThanOrEqualTo(1);
        int rows = 0;
        for (String reply = slow.next(); !reply.startsWith("Z"); reply = slow.next()) {
            rows += reply.startsWith("D") ? 1 : 0;
        }
        assertThat(rows).isEqualTo(100_000);
        slow.close();
    }

    @Test
    void aTerminatedServerProcessFailsOnlyTheReadThatItWasRunning() throws IOException {
        start(2, 1, 8);
        String sql = "select count(*) from generate_series(1, %1$d) a, generate_series(1, %1$d) b";
        warm(sql.formatted(1));
        Wire victim = clients.remove(0);
        victim.query(sql.formatted(100_000)).send();
        for (Wire client : clients) {
            client.query(sql.formatted(2)).send();
        }
        String slow =
                " from pg_stat_activity where state = 'active' and query like '%100000) b' and pid <> pg_backend_pid()";
        Await.until(
                "it is terminated",
                () -> !database.queryColumn("select pg_terminate_backend(pid)" + slow)
                        .isEmpty());
        assertThat(victim.untilReady()).endsWith("E 57P01", "EOF");
        for (Wire client : clients) {
            assertThat(client.untilReady()).containsExactly("T", "D 4", "C SELECT 1", "Z I");
        }
        victim.close();
    }

    @Test
    void aMalformedRequestNeverJoinsABatch() throws IOException {
        start(1, 1, 8);
        warm("select v from t where id = 1");
        try (Wire bad = Wire.to(relay)) {
            bad.parse("", "select v from t where id = $1")
                    .message(
                            'B',
                            body -> body.writeShort(0)
                                    .writeShort(0)
                                    .writeShort(1)
                                    .writeInt(99))
                    .execute("", 0)
                    .sync()
                    .send();
            assertThat(together(number -> "select v from t where id = 1")).allMatch(replies -> replies.contains("D 1"));
            assertThat(bad.untilReady()).contains("E 08P01");
        }
    }

    @Test
    void aKeyedReadInATransactionOutlivesItsPlan() throws IOException {
        start(1, 1, 1);
        Wire client = clients.get(0);
        String sql = "select *, 10 / v from t where id = ";
        warm(sql + 1);
        assertThat(client.query("begin").query(sql + 2).until("C SELECT")).endsWith("T", "D 2,2,5", "C SELECT 1");
        client.untilReady();
        assertThat(serverQueries()).anyMatch(query -> query.startsWith("RELEASE"));
        client.query("commit").untilReady();

        database.execute("alter table t add column w int default 7");
        client.query("begin; delete from other").untilReady();
        assertThat(client.query(sql + 2).untilReady()).containsExactly("T", "D 2,2,7,5", "C SELECT 1", "Z T");
        assertThat(client.query("select count(*) from other").untilReady()).contains("D 0");
        assertThat(client.query(sql + 0).untilReady()).containsExactly("T", "E 22012", "Z E");
    }

    @Test
    void aKeyedReadThatTimesOutEndsItsWholeTransaction() throws Exception {
        start(1, 1, 1);
        Wire client = clients.get(0);
        warm("select v from t where id = 1");
        try (Connection locker = database.connect()) {
            locker.setAutoCommit(false);
            locker.createStatement().execute("lock table t");
            client.query("begin; set local lock_timeout = 20; lock table other").untilReady();
            assertThat(client.query("select v from t where id = 1").untilReady())
                    .containsExactly("E 55P03", "Z E");
            locker.createStatement().execute("lock table other nowait");
        }
    }

    @Test
    void aTransactionsBeginAndKeyedWritesLookAsTheyWouldDirectly() throws IOException {
        start(1, 1, 1);
        Wire client = clients.get(0);
        for (int round = 1; round <= 4; round++) {
            assertThat(client.query("start transaction").untilReady()).containsExactly("C START TRANSACTION", "Z T");
            assertThat(client.query("update t set v = v + -" + round + " where id = 100")
                            .untilReady())
                    .containsExactly("C UPDATE 1", "Z T");
            client.query(round == 4 ? "rollback" : "commit").untilReady();
        }
        assertThat(database.queryLong("select v from t where id = 100")).isEqualTo(94);
        client.query("begin").untilReady();
        Await.until(
                "the server has the transaction too",
                () -> database.queryLong(
                                "select count(*) from pg_stat_activity where datname = current_database() and state = 'idle in transaction'")
                        == 1);
        assertThat(client.query("update t set v = v + 2147483647 where id = 100")
                        .untilReady())
                .containsExactly("E 22003", "Z E");
        assertThat(client.query("commit").untilReady()).containsExactly("C ROLLBACK", "Z I");
    }
}
