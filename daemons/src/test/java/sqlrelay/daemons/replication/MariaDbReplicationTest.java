package sqlrelay.daemons.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.replication.Sql.awaitFollowerReads;
import static sqlrelay.daemons.replication.Sql.backend;
import static sqlrelay.daemons.replication.Sql.rows;
import static sqlrelay.daemons.replication.Sql.run;
import static sqlrelay.daemons.replication.Sql.serving;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.replication.engine.MariaDbEngine;
import sqlrelay.testkit.Await;

class MariaDbReplicationTest extends ReplicationContract {
    MariaDbReplicationTest() throws SQLException {
        super(Kind.MARIADB);
    }

    @Test
    void aCommentThatTheServerSkipsIsNoCode() throws SQLException {
        run(
                client,
                "/*M!999999 enable the sandbox mode */ /*!40101 set @dumped = 7 */",
                "create table dumped (n int) /*!80016 encryption = 'N' */",
                "/*M!999999 select */ insert into dumped values (@dumped /*!80016 + uuid_short() */)");

        assertThat(alike("dumped")).containsExactly("7");
    }

    @Test
    void loadDataFillsDefaultsAlike(@TempDir Path folder) throws Exception {
        run(client, "create table loaded (id int auto_increment primary key, v text, at datetime(6) default now(6))");
        Path file = Files.writeString(folder.resolve("rows.txt"), "a\nb\nc\n");

        assertThat(run(client, "load data local infile '" + file + "' into table loaded (v)"))
                .isEqualTo(3);
        run(client, "insert into loaded (v) values ('d')");

        assertThat(alike("loaded")).hasSize(4);
    }

    @Test
    void loadDataCountsOnFromTheIdsThatItGives(@TempDir Path folder) throws Exception {
        run(client, "create table mixed (id int auto_increment primary key, v text)");
        Path file = Files.writeString(folder.resolve("rows.txt"), "1\ta\n7\tb\n\\N\tc\n");

        run(client, "load data local infile '" + file + "' into table mixed");

        assertThat(alike("mixed")).containsExactly("1|a", "7|b", "8|c");

        run(client, "truncate mixed");
        copies.get(0).execute("alter table mixed auto_increment = 7");
        assertRefused("load data local infile '" + file + "' into table mixed", "counters differ");
        run(client, "alter table mixed auto_increment = 1", "load data local infile '" + file + "' into table mixed");
        assertThat(alike("mixed")).containsExactly("1|a", "7|b", "8|c");

        copies.get(0).execute("alter table mixed auto_increment = 20");
        Files.writeString(file, "9\td\n\\N\te\n");
        run(client, "load data local infile '" + file + "' into table mixed");
        assertThat(alike("mixed")).hasSize(5).contains("9|d", "20|e");
    }

    @Test
    void aVariableThatANewProcedureSetsReachesEachCopy() throws SQLException {
        run(
                client,
                "create table varied (n int)",
                "create procedure vary() set @varied = 7",
                "call vary()",
                "insert into varied values (@varied)");

        assertThat(alike("varied")).containsExactly("7");

        run(
                client,
                "create procedure coarsen() set div_precision_increment = 0",
                "prepare coarsen from 'call coarsen()'",
                "execute coarsen",
                "insert into varied values (length(1 / 3))",
                "create or replace procedure coarsen() delete from varied");
        assertRefused("execute coarsen", "one server only");

        assertThat(alike("varied")).containsExactly("1", "7");
    }

    @Test
    void rowCountAndWarningsAreThoseOfTheClientsStatement() throws SQLException {
        List<String> script = List.of(
                "set sql_mode = ''",
                "create table warned (id int primary key, v tinyint)",
                "insert into warned values (1, 300), (2, 400), (3, 0)",
                "begin",
                "update warned set v = 500 order by id limit 2",
                "set @changed = 1",
                "insert into warned values (1, 0)",
                "commit",
                "delete from warned where id > 1");
        try (Connection direct = kind.host(0).createDatabase().connect()) {
            for (String sql : script) {
                assertThat(aftermath(client, sql)).as(sql).isEqualTo(aftermath(direct, sql));
            }
        }
        awaitFollowerReads(relay, 1, () -> {
            assertThat(rows(client, "select id from warned union all select 2")).hasSize(2);
            assertThat(rows(client, "select found_rows()")).containsExactly("2");
        });
        for (int copy = 0; copy < copies.size(); copy++) {
            rows(client, "select id from warned union all select 2");
            run(client, "delete from warned where id > 1");
            assertThat(rows(client, "select found_rows()")).containsExactly("2");
        }
        rows(client, "select sql_calc_found_rows * from (select id from warned union all select 2) t limit 1");
        run(client, "delete from warned where id > 1 limit 1");
        assertThat(rows(client, "select found_rows()")).containsExactly("2");
        assertRefused("insert into warned values (row_count(), 0)", "variable");
    }

    @Test
    void aRoutineGetsItsCallersRowCountUnlessItWrites() throws SQLException {
        run(
                client,
                "create table counted (n int)",
                "create procedure told() select row_count()",
                "create procedure noted() insert into counted values (row_count())");

        run(client, "insert into counted values (0), (0)");
        assertRefused("call noted()", "row_count()");
        run(client, "begin", "update counted set n = n + 5");
        assertThat(rows(client, "call told()")).containsExactly("2");
        run(client, "commit", "update counted set n = 5 limit 1", "get diagnostics @n = row_count");
        assertThat(rows(client, "select @n")).containsExactly("1");

        assertThat(alike("counted")).containsExactly("5", "5");
    }

    private static List<List<String>> aftermath(Connection connection, String sql) throws SQLException {
        List<String> failure = List.of();
        try {
            run(connection, sql);
        } catch (SQLException refused) {
            failure = List.of(refused.getSQLState());
        }
        return List.of(failure, rows(connection, "select row_count()"), rows(connection, "show warnings"));
    }

    @Test
    void aVirtualColumnTellsTheLeadsTime() throws SQLException {
        run(
                client,
                "create table ticking (n int, at datetime(6) as (now(6)) virtual)",
                "create table ticks (at datetime(6))",
                "insert into ticking (n) values (1)",
                "insert into ticks select at from ticking");

        assertThat(alike("ticks")).hasSize(1);
    }

    @Test
    void aVariableOrAnIdThatOnlyTheLeadWouldKnowIsRefused() throws SQLException {
        run(
                client,
                "create table unused (id int auto_increment primary key, k int unique, v int)",
                "insert into unused (k, v) values (1, 0)",
                "insert into unused values (1, 1, 0) on duplicate key update v = values(id)");

        assertRefused("insert into unused (k) values (1) on duplicate key update v = values(id)", "VALUES()");
        assertRefused("insert into unused values (0, 1, 0) on duplicate key update v = values(id)", "VALUES()");
        try (Connection binary = kind.connect(relay.port("mysql"), "useServerPrepStmts=true");
                PreparedStatement upsert = binary.prepareStatement(
                        "insert into unused (k, id) values (?, ?) on duplicate key update v = values(id)")) {
            long before = compared();
            upsert.setInt(1, 1);
            upsert.setInt(2, 1);
            upsert.execute();
            assertThat(compared()).isEqualTo(before);
            upsert.setObject(2, null);
            assertThatThrownBy(upsert::execute).hasMessageContaining("VALUES()");
        }
        assertRefused("execute immediate 'set div_precision_increment = 9'", "sets a variable");
        assertRefused("prepare p from 'select 1 into @n'", "sets a variable");

        assertThat(alike("unused")).containsExactly("1|1|1");
    }

    @Test
    void preparedStatementsUpsertsAndReturningAgree() throws SQLException {
        run(
                client,
                "create table upserted (id int auto_increment primary key, k int unique, at timestamp(6) default now(6) on update now(6), n int default 0)");
        try (Connection binary = kind.connect(relay.port("mysql"), "useServerPrepStmts=true");
                PreparedStatement upsert = binary.prepareStatement(
                        "insert into upserted (k) values (?) on duplicate key update n = n + 1")) {
            for (int key : List.of(1, 1, 2, 1, 3)) {
                upsert.setInt(1, key);
                upsert.execute();
            }
        }
        run(
                client,
                "insert into upserted (id, k) values (40, 4)",
                "replace into upserted (k) values (2)",
                "set @k = 6");
        assertThat(rows(client, "insert into upserted (k) values (5) returning id"))
                .containsExactly("42");
        run(client, "set statement max_statement_time = 9 for insert into upserted (k) values (@k)");

        assertThat(alike("upserted")).hasSize(6);
        assertThat(relay.instance().clients()).allMatch(each -> each.pinReason().isEmpty());
    }

    @Test
    void whatCannotBeRolledBackOrRepeatedIsRefused() throws SQLException {
        run(
                client,
                "create table plain (id int) engine=MyISAM",
                "create table fine (id int)",
                "create procedure commits() begin insert into fine values (1); commit; end");
        run(client, "create function sneaks() returns int begin insert into fine values (2); return 2; end");

        assertRefused("insert into plain values (1)", "rolled back");
        assertRefused("call commits()", "commits");
        assertRefused("execute immediate 'insert into fine values (1)'", "one server only");
        assertRefused("set @x = sneaks()", "one server only");
        assertRefused("delete from mysql.time_zone_name", "mysql");
        assertRefused("lock tables fine write", "LOCK TABLES");
        assertThatThrownBy(() -> run(client, "drop table plain, missing")).hasMessageContaining("missing");

        assertThat(alike("fine")).isEmpty();
    }

    @Test
    void aStatementIsReadByTheModeThatWasJustSet() throws SQLException {
        run(
                client,
                "create table moded (v text, u uuid default uuid())",
                "set sql_mode = 'NO_BACKSLASH_ESCAPES'",
                "insert into moded values ('a\\', uuid())",
                "set sql_mode = concat('ANSI', '_QUOTES')",
                "insert into \"moded\" values ('b', ignore)");

        assertThat(alike("moded")).hasSize(2);
    }

    @Test
    void whatFollowsTheOrderOfRowsOrDrawsInDdlIsRefused() throws SQLException {
        run(
                client,
                "create table piled (n int)",
                "create table single (id int primary key, n int)",
                "insert into piled values (1), (2)",
                "insert into single values (1, 0)",
                "create view joined as select s.n, p.n piled from single s, piled p",
                "create trigger counts before update on piled for each row set @n = @n + 1, new.n = 10 * @n + old.n",
                "set @n = 0");
        copies.get(1).execute("delete from piled", "insert into piled values (2), (1)");

        assertRefused("update joined set n = piled", "several matches");
        assertRefused("update piled set n = 0", "order of rows");
        assertRefused("alter table single add (a int, u uuid default uuid())", "uuid()");
        assertRefused("alter table single wait 5 add u uuid default uuid()", "uuid()");

        assertThat(alike("piled")).containsExactly("1", "2");
        assertThat(alike("single")).containsExactly("1|0");
    }

    @Test
    void idsThatATriggerUsedInAFailedInsertAreUsedOnEachCopy() throws SQLException {
        run(
                client,
                "create table noted (id int auto_increment primary key, k int unique)",
                "create table notes (id int auto_increment primary key)",
                "create trigger notes after insert on noted for each row insert into notes values ()");
        assertThatThrownBy(() -> run(client, "insert into noted (k) values (1), (1)"))
                .hasMessageContaining("Duplicate");
        run(client, "insert into noted (k) values (1)");

        assertThat(alike("notes")).containsExactly("2");
    }

    @Test
    void aSchemaChangeThatARelayLeftHalfDoneTakesTheFollowerOut() {
        copies.get(0).execute(MariaDbEngine.markChange(0, 7));

        Await.until("the follower is out", () -> serving(relay).equals(List.of("db0")));
        Await.until(
                "the mark is gone", () -> copies.get(0).queryLong("select n from sqlrelay_locks where slot = 1") == 0);
        backend(relay).verify("db1").join();
    }
}
