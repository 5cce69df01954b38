package sqlrelay.daemons.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static sqlrelay.daemons.cache.CachingRelay.read;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.config.control.CacheStatus;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** The relay's login is no superuser. Commits wait for a standby that never comes only if they ask to. */
class ChangeFeedTest {
    private static final String COUNT = "select count(*) from items";
    private static final String STILL = "select count(*) from still";
    private static PostgresServer server;
    private static PostgresDatabase database;
    private static CachingRelay cache;

    @BeforeAll
    static void start() throws SQLException {
        server = PostgresServer.start(
                "wal_level=logical", "synchronous_standby_names=nobody", "synchronous_commit=local");
        database = server.createDatabase();
        database.execute("""
                create role relay login replication password 'secret';
                create table items (n int); create table still (n int); create table secrets (n int);
                create table "Odd: ""näme"".x" (n int); create table gone as select 1 n;
                create unlogged table scratch (n int);
                create materialized view totals as select 1 id, count(*) from items;
                create unique index on totals (id);
                grant select on all tables in schema public to relay""");
        cache = new CachingRelay(
                database.as("relay", "secret"), "<cache changefeed='yes'><rule tables='*' ttl='600'/></cache>");
    }

    @AfterAll
    static void stop() throws SQLException {
        cache.close();
        Await.until("the slot is gone", () -> database.queryLong("select count(*) from pg_replication_slots") == 0);
        server.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            select count(*) from items              | insert into items values (1)
            select count(*) from "Odd: ""näme"".x"  | insert into "Odd: ""näme"".x" values (1)
            select count(*) from gone               | truncate scratch, gone
            select * from totals                    | insert into items values (1); refresh materialized view totals
            select * from totals | insert into items values (1); refresh materialized view concurrently totals
            """)
    void aWriteThatBypassesTheRelayIsSeen(String read, String write) {
        String before = cache.cached(read);
        database.execute(write);
        Await.until("the change shows", () -> !read(cache.reader, read).equals(before));
    }

    @Test
    void otherTablesStayCachedAndUnloggedOnesNeverAre() throws SQLException {
        String before = cache.cached(COUNT);
        cache.cached(STILL);
        database.execute("insert into items values (1)");
        Await.until("the change shows", () -> !read(cache.reader, COUNT).equals(before));
        long hits = cache.status().hits();
        read(cache.reader, STILL);
        assertThat(cache.status().hits()).isEqualTo(hits + 1);
        cache.assertNeverCached(cache.reader, "select count(*) from scratch", STILL);
    }

    @Test
    void aRevokeThatBypassesTheRelayIsSeen() {
        cache.cached("select n from secrets");
        database.execute("revoke select on secrets from relay");
        Await.until(
                "the read is denied",
                () -> catchThrowable(() -> read(cache.reader, "select n from secrets")) instanceof SQLException error
                        && error.getSQLState().equals("42501"));
    }

    @Test
    void aCommitThatIsLoggedButNotYetVisibleKeepsItsTableOut() throws Exception {
        int before = Integer.parseInt(cache.cached(COUNT));
        try (Connection writer = database.connect()) {
            Future<?> committed = meanwhile(() -> {
                execute(writer, "set synchronous_commit = on", "insert into items values (1)");
                return true;
            });
            long misses = cache.status().misses();
            Await.until("reads go to the server", () -> {
                assertThat(read(cache.reader, COUNT)).isEqualTo(Integer.toString(before));
                return cache.status().misses() > misses + 3;
            });
            database.execute("select pg_cancel_backend(pid) from pg_stat_activity where wait_event = 'SyncRep'");
            committed.get();
        }
        assertThat(read(cache.reader, COUNT)).isEqualTo(Integer.toString(before + 1));
    }

    @Test
    void nothingIsServedWhileTheFeedIsDownNorAfterwardsFromBefore() throws SQLException {
        int before = Integer.parseInt(cache.cached(COUNT));
        database.execute(
                "select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'sqlrelay change feed'",
                "alter role relay noreplication");
        Await.until("the feed is down", () -> cache.status().feed().startsWith("down"));
        for (int added = 1; added <= 2; added++) {
            database.execute("insert into items values (1)");
            assertThat(read(cache.reader, COUNT)).isEqualTo(Integer.toString(before + added));
        }
        database.execute("alter role relay replication");
        assertThat(cache.cached(COUNT)).isEqualTo(Integer.toString(before + 2));
        assertThat(cache.status().feed()).isEqualTo(CacheStatus.WATCHING);
    }
}
