package sqlrelay.daemons.backend.mysql.neutral;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.session.TestSession.failureOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Request.Direction;
import sqlrelay.daemons.session.Request.Parameter;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.SessionContract;
import sqlrelay.daemons.session.TestSession;
import sqlrelay.daemons.session.TestSession.Answer;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

class MariaDbSessionTest extends SessionContract {
    /** Without the FROM, the answer is the client's id in the relay. */
    private static final String THREAD_ID = "select connection_id() from dual";

    @Override
    protected TestDatabase createDatabase() {
        return MariaDbServer.shared().createDatabase();
    }

    @Override
    protected String serialKey() {
        return "integer auto_increment primary key";
    }

    @Override
    protected String timestampType() {
        return "datetime(3)";
    }

    @Override
    protected void leaveState(TestSession session) {
        session.run("select @mine := 1");
        session.run("create temporary table mine (n int)");
    }

    @Override
    protected boolean showsState(TestSession session) {
        return session.text("select @mine") != null;
    }

    @Test
    void aTriggerTooNewForTheCatalogStillPins() {
        a.run("create table watched (n int)");
        a.run("insert into watched values (1)");
        database.execute("create trigger fresh before insert on watched for each row set @mine = 1");
        a.run("insert into watched values (2)");
        a.close();

        assertThat(showsState(b)).isFalse();
    }

    @Test
    void lastInsertIdInSqlIsTheClientsOwn() {
        a.run("insert into serials (n) values (91), (91)");
        assertThat(b.text("select last_insert_id()")).isEqualTo("0");
        b.run("insert into serials (n) values (92)");
        a.run("insert into serials (id, n) values (9000, 93)");

        assertThat(a.text("select last_insert_id() + ?", number(0)))
                .isEqualTo(database.queryText("select min(id) from serials where n = 91"));
    }

    @Test
    void warningsAndCountsDescribeTheClientsOwnStatement() {
        Answer warned = a.run("select sql_calc_found_rows cast('1x' as signed) from digits limit 1");
        assertThat(b.run("show warnings").rows).isEmpty();
        b.run("insert into items (id) values (1), (2)");

        assertThat(warned.notices).isNotEmpty();
        Answer counts = a.run("select FOUND_ROWS( ), row_count(), @@warning_count > 0");
        assertThat(counts.row(0)).containsExactly("10", "-1", "1");
        assertThat(counts.columns.get(0))
                .extracting(Column::name)
                .containsExactly("FOUND_ROWS( )", "row_count()", "@@warning_count > 0");
        assertThat(a.run("show warnings limit 1").row(0))
                .containsExactly("Warning", "1292", "Truncated incorrect INTEGER value: '1x'");
        assertThat(b.text("select row_count()")).isEqualTo("2");
        b.failure("select * from missing");
        assertThat(b.text("show count(*) errors")).isEqualTo("1");
    }

    @Test
    void aCallGivesItsResultsAndThenItsOutputs() {
        a.run("create procedure both_ways(in n int, inout s varchar(9), out m int)"
                + " begin select n; select n + 1, s; set s = concat(s, '!'), m = 2 * n; end");
        List<Parameter> parameters = List.of(
                new Parameter(Direction.IN, number(4)),
                new Parameter(Direction.IN_OUT, text("hi")),
                new Parameter(Direction.OUT, Value.of(ValueType.BIGINT, null)));

        Answer answer = a.run(new Request("call both_ways(?, ?, ?)", parameters, false));
        assertThat(answer.columns).hasSize(2);
        assertThat(answer.column(0)).containsExactly("4", "5");
        assertThat(answer.completion().outputs()).containsExactly(text("hi!"), number(8));
    }

    @Test
    void aTimeWithAZoneIsBoundAsTheSameMoment() {
        assertThat(a.text(
                        "select unix_timestamp(?)", Value.of(ValueType.TIMESTAMP_WITH_ZONE, "1970-01-02 03:00:00+03")))
                .matches("86400(\\.0+)?");
    }

    @Test
    void aCallInJdbcsFormGivesOnlyItsOutput() {
        List<Parameter> parameters = List.of(
                new Parameter(Direction.OUT, Value.of(ValueType.BIGINT, null)),
                new Parameter(Direction.IN, number(-4)));
        Answer answer = a.run(new Request("{? = call abs(?)}", parameters, false));

        assertThat(answer.columns).isEmpty();
        assertThat(answer.completion().outputs()).containsExactly(number(4));
    }

    @Test
    void columnsAreMysqlsOwn() {
        a.run("create table kinds (i int unsigned zerofill auto_increment primary key, t tinyint(1) unique,"
                + " e enum('a'), v varbinary(5), x text, y year, m decimal(5, 2), key (m))");

        List<Column> columns = a.run("select * from kinds").columns.get(0);
        assertThat(columns)
                .extracting(Column::typeName)
                .containsExactly("INT", "TINYINT", "ENUM", "VARBINARY", "TEXT", "YEAR", "DECIMAL");
        assertThat(columns).extracting(Column::length).containsExactly(4L, 1L, 1L, 5L, 65_535L, 1L, 5L);
        assertThat(columns.get(0).flags())
                .containsExactlyInAnyOrder(
                        Column.Flag.PRIMARY_KEY,
                        Column.Flag.UNSIGNED,
                        Column.Flag.ZERO_FILLED,
                        Column.Flag.AUTO_INCREMENT);
        assertThat(columns.get(1).flags()).contains(Column.Flag.UNIQUE);
        assertThat(columns.get(6).flags()).contains(Column.Flag.PART_OF_KEY);
    }

    /** The first query's rows are the server's own text, and the second's arrive in binary. */
    @Test
    void preparedStatementsGiveTheServersOwnText() {
        a.run(
                "create table samples (id int, d double, f float, p double(20, 3), u bigint unsigned, s smallint(6) zerofill,"
                        + " t time(2), w datetime(6), z date, y year, o timestamp null, x longtext)");
        Random random = new Random(7);
        String rows = IntStream.range(0, 600)
                .mapToObj(id -> {
                    double number = (id % 3 == 0 ? random.nextInt(2000) - 1000 : random.nextGaussian())
                            * Math.pow(10, random.nextInt(50) - 25);
                    return "(%d, %s, %s, %s, %s, %d, sec_to_time(%s), from_unixtime(%s), %s, %d, from_unixtime(%d), %s)"
                            .formatted(
                                    id,
                                    number,
                                    number,
                                    random.nextGaussian() * 1e6,
                                    Long.toUnsignedString(random.nextLong()),
                                    random.nextInt(65_536),
                                    random.nextInt(2_000_000) / 4.0 - 250_000,
                                    random.nextInt(1 << 30) / 8.0,
                                    id % 2 == 0 ? "'0000-00-00'" : "'0099-01-31'",
                                    id % 2 * 2024,
                                    86_400 * (id + 1),
                                    id > 3 ? "null" : "repeat('x', " + id * id * id * 3000 + " + 251)");
                })
                .collect(Collectors.joining(", "));
        a.run("insert into samples values " + rows);

        Answer asText = a.run("select * from samples order by id");
        Answer asBinary = a.run("select * from samples where id >= ? order by id", number(0));
        IntStream.range(0, 600).forEach(index -> assertThat(asBinary.row(index)).isEqualTo(asText.row(index)));
    }

    @Test
    void aKilledStatementIsReportedAndNotRunAgain() {
        a.run("create table once (n int) engine = myisam");
        String id = a.text(THREAD_ID);
        Answer write = a.start("insert into once select n from digits where n = 0 or sleep(30)");
        Await.until(
                "it sleeps",
                () -> "User sleep"
                        .equals(database.queryText(
                                "select state from information_schema.processlist where id = " + id)));
        database.execute("kill " + id);

        assertThat(failureOf(write::await).kind()).isEqualTo(ErrorKind.CONNECTION_LOST);
        assertThat(a.failure("select 1").kind()).isEqualTo(ErrorKind.CONNECTION_LOST);
        assertThat(Integer.parseInt(b.text("select count(*) from once"))).isLessThanOrEqualTo(1);
    }

    @Test
    void aConnectionThatDiedWhileIdleIsReplacedUnseen() {
        String id = a.text(THREAD_ID);
        Await.until(
                "it has rested",
                () -> database.queryLong("select time_ms > 300 from information_schema.processlist where id = " + id)
                        == 1);
        database.execute("kill " + id);

        assertThat(a.text(THREAD_ID)).isNotEqualTo(id);
    }

    @Test
    void aFailedLoadThatCannotBeUndoneIsNotTriedAgain() {
        a.run("create table kept (n int unique, m int) engine = myisam");
        BulkLoad load = a.call(session -> session.load("kept", List.of("n", "m")));
        List<Row> rows = List.of(ArrayRow.ofTexts(null, "1"), ArrayRow.ofTexts("1", "2"), ArrayRow.ofTexts("1", "3"));

        assertThat(failureOf(() -> a.call(session -> load.add(rows))).position())
                .isZero();
        assertThat(database.queryColumn("select m from kept")).containsExactly("1", "2");
    }

    @Test
    void batchesAndLoadsKeepWithinTheServersPacketLimit() throws SQLException {
        database.execute("create table wide (n int, v text)");
        String limit = database.queryText("select @@global.max_allowed_packet");
        database.execute("set global max_allowed_packet = 16384");
        try (RunningRelay small =
                        RunningRelay.inFrontOf(database).listener("sqlrclient").start();
                Connection connection = DriverManager.getConnection(
                        "jdbc:sqlrelay://127.0.0.1:" + small.port("sqlrclient"),
                        RunningRelay.USER,
                        RunningRelay.PASSWORD);
                PreparedStatement insert = connection.prepareStatement("insert into wide values (?, ?)");
                TestSession loader = new TestSession(small)) {
            connection.setAutoCommit(false);
            List<Row> rows = new ArrayList<>();
            for (int n = 0; n < 500; n++) {
                String value = "x".repeat(n < 400 ? 100 : 4000);
                rows.add(ArrayRow.ofTexts("" + n, value));
                insert.setInt(1, n);
                insert.setString(2, value);
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).containsOnly(1);
            connection.commit();
            BulkLoad load = loader.call(session -> session.load("wide", List.of("n", "v")));
            loader.call(session -> load.add(rows));
            loader.call(session -> load.finish());
        } finally {
            database.execute("set global max_allowed_packet = " + limit);
        }
        assertThat(database.queryLong("select sum(length(v)) from wide")).isEqualTo(2 * 440_000);
    }

    @Test
    void aUnixSocketReachesTheServer() {
        String connectString = "socket=%s;user=%s;password=%s"
                .formatted(MariaDbServer.shared().socket(), MariaDbServer.USER, MariaDbServer.PASSWORD);
        try (RunningRelay local = RunningRelay.of("mysql")
                        .server(connectString, 1)
                        .set("waitfordowndatabase", "no")
                        .start();
                TestSession session = new TestSession(local)) {
            assertThat(session.text("select user()")).isEqualTo("tester@localhost");
        }
    }

    @Test
    void loadDataLocalCannotReadTheRelaysFiles(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("private"), "1\n");

        a.failure("load data local infile '" + file + "' into table items (id)");
        assertThat(database.queryLong("select count(*) from items")).isZero();
    }

    @Test
    void aWrongDatabaseLoginIsRefusedAtOnce() {
        try (TestSession stranger = new TestSession(relay, new Credentials(MariaDbServer.USER, "wrong-secret"))) {
            RelayError error = stranger.failure("select 1");
            assertThat(error.kind()).isEqualTo(ErrorKind.LOGIN_REFUSED);
            assertThat(error.fullText()).doesNotContain("secret");
        }
    }
}
