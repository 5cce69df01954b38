package sqlrelay.daemons;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** A driver's batch travels as one, and does just what its statements would do one at a time. */
class BatchesTest {
    private static final int ROWS = 60;
    private static final int BAD_ROW = 37;
    private static final String INSERT = "insert into entry (code, name) values (?, ?)";
    private static final Map<String, TestDatabase> DATABASES = new HashMap<>();
    private static final Map<String, RunningRelay> RELAYS = new HashMap<>();

    @BeforeAll
    static void start() {
        serve("postgresql", PostgresServer.shared().createDatabase(), "serial primary key");
        serve("mysql", MariaDbServer.shared().createDatabase(), "integer auto_increment primary key");
        serve("sqlite", EmbeddedDatabases.sqlite(), "integer primary key");
    }

    private static void serve(String name, TestDatabase database, String key) {
        database.execute(
                "create table entry (id " + key + ", code integer unique, name varchar(20))",
                "create table tally (id integer primary key, total integer)");
        if (name.equals("postgresql")) {
            database.execute(
                    "create function announce() returns trigger language plpgsql as"
                            + " $$ begin raise warning 'row %', new.id; return new; end $$",
                    "create trigger announce before update on tally for each row execute function announce()");
        }
        DATABASES.put(name, database);
        RELAYS.put(
                name,
                RunningRelay.inFrontOf(database)
                        .listener("postgresql")
                        .listener("mysql")
                        .listener("sqlrclient")
                        .start());
    }

    @AfterAll
    static void stop() {
        RELAYS.values().forEach(RunningRelay::close);
    }

    static Stream<Arguments> paths() {
        return Stream.of("postgresql", "mysql", "sqlite")
                .flatMap(database -> Stream.of("sqlrclient", "postgresql", "mysql", "mysql-prepared")
                        .map(driver -> Arguments.of(database, driver)));
    }

    @ParameterizedTest
    @MethodSource("paths")
    void storesEveryRowOnceAndInOrder(String database, String driver) throws Exception {
        int rows = 1100;
        try (Connection connection = begin(database, driver);
                PreparedStatement insert = connection.prepareStatement(INSERT)) {
            for (int row = 0; row < rows; row++) {
                bind(insert, row, row);
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).hasSize(rows).containsOnly(1);
            connection.commit();
        }
        assertThat(stored(database))
                .isEqualTo(IntStream.range(0, rows)
                        .mapToObj(row -> row + (row % 7 == 0 ? "-" : "it's " + row))
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("paths")
    void givesEachStatementItsOwnCount(String database, String driver) throws Exception {
        try (Connection connection = begin(database, driver);
                PreparedStatement update =
                        connection.prepareStatement("update tally set total = total + 1 where id < ?")) {
            for (int row = 0; row < ROWS; row++) {
                update.setInt(1, row % 5);
                update.addBatch();
            }
            assertThat(update.executeBatch())
                    .isEqualTo(IntStream.range(0, ROWS).map(row -> row % 5).toArray());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "postgresql,sqlrclient",
        "postgresql,mysql",
        "mysql,sqlrclient",
        "mysql,mysql",
        "mysql,mysql-prepared",
        "sqlite,sqlrclient",
        "sqlite,mysql"
    })
    void givesEachInsertItsOwnKey(String database, String driver) throws Exception {
        List<String> keys;
        try (Connection connection = begin(database, driver);
                PreparedStatement insert = connection.prepareStatement(INSERT, Statement.RETURN_GENERATED_KEYS)) {
            for (int row = 0; row < ROWS; row++) {
                bind(insert, row, row);
                insert.addBatch();
            }
            insert.executeBatch();
            keys = column(insert.getGeneratedKeys());
            connection.commit();
        }
        assertThat(keys).hasSize(ROWS).isEqualTo(database(database).queryColumn("select id from entry order by code"));
    }

    @ParameterizedTest
    @MethodSource("paths")
    void failsInTheMiddleAsItWouldOneAtATime(String database, String driver) throws Exception {
        List<Object> batched = failInTheMiddle(database, driver, true);

        assertThat(batched).isEqualTo(failInTheMiddle(database, driver, false));
    }

    private static List<Object> failInTheMiddle(String database, String driver, boolean isBatch) throws Exception {
        List<Object> seen = new ArrayList<>();
        try (Connection connection = begin(database, driver);
                PreparedStatement insert = connection.prepareStatement(INSERT);
                Statement statement = connection.createStatement()) {
            SQLException failure = null;
            // MariaDB's driver has sent the whole batch before it reads an answer, and each statement stands alone.
            for (int row = 0; row < ROWS && (failure == null || driver.startsWith("mysql")); row++) {
                bind(insert, row == BAD_ROW ? 1 : row, row);
                try {
                    if (!isBatch) {
                        insert.executeUpdate();
                    } else {
                        insert.addBatch();
                    }
                    if (isBatch && row == ROWS - 1) {
                        insert.executeBatch();
                    }
                } catch (SQLException e) {
                    failure = failure == null ? e : failure;
                }
            }
            assertThat((Throwable) failure).isNotNull();
            // The other drivers call every entry failed.
            if (failure instanceof BatchUpdateException batch
                    && List.of("sqlrclient", "mysql").contains(driver)) {
                assertThat(Arrays.stream(batch.getUpdateCounts()).takeWhile(count -> count == 1))
                        .hasSize(BAD_ROW);
            }
            seen.add(failure.getSQLState());
            try {
                seen.add(column(statement.executeQuery("select count(*) from entry")));
            } catch (SQLException aborted) {
                seen.add(aborted.getSQLState());
            }
            try {
                connection.commit();
            } catch (SQLException refused) {
                seen.add(refused.getSQLState());
            }
        }
        seen.add(stored(database));
        return seen;
    }

    @ParameterizedTest
    @CsvSource({
        "postgresql,sqlrclient",
        "postgresql,mysql",
        "mysql,sqlrclient",
        "mysql,postgresql",
        "mysql,mysql",
        "mysql,mysql-prepared"
    })
    void cancelEndsTheStatementThatIsRunning(String database, String driver) throws Exception {
        try (Connection connection = begin(database, driver);
                Connection blocker = database(database).connect();
                PreparedStatement insert = connection.prepareStatement(INSERT);
                Statement statement = connection.createStatement()) {
            blocker.setAutoCommit(false);
            blocker.createStatement().execute("insert into entry (code) values (" + BAD_ROW + ")");
            for (int row = 0; row < ROWS; row++) {
                bind(insert, row, row);
                insert.addBatch();
            }
            CompletableFuture<SQLException> failure = new CompletableFuture<>();
            new Thread(() -> {
                        try {
                            failure.completeExceptionally(new AssertionError(Arrays.toString(insert.executeBatch())));
                        } catch (SQLException e) {
                            failure.complete(e);
                        }
                    })
                    .start();
            String waiting = database.equals("mysql")
                    ? "select count(*) from information_schema.processlist where db = database() and info like 'insert%' and time_ms > 300"
                    : "select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
            Await.until("the batch waits", () -> database(database).queryLong(waiting) == 1);
            insert.cancel();

            assertThat(failure.get().getSQLState()).isIn("57014", "70100");
            if (database.equals("mysql") && !driver.equals("postgresql")) {
                assertThat(column(statement.executeQuery("select count(*) from entry")))
                        .containsExactly(Integer.toString(driver.equals("sqlrclient") ? BAD_ROW : ROWS - 1));
            }
            connection.rollback();
            assertThat(column(statement.executeQuery("select count(*) from entry")))
                    .containsExactly("0");
        }
    }

    @Test
    void aRepeatedInsertOnSqliteSeesAnotherConnectionsSchemaChange() throws Exception {
        TestDatabase sqlite = database("sqlite");
        sqlite.execute("create table moving (code integer)");
        try (Connection connection = begin("sqlite", "sqlrclient");
                PreparedStatement insert = connection.prepareStatement("insert into moving (code) values (?)")) {
            connection.setAutoCommit(true);
            insert.setInt(1, 1);
            insert.executeUpdate();
            sqlite.execute("drop table moving", "create table moving (added integer default 5, code integer)");
            insert.executeUpdate();
            assertThat(sqlite.queryColumn("select added || code from moving")).containsExactly("51");

            sqlite.execute("drop table moving");
            assertThatThrownBy(insert::executeUpdate).hasMessageContaining("no such table");
        }
    }

    @Test
    void noticesKeepTheirOrder() throws Exception {
        List<String> notices = new ArrayList<>();
        try (Connection connection = begin("postgresql", "sqlrclient");
                PreparedStatement update = connection.prepareStatement("update tally set total = 1 where id = ?")) {
            for (int row = 0; row < ROWS; row++) {
                update.setInt(1, row % 4);
                update.addBatch();
            }
            update.executeBatch();
            for (SQLWarning each = update.getWarnings(); each != null; each = each.getNextWarning()) {
                notices.add(each.getMessage());
            }
        }
        assertThat(notices)
                .isEqualTo(IntStream.range(0, ROWS)
                        .mapToObj(row -> "row " + row % 4)
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "sqlite"})
    void theFirewallSeesEveryStatement(String database) throws Exception {
        begin(database, "mysql").close();
        try (RunningRelay guarded = RunningRelay.inFrontOf(database(database))
                        .listener("mysql")
                        .element("<filters><filter module='regex' pattern='delete from tally'/></filters>")
                        .start();
                Connection connection = connect(guarded, "mysql");
                Statement statement = connection.createStatement()) {
            for (int row = 0; row < ROWS; row++) {
                statement.addBatch(row == BAD_ROW ? "delete from tally" : "update tally set total = total + 1");
            }
            assertThatThrownBy(statement::executeBatch).isInstanceOf(BatchUpdateException.class);
            connection.commit();
        }
        assertThat(database(database).queryLong("select sum(total) from tally")).isEqualTo(4 * (ROWS - 1));
    }

    private static Connection begin(String database, String driver) throws SQLException {
        // Deleted rows would make InnoDB lock the gaps beside them.
        String empty = database.equals("mysql") ? "truncate entry" : "delete from entry";
        database(database)
                .execute(empty, "delete from tally", "insert into tally values (0, 0), (1, 0), (2, 0), (3, 0)");
        return connect(RELAYS.get(database), driver);
    }

    private static Connection connect(RunningRelay relay, String driver) throws SQLException {
        String url =
                switch (driver) {
                    case "sqlrclient" -> "jdbc:sqlrelay://127.0.0.1:" + relay.port(driver);
                    case "postgresql" -> "jdbc:postgresql://127.0.0.1:" + relay.port(driver) + "/" + RunningRelay.ID;
                    default ->
                        "jdbc:mariadb://127.0.0.1:" + relay.port("mysql") + "/?useServerPrepStmts="
                                + driver.endsWith("prepared");
                };
        Connection connection = DriverManager.getConnection(url, RunningRelay.USER, RunningRelay.PASSWORD);
        connection.setAutoCommit(false);
        return connection;
    }

    private static void bind(PreparedStatement insert, int code, int row) throws SQLException {
        insert.setInt(1, code);
        insert.setString(2, row % 7 == 0 ? null : "it's " + row);
    }

    private static List<String> stored(String database) {
        String text = database.equals("sqlite") ? "code || coalesce(name, '-')" : "concat(code, coalesce(name, '-'))";
        return database(database).queryColumn("select " + text + " from entry order by id");
    }

    private static TestDatabase database(String name) {
        return DATABASES.get(name);
    }

    private static List<String> column(ResultSet rows) throws SQLException {
        List<String> values = new ArrayList<>();
        while (rows.next()) {
            values.add(rows.getString(1));
        }
        return values;
    }
}
