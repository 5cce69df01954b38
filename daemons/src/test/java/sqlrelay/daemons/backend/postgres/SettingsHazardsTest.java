package sqlrelay.daemons.backend.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** Settings and roles follow their client from connection to connection, and reach no other. */
class SettingsHazardsTest {
    private static Stage stage;

    @BeforeAll
    static void start() throws IOException {
        PostgresServer.shared().database("postgres").execute("create role settings_reader");
        stage = new Stage(
                2,
                "create schema tenant1; create table tenant1.t as select 'tenant1' as v; create table t as select 'public' as v",
                "create table log (v text)",
                """
                create function leave_state() returns void language plpgsql as $$ begin
                  perform set_config('app.mark', 'function', false); perform pg_advisory_lock(11);
                  create temp table scratch (id int); end $$""",
                """
                create table audited (id int);
                create function mark() returns trigger language plpgsql as $$ begin
                  set lock_timeout = '13s'; return new; end $$;
                create trigger mark before insert on audited for each row execute function mark()""",
                """
                create table stamped (id int, at timestamptz);
                create function stamp() returns trigger language plpgsql as $$ begin new.at = now(); return new; end $$;
                create trigger stamp before insert on stamped for each row execute function stamp()""",
                "create function run(text) returns void language plpgsql as $$ begin execute $1; end $$");
    }

    @AfterAll
    static void stop() {
        stage.close();
    }

    @Test
    void aSettingIsSeenByItsClientAlone() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            run.query(a, "SET lock_timeout='71s'");
            assertThat(run.query(a, "SHOW lock_timeout")).contains("D 71s");
            assertThat(run.query(b, "SHOW lock_timeout")).contains("D 0");
            run.expectNoPins();
            a.close();
            assertThat(run.query(b, "SHOW lock_timeout")).contains("D 0");
        });
    }

    @Test
    void eachClientResolvesNamesByItsOwnPath() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            Wire dump = run.client();
            run.query(a, "SET search_path=tenant1");
            run.query(dump, "SELECT pg_catalog.set_config('search_path', '', false)");
            for (int round = 0; round < 6; round++) {
                assertThat(run.query(a, "select v from t")).contains("D tenant1");
                assertThat(run.query(b, "select v from t")).contains("D public");
                assertThat(run.query(dump, "select v from t")).contains("E 42P01");
            }
        });
    }

    @Test
    void rolesOutliveResetAllAndStayWithTheirClient() throws Exception {
        stage.play(run -> {
            for (String change : List.of("SET ROLE settings_reader", "SET SESSION AUTHORIZATION settings_reader")) {
                Wire a = run.client();
                run.query(a, "SET log_statement = 'ddl'");
                run.query(a, change);
                assertThat(run.query(a, "SHOW log_statement")).contains("D ddl");
                run.query(a, "RESET ALL");
                assertThat(run.query(a, "select current_user, session_user")).contains("D settings_reader");
                assertThat(run.query(a, "SET log_statement = 'all'")).contains("E 42501");
                assertThat(run.query(a, "select v from t")).contains("E 42501");
                run.expectNoPins();
                assertThat(run.query(run.client(), "select current_user")).contains("D " + PostgresServer.USER);
                run.query(a, "DISCARD ALL");
                assertThat(run.query(a, "select current_user")).contains("D " + PostgresServer.USER);
            }
        });
    }

    @Test
    void setConfigTakesBoundNamesAndValues() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            String read = "select coalesce(current_setting('app.tenant', true), '') || '.'";
            run.ready(a.run("select set_config('app.tenant', $1, false)", "it's \\ one")
                    .sync());
            assertThat(run.query(a, read)).contains("D it's \\ one.");
            assertThat(run.query(run.client(), read)).contains("D .");
            run.ready(a.run("select set_config($1, $2, false)", "App.Tenant", "two")
                    .sync());
            run.ready(
                    a.run("select set_config('app.tenant', $1, true)", "three").sync());
            assertThat(run.query(a, read)).contains("D two.");
            run.expectNoPins();
        });
    }

    @Test
    void aReadOnlySessionIsReadOnlyAlone() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            run.query(a, "SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY");
            assertThat(run.query(a, "insert into log values ('a')")).contains("E 25006");
            assertThat(run.query(b, "insert into log values ('b')")).contains("C INSERT 0 1");
        });
    }

    @Test
    void settingsFollowRollbacksAndSavepoints() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            List<List<String>> histories = List.of(
                    List.of("BEGIN", "SET lock_timeout=2", "ROLLBACK"),
                    List.of("BEGIN", "RESET lock_timeout", "ROLLBACK"),
                    List.of("BEGIN", "SET lock_timeout=2", "select 1/0", "COMMIT"),
                    List.of(
                            "RESET ALL",
                            "BEGIN",
                            "SELECT 1",
                            "SET lock_timeout=1000",
                            "SAVEPOINT p",
                            "SET lock_timeout=2",
                            "ROLLBACK TO p",
                            "SET LOCAL lock_timeout=3000",
                            "COMMIT"),
                    List.of("SET lock_timeout=2000; SELECT 1/0"),
                    List.of("SET lock_timeout='soon'", "SET port=1", "SET nothing=1"));
            for (List<String> history : histories) {
                run.query(a, "SET lock_timeout=1000");
                for (String sql : history) {
                    run.query(a, sql);
                }
                assertThat(run.query(a, "SHOW lock_timeout")).contains("D 1s");
            }
            run.expectNoPins();
        });
    }

    @Test
    void resetReturnsToTheLoginsSettings() throws Exception {
        stage.play(run -> {
            Wire a = run.client(
                    "options", "-c lock_timeout=74s --search-path=tenant1,\\ public", "TimeZone", "Asia/Tokyo");
            String show = "select current_setting('lock_timeout'), current_setting('TimeZone'), v from t";
            for (String reset : List.of("RESET ALL", "DISCARD ALL", "RESET lock_timeout; SET TIME ZONE DEFAULT")) {
                run.query(a, "SET lock_timeout='1s'; SET TIME ZONE 'UTC'");
                run.query(a, reset);
                assertThat(run.query(a, show)).contains("D 74s,Asia/Tokyo,tenant1");
            }
            for (String reset : List.of("RESET ALL", "DISCARD ALL")) {
                run.query(a, "SET lock_timeout='1s'; SET TIME ZONE 'UTC'");
                assertThat(run.ready(a.run(reset).run(show).sync())).contains("D 74s,Asia/Tokyo,tenant1");
            }
            assertThat(run.query(a, "RESET ALL; " + show)).contains("D 74s");
            run.query(a, "SET lock_timeout='1s'");
            run.query(a, "select 1/0; RESET ALL");
            assertThat(run.query(a, show)).contains("D 1s");
            run.expectNoPins();
        });
    }

    @Test
    void eachChangeAndUndoIsReported() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            assertThat(run.query(a, "SET TIME ZONE 'Asia/Tokyo'")).contains("S TimeZone=Asia/Tokyo");
            run.query(a, "BEGIN");
            assertThat(run.query(a, "SET TIME ZONE 'Europe/Paris'")).contains("S TimeZone=Europe/Paris");
            assertThat(run.query(a, "ROLLBACK")).contains("S TimeZone=Asia/Tokyo");
            assertThat(run.query(a, "select '2024-01-01 00:00+00'::timestamptz"))
                    .contains("09:00:00+09");
        });
    }

    @Test
    void stateMadeInsideFunctionsTriggersAndBlocksIsTheClientsOwn() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            String look = "select coalesce(current_setting('app.mark', true), ''), current_setting('lock_timeout'),"
                    + " current_setting('work_mem'), to_regclass('scratch')";
            run.query(a, "insert into audited values (1)");
            run.query(a, "do $$ begin set work_mem = '7MB'; end $$");
            run.query(a, "insert into stamped values (1)");
            run.expectNoPins();
            run.query(a, "select leave_state()");
            assertThat(run.query(a, look)).contains("D function,13s,7MB,scratch");
            assertThat(run.query(b, look)).contains("D ,0,4MB,null");
            assertThat(run.query(b, "select pg_try_advisory_lock(11)")).contains("D f");
        });
    }

    @Test
    void codeThatCannotBeReadKeepsItsConnectionToItself() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            run.query(a, "select run('set lock_timeout = ''17s''')");
            assertThat(run.query(a, "show lock_timeout")).contains("D 17s");
            a.close();
            run.expectNoPins();
            assertThat(run.query(run.client(), "show lock_timeout")).contains("D 0");
        });
    }

    @Test
    void aFunctionThatWasJustMadeBehindTheRelaysBackLeaksNothing() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            run.database()
                    .execute(
                            "create function fresh() returns text language sql as $$ select set_config('lock_timeout', '19s', false) $$");
            run.query(a, "select fresh()");
            assertThat(run.query(run.client(), "show lock_timeout")).contains("D 0");
            run.expectNoPins();
            assertThat(run.query(a, "show lock_timeout")).contains("D 19s");
        });
    }

    @Test
    void aSettingThatTheLoginMayNotMakePinsItsClient() throws IOException {
        PostgresDatabase database = PostgresServer.shared().createDatabase();
        database.execute("create role settings_user login password 'secret'", """
                create function as_replica() returns void security definer language sql as
                'set session_replication_role = replica'""");
        try (RunningRelay relay = RunningRelay.inFrontOf(database.as("settings_user", "secret"))
                        .poolSize(2)
                        .start();
                Wire a = Wire.to(relay);
                Wire b = Wire.to(relay)) {
            assertThat(a.query("set session_replication_role = replica").untilReady())
                    .contains("E 42501");
            Await.until("a refused setting pins nobody", () -> relay.pool().idle() == 2);
            a.query("select as_replica()").untilReady();
            Await.until("it is pinned", () -> relay.pool().pinned() == 1);
            assertThat(b.query("show session_replication_role").untilReady()).contains("D origin");
            assertThat(a.query("show session_replication_role").untilReady()).contains("D replica");
        }
    }

    @Test
    void moreClientsThanConnectionsEachKeepTheirOwnValue() throws Exception {
        stage.play(run -> {
            List<Wire> clients = new ArrayList<>();
            for (int number = 0; number < 3 * Stage.POOL; number++) {
                clients.add(run.client());
                run.query(clients.get(number), "SET app.number = " + number);
            }
            for (int number = 0; number < clients.size(); number++) {
                assertThat(run.query(clients.get(number), "select current_setting('app.number')"))
                        .contains("D " + number + ";");
            }
        });
    }
}
