package sqlrelay.daemons.route;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.route.Routers.run;

import java.io.ByteArrayInputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TestSession;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Jdbc;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

class MyRouterTest {
    private static final String OPTIONS = "useServerPrepStmts=true&allowMultiQueries=true&allowLocalInfile=true";

    private static TestDatabase a;
    private static TestDatabase b;
    private static TestDatabase postgres;
    private static RunningRelay relay;
    private static RunningRelay mixed;
    private static RunningRelay nested;

    /** Like {@link #relay}, with a third member of another kind. */
    private static RunningRelay wider;

    @BeforeAll
    static void start() {
        a = MariaDbServer.shared().createDatabase();
        b = MariaDbServer.shared().createDatabase();
        postgres = PostgresServer.shared().createDatabase();
        List.of(a, b, postgres).forEach(each -> each.execute("create table t (id serial primary key, v text)"));
        List.of(a, b).forEach(each -> each.execute("create function own_id() returns bigint return last_insert_id()"));
        List.of(a, b).forEach(each -> each.execute("create function last_count() returns bigint return row_count()"));
        a.execute("create procedure run(command text) execute immediate command");
        a.execute("create procedure stop_clock() set timestamp = 1000");
        postgres.execute("alter sequence t_id_seq restart 500");
        relay = RunningRelay.start(Routers.xml(Routers.BY_WORD, a, b));
        mixed = RunningRelay.start(Routers.xml(Routers.BY_WORD, postgres, b));
        nested = RunningRelay.start(Routers.nested(a, b));
        String third = "<router module='regex' connectionid='c'><pattern pattern='on_c'/></router>";
        wider = RunningRelay.start(Routers.xml(Routers.BY_WORD, a, b)
                .replace("'on_b'/></router>", "'on_b'/></router>" + third)
                .replace("instance=b'/>", "instance=b'/><connection connectionid='c' string='instance=c'/>")
                .replace(
                        "</instances>",
                        Routers.member("c", postgres.dbase(), postgres.connectString()) + "</instances>"));
    }

    @AfterAll
    static void stop() {
        relay.close();
        mixed.close();
        nested.close();
        wider.close();
    }

    @BeforeEach
    void empty() {
        List.of(a, b, postgres).forEach(each -> each.execute("delete from t"));
    }

    private static Connection connect() throws SQLException {
        return relay.connectBy("mysql", OPTIONS);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "set time_zone = '+03:00', sql_mode = 'ANSI_QUOTES', foreign_key_checks = 0, div_precision_increment = 2"
                        + "|select @@time_zone, @@sql_mode, @@foreign_key_checks, 1 / 3 on_b",
                "set @i = 7, @d = 1.50, @f = 15e-1, @s = _latin1 x'e9', @x = x'41', @n = null"
                        + "|select @i / 2, @d / 7, @f / 7, hex(@s), collation(@s), collation(@x), @n is null on_b",
                "select @v := 'from b' on_b|select @v",
                "set names utf8mb3 collate utf8mb3_bin|select @@character_set_client, @@collation_connection on_b",
                "use information_schema|select database() on_b",
                "set session transaction isolation level read committed|select @@tx_isolation on_b",
                "select 1 / 0 on_b|show warnings",
                "select 1 / 0 on_b|set @a = 1|select 1|show warnings",
                "select 1 / 0 on_b|select * from t|select 2 on_b|select @@warning_count",
                "select 1|select sql_calc_found_rows * from (select 1 union select 2) on_b limit 1|delete from t|select found_rows()",
                "set sql_log_bin = 0|select @@sql_log_bin",
                "call run('set @Made = 4, @`a b` = 1.50')|select @made, @`a b` on_b",
                "call run('set @n = 1')|select @n := @n + 1 on_b|call run('set @m = @n + 1')|select @n, @m on_b",
                "set @g = point(1, 2), @n = 1.50|select st_astext(@g), @n on_b",
                "call run('set @g = point(1, 2), @n = 1.50')|select st_astext(@g), @n on_b",
                "call run('set @n = 1 / 0')|select 1 on_b|show warnings",
                "insert into t (v) values (1), (2) -- on_b|select last_count() on_b",
                "begin|insert into t (v) values (1)|commit|get diagnostics @n = row_count|select @n",
                "set @q = 'set @n = ifnull(@n, 0) + 1'|prepare p from @q|execute p|select @n on_b|execute p|select @n on_b",
                "execute immediate concat('set time_', 'zone = ', quote('+01:00'))|select @@time_zone on_b",
                "create temporary table on_b (n int) engine myisam|begin|select * from t|savepoint s|insert into on_b values (1)|rollback to s|show warnings",
                "create temporary table on_b (n int) engine myisam|begin|insert into on_b values (1)|select * from t|rollback|show warnings",
                "create temporary table drawn (id serial)|insert into drawn values (), ()|delete from t -- on_b|set @id = last_insert_id ()|select @id, @@identity on_b"
            })
    void whatOneMemberLearnsOfTheSessionTheOtherKnows(String script) throws SQLException {
        try (Connection direct = a.connect();
                Connection routed = connect()) {
            assertThat(run(routed, script.split("\\|"))).isNotEmpty().isEqualTo(run(direct, script.split("\\|")));
        }
    }

    @Test
    void aVariableThatIsTooLargeToCopyIsNotTakenForNull() throws SQLException {
        try (Connection routed = connect()) {
            Jdbc.execute(routed, "set @big = repeat('x', @@max_allowed_packet div 2 + 1)");
            assertThat((Throwable) Jdbc.failure(routed, "select length(@big) on_b"))
                    .hasMessageContaining("@big is too large");
            Jdbc.execute(routed, "do @big := null");
            assertThat(Jdbc.text(routed, "select @big is null on_b")).isEqualTo("1");
        }
    }

    /** A is an insert on "a" that draws an id, and a one that draws none; B and b are the same on "b". */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "A|b",
                "B|A|b",
                "A|B|a|b",
                "B|begin|A|select 1 on_b|commit|b",
                "A|insert into far select null, 0 from dual where false -- on_b",
                "A|insert into far (v) values (last_insert_id()) -- on_b|select v from far on_b",
                "A|select own_id() on_b",
                "A|update far set v = 0 -- on_b|select last_insert_id(), row_count()",
                "A|set @id = @@identity|select @id",
                "A|set last_insert_id = 77",
                "B|do last_insert_id(0)|b"
            })
    void theLastInsertIdIsTheSessionsWhicheverMemberDrewIt(String steps) throws SQLException {
        List<String> script = new ArrayList<>(List.of(
                "create temporary table near (id serial, v int) auto_increment = 100",
                "create temporary table far (id serial, v int) auto_increment = 200 -- on_b"));
        for (String step : steps.split("\\|", -1)) {
            script.add(
                    switch (step) {
                        case "A" -> "insert into near values ()";
                        case "B" -> "insert into far values () -- on_b";
                        case "a" -> "insert into near values (" + script.size() + ", 0)";
                        case "b" -> "insert into far values (" + script.size() + ", 0) -- on_b";
                        default -> step;
                    });
        }
        script.add("select last_insert_id()");
        for (RunningRelay router : List.of(relay, nested, wider)) {
            try (Connection direct = a.connect();
                    Connection routed = router.connectBy("mysql", OPTIONS)) {
                for (String sql : script) {
                    assertThat(run(routed, sql)).as(sql).isEqualTo(run(direct, sql));
                }
            }
        }
    }

    @Test
    void aFixedTimeOrIdKeepsStatementsOffOtherMembersWhileItHolds() throws SQLException {
        for (RunningRelay router : List.of(relay, wider)) {
            empty();
            try (Connection connection = router.connectBy("mysql", OPTIONS)) {
                assertThat(run(connection, "select 1", "set timestamp = 1000", "select unix_timestamp() on_b"))
                        .containsExactly("1000");
                assertThatThrownBy(() -> run(connection, "select unix_timestamp()"))
                        .hasMessageContaining("SET timestamp holds only on \"b\"");
                run(connection, "set timestamp = default", "select 1", "SET @@session.INSERT_ID=7000");
                assertThatThrownBy(() -> run(connection, "insert into t () values ()"))
                        .hasMessageContaining("SET insert_id holds only on \"b\"");
                assertThat(run(connection, "insert into t () values () -- on_b", "select own_id()"))
                        .containsExactly("7000");
                assertThat(run(connection, "set statement timestamp = 5 for select unix_timestamp()"))
                        .containsExactly("5");
            }
        }
    }

    @Test
    void soDoesATimeThatARoutineFixedAndASeed() throws SQLException {
        try (Connection connection = connect()) {
            assertThatThrownBy(() -> run(connection, "call stop_clock()", "select now() on_b"))
                    .hasMessageContaining("SET timestamp holds only on \"a\"");
            run(connection, "set timestamp = default", "select now() on_b", "set rand_seed1 = 5");
            assertThatThrownBy(() -> run(connection, "select rand()"))
                    .hasMessageContaining("SET rand_seed1 holds only on \"b\"");
        }
    }

    @Test
    void countsThatNoOneMemberHasAreRefused() throws SQLException {
        try (Connection connection = connect()) {
            run(connection, "select 1", "select 1 on_b", "delete from t");
            assertThatThrownBy(() -> run(connection, "select found_rows(), row_count()"))
                    .hasMessageContaining("ran on \"");
            assertThatThrownBy(() -> run(connection, "select @v := 1 on_b", "delete from t", "select found_rows()"))
                    .hasMessageContaining("FOUND_ROWS() was lost");
            assertThatThrownBy(() -> run(connection, "insert into t () values ()", "select last_count() on_b"))
                    .hasMessageContaining("can't give the counts");
        }
    }

    @Test
    void anIdThatAnotherKindOfMemberHasOvertakenIsNotGivenOut() throws SQLException {
        try (Connection connection = wider.connectBy("mysql", OPTIONS)) {
            run(connection, "insert into t (v) values ('stale')", "insert into t (v) values ('last') -- on_c");
            for (String sql : List.of("select last_insert_id()", "insert into t (v) values (last_insert_id())")) {
                run(connection, "replace into t values (9000, 'given') -- on_b", "replace into t values (9000, '')");
                assertThatThrownBy(() -> run(connection, sql)).hasMessageContaining("a member of another kind");
            }
            run(connection, "begin", "insert into t (v) values ('new') -- on_b");
            List<String> inside = run(connection, "select last_insert_id() + 0");
            run(connection, "commit", "delete from t", "insert into t values (9000, 'given')");
            assertThat(run(connection, "select last_insert_id()"))
                    .isEqualTo(inside)
                    .isEqualTo(b.queryColumn("select id from t where v = 'new'"));
        }
    }

    @Test
    void aRenewedSessionHasForgottenItsCounts() {
        for (RunningRelay router : List.of(relay, nested, wider)) {
            try (TestSession session = new TestSession(router)) {
                session.run("select 1 / 0 on_b");
                Await.until("it is renewed", () -> session.call(used -> used.renew(true)));
                assertThat(session.run("select found_rows(), @@warning_count").row(0))
                        .containsExactly("0", "0");
            }
        }
    }

    @Test
    void theLastInsertIdOutlastsItsConnectionButNotAReset() throws SQLException {
        try (Connection connection = relay.connectBy("mysql", OPTIONS + "&useResetConnection=true")) {
            run(connection, "insert into t (v) values ('drawn')", "insert into t values (9000, 'given') -- on_b");
            assertThat(run(connection, "select last_insert_id()")).isEqualTo(a.queryColumn("select id from t"));
            connection.unwrap(org.mariadb.jdbc.Connection.class).reset();
            assertThat(run(connection, "select own_id() on_b")).containsExactly("0");
        }
    }

    @Test
    void aNeutralClientGetsTheLastIdFromTheMemberThatDrewIt() {
        try (TestSession session = new TestSession(mixed)) {
            session.run("insert into t (v) values ('drawn')");
            session.run("select 1 on_b");

            assertThat(session.get(SessionProperty.LAST_INSERT_ID)).isEqualTo(postgres.queryText("select id from t"));
        }
    }

    @Test
    void aSettingThatWasRefusedIsNotCopied() throws SQLException {
        try (Connection connection = connect()) {
            for (String sql : List.of("set no_such = 1", "set version = 'x'", "set @a = abs(1), no_such = 1")) {
                assertThat(Jdbc.failure(connection, sql).getErrorCode()).isIn(1193, 1238);
                assertThat(run(connection, "select @a is null on_b")).containsExactly("1");
            }
        }
    }

    @Test
    void preparedStatementsKeepTheirValuesAndKeys() throws SQLException {
        try (Connection connection = connect();
                PreparedStatement insert = connection.prepareStatement("insert into t (v) values (?) -- on_b")) {
            insert.setString(1, "é");
            insert.executeUpdate();
            insert.setBinaryStream(1, new ByteArrayInputStream("long".getBytes(UTF_8)));
            insert.executeUpdate();
            assertThat(run(connection, "select last_insert_id()")).isEqualTo(b.queryColumn("select max(id) from t"));
        }
        assertThat(b.queryColumn("select v from t order by id")).containsExactly("é", "long");
    }

    @Test
    void autocommitOffMakesOneTransactionThatWritesOnOneMember() throws SQLException {
        try (Connection connection = connect()) {
            connection.setAutoCommit(false);
            run(connection, "insert into t (v) values ('undone') -- on_b");
            connection.rollback();
            run(
                    connection,
                    "select * from t; savepoint s; insert into t (v) values ('undone') /* on_b */; rollback to s");
            run(connection, "insert into t (v) values ('kept') -- on_b");
            assertThatThrownBy(() -> run(connection, "delete from t")).hasMessageContaining("can't write on both");
            assertThat(b.queryColumn("select v from t")).isEmpty();
            connection.setAutoCommit(true);
            assertThat(b.queryColumn("select v from t")).containsExactly("kept");
        }
    }

    @Test
    void aLocalFileReachesTheMember() throws SQLException {
        try (Connection connection = connect();
                java.sql.Statement statement = connection.createStatement()) {
            statement
                    .unwrap(org.mariadb.jdbc.Statement.class)
                    .setLocalInfileInputStream(new ByteArrayInputStream("x\ny\n".getBytes(UTF_8)));
            assertThat(statement.executeUpdate("load data local infile 'f' into table t (v) -- on_b"))
                    .isEqualTo(2);
        }
        assertThat(b.queryColumn("select v from t order by id")).containsExactly("x", "y");
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mysql", "sqlrclient"})
    void aRuleSeesTheCommentsAroundAStatement(String protocol) throws SQLException {
        try (Connection connection =
                        protocol.equals("mysql") ? mixed.connectBy(protocol, OPTIONS) : mixed.connectBy(protocol);
                PreparedStatement insert = connection.prepareStatement("insert into t (v) values (?) -- on_b")) {
            connection.setAutoCommit(true);
            run(connection, "/* on_b */ insert into t (v) values ('1'); insert into t (v) values ('2') /* on_b */;");
            insert.setString(1, "3");
            insert.executeUpdate();
            run(connection, "/* on_b */ begin -- c", "delete from t -- on_b", "/* c */ rollback -- c");
        }
        assertThat(b.queryColumn("select v from t order by v")).containsExactly("1", "2", "3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mysql", "sqlrclient"})
    void everyFrontEndReachesMembersOfOneKindAndOfSeveral(String protocol) throws SQLException {
        for (RunningRelay router : List.of(relay, mixed)) {
            empty();
            try (Connection connection = router.connectBy(protocol);
                    PreparedStatement onB = connection.prepareStatement("insert into t (v) select ? as on_b")) {
                connection.setAutoCommit(true);
                run(connection, "insert into t (v) values ('first')");
                connection.setAutoCommit(false);
                onB.setString(1, "undone");
                onB.executeUpdate();
                connection.rollback();
                onB.setString(1, "second");
                assertThat(onB.executeUpdate()).isOne();
                assertThat(run(connection, "select v from t")).containsExactly("first");
                connection.commit();
            }
            assertThat(b.queryColumn("select v from t")).containsExactly("second");
        }
    }
}
