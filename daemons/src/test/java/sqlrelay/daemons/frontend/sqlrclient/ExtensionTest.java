package sqlrelay.daemons.frontend.sqlrclient;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import sqlrelay.client.BulkLoader;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.Notice;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.client.TransactionState;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.client.protocol.Markers;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** What the extension adds, as the Java client sees it. */
class ExtensionTest {
    private static final String MANY_ROWS = "select n, repeat('x', 100) from generate_series(1, 60000) n";

    private static PostgresDatabase database;
    private static RunningRelay relay;
    private RelayConnection connection;
    private RelayCursor cursor;

    @BeforeAll
    static void start() {
        database = PostgresServer.shared().createDatabase();
        database.execute("create table items (id serial, n int unique deferrable initially deferred)");
        relay = RunningRelay.inFrontOf(database)
                .listener("sqlrclient")
                .user("other", "other-secret", "")
                .poolSize(2)
                .start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @BeforeEach
    void connect() {
        connection = connect(RunningRelay.USER, RunningRelay.PASSWORD);
        cursor = connection.cursor();
    }

    @AfterEach
    void disconnect() {
        connection.close();
        database.execute("truncate items");
    }

    @Test
    void aWrongPasswordIsRefused() {
        try (RelayConnection stranger = connect(RunningRelay.USER, "wrong")) {
            assertThat(failureOf(stranger::ping).kind()).isEqualTo(ErrorKind.LOGIN_REFUSED);
        }
    }

    @Test
    void errorsHaveTheirStateAndThePositionInTheClientsText() {
        connection.begin();
        cursor.prepareQuery("select :long_name::int, oops").binds().inputBind("long_name", 1);
        RelayError failure = failureOf(cursor::executeQuery);
        assertThat(failure.sqlState()).isEqualTo("42703");
        assertThat(failure.position()).isEqualTo(25);
        assertThat(connection.transactionState()).isEqualTo(TransactionState.FAILED);
        assertThat(cursor.sendQuery("commit").command()).isEqualTo("ROLLBACK");
    }

    @Test
    void noticesAndGeneratedKeysArrive() {
        List<Notice> notices = new ArrayList<>();
        connection.setNoticeListener(notices::add);
        cursor.sendQuery("do $$ begin raise warning 'careful'; end $$").close();
        assertThat(notices)
                .map(notice -> notice.severity() + " " + notice.report().getMessage())
                .containsExactly("WARNING careful");
        RelayResult result = cursor.generatedKeys(true).sendQuery("insert into items (n) values (1)");
        assertThat(result.generatedKeys()).map(Value::text).containsExactly(database.queryText("select id from items"));
    }

    @Test
    void aCommitThatFailsAfterTheRowsIsReported() {
        assertThat(failureOf(() -> cursor.sendQuery("insert into items (n) values (1), (1) returning n")
                                .buffered())
                        .sqlState())
                .isEqualTo("23505");
        connection.begin();
        cursor.sendQuery("insert into items (n) values (1), (1)").close();
        assertThat(failureOf(connection::endSession).sqlState()).isEqualTo("23505");
    }

    @Test
    void aBatchStopsAtItsFirstFailure() {
        cursor.prepareQuery("insert into items (n) values (:n)");
        for (int n : new int[] {1, 1, 2}) {
            cursor.binds().inputBind("n", n);
            cursor.addBatch();
        }
        assertThat(failureOf(() -> cursor.executeBatch(RelayResult::close)).sqlState())
                .isEqualTo("23505");
        assertThat(database.queryColumn("select n from items")).containsExactly("1");
    }

    @Test
    void cancelEndsOnlyItsOwnRequestWhetherItRunsOrWaits() {
        try (OriginalClient bystander = OriginalClient.loggedIn(relay);
                OriginalClient holder = OriginalClient.loggedIn(relay)) {
            bystander.call(Command.BEGIN).query("select 1");
            assertCancelled("select pg_sleep(60)", () -> database.sleepers() == 1);
            holder.call(Command.BEGIN).query("select 1");
            assertCancelled(
                    "insert into items (n) values (1)", () -> relay.pool().waiting() == 1);
            assertThat(bystander.value("select 2")).isEqualTo("2");
        }
        connection.cancel();
        assertThat(count(cursor.sendQuery("select from items"))).isZero();
    }

    @Test
    void aHalfReadResultIsSetAsideWhileAnotherRuns() {
        RelayResult large = cursor.setResultSetBufferSize(1000).sendQuery(MANY_ROWS);
        assertThat(large.next()).isTrue();
        assertThat(count(connection.cursor().sendQuery(MANY_ROWS))).isEqualTo(60_000);
        for (int n = 2; n <= 60_000; n++) {
            assertThat(large.next() ? large.row().getLong(0) : -1).isEqualTo(n);
        }
        assertThat(large.next()).isFalse();
    }

    @Test
    void anAbandonedWriteStillHappens() {
        cursor.setResultSetBufferSize(1)
                .sendQuery("insert into items (n) select generate_series(1, 5000) returning repeat('x', 1000)")
                .next();
        connection.endSession();
        assertThat(database.queryLong("select count(*) from items")).isEqualTo(5000);
    }

    @Test
    void aFailureInUnreadRowsFailsTheCommit() {
        connection.begin();
        cursor.sendQuery("insert into items (n) values (1)").close();
        cursor.setResultSetBufferSize(1)
                .sendQuery("select repeat('x', 100), 1 / (60000 - n) from generate_series(1, 60000) n")
                .next();
        assertThat(failureOf(connection::commit).sqlState()).isEqualTo("22012");
        assertThat(connection.transactionState()).isEqualTo(TransactionState.IDLE);
    }

    @Test
    void aLoadIsAllOrNothing() {
        try (BulkLoader good = connection.load("items", List.of("n"))) {
            IntStream.range(0, 20_000).forEach(n -> good.add(Integer.toString(n)));
            assertThat(good.finish()).isEqualTo(20_000);
        }
        try (BulkLoader bad = connection.load("items", List.of("n"))) {
            assertThat(failureOf(() -> bad.add("-1").add("oops").finish()).position())
                    .isEqualTo(2);
        }
        assertThat(count(cursor.sendQuery("select n from items"))).isEqualTo(20_000);
        assertThat(connection
                        .describe("select n from items where n = $1", List.of())
                        .parameters())
                .containsExactly(ValueType.INTEGER);
    }

    @Test
    void theResumePortAsksForTheSameLogin() {
        cursor.sendQuery("set lock_timeout = '5s'").close();
        RelayConnection.SuspendedSession address =
                new RelayConnection.SuspendedSession(connection.suspendSession().port(), "");
        try (OriginalClient stranger = OriginalClient.at(address.port(), Markers.NEW, 3);
                RelayConnection other = connect("other", "other-secret")) {
            assertThat(OriginalClient.refusalOf(() -> stranger.call(Command.DB_VERSION)).code)
                    .isEqualTo(ErrorCode.NOT_LOGGED_IN);
            assertThat(failureOf(() -> {
                        other.resumeSession(address);
                        other.ping();
                    }))
                    .hasMessageContaining("another user");
        }
        connection.resumeSession(address);
        RelayResult result = connection.cursor().sendQuery("show lock_timeout");
        assertThat(result.next() ? result.row().getString(0) : null).isEqualTo("5s");
    }

    private void assertCancelled(String sql, Callable<Boolean> hasBegun) {
        CompletableFuture<RelayError> outcome =
                CompletableFuture.supplyAsync(() -> failureOf(() -> count(cursor.sendQuery(sql))));
        Await.until("the request has begun", hasBegun);
        connection.cancel();
        assertThat(outcome.join().sqlState()).isEqualTo("57014");
    }

    private static RelayConnection connect(String user, String password) {
        return new RelayConnection(new ConnectionSettings()
                .address("127.0.0.1", relay.port("sqlrclient"))
                .login(user, password));
    }

    private static long count(RelayResult result) {
        long rows = 0;
        while (result.next()) {
            rows++;
        }
        return rows;
    }

    private static RelayError failureOf(Runnable step) {
        return Assertions.catchThrowableOfType(RelayError.class, step::run);
    }
}
