package sqlrelay.daemons.backend.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.frontend.postgres.Wire;

/** Prepared statements of every kind behave as on a connection of one's own. */
class PreparedHazardsTest {
    private static Stage stage;

    @BeforeAll
    static void start() throws IOException {
        stage = new Stage(
                2,
                "create schema one; create table one.t as select 1 as v; create schema two; create table two.t as select 'two' as w",
                "create table growing (id int primary key); insert into growing values (1)",
                "create table written (id int)");
    }

    @AfterAll
    static void stop() {
        stage.close();
    }

    private static Wire run(Wire client, String statement, String... values) {
        return client.bind("", statement, values).execute("", 0).sync();
    }

    @Test
    void manyClientsUseOneNameForTheirOwnSql() throws Exception {
        stage.play(run -> {
            List<Wire> clients = new ArrayList<>();
            for (int number = 0; number < 2 * Stage.POOL; number++) {
                clients.add(run.client());
                run.ready(clients.get(number)
                        .parse("s", "select " + number + " + $1::int")
                        .sync());
            }
            for (int number = 0; number < clients.size(); number++) {
                Wire client = clients.get(number);
                assertThat(run.ready(run(client, "s", "100"))).contains("D " + (100 + number));
                run.query(client, "begin");
                assertThat(run.ready(run(client.describe('S', "s"), "s", "200")))
                        .contains("D " + (200 + number));
                run.query(client, "commit");
            }
            assertThat(run.ready(run(clients.get(0), "s"))).contains("E 08P01");
            run.expectNoPins();
        });
    }

    @Test
    void prepareOutlivesARollbackAndIsItsClientsAlone() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            run.query(a, "begin; prepare p (int) as select $1 * 2; rollback");
            run.expectNoPins();
            assertThat(run.query(a, "execute p (4)")).contains("D 8");
            assertThat(run.ready(a.run("execute p (5)").sync())).contains("D 10");
            assertThat(run.ready(run(a, "p", "6"))).contains("D 12");
            assertThat(run.query(a, "explain (costs off) execute p (1)")).contains("D Result");
            assertThat(run.query(run.client(), "execute p (4)")).contains("E 26000");
            assertThat(run.query(a, "prepare p as select 1")).contains("E 42P05");
            run.query(a, "prepare q as select set_config('lock_timeout', '23s', false)");
            run.query(a, "execute q");
            assertThat(run.query(a, "show lock_timeout")).contains("D 23s");
            assertThat(run.query(run.client(), "show lock_timeout")).contains("D 0");
        });
    }

    @Test
    void sqlRemovesStatementsThatTheProtocolMade() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            run.ready(b.parse("d", "select 'b'").sync());
            for (String removal : List.of("DEALLOCATE d", "DEALLOCATE ALL", "DISCARD ALL")) {
                for (boolean extended : List.of(false, true)) {
                    assertThat(run.ready(a.parse("d", "select 'a'").sync())).isEqualTo("1; Z I");
                    assertThat(run.query(a, "execute d")).contains("D a");
                    assertThat(run.ready(extended ? a.run(removal).sync() : a.query(removal)))
                            .contains("C D");
                    assertThat(run.ready(run(a, "d"))).isEqualTo("E 26000; Z I");
                    assertThat(run.ready(run(b, "d"))).contains("D b");
                }
            }
            assertThat(run.query(a, "DEALLOCATE d")).contains("E 26000");
        });
    }

    @Test
    void onlyAStatementPreparedBeforeAChangeOfShapeFails() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            run.ready(a.parse("s", "select * from growing")
                    .parse("w", "insert into growing values (2) returning *")
                    .sync());
            run.ready(run(a, "s"));
            run.query(b, "alter table growing add column v text default 'new'");
            assertThat(run.ready(run(b.parse("s", "select * from growing"), "s")))
                    .contains("D 1,new");
            assertThat(run.ready(run(a, "s"))).isEqualTo("E 0A000; Z I");
            assertThat(run.ready(run(a, "w"))).isEqualTo("E 0A000; Z I");
            run.query(a, "begin");
            assertThat(run.ready(run(a, "s"))).isEqualTo("E 0A000; Z E");
            run.query(a, "rollback");
            assertThat(run.ready(run(b, "s"))).contains("D 1,new; C SELECT 1");
        });
    }

    @Test
    void oneTextMeansEachClientsOwnTableAndTypes() throws Exception {
        stage.play(run -> {
            Wire a = run.client("search_path", "one");
            Wire b = run.client("search_path", "two");
            run.ready(a.parse("s", "select * from t").sync());
            run.ready(b.parse("s", "select * from t").sync());
            for (int round = 0; round < 5; round++) {
                assertThat(run.ready(run(a, "s"))).contains("D 1");
                assertThat(run.ready(run(b, "s"))).contains("D two");
            }
            run.query(a, "set search_path = two");
            assertThat(run.ready(run(a, "s"))).contains("E 0A000");
        });
    }

    @Test
    void aFailedParseLeavesItsNameFree() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            a.parse("d", "selec 1")
                    .sync()
                    .parse("d", "select 1")
                    .sync()
                    .parse("d", "select 2")
                    .sync();
            assertThat(run.until(a, "Z")).isEqualTo("E 42601; Z I");
            assertThat(run.until(a, "Z")).isEqualTo("1; Z I");
            assertThat(run.ready(a)).isEqualTo("E 42P05; Z I");
            run.ready(a.run("select 1/0").drop('S', "d").parse("e", "select 3").sync());
            assertThat(run.ready(run(a, "d"))).contains("D 1");
            assertThat(run.ready(run(a, "e"))).contains("E 26000");
            assertThat(run.ready(run(a.drop('S', "d").parse("d", "select 4"), "d")))
                    .contains("D 4");
        });
    }

    @Test
    void theUnnamedStatementLastsUntilItIsReplaced() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            run.ready(a.parse("", "select 'a'").describe('S', "").sync());
            run.ready(b.parse("", "select 'b'").sync());
            assertThat(run.ready(run(a, ""))).contains("D a");
            assertThat(run.ready(run(b, ""))).contains("D b");
            assertThat(run.ready(run(run.client(), ""))).contains("E 26000");
            run.ready(a.run("select $1::int", "1").sync());
            assertThat(run.ready(run(a, "", "2"))).contains("D 2");
            run.query(a, "select 1");
            assertThat(run.ready(run(a, ""))).contains("E 26000");
        });
    }

    @Test
    void statementsThatALongTransactionHasEndedDoNotPileUpOnTheServer() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            run.query(a, "begin; set lock_timeout = '1min'");
            for (int round = 0; round < 40; round++) {
                run(a.parse("s", "select $1::int"), "s", "1").untilReady();
                (round % 2 == 0 ? a.query("deallocate s") : a.drop('S', "s").sync()).untilReady();
            }
            String kept = "select count(*) from pg_backend_memory_contexts where ident = 'select $1::int'";
            assertThat(run.query(a, kept)).contains("D 0");
        });
    }

    @Test
    void theListOfStatementsHasTheClientsOwnAndNoOthers() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            Wire b = run.client();
            String list = "select name, statement, parameter_types, from_sql from pg_prepared_statements order by name";
            run.ready(run(b.parse("other", "select 'b'"), "other"));
            run.ready(a.parse("one", "select $1::int").sync());
            run.query(a, "prepare two as select 2;");
            assertThat(run.query(a, list))
                    .contains("D one,select $1::int,{integer},f; D two,prepare two as select 2;,{},t; C SELECT 2");
            assertThat(run.ready(run(a.parse("list", list), "list"))).contains("C SELECT 3");
            assertThat(run.query(run.client(), list)).contains("C SELECT 0");
        });
    }
}
