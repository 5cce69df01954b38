package sqlrelay.daemons.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.replication.Sql.awaitFollowerReads;
import static sqlrelay.daemons.replication.Sql.backend;
import static sqlrelay.daemons.replication.Sql.rows;
import static sqlrelay.daemons.replication.Sql.run;
import static sqlrelay.daemons.replication.Sql.serving;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.instance.Operations;
import sqlrelay.daemons.route.Routers;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.TestDatabase;

/** What replication promises on any kind of database, with two relays over two servers. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ReplicationContract {
    private static final int ROUNDS = Integer.getInteger("sqlrelay.rounds", 25);

    final Kind kind;
    final List<TestDatabase> copies;
    final RunningRelay relay;
    final RunningRelay second;
    Connection client;

    ReplicationContract(Kind kind) throws SQLException {
        this.kind = kind;
        this.copies = kind.newCopies(2);
        this.relay = kind.start(copies);
        this.second = kind.start(copies);
        this.client = kind.connect(relay);
    }

    @BeforeEach
    void connect() throws SQLException {
        client.close();
        client = kind.connect(relay);
    }

    @AfterEach
    void bothCopiesStillServe() {
        Await.until("a relay knows its copies", () -> !serving(relay).isEmpty());
        assertThat(serving(relay)).as(backend(relay).replication().toString()).containsExactly("db0", "db1");
    }

    @AfterAll
    void everythingVerifies() throws SQLException {
        client.close();
        try (relay;
                second) {
            assertThat(backend(relay).verify("").join())
                    .singleElement()
                    .asString()
                    .contains("equals the lead");
        }
    }

    List<String> alike(String table) throws SQLException {
        return Sql.alike(copies, table);
    }

    long compared() {
        return backend(relay).replication().compared();
    }

    void assertRefused(String sql, String cause) {
        assertThatThrownBy(() -> run(client, sql)).hasMessageContainingAll("can't be replicated", cause);
    }

    @Test
    void timeAndChanceAreTheSameOnEachCopy() throws SQLException {
        String values = kind.pick("now(), random(), gen_random_uuid()", "now(6), rand(), uuid()");
        run(
                client,
                "create table direct (id int primary key, at timestamp(6), r float8, u uuid)",
                "insert into direct values (1, %1$s), (2, %1$s)".formatted(values),
                "insert into direct select id + 2, %s from direct order by id".formatted(values),
                "update direct set at = %s, r = %s where id = 1"
                        .formatted(kind.pick("clock_timestamp()", "sysdate(6)"), kind.pick("random()", "rand()")),
                "update direct set at = current_timestamp(6) where id > 3");

        assertThat(alike("direct")).hasSize(4);
        assertThat(rows(client, "select count(distinct r), count(distinct u) from direct where r >= 0 and r < 1"))
                .containsExactly("4|4");
        assertThat(
                        rows(
                                client,
                                "select id from direct where at > now() - interval '1' minute and at < now() + interval '1' second"))
                .hasSize(4);
    }

    @Test
    void theLastIdIsRightBehindARouter() throws SQLException {
        TestDatabase other = kind.host(0).createDatabase();
        other.execute("create table near (id %s, v int)".formatted(kind.serial()));
        other.execute("insert into near (v) values (0), (0), (0), (0), (0)");
        run(client, "create table far (id %s, v int)".formatted(kind.serial()));
        String last = kind.pick("select lastval()", "select last_insert_id()");
        String near = "insert into near (v) values (0)";
        String far = "insert into far (v) values (0) -- on_b";
        try (RunningRelay router = Routers.overCopies(other, copies);
                Connection routed = kind.connect(router)) {
            run(routed, near, far);
            assertThat(rows(routed, last)).containsExactly("1");
            run(routed, near, "begin", far);
            assertThat(rows(routed, last)).containsExactly("2");
            run(routed, "commit", near, "insert into far values (50, 0) -- on_b");
            if (kind == Kind.POSTGRESQL) {
                assertThatThrownBy(() -> rows(routed, last)).hasMessageContaining("another member's");
                return;
            }
            assertThat(rows(routed, last)).containsExactly("8");
            run(routed, near, "insert into far (v) values (last_insert_id()) -- on_b");
            run(routed, "insert into near (v) values (last_insert_id())");
            assertThat(alike("far")).contains("51|9");
            assertThat(other.queryColumn("select v from near where id = 10")).containsExactly("51");
            run(routed, "begin", "update far set v = last_insert_id() where id = 1 -- on_b", "commit");
            assertThat(alike("far")).contains("1|10");
            run(routed, far, "select v from far -- on_b", "insert into near values (90, 0)");
            assertThat(rows(routed, last)).containsExactly("52");
        }
    }

    @Test
    void defaultsAreTheSameOnEachCopy() throws SQLException {
        run(
                client,
                "create table filled (n int, id %s, at timestamp(6) default current_timestamp(6), r float8 default %s, u uuid default %s)"
                        .formatted(
                                kind.serial(),
                                kind.pick("random()", "rand()"),
                                kind.pick("gen_random_uuid()", "uuid()")),
                "insert into filled (n) values (1), (2)",
                "insert into filled values (3, default, default, default, default)",
                kind.pick("insert into filled default values", "insert into filled () values ()"),
                kind.pick("insert into filled values (5)", "insert into filled set n = 5"),
                "insert into filled (n) select n + 10 from filled where n < 4 order by n");

        assertThat(alike("filled")).hasSize(8);
        assertThat(rows(client, "select count(distinct r), count(distinct u), max(id) from filled"))
                .containsExactly("8|8|8");
    }

    @Test
    void triggersStoreTheSameOnEachCopy() throws SQLException {
        run(
                client,
                "create table stamped (id int primary key, at timestamp(6) null, r float8)",
                "create table audit (id %s, what int, at timestamp(6) default current_timestamp(6))"
                        .formatted(kind.serial()));
        if (kind == Kind.POSTGRESQL) {
            run(client, """
                    create function stamp() returns trigger language plpgsql as $$ begin
                      new.at := now(); new.r := random(); insert into audit (what) values (new.id); return new;
                    end $$""", "create trigger stamp before insert on stamped for each row execute function stamp()");
        } else {
            run(client, """
                    create trigger stamp before insert on stamped for each row begin
                      set new.at = now(6), new.r = rand(); insert into audit (what) values (new.id);
                    end""");
        }
        run(client, "insert into stamped (id) values (1)");
        assertThatThrownBy(() -> run(client, "insert into stamped (id) values (1)"))
                .isInstanceOf(SQLException.class);
        run(client, "insert into stamped (id) values (2), (3)");

        assertThat(alike("stamped")).hasSize(3).noneMatch(row -> row.contains("null"));
        assertThat(alike("audit")).hasSize(3);
    }

    @Test
    void aWriteThatWouldDifferIsRefusedAndChangesNothing() throws SQLException {
        run(client, "create table odd (id int primary key, v text)", "insert into odd values (1, 'a')");
        String ownValue = kind.pick("inet_server_port()", "@@port");
        String cause = kind.pick("inet_server_port", "variable");

        assertRefused("insert into odd values (2, " + ownValue + ")", cause);
        assertRefused("update odd set v = " + ownValue + " where id = 1", cause);
        client.setAutoCommit(false);
        run(client, "insert into odd values (3, 'c')");
        assertRefused("update odd set v = " + ownValue, cause);
        client.rollback();

        assertThat(alike("odd")).containsExactly("1|a");
    }

    @Test
    void aFunctionThatWritesRunsOnEachCopy() throws SQLException {
        run(client, "create table called (id %s, v int)".formatted(kind.serial()));
        run(
                client,
                kind.pick(
                        "create function note(x int) returns int language sql as 'insert into called (v) values (x) returning v'",
                        "create function note(x int) returns int modifies sql data begin insert into called (v) values (x); return x; end"));

        assertThat(rows(client, "select note(7)")).containsExactly("7");
        assertThat(rows(client, "select note(8)")).containsExactly("8");

        assertThat(alike("called")).containsExactly("1|7", "2|8");
    }

    @Test
    void aLimitWithoutOrderChangesTheSameRowsOrNone() throws SQLException {
        run(client, "create table heap (id int, v int)", "insert into heap values (1, 0), (2, 0), (3, 0)");
        String update = kind.pick(
                "update heap set v = v + 1 where id in (select id from heap where id > 1 limit 1)",
                "update heap set v = v + 1 where id > 1 limit 1");
        assertThat(run(client, update)).isOne();
        List<String> before = alike("heap");

        copies.get(1)
                .execute(
                        "delete from heap",
                        "insert into heap values " + kind.pick("(2, 1), (3, 0)", "(3, 0), (2, 1)") + ", (1, 0)");
        assertRefused(update, "LIMIT");

        assertThat(alike("heap")).isEqualTo(before);
    }

    @Test
    void concurrentWritersOnTwoRelaysLeaveTheSameRows() throws Exception {
        run(
                client,
                "create table counter (id int primary key, n bigint)",
                "create table entry (id %s, counter int, n bigint, foreign key (counter) references counter (id))"
                        .formatted(kind.serial()),
                "create table slot (id int primary key, n bigint)",
                "create table total (id %s, n bigint)".formatted(kind.serial()),
                "insert into counter values (0, 0), (1, 0), (2, 0)");
        List<Callable<Integer>> writers = new ArrayList<>();
        for (int seed = 0; seed < 8; seed++) {
            Random random = new Random(seed);
            RunningRelay through = seed % 2 == 0 ? relay : second;
            writers.add(() -> write(through, random));
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<Integer>> ended = threads.invokeAll(writers);
        threads.shutdown();
        int entries = 0;
        for (Future<Integer> writer : ended) {
            entries += writer.get();
        }

        assertThat(alike("entry")).hasSize(entries);
        assertThat(alike("counter")).hasSize(3);
        assertThat(alike("total")).isNotEmpty();
        assertThat(alike("slot")).hasSizeLessThanOrEqualTo(3);
    }

    private int write(RunningRelay through, Random random) throws SQLException {
        int entries = 0;
        try (Connection writer = kind.connect(through)) {
            writer.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            for (int round = 0; round < ROUNDS; round++) {
                int key = random.nextInt(3);
                int value = random.nextInt(1000);
                run(
                        writer,
                        switch (random.nextInt(7)) {
                            case 0 ->
                                "update counter set n = (n * 7 + %d) %% 1000003 where id = %d".formatted(value, key);
                            case 1 -> "update counter set n = n + (select count(*) from entry) where n % 2 = 0";
                            case 2 -> "insert into total (n) select count(*) + max(n) from entry";
                            case 3 ->
                                "insert into slot values (%d, %d) ".formatted(key, value)
                                        + kind.pick(
                                                "on conflict (id) do update set n = slot.n + 1",
                                                "on duplicate key update n = n + 1");
                            case 4 -> "delete from slot where id = " + key;
                            case 5 -> "update slot set n = n * 3 %% 1000003 + %d where id = %d".formatted(value, key);
                            default -> "delete from slot where n % 3 = 0";
                        });
                writer.setAutoCommit(false);
                run(writer, "update counter set n = n + 1 where id = " + key);
                run(writer, "insert into entry (counter, n) values (%d, %d)".formatted(key, value));
                if (random.nextInt(4) == 0) {
                    writer.rollback();
                } else {
                    writer.commit();
                    entries++;
                }
                writer.setAutoCommit(true);
            }
        }
        return entries;
    }

    @Test
    void openTransactionsOnOtherRowsDoNotWaitForEachOther() throws SQLException {
        run(
                client,
                "create table apart (id %s, v int)".formatted(kind.serial()),
                "insert into apart (v) values (0), (0)");
        try (Connection other = kind.connect(second)) {
            client.setAutoCommit(false);
            other.setAutoCommit(false);
            run(client, "insert into apart (v) values (1)", "update apart set v = 1 where id = 1");
            run(other, "insert into apart (v) values (2)", "update apart set v = 2 where id = 2");
            other.commit();
            client.commit();
        }
        assertThat(alike("apart")).containsExactly("1|1", "2|2", "3|1", "4|2");
    }

    @Test
    void savepointsErrorsAndGeneratedKeysBehaveAsOnOneServer() throws SQLException {
        run(client, "create table saved (id %s, v int unique)".formatted(kind.serial()));
        client.setAutoCommit(false);
        run(
                client,
                "savepoint a",
                "insert into saved (v) values (1)",
                "rollback to savepoint a",
                "insert into saved (v) values (2)");
        run(client, "savepoint b");
        assertThatThrownBy(() -> run(client, "insert into saved (v) values (2)"))
                .isInstanceOfSatisfying(
                        SQLException.class,
                        error -> assertThat(error.getSQLState()).startsWith("23"));
        run(client, "rollback to savepoint b");
        try (PreparedStatement insert =
                client.prepareStatement("insert into saved (v) values (?)", Statement.RETURN_GENERATED_KEYS)) {
            insert.setInt(1, 3);
            assertThat(insert.executeUpdate()).isOne();
            ResultSet keys = insert.getGeneratedKeys();
            assertThat(keys.next()).isTrue();
            assertThat(keys.getInt(1)).isEqualTo(4);
        }
        run(client, "insert into saved values (50, %s)".formatted(kind.pick("lastval()", "last_insert_id()")));
        assertThat(rows(client, "select count(*) from saved")).containsExactly("3");
        client.commit();

        assertThat(alike("saved")).containsExactly("2|2", "4|3", "50|4");
    }

    @Test
    void sequencesKeepUpOnTheFollower() throws SQLException {
        String next = kind.pick("nextval('numbers')", "nextval(numbers)");
        run(
                client,
                "create sequence numbers",
                "create table numbered (id bigint primary key default " + next + ", v int)");
        assertThat(rows(client, "select " + next)).containsExactly("1");
        run(client, "insert into numbered (v) values (1), (2)", "insert into numbered values (" + next + " + 100, 3)");

        assertThat(alike("numbered")).containsExactly("104|3", "2|1", "3|2");
        assertThat(copies.get(1).queryLong("select " + next)).isGreaterThan(4);
    }

    @Test
    void schemaChangesReachEachCopyAndTheOtherRelayAtOnce() throws SQLException {
        run(client, "create table grown (id int primary key)", "insert into grown values (1)");
        try (Connection other = kind.connect(second)) {
            run(other, "insert into grown (id) values (2)");
            run(client, "alter table grown add column at timestamp(6) default current_timestamp(6)");
            run(other, "insert into grown (id) values (3)");
        }
        run(
                client,
                "create index grown_at on grown (at)",
                "create table made as select id, current_timestamp(6) as at from grown");

        assertThat(alike("grown")).hasSize(3);
        assertThat(alike("made")).hasSize(3);
        run(client, "truncate table made", kind.pick("vacuum made", "analyze table made"));
        assertThat(alike("made")).isEmpty();
        assertRefused("create database elsewhere", "whole server");
    }

    @Test
    void temporaryTablesStayOnTheLead() throws SQLException {
        run(
                client,
                "create table lasting (id int)",
                "create temporary table scratch (id int)",
                "insert into scratch values (1)");

        for (int read = 0; read < 4; read++) {
            assertThat(rows(client, "select id from scratch")).containsExactly("1");
        }
        assertRefused("insert into lasting select id from scratch", "temporary");
        run(client, "drop table scratch");
    }

    @Test
    void readsAreBalancedAndSeeEveryAcknowledgedWrite() throws SQLException {
        run(client, "create table seen (id int primary key, n int)", "insert into seen values (1, 0)");
        try (Connection reader = kind.connect(second)) {
            int[] n = {0};
            awaitFollowerReads(second, 10, () -> {
                run(client, "update seen set n = " + ++n[0] + " where id = 1");
                assertThat(rows(reader, "select n from seen where id = 1")).containsExactly("" + n[0]);
            });
        }
    }

    @Test
    void aPauseLetsATransactionReachTheFollowerAndHoldsNewOnes() throws Exception {
        Operations operations = new Operations(relay.instance());
        run(client, "create table late (id int primary key)");
        client.setAutoCommit(false);
        rows(client, "select count(*) from late");
        try (Connection outside = kind.connect(relay)) {
            CompletableFuture<String> paused = operations.pause(Duration.ofSeconds(20));
            FutureTask<Integer> held = new FutureTask<>(() -> run(outside, "insert into late values (2)"));
            try {
                new Thread(held).start();
                Await.until("it is held", () -> backend(relay).snapshot().waiting() == 1);
                run(client, "insert into late values (1)");
                assertThat(paused).isNotDone();
                client.commit();
                paused.join();
                assertThat(alike("late")).containsExactly("1");
            } finally {
                operations.resume();
            }
            assertThat(held.get()).isEqualTo(1);
        }
        assertThat(relay.instance().monitor().status(0, 0).servers())
                .extracting(ServerStatus::role)
                .containsExactly("lead", "follower");
    }

    @Test
    void aCopyThatCountsOtherRowsServesNothingUntilItIsReseeded() throws Exception {
        run(
                client,
                "create table drift (id int primary key, v int)",
                "insert into drift values (1, 0), (2, 0), (3, 0)");
        copies.get(1).execute("delete from drift where id = 2");

        assertThat(run(client, "update drift set v = 1")).isEqualTo(3);

        try (RunningRelay restarted = kind.start(copies)) {
            for (RunningRelay each : List.of(relay, second, restarted)) {
                try (Connection reader = kind.connect(each)) {
                    for (int read = 0; read < 6; read++) {
                        assertThat(rows(reader, "select sum(v) from drift")).containsExactly("3");
                    }
                }
                assertThat(serving(each)).containsExactly("db0");
            }
        }
        assertThatThrownBy(() -> backend(relay).verify("db1").join()).hasMessageContaining("not every copy equals");
        assertThatThrownBy(() -> backend(relay).reseed("db0").join()).hasMessageContaining("would erase it");
        assertThat(backend(relay).reseed("db1").join())
                .singleElement()
                .asString()
                .contains("serves again");
        try (Connection other = kind.connect(second)) {
            run(other, "update drift set v = 2 where id = 2");
        }
        assertThat(alike("drift")).containsExactly("1|1", "2|2", "3|1");
    }

    @Test
    void aWriteThatFailsOnOneCopyHasOneOutcomeAndThatCopyGoes() throws Exception {
        run(client, "create table clash (id int primary key)");
        copies.get(0).execute("insert into clash values (1)");
        assertThatThrownBy(() -> run(client, "insert into clash values (1)")).isInstanceOf(SQLException.class);
        Await.until("the copy that differs is out", () -> serving(relay).equals(List.of("db0")));

        copies.get(1).execute("insert into clash values (1)");
        assertThat(backend(relay).verify("").join()).singleElement().asString().contains("serves again");

        copies.get(1).execute("insert into clash values (2)");
        assertThat(run(client, "insert into clash values (2)")).isOne();
        assertThat(serving(relay)).containsExactly("db0");
        backend(relay).verify("db1").join();
        assertThat(alike("clash")).containsExactly("1", "2");
    }
}
