package sqlrelay.daemons.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static sqlrelay.daemons.route.Routers.run;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.instance.Operations;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Jdbc;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

class PgRouterTest {
    private static final String ROLE = "routed_role";

    private static PostgresDatabase a;
    private static PostgresDatabase b;
    private static RunningRelay relay;

    @BeforeAll
    static void start() {
        a = PostgresServer.shared().createDatabase();
        b = PostgresServer.shared().createDatabase();
        a.execute("create role " + ROLE);
        for (PostgresDatabase database : List.of(a, b)) {
            database.execute(
                    "create table t (id int primary key)",
                    "create sequence hidden",
                    "create table keyed (id serial)",
                    "create function unreadable() returns void language plpgsql as $$ begin execute 'sel' || 'ect 1'; end $$",
                    "create function draw() returns int8 language sql as $$ select nextval('hidden') $$",
                    "create function put(int) returns int language sql as 'insert into t values ($1) returning id'",
                    "create function log_in(text) returns text language sql as $$ select set_config('app.who', $1, true) $$");
        }
        b.execute("alter database %s set cursor_tuple_fraction = 0.5".formatted(b.name()));
        relay = RunningRelay.start(Routers.xml(Routers.BY_WORD, a, b));
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @BeforeEach
    void empty() {
        a.execute("delete from t");
        b.execute("delete from t");
    }

    static Stream<UnaryOperator<Wire>> conversations() {
        return Stream.of(
                wire -> wire.query("select 1; select 2 as on_b; select 1 / 0; select 3"),
                wire -> wire.query("")
                        .query("commit")
                        .query("begin")
                        .query("begin")
                        .query("savepoint s"),
                wire -> wire.run("select $1::int", "1")
                        .run("select 1 / 0 as on_b")
                        .run("select 3")
                        .sync(),
                wire -> wire.parse("s", "select $1::int as on_b")
                        .describe('S', "s")
                        .sync()
                        .bind("", "s", "7")
                        .describe('P', "")
                        .execute("", 0)
                        .sync()
                        .parse("s", "select 1")
                        .sync()
                        .drop('S', "s")
                        .bind("", "s")
                        .sync(),
                wire -> wire.parse("s", "selec")
                        .sync()
                        .parse("s", "select 1")
                        .sync()
                        .query("deallocate s"),
                wire -> wire.query("begin")
                        .parse("s", "select generate_series(1, 5) on_b")
                        .bind("p", "s")
                        .describe('P', "p")
                        .execute("p", 2)
                        .sync()
                        .query("select 1")
                        .execute("p", 2)
                        .execute("p", 2)
                        .sync()
                        .query("commit")
                        .execute("p", 1)
                        .sync(),
                wire -> wire.query("begin; savepoint s; select 1 / 0 as on_b")
                        .query("select 1")
                        .query("rollback to s; select 2 as on_b; select 3; release s")
                        .query("rollback to s")
                        .query("commit"),
                wire -> wire.query("begin isolation level serializable read only; select 1")
                        .query("select current_setting('transaction_isolation') on_b; commit and chain")
                        .query("insert into t values (1) -- on_b")
                        .query("rollback"),
                wire -> wire.query("set timezone = 'Asia/Tokyo'")
                        .query("select current_setting('timezone') on_b")
                        .query("begin; set work_mem = '7MB'; select current_setting('work_mem') on_b; rollback")
                        .query("select current_setting('work_mem') on_b")
                        .query("reset all")
                        .query("select current_setting('timezone') on_b"),
                wire -> wire.query("set role " + ROLE)
                        .query("select current_user on_b")
                        .query("table t -- on_b")
                        .query("discard all")
                        .query("select current_user on_b"),
                wire -> wire.query("begin")
                        .run("select set_config($1, $2, true)", "app.t", "9")
                        .sync()
                        .query("select current_setting('app.t') on_b; select log_in('me')")
                        .query("select current_setting('app.who') on_b; commit")
                        .query("select current_setting('app.who') = '' and current_setting('app.t') = '' as on_b"),
                wire -> wire.query(
                                "begin; set app.x = 1; savepoint s; set app.x = 2; select current_setting('app.x') on_b")
                        .query("rollback to s; select current_setting('app.x') on_b; commit")
                        .query("select set_config('app.x', '3', false) on_b")
                        .query("select current_setting('app.x')"),
                wire -> wire.query("create temp sequence drawn -- on_b")
                        .query("select 1")
                        .query("values (1)")
                        .query("SELECT NEXTVAL('drawn') on_b")
                        .query("select lastval()"),
                wire -> wire.query("create temp table drawn (id serial); insert into drawn default values")
                        .query("update t set id = 0 where false -- on_b")
                        .query("select count(pg_backend_pid()) on_b")
                        .query("select lastval ( ) on_b"),
                wire -> wire.query("create temp sequence drawn start 7; select nextval('drawn')")
                        .query("insert into t select 1 where false -- on_b")
                        .query("select lastval()"),
                wire -> wire.query("""
                                create temp table noisy (id int);
                                create function pg_temp.tell() returns trigger language plpgsql
                                    as $$ begin raise notice 'committing'; return null; end $$;
                                create constraint trigger tell after insert on noisy initially deferred
                                    for each row execute function pg_temp.tell()""")
                        .query("begin; insert into noisy values (1)")
                        .run("commit")
                        .sync()
                        .run("insert into noisy values (2)")
                        .run("select 1 on_b")
                        .sync(),
                wire -> wire.query("listen c")
                        .query("begin; notify c, 'hello'; select 1 as on_b")
                        .query("rollback"),
                wire -> wire.query("begin; declare c cursor for select 1 as on_b; fetch 1 from c; close c; commit"),
                wire -> wire.query("set port = 1").query("set no_such = 1").query("select 1 as on_b"),
                wire -> wire.query("select repeat('x', 300000) on_b"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("conversations")
    void aClientHearsWhatADirectConnectionWouldSay(UnaryOperator<Wire> conversation) throws IOException {
        try (Wire direct = Wire.to(a);
                Wire routed = Wire.to(relay)) {
            assertThat(all(conversation.apply(routed))).isEqualTo(all(conversation.apply(direct)));
        }
    }

    @Test
    void eachStatementGoesToItsMemberAlsoOncePreparedOnTheServer() throws SQLException {
        try (Connection connection = relay.connect("prepareThreshold=1");
                PreparedStatement onA = connection.prepareStatement("insert into t values (?)");
                PreparedStatement onB = connection.prepareStatement("INSERT INTO t AS ON_B VALUES (?)")) {
            for (int id = 0; id < 6; id++) {
                PreparedStatement statement = id % 2 == 0 ? onA : onB;
                statement.setInt(1, id);
                assertThat(statement.executeUpdate()).isOne();
            }
        }
        assertThat(a.queryColumn("select id from t order by 1")).containsExactly("0", "2", "4");
        assertThat(b.queryColumn("select id from t order by 1")).containsExactly("1", "3", "5");
    }

    @Test
    void aValueThatIsOneMembersDefaultIsCopiedAndAResetLeavesEachItsOwn() throws SQLException {
        String onA = "select current_setting('cursor_tuple_fraction')";
        String onB = onA + " on_b";
        try (Connection connection = relay.connect();
                Connection other = relay.connect()) {
            run(connection, "set cursor_tuple_fraction = 0.5", "select 1 on_b");
            run(other, "begin", "select 1 on_b"); // It takes the server connection on which the SET ran.
            assertThat(run(connection, onA)).containsExactly("0.5");
            assertThat(run(connection, "begin", "reset all", "rollback", onA)).containsExactly("0.5");
            assertThat(run(connection, "reset cursor_tuple_fraction", onA)).containsExactly("0.1");
            assertThat(run(connection, "select set_config('cursor_tuple_fraction', '0.1', false)", onB))
                    .containsExactly("0.1");
            assertThat(run(connection, "discard all", onA)).containsExactly("0.1");
            assertThat(run(connection, onB)).containsExactly("0.5");
        }
    }

    /** The few values make for coincidences, in which the router may give up but must not guess. */
    @Test
    void randomChangesToASettingLastAsOnOneServer() throws SQLException {
        List<String> steps = List.of(
                "set @ = '#'",
                "set local @ = '#'",
                "reset @",
                "select set_config('@', '#', false) %",
                "select set_config('@', '#', true) %",
                "select set_config('@', '#', 1 = 1) %",
                "select set_config('@', '#', false) % where false",
                "select unreadable() %",
                "select coalesce(current_setting('@', true), '') %",
                "savepoint s",
                "rollback to s",
                "release s; savepoint s");
        Random random = new Random(3);
        int rounds = Integer.getInteger("sqlrelay.rounds", 12);
        int refused = 0;
        for (int round = 0; round < rounds; round++) {
            List<String> script = new ArrayList<>(List.of(steps.get(0), "begin", "savepoint s"));
            random.ints(7, 0, steps.size()).mapToObj(steps::get).forEach(script::add);
            script.addAll(List.of(round % 8 == 7 ? "rollback" : "commit", steps.get(8), steps.get(8)));
            String name = List.of("app.x", "work_mem", "application_name").get(round % 3);
            script.replaceAll(step -> step.replace("@", name)
                    .replace("#", (3 + random.nextInt(4)) + "MB")
                    .replace("%", random.nextBoolean() ? "on_a" : "on_b"));
            try (Connection direct = a.connect();
                    Connection routed = relay.connect()) {
                for (String sql : script) {
                    assertThat(run(routed, sql)).as("%s in %s", sql, script).isEqualTo(run(direct, sql));
                    if (!sql.equals("commit")) { // It may turn out only afterwards that the value can't be told.
                        assertThat(reported(routed, name))
                                .as("%s in %s", sql, script)
                                .isEqualTo(reported(direct, name));
                    }
                }
            } catch (SQLException refusal) {
                assertThat((Throwable) refusal).as("%s", script).hasMessageContaining("can't tell which value");
                refused++;
            }
        }
        assertThat(refused).isLessThanOrEqualTo(rounds / 10);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "set local timezone = 'Asia/Tokyo'|select set_config('timezone', 'Europe/Paris', false) on_a|commit",
                "select set_config('timezone', 'Asia/Tokyo', false) on_a|set local timezone = 'Europe/Paris'|commit",
                "set local timezone = 'Asia/Tokyo'|select set_config('timezone', 'Europe/Paris', 1 = 1) on_a|commit",
                "set timezone = 'Asia/Tokyo'|select set_config('timezone', 'Europe/Paris', true) on_a|rollback",
                "set timezone = 'Asia/Tokyo'|select set_config('timezone', 'Europe/Paris', true) on_a|select 1 / 0|rollback"
            })
    void theClientIsToldTheValueThatATransactionLeaves(String script) throws SQLException {
        try (Connection direct = a.connect();
                Connection routed = relay.connect()) {
            for (String sql : ("begin|" + script).split("\\|", -1)) {
                assertThat(catchThrowable(() -> run(routed, sql)) == null)
                        .isEqualTo(catchThrowable(() -> run(direct, sql)) == null);
                assertThat(reported(routed, "TimeZone")).as(sql).isEqualTo(reported(direct, "TimeZone"));
            }
        }
    }

    /** A is an insert on "a" that draws an id, and a one that draws none; B and b are the same on "b". */
    @ParameterizedTest
    @ValueSource(
            strings = {"A|b", "B|A|b", "A|B|a|b", "A|begin|b", "B|begin|A|commit|begin|b", "begin|B|N|b", "T|B|A|b"})
    void lastvalIsRefusedUntilTheMemberOfTheLastInsertHasDrawn(String steps) throws SQLException {
        Map<String, String> inserts = Map.of(
                "A", "insert into keyed default values",
                "B", "insert into keyed default values -- on_b",
                "a", "insert into keyed values (0)",
                "b", "insert into keyed values (0) -- on_b",
                "N", "select nextval('hidden')",
                "T", "create temp table keyed (id serial) -- on_b");
        try (Connection connection = relay.connect("autosave=always&prepareThreshold=1")) {
            for (String step : steps.split("\\|", -1)) {
                run(connection, inserts.getOrDefault(step, step));
            }
            assertThatThrownBy(() -> run(connection, "select lastval()")).hasMessageContaining("another member's");
            List<String> id = run(connection, "insert into keyed default values returning id -- on_b");
            assertThat(run(connection, "insert into keyed values (0) -- on_b", "select lastval()"))
                    .isEqualTo(id);
            for (String member : List.of("on_a", "on_b", "on_a")) {
                id = run(connection, "rollback", "insert into keyed default values returning id -- " + member);
                assertThat(run(connection, "select lastval()")).isEqualTo(id);
            }
        }
    }

    @Test
    void aSettingWhoseLastingValueCannotBeToldEndsTheSession() throws SQLException {
        try (Connection connection = relay.connect()) {
            run(connection, "begin", "set local app.x = 'same'", "select set_config('app.x', 'same', false)");
            run(connection, "insert into t values (1)", "commit");

            assertThatThrownBy(() -> run(connection, "show app.x")).hasMessageContaining("can't tell which value");
        }
        assertThat(a.queryColumn("table t")).containsExactly("1");
    }

    @Test
    void anErrorOnOneMemberFreesTheLocksOnTheOthers() throws SQLException {
        String locks =
                "select mode from pg_locks where relation = 't'::regclass and database = (select oid from pg_database where datname = current_database())";
        try (Connection connection = relay.connect()) {
            run(connection, "begin", "table t -- on_b", "savepoint s", "lock t -- on_b");
            assertThatThrownBy(() -> run(connection, "select 1 / 0")).hasMessageContaining("by zero");
            assertThat(b.queryColumn(locks)).containsExactly("AccessShareLock");
            run(connection, "rollback to s", "release s", "insert into t values (1) -- on_b");
            assertThatThrownBy(() -> run(connection, "release s")).hasMessageContaining("does not exist");
            assertThat(b.queryColumn(locks)).isEmpty();
            run(connection, "commit");
        }
        assertThat(b.queryColumn("table t")).isEmpty();
    }

    @Test
    void aGeneratedIdThatMayBeAnotherMembersIsRefused() throws SQLException {
        try (Connection connection = relay.connect()) {
            run(connection, "create temp table drawn (id serial)", "insert into drawn default values");
            assertThatThrownBy(() -> run(connection, "insert into t values (lastval()) -- on_b"))
                    .hasMessageContaining("asks about one that ran on \"a\"");

            run(connection, "select draw() on_b");
            assertThatThrownBy(() -> run(connection, "select lastval()")).hasMessageContaining("may be that of");
            assertThat(run(connection, "insert into drawn default values", "select lastval()"))
                    .containsExactly("2");
        }
    }

    @Test
    void aTransactionMayReadAnywhereButWriteOnOneMember() throws SQLException {
        try (Connection connection = relay.connect()) {
            run(connection, "begin", "select pg_backend_pid()", "insert into t values (1) -- on_b", "commit");
            assertThatThrownBy(() -> run(connection, "insert into t values (2); insert into t values (2) -- on_b"))
                    .hasMessageContaining("can't write on both");
            run(connection, "begin", "select put(3)", "select put(3) on_b");
            assertThatThrownBy(() -> run(connection, "commit")).hasMessageContaining("can't write on both");
        }
        assertThat(a.queryColumn("table t")).isEmpty();
        assertThat(b.queryColumn("table t")).containsExactly("1");
    }

    @Test
    void copyPassesInBothDirections() throws SQLException, IOException {
        try (Connection connection = relay.connect()) {
            var copy = connection.unwrap(PGConnection.class).getCopyAPI();
            assertThatThrownBy(() -> copy.copyIn("/* on_b */ copy t from stdin", new StringReader("1\nx\n")))
                    .hasMessageContaining("line 2");
            assertThat(copy.copyIn("/* on_b */ copy t from stdin", new StringReader("1\n2\n")))
                    .isEqualTo(2);
            StringWriter out = new StringWriter();
            copy.copyOut("/* on_b */ copy t to stdout", out);
            assertThat(out).hasToString("1\n2\n");
        }
    }

    @Test
    void aCancelReachesTheMember() throws IOException {
        try (Wire wire = Wire.to(relay)) {
            wire.query("select pg_sleep(60) on_b").send();
            Await.until("it sleeps", () -> b.queryLong(activity("count(*)", "wait_event = 'PgSleep'")) == 1);
            wire.cancel(0);
            assertThat(wire.untilReady()).endsWith("E 57014", "Z I");
        }
    }

    @Test
    void aCancelThatStopsTheCopyingOfSettingsSparesTheNextStatement() throws IOException {
        var pool = relay.relay().instances().stream()
                .filter(each -> each.id().equals("b"))
                .findAny()
                .orElseThrow()
                .backend()
                .pool();
        try (Wire wire = Wire.to(relay)) {
            wire.query("select 0 on_b; select set_config('work_mem', '7MB', false)")
                    .untilReady();
            pool.pause().join();
            try {
                wire.query("select 1 on_b")
                        .query("select current_setting('work_mem') on_b")
                        .send();
                Await.until(
                        "the setting waits for a connection",
                        () -> pool.snapshot().waiting() == 1);
                wire.cancel(0);
                assertThat(wire.untilReady()).endsWith("E 57014", "Z I");
            } finally {
                pool.resume();
            }
            assertThat(wire.untilReady()).contains("D 7MB");
        }
    }

    @Test
    void aTransactionThatLosesAMemberCannotCommit() throws SQLException {
        try (Connection connection = relay.connect()) {
            run(connection, "begin", "insert into t values (1)", "select 1 as on_b");
            b.execute(activity("pg_terminate_backend(pid, 5000)", "state = 'idle in transaction'"));
            assertThatThrownBy(() -> run(connection, "commit")).hasMessageContaining("\"b\"");
            assertThat(run(connection, "select 1 as on_b")).containsExactly("1");
        }
        assertThat(a.queryColumn("table t")).isEmpty();
    }

    @Test
    void aPauseWaitsForTransactionsAndHoldsNewOnes() throws IOException {
        Operations operations = new Operations(relay.instance());
        try (Wire inside = Wire.to(relay);
                Wire outside = Wire.to(relay)) {
            inside.query("begin").untilReady();
            var paused = operations.pause(Duration.ofSeconds(30));
            outside.query("select 1").send();
            Await.until("it is held", () -> status().pool().waiting() == 1);
            assertThat(paused).isNotDone();
            assertThat(inside.query("select 2 as on_b; commit").untilReady()).contains("D 2");
            paused.join();
            assertThat(status().servers()).extracting(ServerStatus::id).containsExactly("a", "b");
            operations.resume();
            assertThat(outside.untilReady()).contains("D 1");
        }
    }

    @Test
    void aPauseHoldsAClientOnlyForListenerTimeout() throws SQLException {
        String xml = Routers.xml(Routers.BY_WORD, a, b).replaceFirst("dbase=.router.", "$0 listenertimeout='0.1'");
        try (RunningRelay own = RunningRelay.start(xml);
                Connection client = own.connect()) {
            Operations operations = new Operations(own.instance());
            operations.pause(Duration.ofSeconds(30)).join();
            assertThatThrownBy(() -> run(client, "insert into t values (1)"))
                    .hasMessageContaining("still paused after 100 ms");
            operations.resume();
            assertThat(run(client, "select count(*) from t")).containsExactly("0");
        }
    }

    @Test
    void clientsAreRoutedByUserInfoAndAddressAndAReloadChangesThat() throws SQLException {
        String rules = """
                <router module='userlist' connectionid='b'><user user='other'/></router>
                <router module='clientinfolist' connectionid='b'><clientinfo pattern='^report'/></router>
                <router module='clientiplist' connectionid='b'><client ip='10.*.*.*'/></router>
                <router module='clientiplist' connectionid='%s'><client ip='127.0.0.1-9'/></router>""";
        String where = "select current_database()";
        try (RunningRelay own = RunningRelay.start(Routers.xml(rules.formatted("a"), a, b));
                Connection other = DriverManager.getConnection(
                        RunningRelay.url("postgresql", own.port("postgresql")), "other", RunningRelay.PASSWORD);
                Connection report = own.connect("ApplicationName=reports");
                Connection plain = own.connect()) {
            assertThat(run(other, where)).containsExactly(b.name());
            assertThat(run(report, where)).containsExactly(b.name());
            assertThat(run(plain, where)).containsExactly(a.name());
            own.reload(Routers.xml(rules.formatted("b"), a, b));
            assertThat(run(plain, where)).containsExactly(b.name());
        }
    }

    @Test
    void aReloadAddsAndRemovesMembersUnderAnOpenTransaction() throws SQLException {
        String onlyA = Routers.around("""
                <connections><connection connectionid='a' string='instance=a'/></connections>
                <routers><router module='regex' connectionid='a'><pattern pattern='.*'/></router></routers>""", Routers.member("a", a.dbase(), a.connectString()));
        String where = "select current_database() as on_b";
        try (RunningRelay own = RunningRelay.start(onlyA);
                Connection client = own.connect()) {
            assertThat(run(client, "begin", "insert into t values (1)", where)).containsExactly(a.name());
            own.reload(Routers.xml(Routers.BY_WORD, a, b));
            assertThat(run(client, where)).containsExactly(b.name());
            assertThat(run(client, "insert into t values (2)", "commit", "select count(*) from t"))
                    .containsExactly("2");
            assertThat(own.instance().backend().snapshot().servers()).hasSize(2);

            own.reload(onlyA);
            assertThat(run(client, where)).containsExactly(a.name());
            assertThat(own.instance().backend().snapshot().servers()).hasSize(1);
        }
    }

    @Test
    void aMembersEndQueriesRunAfterTheOpenTransactionIsRolledBack() throws SQLException {
        String xml = Routers.xml(Routers.BY_WORD, a, b)
                .replace(
                        "</connections></instance>",
                        "</connections><session><end><runquery>insert into t values (9)</runquery></end></session></instance>");
        try (RunningRelay own = RunningRelay.start(xml)) {
            try (Connection client = own.connect()) {
                run(client, "select 1", "begin", "insert into t values (1) -- on_b");
            }
            Await.until(
                    "the client has left both members",
                    () -> own.relay().instances().stream()
                            .allMatch(instance -> instance.clients().isEmpty()));
            assertThat(List.of(a, b))
                    .extracting(each -> each.queryLong("select sum(id) from t"))
                    .containsExactly(9L, 9L);
        }
    }

    @Test
    void aRouterMayStandOverARouterAndAMembersFirewallApplies() throws SQLException {
        String filter = "<filters><filter module='string' pattern='secret'/></filters>";
        try (RunningRelay own =
                        RunningRelay.start(Routers.nested(a, b).replaceFirst("<instance id='b'.*>", "$0" + filter));
                Connection connection = own.connect()) {
            assertThat(run(connection, "select set_config('app.x', current_database(), false) on_b", "show app.x"))
                    .containsExactly(b.name());
            assertThat(Jdbc.failure(connection, "select 1 as secret, 2 as on_b").getSQLState())
                    .isEqualTo("42501");
        }
    }

    @Test
    void anOlderFilterAlsoRefusesWhatConcernsOnlyTheSession(@TempDir Path folder) throws SQLException {
        String member = Routers.member("a", a.dbase(), a.connectString())
                .replace(" connections='4'", " socket='" + folder.resolve("a.sock") + "'");
        String routing = """
                <router>
                  <filter><query pattern='^set role '/><query pattern='^delete '/></filter>
                  <route socket='%s'><query pattern='.*'/></route>
                </router>""".formatted(folder.resolve("a.sock"));
        try (RunningRelay own = RunningRelay.start(Routers.around(routing, member));
                Connection connection = own.connect()) {
            assertThat(run(connection, "select current_database()")).containsExactly(a.name());
            for (String sql : List.of("SET  ROLE " + ROLE, "/* c */ delete\nfrom t")) {
                assertThatThrownBy(() -> run(connection, sql)).hasMessageContaining("forbid");
            }
        }
    }

    private static String reported(Connection connection, String name) throws SQLException {
        return String.valueOf(connection.unwrap(PGConnection.class).getParameterStatus(name));
    }

    private static InstanceStatus status() {
        return relay.instance().monitor().status(0, 0);
    }

    private static String activity(String what, String condition) {
        return "select %s from pg_stat_activity where datname = current_database() and %s".formatted(what, condition);
    }

    private static List<String> all(Wire wire) throws IOException {
        List<String> replies =
                new ArrayList<>(wire.query("rollback").query("select 'the end'").until("D the end"));
        // When a parameter is reported, among the replies to pipelined queries, is the relay's own matter.
        replies.removeIf(reply -> reply.startsWith("S "));
        return replies;
    }
}
