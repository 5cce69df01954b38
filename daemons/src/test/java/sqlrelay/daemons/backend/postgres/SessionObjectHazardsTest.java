package sqlrelay.daemons.backend.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.testkit.Await;

/** Temporary tables, locks and cursors pin for as long as they exist; sequence values and channels move. */
class SessionObjectHazardsTest {
    private static Stage stage;

    @BeforeAll
    static void start() throws IOException {
        stage = new Stage(
                1,
                "create sequence s; create sequence spare; create sequence cached cache 50",
                "create table parent (id serial primary key, v text); create table child (id serial, parent int)",
                "create table plain (id int)",
                """
                create function peek(draw bool) returns int8 language plpgsql as $$ begin
                if draw then perform nextval('cached'); end if; return currval('cached'); end $$""");
    }

    @AfterAll
    static void stop() {
        stage.close();
    }

    @Test
    void aTemporaryTableIsItsClientsForAsLongAsItExists() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            for (String create : List.of("create temp table mine as select 7 as v", "select 7 as v into temp mine")) {
                run.query(a, create);
                assertThat(run.query(a, "select v from mine")).contains("D 7");
                assertThat(run.query(b, "select v from mine")).contains("E 42P01");
                run.query(a, "drop table mine");
                run.expectNoPins();
            }
            run.query(a, "begin; create temp table mine (v int); rollback");
            run.expectNoPins();
            run.query(a, "create temp table mine (v int)");
            a.close();
            run.expectNoPins();
            assertThat(run.query(b, "select v from mine")).contains("E 42P01");
        });
    }

    @Test
    void anAdvisoryLockIsCountedAndGoesWithItsClient() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            run.query(a, "begin; select pg_advisory_lock(1), pg_advisory_lock(1); rollback; reset all");
            assertThat(run.query(a, "select pg_advisory_unlock(1)")).contains("D t");
            assertThat(run.query(b, "select pg_try_advisory_lock(1)")).contains("D f");
            a.close();
            assertThat(run.query(b, "select pg_advisory_lock(1)")).contains("C SELECT 1");
        });
    }

    @Test
    void aClientThatHoldsNoLockKeepsNoConnection() throws Exception {
        stage.play(run -> {
            Wire holder = run.client();
            run.query(holder, "select pg_advisory_lock(2)");
            for (int number = 0; number < 2 * Stage.POOL; number++) {
                Wire client = run.client();
                assertThat(run.query(client, "select pg_try_advisory_lock(2)")).contains("D f");
                run.query(client, "select pg_advisory_lock(3)");
                assertThat(run.query(client, "select pg_advisory_unlock(3)")).contains("D t");
            }
            run.query(holder, "select pg_advisory_unlock_all()");
            run.expectNoPins();
        });
    }

    @Test
    void aHeldCursorOutlivesItsTransaction() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            run.query(a, "begin; declare c cursor with hold for select generate_series(1, 3); commit");
            assertThat(run.query(b, "fetch c")).contains("E 34000");
            run.query(b, "declare c cursor with hold for select 9");
            assertThat(run.query(a, "fetch 2 c")).contains("D 1; D 2");
            assertThat(run.query(a, "select name from pg_cursors")).contains("D c; C SELECT 1");
            run.query(a, "close c");
            run.query(b, "close all");
            run.expectNoPins();
        });
    }

    @Test
    void sequenceValuesAreTheClientsOwnWithoutAPin() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            assertThat(run.query(a, "select nextval('s')")).contains("D 1");
            assertThat(run.query(b, "select lastval()")).contains("E 55000");
            assertThat(run.query(b, "select currval('s')")).contains("E 55000");
            run.query(b, "select nextval('s')");
            run.query(b, "insert into parent (v) values ('b'), ('b'), ('b')");
            run.ready(a.run("insert into parent (v) values ($1)", "a").sync());
            run.expectNoPins();
            assertThat(run.query(a, "select lastval(), currval('s'), currval(pg_get_serial_sequence('parent', 'id'))"))
                    .contains("D 4,1,4");
            assertThat(run.ready(b.run("select lastval(), currval($1)", "s").sync()))
                    .contains("D 3,2");
            run.query(a, "insert into parent values (100, 'no draw')");
            assertThat(run.query(a, "select lastval()")).contains("D 4");
            assertThat(run.query(b, "insert into child (parent) values (currval('parent_id_seq')) returning *"))
                    .contains("D 1,3");
            assertThat(run.query(b, "insert into plain values (lastval()) returning *"))
                    .contains("D 1");

            run.ready(a.parse("last", "select lastval()").sync());
            run.query(a, "prepare latest as select lastval()");
            for (int id = 5; id < 8; id++) {
                run.query(a, "begin");
                run.query(a, "insert into parent (v) values ('a')");
                assertThat(run.ready(a.bind("", "last").execute("", 0).sync())).contains("D " + id);
                run.query(a, id == 6 ? "rollback" : "commit");
                assertThat(run.query(a, "execute latest")).contains("D " + id);
            }
            run.query(a, "truncate child restart identity");
            run.query(a, "insert into child (parent) values (0)");
            assertThat(run.query(a, "select lastval()")).contains("D 1");
            run.query(a, "discard sequences");
            assertThat(run.query(a, "select lastval()")).contains("E 55000");
            run.expectNoPins();
        });
    }

    @Test
    void noStaleValueIsGivenInTheQueryThatEndsAFailedTransaction() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            a.query("select nextval('spare')").untilReady();
            String drawn = a.query("begin; select nextval('spare'); select 1/0")
                    .untilReady()
                    .get(2);
            List<String> replies = a.query("rollback; select lastval()").untilReady();
            assertThat(replies).containsAnyOf(drawn, "E 0A000");
            a.query("rollback").untilReady();
            assertThat(a.query("select lastval()").untilReady()).contains(drawn);
            run.query(a, "select 1");
        });
    }

    @Test
    void aValueThatTheRoleMayNotSeeLeavesNoStaleOne() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            run.query(a, "create table numbered (id int generated always as identity)");
            run.query(a, "grant insert on numbered to public; grant usage on spare to public; set role pg_monitor");
            a.query("select nextval('spare')").untilReady();
            run.query(a, "insert into numbered default values");
            run.expectNoPins();
            assertThat(a.query("select lastval()").untilReady()).containsAnyOf("E 42501", "E 55000");
        });
    }

    @Test
    void aSequenceThatNoTextNamesIsFoundAmongHundreds() throws Exception {
        stage.play(run -> {
            run.database()
                    .execute("do $$ begin for n in 1..250 loop execute 'create sequence many' || n; end loop; end $$");
            Wire a = run.client();
            run.ready(a.run("select nextval($1)", "many250").sync());
            run.expectNoPins();
            assertThat(run.query(a, "select lastval(), currval('many250')")).contains("D 1,1");
        });
    }

    @Test
    void aCachedSequenceGivesNoClientAnothersValue() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            for (int round = 0; round < 6; round++) {
                String drawn = a.query("select nextval('cached')").untilReady().get(1);
                assertThat(a.query("select lastval()").untilReady()).contains(drawn);
                assertThat(run.query(b, "select nextval('cached') where false")).contains("C SELECT 0");
            }
            assertThat(run.query(b, "select lastval()")).contains("E 55000");
            assertThat(run.query(b, "select currval('cached')")).contains("E 55000");

            assertThat(run.database().queryLong("select last_value from cached"))
                    .isLessThanOrEqualTo(50 * Stage.POOL);
            a.query("select nextval('cached')").untilReady();
            assertThat(b.query("select peek(false)").untilReady()).contains("E 55000");
        });
    }

    @Test
    void anIdleListenerGetsCommittedNotificationsOnce() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            run.query(a, "listen c");
            run.query(b, "begin; listen c; notify c, 'undone'; rollback");
            assertThat(run.query(b, "notify c, 'done'")).doesNotContain("A ");
            assertThat(run.until(a, "A")).isEqualTo("A other c done");
            assertThat(run.query(a, "select pg_listening_channels()"))
                    .contains("D c")
                    .doesNotContain("A ");
            assertThat(run.query(b, "select pg_listening_channels()")).contains("C SELECT 0");
            run.query(a, "begin");
            run.query(b, "select pg_notify('c', 'later')");
            assertThat(run.query(a, "select 1")).doesNotContain("A ");
            assertThat(run.query(a, "commit")).contains("A other c later");
            run.query(a, "begin; unlisten c; rollback");
            assertThat(run.query(a, "notify c")).contains("A own c");
            run.query(a, "unlisten *");
            assertThat(run.query(a, "notify c")).doesNotContain("A ");
            assertThat(run.query(a, "listen \"D d\"; notify \"D d\"")).contains("A own D d");
            run.query(a, "discard all");
            assertThat(run.query(a, "notify \"D d\"")).doesNotContain("A ");
        });
    }

    @Test
    void aNotificationNeverLandsInsideAPipelinedAnswer() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            run.query(a, "listen midway");
            a.query("select random()")
                    .query("select repeat('x', 20000000), random()")
                    .untilReady();
            assertThat(a.next()).isEqualTo("T");
            run.query(run.client(), "notify midway");
            assertThat(a.next().substring(20_000_000)).startsWith("xx,");
            assertThat(a.until("A")).startsWith("C SELECT 1").endsWith("A other midway ");
        });
    }

    @Test
    void moreListenersThanConnectionsAllHearOneNotification() throws Exception {
        stage.play(run -> {
            List<Wire> listeners = new ArrayList<>();
            for (int number = 0; number < 2 * Stage.POOL; number++) {
                listeners.add(run.client());
                run.ready(listeners.get(number).run("listen all_of_us").sync());
            }
            run.expectNoPins();
            run.database().execute("notify all_of_us, 'hello'");
            for (Wire listener : listeners) {
                assertThat(run.until(listener, "A")).isEqualTo("A other all_of_us hello");
                assertThat(run.query(listener, "select 1")).contains("D 1");
            }
        });
    }

    @Test
    void aVanishedClientsTransactionIsRolledBack() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            run.query(a, "begin; insert into parent values (200, 'a')");
            a.close();
            assertThat(run.query(b, "insert into parent values (200, 'b')")).isEqualTo("C INSERT 0 1; Z I");
            Wire unsynced = run.client();
            run.until(unsynced.run("insert into parent values (201, 'a')").flush(), "C");
            unsynced.close();
            Await.until(
                    "its lock is free",
                    () -> b.query("insert into parent values (201, 'b')")
                            .untilReady()
                            .contains("C INSERT 0 1"));
        });
    }
}
