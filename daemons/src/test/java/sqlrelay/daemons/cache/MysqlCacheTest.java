package sqlrelay.daemons.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.cache.CachingRelay.read;
import static sqlrelay.daemons.cache.CachingRelay.text;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.config.control.CacheStatus;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

class MysqlCacheTest {
    private static final String COUNT = "select count(*) from cached_items";
    private static final String STILL = "select n from cached_still order by n";
    private static TestDatabase database;
    private static TestDatabase other;
    private static CachingRelay cache;

    @BeforeAll
    static void start() throws SQLException {
        database = MariaDbServer.shared().createDatabase();
        database.execute(
                "create table cached_items (n int)",
                "create table cached_still (n int, at timestamp default '2020-01-01 00:00:00')",
                "insert into cached_still (n) values (1), (2), (3)",
                "create table cached_plain (n int) engine = myisam",
                "create table cached_merged (n int) engine = merge union = (cached_plain) insert_method = last",
                "create table cached_a (id int primary key)",
                "create table cached_b (id int primary key references cached_a (id) on delete cascade)",
                "create table cached_c (id int references cached_b (id) on delete set null)",
                "create table cached_ages (born date, age int as (year(curdate()) - year(born)) virtual)",
                "create table cached_hours as select time '10:00' opens",
                "create view cached_openings as select convert(opens, datetime) from cached_hours",
                "create table cached_full as select 1 n",
                "insert into cached_a values (1)",
                "insert into cached_b values (1)",
                "insert into cached_c values (1)",
                "create procedure add_cached() insert into cached_items values (1)",
                "create function adding_cached() returns int begin call add_cached(); return 1; end",
                "create function count_cached() returns int return (select count(*) from cached_items)",
                "create function cached_stamp() returns text deterministic return now(6)",
                "create function cached_noon() returns time return '12:00'",
                "create function cached_day() returns date begin declare t time default '1:00'; return t; end",
                "create table cached_gate (n int)",
                "create view cached_clock as select n, curtime() from cached_still");
        other = MariaDbServer.shared().createDatabase();
        other.execute("create table cached_still as select 'other' at");
        cache = new CachingRelay(database, CachingRelay.EVERYTHING);
    }

    @AfterAll
    static void stop() throws SQLException {
        cache.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            select count(*) from cached_items | call add_cached()
            select count(*) from cached_items | select adding_cached()
            select count_cached()             | replace into cached_items values (1)
            select count(*) from cached_items | prepare p from 'insert into cached_items values (1)'; execute p
            select count(*) from cached_items | execute immediate concat('call add', '_cached()')
            select count(*) from cached_items | begin; call add_cached(); begin
            select count(*) from cached_items | set autocommit = 0; call add_cached(); set autocommit = 1
            select count(*) from cached_items | xa start 'o'; call add_cached(); xa end 'o'; xa commit 'o' one phase
            select count(*) from cached_plain | begin; insert into cached_plain values (1)
            select count(*) from cached_plain | insert into cached_merged values (1)
            select id from cached_c           | delete a from cached_a a join cached_still s on s.n = a.id
            select count(*) from cached_full  | truncate table cached_full
            """)
    void aChangeIsSeenByWhateverWayItComes(String read, String writes) throws SQLException {
        cache.assertSeen(read, writes.split("; ", -1));
    }

    @Test
    void anXaTransactionInvalidatesOnlyItsTables() throws SQLException {
        String before = cache.cached(COUNT);
        cache.assertKept(STILL, "xa start 'x'", "call add_cached()", "xa end 'x'", "xa prepare 'x'", "xa commit 'x'");
        assertThat(read(cache.reader, COUNT)).isNotEqualTo(before);
        database.execute("xa start 'y'", "call add_cached()", "xa end 'y'", "xa prepare 'y'");
        cache.assertSeen(COUNT, "xa commit 'y'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select now() from cached_still",
                "select unix_timestamp() from cached_still",
                "select uuid() from cached_still",
                "select default(at) from cached_still",
                "select cached_stamp() from cached_still",
                "select * from cached_clock",
                "select age from cached_ages",
                "select cast(opens as datetime) from cached_hours",
                "select * from cached_openings",
                "select date(time(at)) from cached_still",
                "select n from cached_still, cached_hours where at < opens",
                "select at from cached_still union select time '10:00'",
                "select at < {t '10:00'} from cached_still",
                "select at < cast('10:00' as time) from cached_still",
                "select at < convert('10:00', time(3)) from cached_still",
                "select at < str_to_date('10', '%H') from cached_still",
                "select at < cached_noon() from cached_still",
                "select cached_day() from cached_still",
                "select @a from cached_still",
                "select sql_no_cache n from cached_still",
                "select n from cached_merged",
                "select n / 0 from cached_still",
                "select count(*) from information_schema.engines"
            })
    void whatIsNotRepeatableOrWarnsIsRunAfresh(String sql) throws SQLException {
        cache.assertNeverCached(cache.reader, sql, STILL);
    }

    @Test
    void aBoundTimeIsComparedAfresh() throws SQLException {
        try (Connection relayed = cache.connect("useServerPrepStmts=true");
                PreparedStatement before = relayed.prepareStatement("select n from cached_still where at < ?")) {
            before.setObject(1, LocalDate.of(2021, 1, 1));
            cache.cached(() -> text(before.executeQuery()));
            before.setObject(1, LocalTime.NOON);
            long hits = cache.status().hits();
            for (int round = 0; round < 3; round++) {
                before.executeQuery().close();
            }
            assertThat(cache.status().hits()).isEqualTo(hits);
        }
    }

    @Test
    void aDateOrAColumnNamedTimeIsKept() throws SQLException {
        assertThat(cache.cached("select max(time) from (select at time from cached_still) t"))
                .contains("2020");
        assertThat(cache.cached("select cast(at as date) from cached_still")).contains("2020-01-01");
    }

    @Test
    void settingsDatabasesAndFormatsHaveTheirOwnAnswers() throws SQLException {
        String sql = "select max(at) from cached_still";
        try (Connection relayed = cache.connect("useServerPrepStmts=true");
                Connection direct = database.connect();
                PreparedStatement binary = relayed.prepareStatement(sql)) {
            for (String setting : new String[] {"set time_zone = '+09:00'", "set time_zone = '-02:00'"}) {
                execute(relayed, setting);
                execute(direct, setting);
                assertThat(cache.cached(() -> read(relayed, sql))).isEqualTo(read(direct, sql));
                assertThat(cache.cached(() -> text(binary.executeQuery()))).isEqualTo(read(direct, sql));
            }
            execute(relayed, "use " + other.queryText("select database()"));
            assertThat(read(relayed, sql)).isEqualTo("other");
        }
    }

    @Test
    void aClientThatNamedATableWhileDdlHeldItIsServedAgainAfterwards() throws Exception {
        try (Connection gate = database.connect();
                Connection relayed = cache.connect()) {
            execute(gate, "do get_lock('gate', 0)");
            Future<Boolean> ddl = meanwhile(() -> {
                other.execute("create table cached_gate select get_lock('gate', 60) n");
                return true;
            });
            String sql = "select count(*) from cached_gate";
            Await.until("the catalog is read while a table of that name is held", () -> {
                read(relayed, sql);
                return cache.relay.instance().clients().stream()
                        .anyMatch(client -> !client.pinReason().isEmpty());
            });
            execute(gate, "do release_lock('gate')");
            ddl.get();
            assertThat(cache.cached(() -> read(relayed, sql))).isEqualTo("0");
        }
    }

    @Test
    void aHitLeavesTheCountsAndWarningsOfAQuery() throws SQLException {
        try (Connection connection = cache.connect()) {
            cache.cached(() -> {
                assertThatThrownBy(() -> read(connection, "select nothing")).isInstanceOf(SQLException.class);
                return read(connection, STILL);
            });
            assertThat(read(connection, "select found_rows(), row_count(), @@warning_count"))
                    .isEqualTo("3,-1,0");
        }
    }

    @Test
    void aRowLimitNeverStandsForTheWhole() throws SQLException {
        for (String option : new String[] {"useServerPrepStmts=true", "useServerPrepStmts=false"}) {
            try (Connection relayed = cache.connect(option);
                    PreparedStatement query =
                            relayed.prepareStatement("select n from cached_still where n > ? order by n")) {
                query.setInt(1, 0);
                query.setMaxRows(1);
                assertThat(text(query.executeQuery())).isEqualTo("1");
                query.setMaxRows(0);
                assertThat(cache.cached(() -> text(query.executeQuery()))).isEqualTo("1,2,3");
                query.setMaxRows(2);
                assertThat(text(query.executeQuery())).isEqualTo("1,2");
                query.setMaxRows(0);
                query.setInt(1, 1);
                assertThat(cache.cached(() -> text(query.executeQuery()))).isEqualTo("2,3");
                execute(relayed, "set sql_select_limit = 1");
                assertThat(cache.cached(() -> read(relayed, STILL))).isEqualTo("1");
                assertThat(cache.cached(STILL)).isEqualTo("1,2,3");
            }
        }
    }

    @Test
    void concurrentMissesMakeOneQueryWhichAWriteThenOutdates() throws Exception {
        String sql = "select count(*) + (select count(*) from cached_gate) from cached_items";
        int before = Integer.parseInt(cache.cached(COUNT));
        CacheStatus start = cache.status();
        Callable<String> client = () -> {
            try (Connection connection = cache.connect()) {
                return read(connection, sql);
            }
        };
        try (Connection gate = database.connect()) {
            execute(gate, "lock tables cached_gate write");
            List<Future<String>> early = List.of(meanwhile(client), meanwhile(client), meanwhile(client));
            Await.until("two wait", () -> cache.status().waits() == start.waits() + 2);
            assertThat(cache.status().misses()).isEqualTo(start.misses() + 1);
            execute(cache.reader, "insert into cached_items values (1)");
            Future<String> late = meanwhile(client);
            Await.until("the later read has its own query", () -> cache.status().misses() == start.misses() + 2);
            execute(gate, "unlock tables");
            for (Future<String> read : early) {
                assertThat(Integer.parseInt(read.get())).isBetween(before, before + 1);
            }
            assertThat(List.of(late.get(), cache.cached(sql))).containsOnly(Integer.toString(before + 1));
        }
    }

    @Test
    void clientsOfOtherProtocolsAreServedToo() throws SQLException {
        try (Connection postgres = cache.relay.connect()) {
            int before = Integer.parseInt(cache.cached(() -> read(postgres, COUNT)));
            execute(cache.reader, "call add_cached()");
            assertThat(read(postgres, COUNT)).isEqualTo(Integer.toString(before + 1));
        }
    }
}
