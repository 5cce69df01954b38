package sqlrelay.daemons;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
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
        if (name.equals("mysql")) {
            database.execute(
                    "create table entry_myisam (id " + key + ", code integer unique, name varchar(20)) engine = myisam",
                    "create table entry_keyed (code " + key + ", id integer, name varchar(20))",
                    "create table entry_audited like entry",
                    "create table entry_late like entry",
                    "create table audit (code integer) engine = myisam",
                    "create trigger audit before insert on entry_audited for each row insert into audit values (new.code)");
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
    @CsvSource({"postgresql,mysql-bulk", "mysql,mysql-bulk"})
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
        "postgresql,mysql-bulk",
        "mysql,mysql-bulk",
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
            // The prepared driver calls every entry failed.
            long stored = driver.equals("mysql-prepared")
                    ? ROWS - 1
                    : Arrays.stream(((BatchUpdateException) failure.get()).getUpdateCounts())
                            .filter(count -> count == 1)
                            .count();
            if (database.equals("mysql") && !driver.equals("postgresql")) {
                assertThat(column(statement.executeQuery("select count(*) from entry")))
                        .containsExactly(Long.toString(stored));
            }
            connection.rollback();
            assertThat(column(statement.executeQuery("select count(*) from entry")))
                    .containsExactly("0");
        }
    }

    @ParameterizedTest
    @CsvSource({"mysql,autocommit", "mysql,first", "mysql,later", "postgresql,autocommit"})
    void aBulkExecutionFailsWholeAsOnMariaDb(String database, String place) throws Exception {
        begin("mysql", "mysql").close();
        List<Object> expected;
        try (Connection direct = database("mysql").connect()) {
            expected = failInBulk(direct, "mysql", place);
        }
        try (Connection connection = begin(database, "mysql-bulk")) {
            assertThat(failInBulk(connection, database, place)).isEqualTo(expected);
        }
    }

    private static List<Object> failInBulk(Connection connection, String database, String place) throws SQLException {
        connection.setAutoCommit(place.equals("autocommit"));
        try (PreparedStatement insert = connection.prepareStatement(INSERT);
                Statement statement = connection.createStatement()) {
            if (place.equals("later")) {
                statement.execute("insert into entry (code) values (-1)");
            }
            for (int row = 1; row < ROWS; row++) {
                bind(insert, row == BAD_ROW ? 1 : row, row);
                insert.addBatch();
            }
            BatchUpdateException failure = catchThrowableOfType(BatchUpdateException.class, insert::executeBatch);
            for (int row = 1; row < 4; row++) {
                bind(insert, row, row);
                insert.addBatch();
            }
            String counts = Arrays.toString(insert.executeBatch());
            List<String> first = column(statement.executeQuery("select last_insert_id()"));
            connection.setAutoCommit(true);
            assertThat(first).isEqualTo(database(database).queryColumn("select id from entry where code = 1"));
            return List.of(
                    failure.getErrorCode(), Arrays.toString(failure.getUpdateCounts()), counts, stored(database));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFailedBulkExecutionFailsAPostgresTransaction(boolean isDuplicate) throws Exception {
        try (Connection connection = begin("postgresql", "mysql-bulk");
                PreparedStatement insert = connection.prepareStatement(INSERT)) {
            connection.createStatement().execute("insert into entry (code) values (-1)");
            for (int row = 0; row < ROWS; row++) {
                insert.setInt(1, row == BAD_ROW && isDuplicate ? 1 : row);
                insert.setBytes(2, new byte[] {(byte) (row == BAD_ROW && !isDuplicate ? 0xff : 'a')});
                insert.addBatch();
            }
            assertThatThrownBy(insert::executeBatch).isInstanceOf(BatchUpdateException.class);
            assertThatThrownBy(connection::commit).hasMessageContaining("rolled back");
        }
        assertThat(stored("postgresql")).isEmpty();
    }

    @Test
    void aBulkExecutionBringsTheTypesThatPostgresCannotInfer() throws Exception {
        try (Connection connection = begin("postgresql", "mysql-bulk")) {
            connection.createStatement().execute("insert into entry (code) values (0)");
            for (String values : List.of("(? * ?)", "(length(concat(?, ?)) * -1)")) {
                try (PreparedStatement insert =
                        connection.prepareStatement("insert into entry (code) values " + values)) {
                    for (int factor : new int[] {3, 30}) {
                        insert.setInt(1, factor);
                        insert.setInt(2, 2);
                        insert.addBatch();
                    }
                    insert.executeBatch();
                }
            }
            connection.commit();
        }
        assertThat(stored("postgresql")).containsExactly("0-", "6-", "60-", "-2-", "-3-");
    }

    /** The table, how its row 37 differs from the others, and whether rows should be seen to travel together. */
    @ParameterizedTest
    @CsvSource({
        "entry,nothing,true",
        "entry,type,true",
        "entry,duplicate,false",
        "entry,warning,false",
        "entry_myisam,duplicate,false",
        "entry_audited,duplicate,false",
        "entry_keyed,nothing,true",
        "entry_keyed,null,true"
    })
    void insertsReachMariaDbInBulkWithTheOutcomeOfSingleOnes(String table, String oddity, boolean isBulk)
            throws Exception {
        List<Long> executions = new ArrayList<>();
        List<Object> single = insertOnMariaDb(table, oddity, false, executions);

        // Rows go singly while the relay reads the catalog anew.
        Await.until("the rows travel together", () -> {
            assertThat(insertOnMariaDb(table, oddity, true, executions)).isEqualTo(single);
            return !isBulk || executions.get(executions.size() - 1) < executions.get(0) / 2;
        });
    }

    @Test
    void aTriggerThatIsNewToTheRelayFiresOnceForEachRow() throws Exception {
        insertsReachMariaDbInBulkWithTheOutcomeOfSingleOnes("entry_late", "nothing", true);
        database("mysql")
                .execute("create trigger late before insert on entry_late for each row insert into audit values (1)");

        insertOnMariaDb("entry_late", "duplicate", true, new ArrayList<>());

        assertThat(database("mysql").queryLong("select count(*) from audit")).isEqualTo(BAD_ROW);
    }

    private static List<Object> insertOnMariaDb(String table, String oddity, boolean isBatch, List<Long> executions)
            throws Exception {
        database("mysql").execute("truncate " + table, "truncate audit");
        String status =
                "select variable_value from information_schema.session_status where variable_name = 'com_stmt_execute'";
        List<Object> seen = new ArrayList<>();
        try (Connection connection = begin("mysql", "sqlrclient");
                PreparedStatement insert =
                        connection.prepareStatement("insert into " + table + " (code, name) values (?, ?)");
                Statement statement = connection.createStatement()) {
            statement.execute("update tally set total = 1");
            long before = Long.parseLong(column(statement.executeQuery(status)).get(0));
            int warnings = 0;
            try {
                for (int row = 1; row <= 2 * ROWS; row++) {
                    bind(insert, row, row);
                    switch (row == BAD_ROW ? oddity : "") {
                        case "duplicate" -> insert.setInt(1, 1);
                        case "warning" -> insert.setString(2, "cut" + " ".repeat(30));
                        case "type" -> insert.setDouble(2, 0.5);
                        case "null" -> insert.setNull(1, Types.INTEGER);
                        default -> {}
                    }
                    if (isBatch) {
                        insert.addBatch();
                    } else {
                        insert.executeUpdate();
                        warnings += insert.getWarnings() == null ? 0 : 1;
                    }
                }
                if (isBatch) {
                    assertThat(insert.executeBatch()).hasSize(2 * ROWS).containsOnly(1);
                    for (SQLWarning each = insert.getWarnings(); each != null; each = each.getNextWarning()) {
                        warnings++;
                    }
                }
                seen.add(column(statement.executeQuery(
                        "select concat_ws(' ', row_count(), (select code from %s where %s = last_insert_id()))"
                                .formatted(table, table.endsWith("keyed") ? "code" : "id"))));
            } catch (SQLException failure) {
                seen.add(failure.getErrorCode());
            }
            executions.add(Long.parseLong(column(statement.executeQuery(status)).get(0)) - before);
            connection.commit();
            seen.add(warnings);
        }
        // Rows that were undone have used up keys.
        String id = oddity.equals("duplicate") || oddity.equals("warning") ? "null" : "id";
        seen.add(database("mysql")
                .queryColumn("select concat_ws(' ', %s, code, name) from %s order by code".formatted(id, table)));
        seen.add(database("mysql").queryColumn("select code from audit"));
        return seen;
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
    void aTimeFromABatchIsFoundAgainOnSqlite() throws Exception {
        Timestamp time = Timestamp.valueOf("2024-03-09 08:05:00.25");
        try (Connection connection = begin("sqlite", "mysql-bulk");
                PreparedStatement insert = connection.prepareStatement(INSERT);
                PreparedStatement find = connection.prepareStatement("select code from entry where name = ?")) {
            for (int code = 1; code <= 2; code++) {
                insert.setInt(1, code);
                insert.setTimestamp(2, time);
                insert.addBatch();
            }
            insert.executeBatch();
            find.setTimestamp(1, time);
            assertThat(column(find.executeQuery())).containsExactly("1", "2");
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
                        .element(
                                "<filters><filter module='regex' pattern='delete from tally'/>"
                                        + "<filter module='patterns'><pattern pattern='secret' type='string' scope='insidequotes'/></filter></filters>")
                        .start();
                Connection connection = connect(guarded, "mysql-bulk");
                PreparedStatement insert = connection.prepareStatement(INSERT);
                Statement statement = connection.createStatement()) {
            for (int row = 0; row < ROWS; row++) {
                statement.addBatch(row == BAD_ROW ? "delete from tally" : "update tally set total = total + 1");
            }
            assertThatThrownBy(statement::executeBatch).isInstanceOf(BatchUpdateException.class);
            for (String name : List.of("plain", "secret")) {
                insert.setInt(1, name.length());
                insert.setString(2, name);
                insert.addBatch();
            }
            assertThatThrownBy(insert::executeBatch).isInstanceOf(BatchUpdateException.class);
            connection.commit();
        }
        assertThat(stored(database)).containsExactly("5plain");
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
        Connection connection = driver.startsWith("mysql")
                ? relay.connectBy(
                        "mysql",
                        "useServerPrepStmts=" + driver.endsWith("prepared"),
                        "useBulkStmtsForInserts=" + driver.endsWith("bulk"))
                : relay.connectBy(driver);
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
