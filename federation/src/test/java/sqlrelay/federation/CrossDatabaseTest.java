package sqlrelay.federation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.federation.Federation.answer;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.Metrics;
import sqlrelay.testkit.TestDatabase;

/** What a router over sources does besides giving the right rows. */
class CrossDatabaseTest {
    private static final Path SPILL = newFolder();

    private static Federation federation;
    private static Connection relay;

    @BeforeAll
    static void start() throws SQLException {
        federation = new Federation(
                "enginememory='48' spilldirectory='" + SPILL + "'", Map.of("h2", EmbeddedDatabases.h2()));
        federation
                .sources
                .get("pg")
                .execute(
                        "create table staff (eid int primary key, name text, hired timestamptz)",
                        "insert into staff select n, 'seller ' || n, '2024-01-01 23:30+00' from generate_series(1, 50) n",
                        "create table copied (id int primary key, amount numeric(6,1), note varchar(5) default 'new')");
        federation
                .sources
                .get("my")
                .execute(
                        "create table Orders (Id int primary key, SellerId int, Amount decimal(10,2), key (SellerId))",
                        "insert into Orders select seq, seq % 50 + 1, seq / 4 from seq_1_to_1000",
                        "create table names (id int, name varchar(20), flag boolean, data blob)",
                        "create view endless as select cast(seq as signed) as id, md5(seq) as filler from seq_1_to_1000000000",
                        "create view slow as select sleep(60) as id",
                        "create table legacy (id int unsigned, name varchar(9) charset latin1, size enum('s', 'L'), day date, f float)",
                        "set sql_mode = ''",
                        "insert into legacy values (4000000000, 'é', 'L', '0000-00-00', 1.2345678), (1, 'É', 's', '2024-01-01', 0)");
        federation
                .sources
                .get("lite")
                .execute(
                        "create table notes (id integer, body text)",
                        "insert into notes values (1, 'one'), (2, 'two')");
        federation
                .sources
                .get("h2")
                .execute(
                        "create table rates (id int primary key, rate decimal(5,2), label varchar(9))",
                        "insert into rates values (1, 0.5, 'low'), (2, 1.25, 'high'), (3, 2, 'low')");
        relay = federation.connect("app");
    }

    @AfterAll
    static void stop() throws Exception {
        relay.close();
        federation.close();
        Files.delete(SPILL);
    }

    @Test
    void groupingRunsWhereTheRowsAre() {
        for (String sql : List.of(
                "select e.name, o.subtotal from pg.staff e, (select SellerId, sum(Amount) subtotal from my.Orders group by SellerId) o where o.Sellerid = e.EId",
                "select e.name, sum(o.amount) from pg.staff e join my.orders o on o.sellerid = e.eid group by e.name")) {
            assertThat(answer(relay, sql)).hasSize(51).contains("seller 1|2625.00");
            assertThat(answer(relay, "explain analyze " + sql))
                    .anyMatch(line -> line.matches("Fetch . on my \\(actual rows=50 time=.* ms\\): .*SUM.*GROUP BY.*"));
        }
    }

    @Test
    void aSmallSidesKeysGoToTheLargeSide() {
        String sql = "select o.id from pg.staff e join my.orders o on o.sellerid = e.eid where e.name = ?";
        assertThat(answer(relay, "explain " + sql, "seller 7"))
                .anyMatch(line -> line.contains("on my: ") && line.contains("<keys from fetch 1"));
        assertThat(answer(relay, "explain (analyze) " + sql, "seller 7"))
                .anyMatch(line -> line.contains("on my (actual rows=20 ") && line.contains("IN (7)"));
        assertThat(answer(relay, "explain analyze " + sql, "nobody"))
                .anyMatch(line -> line.contains("on my (actual rows=0 "));
    }

    @Test
    void tablesOfOneSourceAreJoinedThere() {
        assertThat(
                        answer(
                                relay,
                                "explain select n.body from my.orders a, lite.notes n, my.orders b where a.id = b.sellerid and n.id = a.id"))
                .filteredOn(line -> line.contains(" on my"))
                .singleElement()
                .asString()
                .contains("JOIN");
    }

    @Test
    void partsOfAQueryOnOneSourceAreOneStatement() {
        String sql =
                "select id, name, size, f, (select max(amount) from my.orders where md5(id::text) > '') from my.legacy order by id";
        assertThat(answer(relay, "explain " + sql)).contains("The fetches on my are sent as one UNION ALL");
        assertThat(answer(relay, sql)).endsWith("1|É|s|0|250.00", "4000000000|é|L|1.2345678|250.00");
    }

    @Test
    void keysThatHaveChangedByTheTimeOfThatStatementAreNotReliedOn() {
        federation
                .sources
                .get("pg")
                .execute("create sequence drift", "create view drifting as select nextval('drift')::int as id");
        String sql = "select d.id - o.id, (select count(*) from pg.staff where eid > o.id - d.id)"
                + " from (select id from pg.drifting limit 1) d join my.orders o on o.id = d.id";
        assertThat(answer(relay, "explain " + sql))
                .contains("The fetches on pg are sent as one UNION ALL")
                .anyMatch(line -> line.contains("on my: ") && line.contains("<keys from"));
        assertThat(answer(relay, sql)).hasSize(2).endsWith("0|50");
    }

    @Test
    void anyOtherDatabaseCanBeASource() {
        assertThat(answer(
                        relay,
                        "select label, sum(rate), count(*) from h2.rates r join lite.notes n using (id) where rate > ? group by 1 order by 1",
                        new BigDecimal("0.25")))
                .containsExactly("label:varchar|sum:numeric|count:int8", "high|1.25|1", "low|0.50|1");
        assertThat(answer(relay, "explain select sum(id) from h2.rates where rate > 1 and id in (2, 3)"))
                .anyMatch(line -> line.matches(".*on h2: .*SUM.*WHERE.*"));
    }

    @Test
    void mysqlsOwnTypesAreReadExactlyOrRefused() {
        assertThat(answer(relay, "select id, name, size, f from my.legacy where name = 'é' and size > 'A'"))
                .containsExactly("id:int8|name:varchar|size:varchar|f:float4", "4000000000|é|L|1.2345678");
        assertThat(answer(relay, "select day from my.legacy").get(0))
                .startsWith("error 22007")
                .contains("0000-00-00");
    }

    @Test
    void aLoginHasOnlyItsOwnSources() throws SQLException {
        String sql = "select count(*) from pg.staff e join lite.notes n on n.id = e.eid";
        assertThat(answer(relay, sql)).endsWith("2");
        try (Connection guest = federation.connect("guest")) {
            for (String forbidden : List.of(sql, "explain " + sql, "insert into pg.copied select 1")) {
                assertThat(answer(guest, forbidden).get(0))
                        .startsWith("error 42501")
                        .contains("source pg");
            }
            assertThat(answer(guest, "select relname from pg_class").get(0)).startsWith("error 42P01");
            assertThat(column(guest.createStatement().executeQuery("select 1 + 1"), 1))
                    .containsExactly("2");
            assertThat(column(guest.createStatement().executeQuery("select upper(body) from lite.notes order by 1"), 1))
                    .containsExactly("ONE", "TWO");
            assertThatThrownBy(() -> guest.createStatement().executeQuery("select md5(body) from lite.notes"))
                    .hasMessageContaining("PostgreSQL source");
        }
    }

    @Test
    void insertMovesRowsAllOrNothing() throws SQLException {
        assertThat(answer(relay, "insert into pg.copied select id, amount from my.orders where id <= ?", 3))
                .containsExactly("changed 3");
        assertThat(answer(relay, "insert into pg.copied (id) select 1004 - id from my.orders union all select 1")
                        .get(0))
                .startsWith("error 23505");
        assertThat(answer(relay, "insert into pg.copied (id, note) select 9, name from pg.staff limit 1")
                        .get(0))
                .startsWith("error 22001");
        assertThat(federation.sources.get("pg").queryColumn("select amount || note from copied order by id"))
                .containsExactly("0.3new", "0.5new", "0.8new");

        relay.setAutoCommit(false);
        try {
            assertThat(
                            answer(
                                    relay,
                                    "insert into my.names select eid, initcap(name), eid = 1, '\\x00ff' from pg.staff where eid < 3"))
                    .containsExactly("changed 2");
            assertThat(answer(relay, "select name, flag, data from my.names order by id"))
                    .endsWith("Seller 1|1|\\x00ff", "Seller 2|0|\\x00ff");
            assertThat(answer(relay, "insert into lite.notes select 3, 'three'").get(0))
                    .contains("second source");
            relay.rollback();
        } finally {
            relay.setAutoCommit(true);
        }
        assertThat(federation.sources.get("my").queryLong("select count(*) from names"))
                .isZero();
        assertThat(answer(relay, "delete from my.names").get(0))
                .startsWith("error 0A000")
                .contains("source's own instance");
    }

    @Test
    void aKeptPlanNoticesChangesMadeBehindTheRelay() {
        TestDatabase mariadb = federation.sources.get("my");
        mariadb.execute("create table changing (a int)", "insert into changing values (7)");
        String sql = "select *, a / 2 from my.changing";
        assertThat(answer(relay, sql)).endsWith("7|3");
        long planned = federation.relay.instance().backend().planner().planned();
        assertThat(answer(relay, sql)).endsWith("7|3");
        assertThat(federation.relay.instance().backend().planner().planned()).isEqualTo(planned);
        mariadb.execute("alter table changing modify a decimal(3,1), add b int");
        assertThat(answer(relay, sql)).endsWith("7.0|null|3.5000000000000000");
    }

    @Test
    void cancelStopsEveryPartAndRemovesTheSpillFiles() throws Exception {
        try (Connection client = federation.connect("app");
                Statement statement = client.createStatement()) {
            Future<String> state = meanwhile(
                    () -> stateOf(
                            statement,
                            "select count(*) from my.endless e full join (select eid from pg.staff where pg_sleep(60) is null) s on e.id = s.eid where e.filler > s.eid::text or s.eid is null"));
            Await.until("the engine spills", () -> spillFiles() > 0 || state.isDone());
            statement.cancel();
            assertThat(state.get()).isEqualTo("57014");
            assertThat(spillFiles()).isZero();
            assertThat(
                            federation
                                    .sources
                                    .get("pg")
                                    .queryLong(
                                            "select count(*) from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()"))
                    .isZero();
            Await.until(
                    "MariaDB stops",
                    () -> federation
                                    .sources
                                    .get("my")
                                    .queryLong(
                                            "select count(*) from information_schema.processlist where info like 'SELECT t%endless%'")
                            == 0);
            assertThat(answer(client, "select count(*) from my.orders")).endsWith("1000");
        }
    }

    @Test
    void cancelStopsTheEngineToo() throws Exception {
        try (Connection client = federation.connect("app");
                Statement statement = client.createStatement()) {
            statement.setQueryTimeout(1);
            assertThat(
                            stateOf(
                                    statement,
                                    "select count(*) from my.orders a, my.orders b, my.orders c, my.orders d, lite.notes n where a.id + b.id + c.id + d.id + n.id = 77"))
                    .isEqualTo("57014");
        }
    }

    @Test
    void rowsStreamAndALeavingClientStopsItsQuery() throws Exception {
        try (Connection client = federation.connect("app")) {
            client.setAutoCommit(false);
            Statement statement = client.createStatement();
            statement.setFetchSize(10);
            assertThat(statement.executeQuery("select id from my.endless").next())
                    .isTrue();
        }
        Await.until(
                "the query ends",
                () -> federation.relay.instance().backend().planner().running() == 0);
    }

    @Test
    void aFailingSourceFailsTheQuery() {
        assertThat(answer(relay, "select * from my.slow s, (select 1 / (eid - 50) x from pg.staff) e where x < 5")
                        .get(0))
                .startsWith("error 22012");
    }

    @Test
    void orderByNullSortsByNothing() {
        String sql = "select e.name from pg.staff e join lite.notes n on n.id = e.eid ";
        assertThat(answer(relay, sql + "where n.id = 2 group by e.name order by null"))
                .endsWith("seller 2");
        assertThat(answer(relay, sql + "order by null, n.id desc")).endsWith("seller 2", "seller 1");
    }

    @Test
    void everyKindOfClientCanQueryAndList() throws SQLException {
        String sql = "select e.name, n.body from pg.staff e join lite.notes n on n.id = e.eid where e.eid = ?";
        Map<String, String> prepared = Map.of("postgresql", "prepareThreshold=-1", "mysql", "useServerPrepStmts=true");
        for (String protocol : List.of("postgresql", "mysql", "sqlrclient")) {
            try (Connection client = federation.relay.connectBy(
                    protocol, Stream.ofNullable(prepared.get(protocol)).toArray(String[]::new))) {
                assertThat(answer(client, protocol.equals("mysql") ? sql.replace("e.name", "`e`.`name`") : sql, 2))
                        .as(protocol)
                        .endsWith("seller 2|two");
                assertThat(client.isValid(5)).isTrue();
                if (protocol.equals("sqlrclient")) {
                    assertThat(column(client.getMetaData().getSchemas(), 1)).containsExactly("h2", "lite", "my", "pg");
                    assertThat(column(client.getMetaData().getTables(null, null, "%", null), 3))
                            .contains("rates", "notes", "orders", "staff");
                    assertThat(column(client.getMetaData().getColumns(null, "my", "orders", "%"), 4))
                            .containsExactly("id", "sellerid", "amount");
                    assertThat(client.getCatalog()).isEqualTo("relay");
                    assertThat(column(client.getMetaData().getCatalogs(), 1)).containsExactly("relay");
                    assertThat(column(client.getMetaData().getTables("relay", "lite", "%", new String[] {"TABLE"}), 3))
                            .containsExactly("notes");
                } else if (protocol.equals("mysql")) {
                    assertThat(answer(client, "show tables"))
                            .contains("h2.rates", "lite.notes", "my.orders", "pg.staff");
                    assertThat(answer(client, "show full tables from lite"))
                            .hasSize(2)
                            .endsWith("notes|BASE TABLE");
                    assertThat(answer(client, "describe my.orders"))
                            .contains("id|int|NO|PRI|null|")
                            .isEqualTo(answer(client, "show columns from orders from my"));
                    assertThat(answer(client, "describe orders").get(0)).startsWith("error 42S02");
                    assertThat(answer(client, "show tables in nowhere").get(0)).contains("Unknown database 'nowhere'");
                }
            }
        }
    }

    @Test
    void onlyTheRouterHasThePlannersMetrics() {
        assertThat(Metrics.at(federation.relay.port("metrics")))
                .contains("sqlrelay_ready{id=\"pg\"}", "sqlrelay_planner_running{id=\"relay\"}")
                .doesNotContain("sqlrelay_planner_running{id=\"pg\"}", "sqlrelay_shards");
    }

    @Test
    void aDriverThatAsksForBinaryValuesGetsThem() {
        String script = """
                import asyncio, asyncpg
                async def main():
                    client = await asyncpg.connect()
                    print(*await client.fetchrow(
                        "select hired - '2024-01-03 01:00:00.5+00', jsonb_build_object('a', n.body), e.eid / 3.0"
                        " from pg.staff e join lite.notes n on n.id = e.eid where n.id = $1", 1), sep="|")
                asyncio.run(main())""";

        assertThat(Command.of("/usr/bin/python3", "-c", script)
                        .env(federation.relay.environment())
                        .output())
                .contains("-2 days, 22:29:59.500000|{\"a\": \"one\"}|0.33333333333333333333");
    }

    @Test
    void timesAreInTheClientsZone() throws SQLException {
        try (Connection client = federation.connect("app")) {
            answer(client, "set time zone 'Asia/Tokyo'");
            assertThat(
                            answer(
                                    client,
                                    "select hired, hired::date from pg.staff e join lite.notes n on n.id = e.eid where n.id = 1"))
                    .endsWith("2024-01-02 08:30:00+09|2024-01-02");
        }

        String day = "select hired::date from pg.staff e join lite.notes n on n.id = e.eid where n.id = 1";
        assertThat(Command.of("env", "PGTZ=Asia/Tokyo", "psql", "-XAtc", day)
                        .env(federation.relay.environment())
                        .output())
                .as("a zone that is given at login")
                .contains("2024-01-02");
    }

    @Test
    void absurdQueriesAreRefused() {
        String doubling = IntStream.range(0, 60)
                .mapToObj(at -> ", t%d as (select * from t%d union all select * from t%2$d)".formatted(at + 1, at))
                .collect(Collectors.joining());
        for (String sql : List.of(
                "select " + "(".repeat(50_000) + "id" + ")".repeat(50_000) + " from my.orders",
                "select id" + " + 1".repeat(5000) + " from my.orders",
                "select " + "nullif(".repeat(60) + "id" + ", 1)".repeat(60) + " from my.orders",
                "with t0 as (select id from my.orders)" + doubling + " select * from t60")) {
            assertThat(answer(relay, sql).get(0)).startsWith("error 54001");
        }
    }

    private static String stateOf(Statement statement, String sql) {
        try {
            statement.executeQuery(sql).close();
            return "no error";
        } catch (SQLException failure) {
            return failure.getSQLState();
        }
    }

    private static List<String> column(ResultSet rows, int column) throws SQLException {
        List<String> values = new ArrayList<>();
        while (rows.next()) {
            values.add(rows.getString(column));
        }
        return values;
    }

    private static long spillFiles() throws IOException {
        try (Stream<Path> files = Files.walk(SPILL)) {
            return files.filter(Files::isRegularFile).count();
        }
    }

    private static Path newFolder() {
        try {
            return Files.createTempDirectory("sqlrelay-test-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
