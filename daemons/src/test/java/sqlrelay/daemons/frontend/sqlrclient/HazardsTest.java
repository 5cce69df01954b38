package sqlrelay.daemons.frontend.sqlrclient;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.client.protocol.Command;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** Clients of this protocol share a small pool, and each still sees a connection of its own. */
class HazardsTest {
    private static PostgresDatabase database;
    private static RunningRelay relay;
    private OriginalClient first;
    private OriginalClient second;

    @BeforeAll
    static void start() {
        database = PostgresServer.shared().createDatabase();
        database.execute("""
                create table keys (id int primary key);
                create sequence counter;
                create schema tenant;
                create function sneaky() returns text language sql as $$ select set_config('lock_timeout', '9s', false) $$""");
        relay = RunningRelay.inFrontOf(database)
                .listener("sqlrclient")
                .poolSize(2)
                .start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @BeforeEach
    void connect() {
        first = OriginalClient.loggedIn(relay);
        second = OriginalClient.loggedIn(relay);
    }

    @AfterEach
    void disconnect() {
        first.close();
        second.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            set lock_timeout = '71s' | show lock_timeout | 71s | 0
            set search_path = tenant | select current_schema() | tenant | public
            set role pg_monitor; reset all | select current_user | pg_monitor | tester
            select sneaky() | show lock_timeout | 9s | 0
            set session characteristics as transaction read only | show transaction_read_only | on | off
            create temp table mine (n int) | select to_regclass('mine') is null | f | t
            declare c cursor with hold for select 1 | select count(*) from pg_cursors | 1 | 0
            select pg_advisory_lock(7) | select pg_try_advisory_xact_lock(7) | t | f""")
    void stateStaysWithItsClient(String change, String question, String own, String others) {
        first.query(change);
        for (int round = 0; round < 3; round++) {
            assertThat(second.value(question)).isEqualTo(others);
            assertThat(first.value(question)).isEqualTo(own);
        }
        first.close();
        try (OriginalClient next = OriginalClient.loggedIn(relay)) {
            String fresh = change.contains("advisory") ? own : others;
            Await.until("the state is gone", () -> next.value(question).equals(fresh));
        }
    }

    @Test
    void settingsFollowTransactions() {
        first.query("select set_config('app.tenant', $1, false)", new Binds().text("1", "a"));
        first.call(Command.BEGIN).query("set app.tenant = 'b'");
        OriginalClient.refusalOf(() -> first.query("select 1/0"));
        first.call(Command.PING).call(Command.COMMIT);
        OriginalClient.refusalOf(() -> first.query("set app.tenant = 'c'; select 1/0"));
        assertThat(second.value("select coalesce(current_setting('app.tenant', true), '')"))
                .isEmpty();
        assertThat(first.value("show app.tenant")).isEqualTo("a");
    }

    @Test
    void moreClientsThanConnectionsKeepTheirOwnSettings() {
        List<OriginalClient> clients =
                Stream.generate(() -> OriginalClient.loggedIn(relay)).limit(6).toList();
        IntStream.range(0, 6).forEach(n -> clients.get(n).query("set lock_timeout = '" + (n + 1) + "s'"));
        assertThat(clients.stream().map(client -> client.value("show lock_timeout")))
                .containsExactly("1s", "2s", "3s", "4s", "5s", "6s");
        clients.forEach(OriginalClient::close);
    }

    @Test
    void theLastInsertIdIsTheClientsOwn() {
        long own = Long.parseLong(first.value("select nextval('counter')"));
        assertThat(OriginalClient.refusalOf(() -> second.call(Command.LAST_INSERT_ID)))
                .hasMessageContaining("lastval");
        second.query("select nextval('counter')");
        assertThat(first.call(Command.LAST_INSERT_ID).wideNumber()).isEqualTo(own);
    }

    @Test
    void aVanishedClientsLocksAreFreed() {
        first.call(Command.BEGIN).query("insert into keys values (1)");
        first.close();
        assertThat(second.query("insert into keys values (1)").affected).isOne();
    }

    @Test
    void orphanedQueriesDoNotPileUp() {
        String running =
                "select count(*) from pg_stat_activity where state = 'active' and query = 'select pg_sleep(61)'";
        for (int round = 0; round < 3; round++) {
            try (OriginalClient leaving = OriginalClient.loggedIn(relay)) {
                leaving.start(0, "select pg_sleep(61)", new Binds(), 0);
                Await.until("it runs", () -> database.queryLong(running) == 1);
            }
            Await.until("it has stopped", () -> database.queryLong(running) == 0);
        }
    }

    @Test
    void aLostConnectionEndsTheSessionAndNothingRunsTwice() {
        first.call(Command.BEGIN);
        database.execute("select pg_terminate_backend(" + first.value("select pg_backend_pid()") + ", 5000)");
        assertThatThrownBy(() -> first.query("insert into keys values (2)"))
                .isInstanceOfAny(OriginalClient.Refusal.class, UncheckedIOException.class);
        assertThat(second.value("select count(*) from keys where id = 2")).isEqualTo("0");
    }

    @Test
    void preparedStatementsAreTheClientsOwn() {
        first.call(Command.BEGIN).query("prepare p as select 1");
        first.call(Command.ROLLBACK);
        assertThat(OriginalClient.refusalOf(() -> second.query("execute p"))).hasMessageContaining("does not exist");
        assertThat(second.value("select count(*) from pg_prepared_statements")).isEqualTo("0");

        second.query("prepare p as select 2");
        assertThat(List.of(first.value("execute p"), second.value("execute p"))).containsExactly("1", "2");
        first.query("deallocate all");
        assertThat(OriginalClient.refusalOf(() -> first.query("execute p"))).hasMessageContaining("does not exist");
        assertThat(second.value("execute p")).isEqualTo("2");
    }

    @Test
    void oneTextFollowsEachClientsSearchPathAndTheTablesShape() {
        database.execute("""
                create table shaped (id int primary key); insert into shaped values (1);
                create table tenant.shaped (id int primary key, own text); insert into tenant.shaped values (1, 'x')""");
        String sql = "select * from shaped where id = :id";
        Binds one = new Binds().integer("id", 1);
        first.query("set search_path = tenant");
        for (int round = 0; round < 10; round++) {
            assertThat(first.query(sql, one).names).containsExactly("id", "own");
            assertThat(second.query(sql, one).names).containsExactly("id");
        }
        int cursor = second.query(sql, one).cursor;
        database.execute("alter table shaped add added int");
        assertThat(second.reexecute(cursor, one).names).containsExactly("id", "added");
    }

    @Test
    void listenersHoldNoConnectionAndNotificationsDisturbNoReply() {
        try (OriginalClient third = OriginalClient.loggedIn(relay)) {
            first.query("listen news");
            second.query("listen news");
            for (int round = 0; round < 5; round++) {
                third.query("notify news, 'x'");
                assertThat(first.value("select pg_listening_channels()")).isEqualTo("news");
                assertThat(third.query("select pg_listening_channels()").rows).isEmpty();
            }
        }
    }
}
