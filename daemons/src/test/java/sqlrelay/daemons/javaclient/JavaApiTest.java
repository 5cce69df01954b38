package sqlrelay.daemons.javaclient;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static sqlrelay.daemons.javaclient.Relays.POSTGRESQL;
import static sqlrelay.daemons.javaclient.Relays.column;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.client.BufferedResult;
import sqlrelay.client.BulkLoader;
import sqlrelay.client.Dialect;
import sqlrelay.client.Notice;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.client.Row;
import sqlrelay.client.TransactionState;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.PostgresServer;

class JavaApiTest {
    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, EXTENDED",
        "POSTGRESQL, V3",
        "POSTGRESQL, V2",
        "POSTGRESQL, V1",
        "SQLITE, EXTENDED",
        "SQLITE, V3"
    })
    void bindsQueriesAndRollsBackInEveryDialect(Relays relay, Dialect dialect) {
        String table = "people_" + dialect.name().toLowerCase(Locale.ROOT);
        relay.database().execute("create table " + table + " (id int, name text, score real, born date)");
        try (RelayConnection connection = relay.connect();
                RelayCursor cursor = connection.cursor()) {
            connection.settings().dialect(dialect);
            cursor.prepareQuery("insert into $(table) values (:id, :name, :score, :born)")
                    .substitution("table", table);
            assertThat(cursor.countBindVariables()).isEqualTo(4);
            assertThat(cursor.validBind("age")).isFalse();
            cursor.validateBinds()
                    .binds()
                    .inputBind("id", 1)
                    .inputBind("name", "O'Brien 🙂")
                    .inputBind("score", 1.5)
                    .inputBind("born", LocalDate.of(2001, 2, 3))
                    .inputBind("age", 5);
            assertThat(cursor.executeQuery().affectedRows()).isEqualTo(1);
            connection.begin();
            cursor.binds().inputBind("id", 2);
            cursor.executeQuery();
            connection.rollback();

            BufferedResult rows =
                    cursor.sendFinalQuery("select * from " + table).buffered();
            assertThat(rows.rowCount()).isEqualTo(1);
            assertThat(rows.getField(0, "name")).isEqualTo("O'Brien 🙂");
            assertThat(rows.getRow(0).getDouble(2)).isEqualTo(1.5);
            assertThat(rows.getRow(0).getDate(3)).isEqualTo(LocalDate.of(2001, 2, 3));
            assertThat(column(cursor.lists().getTableList(table))).containsExactly(table);
            assertThat(column(cursor.lists().getColumnList(table, ""))).containsExactly("id", "name", "score", "born");
        }
    }

    @Test
    void answersEveryQuestionAboutTheSession() {
        POSTGRESQL
                .database()
                .execute(
                        "create schema other",
                        "create table listed (id serial primary key)",
                        "create procedure listed_call(amount int) language sql as ''");
        try (RelayConnection connection = POSTGRESQL.connect();
                RelayCursor cursor = connection.cursor()) {
            String database = POSTGRESQL.database().queryText("select current_database()");
            connection.ping();
            assertThat(List.of(
                            connection.identify(),
                            connection.bindFormat(),
                            connection.nextvalFormat(),
                            connection.getCurrentUser(),
                            connection.getCurrentDatabase(),
                            connection.getCurrentCatalog(),
                            connection.getDefaultTransactionModel(),
                            connection.dbIpAddress()))
                    .containsExactly(
                            "postgresql",
                            "$1",
                            "nextval('%s')",
                            PostgresServer.USER,
                            database,
                            database,
                            "explicit",
                            "127.0.0.1");
            assertThat(connection.dbVersion()).matches("\\d+\\.\\d+.*");
            assertThat(connection.dbHostName()).isNotEmpty();
            assertThat(connection.serverVersion()).isNotEmpty();
            assertThat(connection.getDatabaseIsSchema()).isFalse();
            assertThat(connection.getDatabaseFeature("supports_transactions")).isEqualTo("true");
            assertThat(connection.getDefaultIsolationLevel()).containsIgnoringCase("committed");

            cursor.sendQuery("insert into listed default values");
            assertThat(connection.getLastInsertId()).isEqualTo(1);
            assertThat(column(cursor.lists().getLastInsertIdList())).containsExactly("1");
            assertThat(column(cursor.lists().getDatabaseList(database))).containsExactly(database);
            assertThat(column(cursor.lists().getCatalogList(database))).containsExactly(database);
            assertThat(column(cursor.lists().getSchemaList("oth%"))).containsExactly("other");
            assertThat(column(cursor.lists().getTableTypeList())).contains("TABLE");
            assertThat(column(cursor.lists().getPrimaryKeysList("listed", ""))).containsExactly("listed");
            assertThat(column(cursor.lists().getKeyAndIndexList("listed", ""))).containsExactly("listed");
            assertThat(column(cursor.lists().getProcedureList("listed%"))).hasSize(1);
            assertThat(column(cursor.lists().getProcedureParameterList("listed_call", "")))
                    .containsExactly("amount");
            assertThat(column(cursor.lists().getTypeInfoList("int4", ""))).hasSize(1);
            assertThat(cursor.getTranslatedQuery() + cursor.getQueryTree()).isEmpty();

            connection.selectDatabase(database);
            connection.selectCatalog(database);
            connection.selectSchema("other");
            connection.setIsolationLevel("serializable");
            connection.setTransactionModel("explicit");
            connection.autoCommitOff();
            assertThat(List.of(
                            connection.getCurrentSchema(),
                            connection.getIsolationLevel(),
                            connection.getTransactionModel()))
                    .containsExactly("other", "serializable", "explicit");
            assertThat(connection.getAutoCommit()).isFalse();
            assertThat(connection.getInTransaction()).isTrue();
        }
    }

    @Test
    void errorsAndNoticesCarryAllThatTheDatabaseSaid() {
        try (RelayConnection connection = POSTGRESQL.connect();
                RelayCursor cursor = connection.cursor()) {
            List<Notice> notices = new ArrayList<>();
            connection.setNoticeListener(notices::add);
            RelayError error = catchThrowableOfType(
                    RelayError.class,
                    () -> cursor.sendQuery(
                            "do $$ begin raise notice 'first'; raise exception 'bad' using detail='why', hint='how', errcode='22012'; end $$"));
            assertThat(List.of(error.getMessage(), error.detail(), error.hint(), error.sqlState()))
                    .containsExactly("bad", "why", "how", "22012");
            assertThat(notices)
                    .extracting(
                            notice -> notice.severity() + " " + notice.report().getMessage())
                    .containsExactly("NOTICE first");

            connection.begin();
            assertThat(catchThrowableOfType(RelayError.class, () -> cursor.sendQuery("select nothing"))
                            .position())
                    .isEqualTo(8);
            assertThat(connection.transactionState()).isEqualTo(TransactionState.FAILED);
            assertThatThrownBy(connection::commit).hasMessageContaining("rolled back");
            assertThat(connection.transactionState()).isEqualTo(TransactionState.IDLE);
        }
    }

    @Test
    void aFailureThatNobodyReadsUpToIsThrownAtClose() {
        try (RelayConnection connection = POSTGRESQL.connect()) {
            for (String sql : List.of(
                    "select 1 / (90000 - n) from generate_series(1, 90000) n",
                    "select generate_series(1, 90000); select 2; select 1 / 0")) {
                RelayResult result = connection.cursor().sendQuery(sql);
                assertThatThrownBy(result::close).hasMessage("division by zero");
            }
            connection.ping();
        }
    }

    @Test
    void givesEachResultOfAScript() {
        try (RelayConnection connection = POSTGRESQL.connect();
                RelayCursor cursor = connection.cursor()) {
            List<String> outcomes = new ArrayList<>();
            RelayResult result =
                    cursor.sendQuery("create temp table s (a int); insert into s values (1), (2); table s");
            for (; result != null; result = result.nextResultSet()) {
                outcomes.add(column(result) + " " + result.command() + " " + result.affectedRows());
            }
            assertThat(outcomes).containsExactly("[] CREATE TABLE -1", "[] INSERT 2", "[1, 2] SELECT 2");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 700})
    void manyResultsCanBeReadSideBySide(int bufferSize) {
        int count = bufferSize == 1 ? 20 : 6000;
        try (RelayConnection connection = POSTGRESQL.connect()) {
            List<RelayResult> results = new ArrayList<>();
            for (int index = 0; index < 7; index++) {
                results.add(connection
                        .cursor()
                        .setResultSetBufferSize(bufferSize)
                        .sendQuery("select n + %d, repeat('x', %d) from generate_series(0, %d) n"
                                .formatted(index, index == 0 ? 1000 : 1, count - 1)));
                assertThat(results.get(index).next()).isTrue();
            }
            for (int row = 0; row < count; row++) {
                for (int index = 0; index < results.size(); index++) {
                    assertThat(results.get(index).row().getLong(0)).isEqualTo(row + index);
                    assertThat(results.get(index).next()).isEqualTo(row < count - 1);
                }
            }
        }
    }

    @Test
    void cancelStopsTheRunningStatementAlone() throws Exception {
        try (RelayConnection connection = POSTGRESQL.connect();
                RelayCursor cursor = connection.cursor()) {
            connection.connect().cancel();
            CompletableFuture<Void> canceller = CompletableFuture.runAsync(() -> {
                Relays.awaitRunning("api_cancel");
                connection.cancel();
            });
            assertThat(catchThrowableOfType(
                                    RelayError.class, () -> cursor.sendQuery("select pg_sleep(20) as api_cancel"))
                            .sqlState())
                    .isEqualTo("57014");
            canceller.get();

            RelayResult endless = cursor.sendQuery("select generate_series(1, 2000000000)");
            connection.cancel();
            endless.close();
            assertThat(column(cursor.sendQuery("select 1"))).containsExactly("1");
        }
    }

    @Test
    void closeRollsBackAndEndSessionFollowsTheRelaysSetting() {
        POSTGRESQL.database().execute("create table endings (how text)");
        for (Dialect dialect : List.of(Dialect.EXTENDED, Dialect.V3)) {
            try (RelayConnection connection = POSTGRESQL.connect()) {
                connection.settings().dialect(dialect);
                connection.begin();
                connection.cursor().sendQuery("insert into endings values ('closed')");
            }
        }
        try (RelayConnection connection = POSTGRESQL.connect()) {
            connection.begin();
            connection.cursor().sendFinalQuery("insert into endings values ('ended')");
            assertThat(POSTGRESQL.database().queryColumn("table endings")).containsExactly("ended");
        }
    }

    @Test
    void aLostSessionIsNotReplacedUnawares() {
        try (RelayConnection connection = POSTGRESQL.connect()) {
            connection.begin();
            connection.abort();
            assertThatThrownBy(connection::commit).hasMessage("the session is over");
            assertThat(connection.isBroken()).isTrue();
            connection.endSession();
            connection.ping();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "SQLITE"})
    void aBulkLoadIsAllOrNothing(Relays relay) {
        relay.database().execute("create table loaded (id int primary key, note text, data " + relay.binaryType + ")");
        try (RelayConnection connection = relay.connect()) {
            assertThatThrownBy(() -> load(connection, 20_000, 9_000)).hasMessageMatching("(?is).*unique.*");
            try (BulkLoader abandoned = connection.load("loaded", List.of("id"))) {
                abandoned.add("1");
                assertThatThrownBy(connection::ping).hasMessageContaining("bulk load");
            }
            assertThat(load(connection, 20_000, 20_000)).isEqualTo(20_000);
            Row row = connection
                    .cursor()
                    .sendQuery("select note, data from loaded where id = 5")
                    .buffered()
                    .getRow(0);
            assertThat(row.getString(0)).isEqualTo("a\t\\N\n");
            assertThat(row.getBytes(1)).containsExactly(0, -1);
        }
        assertThat(relay.database().queryLong("select count(*) from loaded")).isEqualTo(20_000);
    }

    @Test
    void aBatchStopsAtItsFirstFailure() {
        POSTGRESQL.database().execute("create table batched (id int check (id <> 30))");
        try (RelayConnection connection = POSTGRESQL.connect();
                RelayCursor cursor = connection.cursor()) {
            cursor.prepareQuery("insert into batched values (?) returning id");
            for (int id = 0; id < 2000; id++) {
                cursor.binds().inputBind("1", id);
                cursor.addBatch();
            }
            List<String> returned = new ArrayList<>();
            assertThatThrownBy(() -> cursor.executeBatch(result -> returned.addAll(column(result))))
                    .hasMessageContaining("check constraint");
            assertThat(returned).hasSize(30).isEqualTo(POSTGRESQL.database().queryColumn("table batched"));
            connection.ping();
        }
    }

    @Test
    void aTraceShowsRequestsButNoSecret(@TempDir Path folder) throws Exception {
        try (RelayConnection connection = POSTGRESQL.connect();
                RelayCursor cursor = connection.cursor()) {
            Path file = folder.resolve("trace");
            connection.debug().setDebugFile(file);
            cursor.sendFileQuery(Files.writeString(folder.resolve("query.sql"), "-- debug\r\nselect 'traced'"));
            cursor.sendQuery("select 'quiet'");
            connection.debug().debugOn();
            cursor.prepareQuery("select ?::text").binds().inputBind("1", "bound-value");
            cursor.executeQuery();
            assertThatThrownBy(() -> cursor.sendQuery("alter user nobody password password 'hunter2'"))
                    .isInstanceOf(RelayError.class);
            assertThat(Files.readString(file))
                    .contains("select 'traced'", "connect to", "NEW_QUERY", "42601")
                    .doesNotContain("quiet", "bound-value", "hunter2", RunningRelay.PASSWORD);
        }
    }

    private static long load(RelayConnection connection, int rows, int distinct) {
        try (BulkLoader loader = connection.load("loaded", List.of("id", "note", "data"))) {
            for (int row = 0; row < rows; row++) {
                loader.add(Integer.toString(row % distinct))
                        .add(row % 2 == 0 ? null : "a\t\\N\n")
                        .add(new byte[] {0, -1});
            }
            return loader.finish();
        }
    }
}
