package sqlrelay.daemons.frontend.postgres.neutral;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.session.Client;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** The conversation over SQLite, message by message, with a direct connection to PostgreSQL as the oracle. */
class ConversationTest {
    private static final String ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) ";
    private static final List<String> SQL = List.of(
            "begin",
            "begin",
            "commit",
            "rollback",
            "savepoint a",
            "rollback to a",
            "",
            "select id from t order by id",
            "select id from t order by id",
            "insert into t values (7)",
            "insert into t values (1)",
            "delete from t where id > 3",
            "update t set id = id where id < 3",
            "deallocate all");

    private static PostgresDatabase postgres;
    private static TestDatabase sqlite;
    private static RunningRelay relay;

    @BeforeAll
    static void start() {
        postgres = PostgresServer.shared().createDatabase();
        sqlite = EmbeddedDatabases.sqlite();
        for (TestDatabase database : List.of(postgres, sqlite)) {
            database.execute("create table t (id integer primary key)", "insert into t values (1), (2), (3)");
        }
        relay = RunningRelay.inFrontOf(sqlite)
                .poolSize(2)
                .set("maxquerysize", 1 << 20)
                .start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @Test
    void aPortalResumesWithoutASync() throws IOException {
        assertSame(wire -> {
            List<String> replies = wire.parse("", "select id from t order by id")
                    .bind("p", "")
                    .execute("p", 2)
                    .flush()
                    .until("s");
            replies.addAll(
                    wire.execute("p", 1).execute("p", 1).execute("p", 1).sync().untilReady());
            replies.addAll(wire.execute("p", 1).sync().untilReady());
            return replies;
        });
    }

    @Test
    void aQueryMayFollowAnExecuteAndBytesMayArriveOneByOne() throws IOException {
        assertSame(wire -> wire.parse("", "select 1")
                .bind("", "")
                .describe('P', "")
                .execute("", 0)
                .query("select 2")
                .sendInPiecesOf(1)
                .untilReady());
    }

    @Test
    void statementNamesBehaveAsInPostgres() throws IOException {
        assertSame(wire -> {
            List<String> replies = new ArrayList<>();
            for (Consumer<Wire> step : List.<Consumer<Wire>>of(
                    next -> next.parse("d", "selec 1"),
                    next -> next.parse("d", "select id from t where id = $1").describe('S', "d"),
                    next -> next.parse("d", "select 2"),
                    next -> next.bind("", "d"),
                    next -> next.bind("", "d", "2").describe('P', "").execute("", 0),
                    next -> next.run("deallocate d").bind("", "d", "2"),
                    next -> next.parse("", "select 1; select 2"),
                    next -> next.parse("", "select '\u00ff'"),
                    next -> next.drop('S', "none").drop('P', "none").describe('P', "none"),
                    next -> next.run(""),
                    next -> next.run("set application_name to 'x y'").run("show application_name"),
                    next -> next.run("discard all"))) {
                step.accept(wire);
                replies.addAll(wire.sync().untilReady().stream().sorted().toList());
            }
            return replies;
        });
    }

    @Test
    void randomHistoriesGetPostgresOwnReplies() throws IOException {
        assertSame(wire -> {
            Random random = new Random(7);
            List<String> replies = new ArrayList<>();
            String status = "Z I";
            for (int round = 0; round < 400; round++) {
                List<String> batch = random.ints(1 + random.nextInt(3), 0, SQL.size())
                        .mapToObj(SQL::get)
                        .toList();
                // Outside a block, SQLite's SAVEPOINT opens one where PostgreSQL's fails.
                if (String.join(";", batch).matches(".*(savepoint|to a).*")) {
                    batch = status.equals("Z I")
                            ? List.of("begin")
                            : List.of(random.nextBoolean() ? "savepoint a" : "rollback to a");
                }
                if (random.nextBoolean()) {
                    wire.query(String.join(";", batch));
                } else {
                    batch.forEach(sql ->
                            wire.parse("", sql).bind("", "").describe('P', "").execute("", random.nextInt(4)));
                    wire.sync();
                }
                List<String> got = wire.untilReady();
                status = got.get(got.size() - 1);
                // A statement is checked only when it runs, so a failing one is not described first.
                got.removeIf(reply -> reply.equals("n"));
                replies.add(batch + " " + got.toString().replaceAll("E (?!25P02)\\w+", "E"));
            }
            wire.query("rollback").untilReady();
            wire.query("delete from t where id > 3").untilReady();
            return replies;
        });
    }

    @Test
    void anEndlessResultStreamsAtTheReadersPaceAndStopsWithItsPortal() throws Exception {
        try (Wire wire = Wire.to(relay)) {
            wire.parse("", ENDLESS + "select i, zeroblob(500) from n")
                    .bind("", "")
                    .execute("", 1)
                    .sync();
            assertThat(wire.untilReady()).endsWith("s", "Z I");
            wire.query(ENDLESS + "select i, zeroblob(500) from n").until("D 20000,");
            wire.cancel(0);
            assertThat(wire.untilReady()).endsWith("E 57014", "Z I").hasSizeLessThan(30_000);
        }
    }

    @Test
    void aWrongKeyCancelsNothingAndAVanishedClientsQueryIsStoppedEvenWithInputWaiting() throws Exception {
        try (Wire wire = Wire.to(relay)) {
            wire.query(ENDLESS + "select max(i) from n")
                    .query("select 1 -- " + "x".repeat(220_000))
                    .send();
            Await.until("it runs", () -> relay.pool().active() == 1);
            wire.cancel(1);
            try (Wire other = Wire.to(relay)) {
                assertThat(other.query("select 1").untilReady()).contains("D 1");
            }
            Await.until("only the endless query runs", () -> relay.pool().active() == 1);
        }
        Await.until("it is stopped", () -> relay.pool().active() == 0);
    }

    @Test
    void aPingThatTheRelayAnswersIsNotSilence() throws Exception {
        Await.until(
                "earlier clients have left", () -> relay.instance().clients().isEmpty());
        try (Wire wire = Wire.to(relay)) {
            Client client = relay.instance().clients().iterator().next();
            long before = client.activitySinceNanos();
            assertThat(wire.query("").untilReady()).containsExactly("I", "Z I");
            assertThat(client.activitySinceNanos() - before).isPositive();
        }
    }

    @Test
    void oversizedOrUnknownMessagesEndTheSession() throws IOException {
        try (Wire large = Wire.to(relay);
                Wire unknown = Wire.to(relay)) {
            assertThat(large.raw(out -> out.writeByte('Q').writeInt(2 << 20)).until("EOF"))
                    .containsExactly("E 54000", "EOF");
            assertThat(unknown.message('?', body -> {}).until("EOF")).containsExactly("E 08P01", "EOF");
        }
    }

    @Test
    void damagedMessageBodiesGetAnErrorAndTheSessionLives() throws IOException {
        Random random = new Random(3);
        try (Wire wire = Wire.to(relay)) {
            for (int round = 0; round < 400; round++) {
                wire.parse("", "select id from t where id in ($1, $2)")
                        .describe('S', "")
                        .bind("p", "", "1", "\\x01");
                wire.describe('P', "p").execute("p", 1).drop('P', "p").raw(out -> {
                    int message = 0;
                    for (int skipped = random.nextInt(6); skipped > 0; skipped--) {
                        message += 1 + out.getInt(message + 1);
                    }
                    out.setByte(
                            message + 5 + random.nextInt(out.getInt(message + 1) - 4),
                            random.nextInt(random.nextBoolean() ? 3 : 256));
                });
                assertThat(wire.sync().untilReady()).as("round " + round).endsWith("Z I");
            }
        }
    }

    private interface Script {
        List<String> play(Wire wire) throws IOException;
    }

    private static void assertSame(Script script) throws IOException {
        try (Wire direct = Wire.to(postgres);
                Wire relayed = Wire.to(relay)) {
            List<String> expected = script.play(direct);
            List<String> actual = script.play(relayed);
            for (int at = 0; at < Math.min(expected.size(), actual.size()); at++) {
                assertThat(actual.get(at))
                        .as("after %s", expected.subList(Math.max(0, at - 5), at))
                        .isEqualTo(expected.get(at));
            }
            assertThat(actual).hasSameSizeAs(expected);
        }
    }
}
