package sqlrelay.daemons.backend.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.session.Client.Activity;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** A cancel reaches its own client's work, promptly, and nothing else. */
class CancelTest {
    private static final String SLOW_READ =
            "select count(*) from generate_series(1, 100000) a, generate_series(1, 100000) b";

    private final PostgresDatabase database = PostgresServer.shared().createDatabase();
    private RunningRelay relay;

    private void start(int poolSize) {
        relay = RunningRelay.inFrontOf(database).poolSize(poolSize).start();
    }

    @AfterEach
    void stop() {
        relay.close();
    }

    private long running() {
        return database.queryLong(
                "select count(*) from pg_stat_activity where datname = current_database()"
                        + " and state = 'active' and backend_type = 'client backend' and query ~ '^select (count|pg_)' and pid <> pg_backend_pid()");
    }

    private boolean anyClientIsActive() {
        return relay.instance().clients().stream().anyMatch(client -> client.activity() == Activity.ACTIVE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"select pg_sleep(60)", SLOW_READ})
    void aCancelEndsOneQueryWhileThePoolIsFull(String slow) throws Exception {
        start(2);
        try (var lock = database.connect();
                Wire a = Wire.to(relay);
                Wire b = Wire.to(relay)) {
            lock.createStatement().execute("select pg_advisory_lock(1)");
            a.query(slow).send();
            b.query("select pg_advisory_xact_lock(1)").send();
            Await.until("both run", () -> running() == 2);
            a.cancel(0);
            assertThat(a.untilReady()).endsWith("E 57014", "Z I");
            assertThat(a.query("select 1").untilReady()).contains("D 1");
            lock.createStatement().execute("select pg_advisory_unlock(1)");
            assertThat(b.untilReady()).contains("C SELECT 1");
        }
    }

    @Test
    void aCancelReachesARequestThatWasPipelined() throws IOException {
        start(1);
        try (Wire a = Wire.to(relay)) {
            a.query("select random()").query("select pg_sleep(60)").untilReady();
            Await.until("it runs", () -> running() == 1);
            a.cancel(0);
            assertThat(a.untilReady()).endsWith("E 57014", "Z I");
        }
    }

    @Test
    void aCancelOutlastsTheRelaysOwnWorkAheadOfTheStatement() throws IOException {
        start(1);
        try (Wire a = Wire.to(relay)) {
            a.parse("slow", "select pg_sleep(60)").sync().untilReady();
            a.query("create table t (id int)").untilReady(); // The relay must now prepare it again.
            a.query("begin").untilReady();
            String server =
                    a.query("select pg_backend_pid()").untilReady().get(1).substring(2);
            Command.of("kill", "-STOP", server).run();
            try {
                a.bind("", "slow").execute("", 0).sync().send();
                Await.until("it has begun", this::anyClientIsActive);
                a.cancel(0);
            } finally {
                Command.of("kill", "-CONT", server).run();
            }
            assertThat(a.untilReady()).containsExactly("E 57014", "Z E");
            assertThat(a.query("rollback").untilReady()).containsExactly("C ROLLBACK", "Z I");
        }
    }

    @Test
    void aLateCancelHitsNobody() throws IOException {
        start(1);
        try (Wire a = Wire.to(relay);
                Wire b = Wire.to(relay)) {
            for (int round = 0; round < 40; round++) {
                a.query(round % 2 == 0 ? "select pg_sleep(0.001)" : "select 1").send();
                b.query("select pg_sleep(0.01)").send();
                a.cancel(0);
                assertThat(b.untilReady()).containsExactly("T", "D ", "C SELECT 1", "Z I");
                assertThat(a.untilReady()).endsWith("Z I");
                assertThat(a.query("select pg_sleep(0.001), 2").untilReady())
                        .containsExactly("T", "D ,2", "C SELECT 1", "Z I");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"insert into t values (1)", "select * from t"})
    void aCancelledQueryThatWasQueuedNeverRuns(String sql) throws IOException {
        database.execute("create table t (id int)");
        start(1);
        try (Wire holder = Wire.to(relay);
                Wire a = Wire.to(relay)) {
            holder.query("begin").untilReady();
            for (boolean extended : new boolean[] {false, true}) {
                (extended ? a.run(sql).sync() : a.query(sql)).send();
                Await.until("it is queued", () -> relay.pool().waiting() == 1);
                a.cancel(0);
                assertThat(a.untilReady()).containsExactly("E 57014", "Z I");
            }
            holder.query("commit").untilReady();
            assertThat(a.query("select count(*) from t").untilReady()).contains("D 0");
        }
    }

    @Test
    void aPinnedClientsQueryThatIsCancelledDuringAPauseNeverRuns() throws IOException {
        start(1);
        try (Wire pinned = Wire.to(relay)) {
            pinned.query("create temp table t (id int)").untilReady();
            cancelDuringAPause(pinned.query("insert into t values (1)"));
            assertThat(pinned.untilReady()).containsExactly("E 57014", "Z I");
            assertThat(pinned.query("select count(*) from t").untilReady()).contains("D 0");
        }
    }

    /** As pgjdbc sends them in its simple mode. Without the BEGIN, the write would be committed by itself. */
    @ParameterizedTest
    @ValueSource(strings = {"begin", "begin isolation level serializable"})
    void aCancelPassesFromABeginThatIsHeldToTheWriteBehindIt(String begin) throws IOException {
        start(1);
        try (Wire pinned = Wire.to(relay)) {
            pinned.query("create temp table t (id int)").untilReady();
            cancelDuringAPause(pinned.query(begin).query("insert into t values (1)"));
            assertThat(pinned.untilReady()).containsExactly("C BEGIN", "Z T");
            assertThat(pinned.untilReady()).containsExactly("E 57014", "Z E");
            pinned.query("rollback").untilReady();

            cancelDuringAPause(
                    pinned.run(begin).sync().run("insert into t values (1)").sync());
            assertThat(pinned.untilReady()).endsWith("C BEGIN", "Z T");
            assertThat(pinned.untilReady()).containsExactly("E 57014", "Z E");
            pinned.query("rollback").untilReady();

            cancelDuringAPause(pinned.query(begin));
            assertThat(pinned.untilReady()).containsExactly("C BEGIN", "Z T");
            assertThat(pinned.query("select count(*) from t").untilReady()).contains("D 0");
        }
    }

    private void cancelDuringAPause(Wire withUnsentRequests) throws IOException {
        relay.instance().backend().pool().pause().join();
        withUnsentRequests.send();
        Await.until("it is held", this::anyClientIsActive);
        withUnsentRequests.cancel(0);
        relay.instance().backend().pool().resume();
    }

    @ParameterizedTest
    @ValueSource(strings = {"select pg_sleep(60)", SLOW_READ})
    void theQueriesOfVanishedClientsDoNotPileUp(String slow) throws IOException {
        start(2);
        for (int round = 0; round < 6; round++) {
            try (Wire client = Wire.to(relay)) {
                client.query(slow).send();
                Await.until("it runs", () -> relay.pool().waiting() == 0 && running() > 0);
            }
            assertThat(running()).isLessThanOrEqualTo(2);
        }
        Await.until("they have all ended", () -> running() == 0 && relay.pool().idle() == 2);
    }
}
