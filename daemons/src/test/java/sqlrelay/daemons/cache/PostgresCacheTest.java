package sqlrelay.daemons.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.cache.CachingRelay.read;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

class PostgresCacheTest {
    private static final String COUNT = "select count(*) from items";
    private static final String STILL = "select n from still order by n";
    private static PostgresServer server;
    private static PostgresDatabase database;
    private static CachingRelay cache;

    @BeforeAll
    static void start() throws SQLException {
        server = PostgresServer.start("max_prepared_transactions=4");
        database = server.createDatabase();
        database.execute("""
                create role ann login password 'p'; create role bob login password 'p';
                create table items (n int); create table still (n int, at timestamptz, age int); create sequence ids;
                insert into still select n, '2020-01-01 00:00Z' from generate_series(1, 3) n;
                create table gate (n int);
                create table parted (n int) partition by range (n);
                create table low partition of parted for values from (0) to (10);
                create table high partition of parted for values from (10) to (99);
                insert into parted values (1);
                create table base (n int); create table derived () inherits (base);
                create table ruled (n int);
                create rule also as on insert to ruled do also insert into items values (1);
                create table heads (id int primary key); create table tails (id int references heads);
                insert into heads values (1); insert into tails values (1);
                create table late (n int);
                create materialized view totals as select count(*) from items;
                create function add_item() returns void language sql as 'insert into items values (1)';
                create function on_row() returns trigger language plpgsql as 'begin perform add_item(); return new; end';
                create function run(text) returns void language plpgsql as 'begin execute $1; end';
                create function count_items() returns bigint stable language sql as 'select count(*) from items';
                create function stamp() returns text stable language sql as 'select now()::text';
                create function old_stamp() returns text stable language plpgsql as $$begin return 'now'::time; end$$;
                create procedure add_and_commit() language plpgsql as 'begin perform add_item(); commit; end';
                create view clock as select n, localtime from still;
                create view loud_clock as select n, 'NOW()'::text::timestamp from still;
                create view old_clock as select n, 'now'::text::timestamp from still;
                create table expiring (until timestamptz); alter table expiring enable row level security;
                create policy unexpired on expiring using (until > now());
                create table notes (owner text); insert into notes values ('ann'), ('bob'), ('acme');
                create table members (who text, owner text);
                alter table notes enable row level security;
                create policy own on notes using (owner in (current_user, current_setting('app.tenant', true))
                  or owner in (select m.owner from members m where who = current_user));
                grant select on notes, members, still to ann, bob;
                create schema other; create table other.still as select 99 n;
                create function pause() returns int stable language plpgsql as
                  'begin perform n from gate; return 0; end'""");
        cache = new CachingRelay(database, CachingRelay.EVERYTHING);
    }

    @AfterAll
    static void stop() throws SQLException {
        cache.close();
        server.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            select owner from notes order by 1 | set role ann                           | ann
            select owner from notes order by 1 | set role bob                           | bob
            select owner from notes order by 1 | set role bob; set app.tenant = 'acme'  | acme,bob
            select owner from notes order by 1 | reset role                             | acme,ann,bob
            select max(n) from still           | set search_path = other                | 99
            select max(n) from still           | set search_path = public               | 3
            select max(at)::text from still    | set time zone 'Asia/Tokyo'             | 2020-01-01 09:00:00+09
            select max(at)::text from still    | set time zone 'UTC'                    | 2020-01-01 00:00:00+00
            """)
    void eachRoleAndSettingHasItsOwnAnswer(String sql, String setting, String expected) throws SQLException {
        try (Connection connection = cache.connect()) {
            execute(connection, setting);
            assertThat(read(connection, sql)).isEqualTo(expected);
            assertThat(cache.cached(() -> read(connection, sql))).isEqualTo(expected);
        }
    }

    @Test
    void eachDatabaseLoginHasItsOwnAnswer() throws SQLException {
        RunningRelay.Builder builder =
                RunningRelay.inFrontOf(database).set("authtier", "database").element(CachingRelay.EVERYTHING);
        try (RunningRelay relay = builder.start()) {
            String url = "jdbc:postgresql://127.0.0.1:%d/%s".formatted(relay.port("postgresql"), RunningRelay.ID);
            for (String user : List.of("ann", "bob", "ann")) {
                try (Connection connection = DriverManager.getConnection(url, user, "p")) {
                    long hits = relay.instance().monitor().status(0, 0).cache().hits();
                    Await.until("a hit", () -> {
                        assertThat(read(connection, "select owner from notes")).isEqualTo(user);
                        return relay.instance().monitor().status(0, 0).cache().hits() > hits;
                    });
                }
            }
        }
    }

    @Test
    void privilegesAndPoliciesHoldAtOnce() throws SQLException {
        String sql = "select count(*) from notes";
        try (Connection ann = cache.connect()) {
            execute(ann, "set role ann");
            assertThat(cache.cached(() -> read(ann, sql))).isEqualTo("1");
            execute(cache.reader, "insert into members values ('ann', 'acme')");
            assertThat(cache.cached(() -> read(ann, sql))).isEqualTo("2");
            execute(ann, "set row_security = off");
            assertDenied(ann, sql);
            execute(ann, "reset row_security");
            cache.cached(() -> read(ann, sql));
            execute(cache.reader, "revoke select on notes from ann");
            assertDenied(ann, sql);
        } finally {
            execute(cache.reader, "grant select on notes to ann; delete from members");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            select count(*) from parted  | insert into low values (2)
            select count(*) from low     | insert into parted values (3)
            select count(*) from high    | update parted set n = 50 where n = 1
            select count(*) from base    | insert into derived values (1)
            select count(*) from items   | insert into ruled values (1)
            select count(*) from items   | select add_item()
            select count_items()         | insert into items values (1)
            select count(*) from items   | with added as (insert into items values (1) returning n) select * from added
            select count(*) from items   | do 'begin perform add_item(); end'
            select count(*) from items   | call add_and_commit()
            select count(*) from items   | select run('insert into items values (1)')
            select count(*) from items   | explain analyze insert into items values (1)
            select count(*) from items   | begin; insert into items values (1); commit and chain
            select count(*) from items   | prepare p as insert into items values (1); execute p
            select count(*) from items   | merge into items using (select 1) s on false when not matched then insert values (1)
            select count(*) from items   | create temp view late as select * from items; insert into late values (1)
            select count(*) from tails   | truncate heads cascade
            select * from totals         | select add_item(); refresh materialized view totals
            """)
    void aChangeIsSeenByWhateverWayItComes(String read, String writes) throws SQLException {
        cache.assertSeen(read, writes.startsWith("do") ? new String[] {writes} : writes.split("; ", -1));
    }

    @Test
    void copyIsSeen() throws SQLException, IOException {
        int before = Integer.parseInt(cache.cached(COUNT));
        try (Connection writer = cache.connect()) {
            writer.unwrap(PGConnection.class).getCopyAPI().copyIn("copy items from stdin", new StringReader("1\n2\n"));
            assertThat(read(cache.reader, COUNT)).isEqualTo(Integer.toString(before + 2));
        }
    }

    @Test
    void aPreparedTransactionInvalidatesItsTablesWhenAnyoneCommitsIt() throws SQLException {
        try (Connection writer = cache.connect()) {
            execute(writer, "begin", "insert into items values (1)", "prepare transaction 'one'");
            cache.assertSeen(COUNT, "commit prepared 'one'");
            execute(writer, "begin", "insert into items values (1)", "prepare transaction 'two'");
            cache.assertKept(STILL, "commit prepared 'two'");
        }
        database.execute("begin; insert into items values (1); prepare transaction 'elsewhere'");
        cache.assertSeen(COUNT, "commit prepared 'elsewhere'");
    }

    @Test
    void aWriteThatWaitedForDdlIsNotJudgedByTheOldCatalog() throws Exception {
        try (Connection migration = cache.connect();
                Connection writer = cache.connect()) {
            int before = Integer.parseInt(cache.cached(COUNT));
            execute(
                    migration,
                    "begin",
                    "create trigger late after insert on late for each row execute function on_row()");
            Future<?> written = meanwhile(() -> {
                execute(writer, "begin", "insert into late values (1)");
                return true;
            });
            awaitLockWaits(1);
            execute(migration, "commit");
            written.get();
            long misses = cache.status().misses();
            Await.until("the catalog has been read", () -> {
                read(cache.reader, COUNT);
                return cache.status().misses() > misses + 2;
            });
            execute(writer, "commit and chain");
            assertThat(read(cache.reader, COUNT)).isEqualTo(Integer.toString(before + 1));
        }
    }

    @Test
    void aSlowReadBegunBeforeACommitNeitherRefillsTheCacheNorServesALaterRead() throws Exception {
        String sql = "select count(*) + pause() from items";
        int before = Integer.parseInt(cache.cached(COUNT));
        try (Connection gate = database.connect();
                Connection slow = cache.connect();
                Connection later = cache.connect()) {
            execute(gate, "begin", "lock gate");
            Future<String> old = meanwhile(() -> read(slow, sql));
            awaitLockWaits(1);
            execute(cache.reader, "insert into items values (1)");
            long misses = cache.status().misses();
            Future<String> fresh = meanwhile(() -> read(later, sql));
            Await.until("the later read has its own query", () -> cache.status().misses() > misses);
            execute(gate, "commit");
            assertThat(List.of(old.get(), fresh.get(), read(slow, sql), cache.cached(sql)))
                    .map(answer -> Integer.parseInt(answer) - before)
                    .containsExactly(0, 1, 1, 1);
        }
    }

    @Test
    void concurrentMissesMakeOneQueryAndAWaiterCanBeCancelled() throws Exception {
        String sql = "select sum(n) + pause() from public.still";
        cache.cached(STILL);
        long misses = cache.status().misses();
        long waits = cache.status().waits();
        List<Future<String>> reads = new ArrayList<>();
        try (Connection gate = database.connect();
                Connection impatient = cache.connect()) {
            execute(gate, "begin", "lock gate");
            for (int client = 0; client < 6; client++) {
                reads.add(meanwhile(() -> {
                    try (Connection connection = cache.connect()) {
                        return read(connection, sql);
                    }
                }));
            }
            Await.until("five wait", () -> cache.status().waits() == waits + 5);
            Future<String> cancelled = meanwhile(() -> read(impatient, sql));
            Await.until("six wait", () -> cache.status().waits() == waits + 6);
            impatient.unwrap(PGConnection.class).cancelQuery();
            assertThatThrownBy(cancelled::get).hasMessageContaining("canceling statement");
            execute(gate, "commit");
        }
        for (Future<String> read : reads) {
            assertThat(read.get()).isEqualTo("6");
        }
        assertThat(cache.status().misses()).isEqualTo(misses + 1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select now() from still",
                "select statement_timestamp() from still",
                "select nextval('ids') from still",
                "select last_value from ids",
                "select age(at) from still",
                "select stamp() from still",
                "select old_stamp() from still",
                "select * from clock",
                "select * from old_clock",
                "select * from loud_clock",
                "select * from expiring",
                "select n from still where at < 'Today'",
                "select n from still where at < E'n\\157w'",
                "select n from still where at < E'\\tn\\ow'",
                "select n from still where at < U&'n!006fw' uescape '!'",
                "select n from still where at < 'no' -- and\n 'w'",
                "select s.xmax from still s",
                "select n from still tablesample bernoulli (50)",
                "select current_setting('application_name') from still",
                "select count(*) from pg_class",
                "select 1"
            })
    void whatIsNotRepeatableIsRunAfresh(String sql) throws SQLException {
        cache.assertNeverCached(cache.reader, sql, STILL);
    }

    @Test
    void whatOnlySettingsDecideIsCached() throws SQLException {
        String sql =
                "select s.age, to_char(at, 'YYYY'), date_trunc('day', at), concat(n, 'x'), to_json(n) from still s";
        assertThat(cache.cached(sql)).isEqualTo(cache.direct(sql));
    }

    @Test
    void aTemporaryTableHidesTheCachedOne() throws SQLException {
        try (Connection connection = cache.connect()) {
            execute(connection, "create temp table still as select 7 n");
            cache.assertNeverCached(connection, STILL, STILL);
            assertThat(read(connection, STILL)).isEqualTo("7");
        }
    }

    @Test
    void formatsRowLimitsAndValuesAreAnsweredAsByTheServer() throws IOException {
        try (Wire relayed = Wire.to(cache.relay);
                Wire direct = Wire.to(database)) {
            for (Wire wire : List.of(relayed, direct)) {
                wire.parse("s", "select n from still where n >= $1 order by n")
                        .sync()
                        .untilReady();
            }
            for (int variant = 0; variant < 16; variant++) {
                int chosen = variant;
                List<String> expected = run(direct, chosen);
                assertThat(run(relayed, chosen)).isEqualTo(expected);
                assertThat(cache.cached(() -> run(relayed, chosen))).isEqualTo(expected);
            }
            String sql = "select n from still where at < $1";
            long hits = cache.status().hits();
            for (int round = 0; round < 3; round++) {
                relayed.run(sql, "now").sync().untilReady();
            }
            assertThat(cache.status().hits()).isEqualTo(hits);
            // A hit leaves the unnamed statement prepared.
            cache.cached(() -> relayed.run(sql, "2030-01-01").sync().untilReady());
            assertThat(relayed.bind("", "", "2000-01-01").execute("", 0).sync().untilReady())
                    .containsExactly("2", "C SELECT 0", "Z I");
        }
    }

    @Test
    void largeAnswersAreWholeOrNotKeptAndErrorsNever() throws SQLException {
        String large = "select md5(g::text) from still, generate_series(1, 3000) g order by 1";
        assertThat(cache.cached(large)).isEqualTo(cache.direct(large));
        cache.assertNeverCached(cache.reader, large.replace("3000", "9000"), STILL);
        long hits = cache.status().hits();
        for (int round = 0; round < 2; round++) {
            assertThatThrownBy(() -> read(cache.reader, "select 1 / (3 - n) from still"))
                    .hasMessageContaining("division by zero");
        }
        assertThat(cache.status().hits()).isEqualTo(hits);
    }

    private static List<String> run(Wire wire, int variant) throws IOException {
        wire.message('B', body -> {
            PgWriter.string(body, "");
            PgWriter.string(body, "s");
            PgWriter.value(body.writeShort(0).writeShort(1), (variant & 1) == 0 ? "1" : "2");
            body.writeShort(1).writeShort((variant >> 1) & 1);
        });
        if ((variant & 4) != 0) {
            wire.describe('P', "");
        }
        return wire.execute("", (variant & 8) == 0 ? 1 : 0).sync().untilReady();
    }

    private static void awaitLockWaits(int count) {
        Await.until(
                "a statement waits for a lock",
                () -> database.queryLong("select count(*) from pg_locks where not granted") == count);
    }

    private static void assertDenied(Connection connection, String sql) {
        assertThatThrownBy(() -> read(connection, sql))
                .isInstanceOfSatisfying(
                        SQLException.class,
                        error -> assertThat(error.getSQLState()).isEqualTo("42501"));
    }
}
