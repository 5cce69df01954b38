package sqlrelay.daemons.backend.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.differential.Differential;
import sqlrelay.daemons.differential.History;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.route.Routers;
import sqlrelay.testkit.Await;

/** Several clients must get from the relay what they get from the server itself. */
class MyDifferentialTest {
    private static final String[] SCHEMA = {
        "create table item (id int primary key, name varchar(10))",
        "create table log (id int auto_increment primary key, note varchar(5))",
        "create procedure set_variable() set @v = 'from a call'",
        "create procedure make_table() create temporary table made select 7 as n",
        "create procedure take_lock() do get_lock(database(), 0)",
        "create procedure two_results() begin select 1 as a; select name from item order by id; end",
        "create procedure fail_in_transaction() begin start transaction; insert into log (note) values ('p');"
                + " signal sqlstate '45000'; end",
        "create procedure counts() select found_rows(), row_count()",
        "create procedure note_count() begin declare n int; set n = 0; insert into log (note) values (row_count()); end",
        "create procedure touch() begin update item set name = id; select found_rows(); call note_count(); end",
        "create procedure own_counts() begin declare c cursor for select id from item; open c; select found_rows();"
                + " create or replace temporary table few select 1; select row_count(); drop temporary table few; end",
        "create procedure complaints() show warnings",
        "create function last_count() returns bigint return row_count()",
        "create function own_id() returns bigint return last_insert_id()"
    };

    /** No two clients write one row, so that none waits for another. # is a small number, and % the client's. */
    private static final List<String> MESSAGES = """
            select name from item where id = #
            select name from item where id = # | select found_rows(), row_count()
            select 1 / 0, id from item where id = #
            select cast(name as signed) from item order by id
            select missing from item
            select sql_calc_found_rows id from item order by id limit 1
            select found_rows()
            select row_count() as n
            show warnings
            show errors
            show count(*) warnings
            select @@warning_count, @@session.error_count
            insert into log (note) values ('a'), ('b')
            insert ignore into log (note) values ('much too long')
            insert into log values (-%0#, 'own')
            insert into item values (%0#, 'new') on duplicate key update name = 'new'
            select last_insert_id(), @@identity, own_id()
            select last_insert_id(#)
            begin
            commit
            rollback
            savepoint p
            rollback to p
            set autocommit = 0
            set autocommit = 1
            set time_zone = '+0#:00'
            set time_zone = default
            set time_zone = 'nowhere'
            set no_such_variable = 1
            set sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES'
            set sql_mode = default
            set names latin1
            set names utf8mb4 collate utf8mb4_bin
            set character_set_results = null
            set session transaction isolation level read committed
            set session div_precision_increment = #, @v = @@div_precision_increment
            select @@time_zone, @@sql_mode, @@collation_connection, @@character_set_results, @@tx_isolation, 1 / 3
            select from_unixtime(0), "name", 'a' = 'A' from item where id = 1
            set @v = #
            set @v = #.50, @w = #e-1
            set @v = _latin1 x'e9', @w = x'00ff'
            set @w = 18446744073709551615
            select name into @w from item where id = #
            select @v, @w, collation(@v)
            call set_variable()
            call two_results()
            use information_schema
            !use $db
            !use nowhere
            select database()
            create temporary table scratch (n int) | insert into scratch values (%)
            select n from scratch
            drop temporary table scratch
            do get_lock('$db%', 0)
            select release_lock('$db%')
            select is_free_lock('$db1'), is_free_lock('$db2')
            select 1; set @v = 'several'; select missing; set @v = 'skipped'
            !multi off
            !multi on
            !ping
            !reset
            !prepare a select name, database(), "id" from item where id = ?
            !prepare a select concat(?, '!')
            !execute a #
            !execute a text
            !execute a # | !again a #
            !data a long
            !clear a
            !close a
            !prepare b select id from item where id < 9 order by id
            !prepare b insert into log (note) values (?)
            !prepare b select last_insert_id(), found_rows()
            !execute b #
            !cursor b
            !fetch b #
            """.lines().toList();

    private static Stage oracle;
    private static Stage subject;
    private static Differential differential;

    @BeforeAll
    static void start() {
        oracle = new Stage(1, SCHEMA);
        subject = new Stage(builder -> builder.set("connections", 1).set("maxconnections", 4), SCHEMA);
        differential = new Differential(() -> new MyPlayer(oracle, true), () -> new MyPlayer(subject, false));
    }

    @AfterAll
    static void stop() {
        oracle.close();
        subject.close();
    }

    @Test
    void lastInsertIdIsTheClientsOwn() {
        differential.check("""
                1 insert into log (note) values ('a'), ('b')
                2 select last_insert_id() | insert into log (note) values ('c')
                1 insert into log values (50, 'given') | select LAST_INSERT_ID ( ), @@identity, @@last_insert_id
                2 insert into item values (last_insert_id() + 10, 'x') | select max(id), own_id() from item
                1 !prepare a select last_insert_id() | !execute a
                2 set last_insert_id = 77 | begin | insert into log (note) values ('d') | rollback
                1 do last_insert_id(9)
                2 select last_insert_id()
                1 !execute a | !reset | select last_insert_id()""");
    }

    @Test
    void warningsAndCountsDescribeTheClientsOwnStatement() {
        differential.check("""
                1 select cast(name as signed) from item
                2 show warnings | select @@warning_count | select missing
                1 select 1 | show warnings | show warnings limit 1, 1 | show count(*) warnings
                2 show errors | select @@error_count | get diagnostics condition 1 @n = mysql_errno, @m = message_text
                1 select sql_calc_found_rows id from item limit 1
                2 select @n, @m | update item set name = 'same' where id < 3
                1 select found_rows(), FOUND_ROWS( ) + 1 as next | show warnings
                2 select row_count()
                3 update item set name = 'same' where id < 3 | select row_count()
                1 !prepare a select found_rows() | select sql_calc_found_rows id from item where id > 1 limit 0
                2 select 1 / 0
                1 !execute a | get diagnostics @c = number | select @c
                2 !prepare w show warnings | select 1 / 0
                1 select id from item
                2 !execute w""");
    }

    @Test
    void foundRowsCountsWhatAnOffsetSkips() {
        differential.check("""
                1 select id from item limit 1, 1
                2 select id from item order by name limit 5 offset 2
                1 select found_rows() | select * from (select id from item limit 1, 2) t
                2 begin | update item set name = 'same' | commit | select found_rows()
                1 select found_rows() | select id into @v from item limit 2, 1
                2 select id from item limit 2, 1; select id from item limit 0, 2
                1 select found_rows() | insert into log (note) select 'a' from item; select found_rows()
                2 select found_rows() | insert into log (note) select sql_calc_found_rows 'a' from item
                2 select found_rows()""");
    }

    @Test
    void foundRowsCountsABoundOffset() {
        differential.check("""
                1 !prepare a select id from item limit ?, 1 | !execute a 1 | select found_rows()
                2 !prepare a select id from item where @@autocommit limit 1 offset ? | !execute a 2
                1 !again a 2 | select found_rows() | !execute a 0
                2 select found_rows()
                1 select found_rows()""");
    }

    @Test
    void inATransactionTheCountsAreTheServersOwn() {
        differential.check("""
                1 begin | select id from item limit 9, 1 | select found_rows()
                1 select id from item union select 0 limit 1 | !prepare a select found_rows() | !execute a
                1 select id from item | update item, item other set item.name = 'same' where other.id = 1 | call counts()
                1 select sql_calc_found_rows id from item limit 1 | execute immediate 'select found_rows()' | commit
                2 begin | insert into log (note) select 'a' from item | select found_rows(), last_insert_id()
                2 select sql_calc_found_rows id from item limit 1 | !execute a | commit | select found_rows()""");
    }

    @Test
    void aRoutineGetsTheCountsOfTheRequestBeforeIt() {
        differential.check("""
                1 insert into log (note) values ('a'), ('b'), ('c')
                2 select seq from seq_1_to_37 | call counts() | select 1 / 0
                1 call note_count() | select last_count() | select last_count() | select note from log
                2 call complaints() | select sql_calc_found_rows seq from seq_1_to_64 limit 1
                1 call touch() | select note from log | !prepare a select last_count() | delete from log
                2 call touch()
                1 !execute a | begin | insert into log (note) values ('a'), ('b') | call note_count() | commit
                2 select note from log | insert into log (note) select 'a' from item | call own_counts()""");
    }

    @Test
    void soDoDynamicSqlAndLaterStatements() {
        differential.check("""
                1 set @q = 'select row_count()' | select id from item
                2 insert into log (note) values ('a'), ('b')
                1 begin; commit; select found_rows() | select 1 / 0
                2 execute immediate 'select ?' using row_count() | update log set note = 'c'
                1 set @n = 1; show warnings | select id from item | execute immediate 'select found_rows()'
                2 begin not atomic select row_count(); end | update log set note = 'd'
                2 get diagnostics @n = row_count | select @n
                1 update log set note = 'e' | execute immediate @q""");
    }

    @Test
    void aRoutineIsRefusedACountThatCannotBeRestored() throws IOException {
        try (MyClient client = subject.client()) {
            Await.until("the count is refused", () -> {
                client.query("select sql_calc_found_rows seq from seq_1_to_20000 limit 1");
                return client.value("call counts()").startsWith("error 1235");
            });
        }
    }

    @Test
    void foundRowsIsRefusedWhereTheRowsSentDoNotTell() throws IOException {
        try (MyClient client = subject.client()) {
            for (String sql : List.of(
                    "insert into log (note) select 'a' from item",
                    "select id from item limit 9, 1",
                    "select id from item union select 0 limit 1",
                    "update item, item other set item.name = item.name",
                    "show create table item",
                    "do (select max(id) from item)")) {
                // While the catalog is being read, the client keeps its connection and gets the server's answer.
                Await.until("the count is refused after " + sql, () -> {
                    client.query(sql);
                    return client.value("select found_rows()").startsWith("error 1235");
                });
            }
            MyClient.Prepared page = client.prepare("select ? from item where id > ? limit ? offset ?");
            client.execute(page, false, true, List.of("text", "0", "1", "2"));
            client.results(true);
            assertThat(client.value("select found_rows()")).isEqualTo("3");
        }
    }

    @Test
    void aPointInSystemTimeIsTheClientsOwn() {
        differential.check("""
                1 set time_zone = '+05:00' | set system_versioning_asof = '2020-01-01' | set time_zone = '+01:00'
                2 select @@system_versioning_asof | set system_versioning_asof = default
                1 select @@system_versioning_asof
                2 select @@system_versioning_asof""");
    }

    @Test
    void settingsOutliveRollbackAndReachNobodyElse() {
        differential.check("""
                1 begin | set sql_mode = 'ANSI_QUOTES', time_zone = '+05:00' | set names latin1 | rollback
                2 select @@sql_mode, @@time_zone, @@character_set_client, "name" from item where id = 1
                1 select @@sql_mode, @@time_zone, @@character_set_client, "name" from item where id = 1
                2 set sql_select_limit = 1, max_join_size = 1000000, character_set_connection = utf16
                1 select id, @@sql_big_selects from item
                2 select id, @@sql_big_selects, @@collation_connection from item | set max_allowed_packet = 1024
                1 set session transaction read only | insert into log (note) values ('no')
                2 insert into log (note) values ('yes')""");
    }

    @Test
    void eachAssignmentIsEvaluatedOnce() {
        differential.check("""
                1 set @old = @@time_zone, @n = 1 | set time_zone = '+03:00', @n = @n + 1
                2 select @old, @n, count(*) from information_schema.user_variables where variable_name = 'unused'
                1 select @n, @@time_zone | set time_zone = @old | set time_zone = 'nowhere', @n = 9
                1 set @i = -5, @u = 18446744073709551615, @d = 1.50, @f = 0.1e0, @s = _latin1 x'e9', @b = x'00ff'
                2 select count(*) from information_schema.user_variables
                1 select @n, @@time_zone, @i, @u, @d, @f, @s, collation(@s), @b | set @big = repeat('x', 100000)
                2 select @big
                1 select length(@big)""");
    }

    @Test
    void autocommitOffKeepsItsSavepoint() {
        differential.check("""
                1 set autocommit = 0 | savepoint p
                2 select @@autocommit
                1 insert into log (note) values ('a') | rollback to p | insert into log (note) values ('b')
                2 select note from log
                1 set autocommit = 1
                2 select note from log""");
    }

    @Test
    void sessionObjectsAreThereForTheirMakerAlone() {
        differential.check("""
                1 call make_table() | call take_lock() | call set_variable()
                2 select * from made | select get_lock(database(), 0), @v | create temporary table item (own int)
                1 select * from made | select @v, count(*) from item
                2 select * from item | drop table item | select count(*) from item
                2 prepare s from 'select 5' | set transaction read only
                1 execute s | insert into log (note) values ('a')
                2 execute s | begin | insert into log (note) values ('b') | commit | lock tables item read
                2 select * from log | unlock tables | handler item open | handler item read first
                1 handler item read next | xa start '$db' | insert into log (note) values ('x') | xa end '$db'
                1 xa rollback '$db'""");
    }

    @Test
    void transactionThatFailedRoutineLeftOpenStaysItsCallers() {
        differential.check("""
                1 call fail_in_transaction()
                2 select count(*), @@in_transaction from log
                1 select count(*), @@in_transaction from log | rollback""");
    }

    @Test
    void preparedStatementsFollowTheirClient() {
        differential.check("""
                1 !prepare a select concat(?, name), database() from item where id = 1 | !execute a text
                2 !prepare a select concat(?, name), database() from item where id = 1 | !again a 5 | !execute a 5
                1 !again a more | use information_schema | set names latin1
                2 !again a 6 | !reset
                1 !execute a moved | !data a long | !data a er
                2 !prepare c select id from item order by id | !cursor c | !fetch c 1
                1 !execute a | !close a | !execute a | !fields tables
                2 !fetch c 5 | !fetch c 1 | !prepare p call two_results() | !execute p""");
    }

    @Test
    void randomHistoriesAgree() {
        differential.explore(random -> history(random, message -> message), 1, 25);
    }

    @Test
    void randomHistoriesAgreeThroughARouter() {
        try (Stage routed =
                new Stage(List.of(SCHEMA), database -> Routers.overOne(database, "select @@time_zone|select @v"))) {
            Differential throughRouter = new Differential(
                    () -> new MyPlayer(oracle, true).editing(MyDifferentialTest::comparableThroughRouter),
                    () -> new MyPlayer(routed, false).editing(MyDifferentialTest::comparableThroughRouter));
            throughRouter.check("""
                    1 set @v = 4.50, @w = 4e-1 | select @v, @w | !execute a | show warnings
                    1 insert into log (note) values ('a') | commit | select row_count()""");
            throughRouter.explore(random -> history(random, MyDifferentialTest::askAtOnce), 1, 15);
        }
    }

    /** Through a router, a question about a statement must follow it directly, and a call counts as a write. */
    private static String askAtOnce(String message) {
        if (message.matches(".*(show .*(warnings|errors)|@@warning_count|row_count\\(\\) as).*")) {
            return "!execute unknown | " + message + " | select cast(name as signed) from item | " + message;
        }
        return message.replace(", collation(@v)", "")
                .replaceAll(
                        "select (last_insert_id\\(\\), )?found_rows\\(\\)(, row_count\\(\\))?",
                        "select last_insert_id()");
    }

    /** Without the other differences that the manual lists: the flag for a transaction, and a column's collation. */
    private static String comparableThroughRouter(String reply) {
        Matcher status = Pattern.compile("status (\\d+)").matcher(reply.replace("collation 46", "collation 45"));
        return status.replaceAll(found -> {
            int flags = Integer.parseInt(found.group(1));
            boolean isManual = (flags & MyProtocol.SERVER_STATUS_AUTOCOMMIT) == 0;
            return "status " + (isManual ? flags | MyProtocol.SERVER_STATUS_IN_TRANS : flags);
        });
    }

    private static History history(Random random, UnaryOperator<String> edit) {
        List<String> chosen = new ArrayList<>();
        for (int count = 0; count < 20; count++) {
            chosen.add(edit.apply(MESSAGES.get(random.nextInt(MESSAGES.size()))));
        }
        List<History.Step> steps = new ArrayList<>();
        for (int count = 0; count < 60; count++) {
            int client = 1 + random.nextInt(3);
            String message = chosen.get(random.nextInt(chosen.size()));
            steps.add(History.Step.of(
                    client, message.replace("#", "" + (1 + random.nextInt(4))).replace("%", "" + client)));
        }
        return new History(steps);
    }
}
