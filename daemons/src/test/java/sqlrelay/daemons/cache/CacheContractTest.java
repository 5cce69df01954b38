package sqlrelay.daemons.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.cache.CachingRelay.read;
import static sqlrelay.daemons.cache.CachingRelay.text;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.testkit.TestDatabase;

/** What the cache promises on every database that it serves. */
@ParameterizedClass
@ValueSource(strings = {"postgresql", "mariadb", "sqlite", "h2", "firebird"})
class CacheContractTest {
    private static final String COUNTRIES = "select id, name from countries order by id";
    private static final int WRITES = Integer.getInteger("cache.writes", 40);
    private static CachingRelay cache;

    private final String kind;

    CacheContractTest(String kind) {
        this.kind = kind;
    }

    @BeforeParameterizedClassInvocation
    static void start(String kind) throws SQLException {
        TestDatabase database = TestDatabase.create(kind);
        database.execute(
                "create table countries (id int not null primary key, name varchar(20))",
                "insert into countries values (1, 'Chad')",
                "insert into countries values (2, 'Peru')",
                "create table counter0 (n int)",
                "create table counter1 (n int)",
                "insert into counter0 values (0)",
                "insert into counter1 values (0)",
                "create table items (id int not null primary key, n int)",
                "insert into items values (1, 0)",
                "create view item_view as select id, n from items",
                "create table parents (id int not null primary key)",
                "create table children (id int, foreign key (id) references parents (id) on update cascade)",
                "insert into parents values (1)",
                "insert into children values (1)",
                "create table events (n int)");
        String body = "update items set n = n + 1";
        switch (kind) {
            case "postgresql" ->
                database.execute(
                        "create function bump() returns trigger language plpgsql as 'begin " + body
                                + "; return new; end'",
                        "create trigger bump after insert on events for each row execute function bump()");
            case "firebird" ->
                database.execute("create trigger bump for events after insert as begin " + body + "; end");
            case "h2" ->
                database.execute("create trigger bump after insert on events for each row call \""
                        + Bump.class.getName() + "\"");
            default ->
                database.execute("create trigger bump after insert on events for each row begin " + body + "; end");
        }
        cache = new CachingRelay(database, CachingRelay.EVERYTHING);
    }

    public static final class Bump implements org.h2.api.Trigger {
        @Override
        public void fire(Connection connection, Object[] before, Object[] after) throws SQLException {
            execute(connection, "update items set n = n + 1");
        }
    }

    @AfterParameterizedClassInvocation
    static void stop() throws SQLException {
        cache.close();
    }

    @Test
    void aHitIsWhatTheDatabaseGaveAndDoesNotAskIt() throws SQLException {
        cache.database.execute("update items set n = 500");
        String sql = "select n as kept from items";
        assertThat(cache.cached(sql)).isEqualTo("500");
        cache.database.execute("update items set n = 0");
        assertThat(read(cache.reader, sql)).isEqualTo("500");
        assertThat(Objects.requireNonNull(cache.relay.instance().backend().cache())
                        .clear("ITEM*"))
                .isPositive();
        assertThat(read(cache.reader, sql)).isEqualTo("0");
    }

    @Test
    void onlyTheWriterSeesAChangeUntilItCommits() throws SQLException {
        String sql = "select n from items";
        String old = cache.cached(sql);
        String changed = Integer.toString(Integer.parseInt(old) + 1);
        try (Connection writer = cache.connect()) {
            writer.setAutoCommit(false);
            execute(writer, "update items set n = n + 1");
            assertThat(read(cache.reader, sql)).isEqualTo(old);
            assertThat(read(writer, sql)).isEqualTo(changed);
            assertThat(read(cache.reader, sql)).isEqualTo(old);
            writer.commit();
            assertThat(read(cache.reader, sql)).isEqualTo(changed);
            assertThat(cache.cached(sql)).isEqualTo(changed);
        }
    }

    @Test
    void aWriterThatVanishesFreesItsTables() throws SQLException {
        String old = cache.cached("select n from items");
        try (Connection writer = cache.connect()) {
            writer.setAutoCommit(false);
            execute(writer, "update items set n = -1");
        }
        assertThat(cache.cached("select n from items")).isEqualTo(old);
    }

    @Test
    void aWriteLeavesOtherTablesCached() throws SQLException {
        cache.assertKept(COUNTRIES, "update items set n = n + 1");
    }

    @Test
    void writesAreFollowedThroughTriggersCascadesAndViews() throws SQLException {
        cache.assertSeen("select n from items", "insert into events values (1)");
        String keysOn = kind.equals("sqlite") ? "pragma foreign_keys = on" : COUNTRIES;
        cache.assertSeen("select id from children", keysOn, "update parents set id = id + 1");
        cache.assertSeen("select n from items", "UPDATE " + spelling() + " SET N = N + 1");
        if (!kind.equals("sqlite") && !kind.equals("h2")) {
            cache.assertSeen("select n from items", "update item_view set n = n + 1");
        }
        if (isNative()) {
            cache.assertSeen("select n from item_view", "update items set n = n + 1");
        } else {
            cache.assertNeverCached(cache.reader, "select v.n from countries c, item_view v", COUNTRIES);
        }
    }

    @Test
    void ddlInvalidates() throws SQLException {
        cache.assertSeen("select * from parents", "alter table parents add extra int");
    }

    @Test
    void theClockChanceAndLocksAreNeverCached() throws SQLException {
        String chance = kind.equals("postgresql") || kind.equals("sqlite") ? "random()" : "rand()";
        for (String expression : List.of("current_timestamp", "current_date", chance)) {
            try (Connection connection = cache.connect()) {
                cache.assertNeverCached(connection, "select " + expression + " from countries", COUNTRIES);
            }
        }
        if (!kind.equals("sqlite")) {
            try (Connection connection = cache.connect()) {
                cache.assertNeverCached(connection, "select id from countries for update", COUNTRIES);
            }
        }
    }

    @Test
    void eachValueOfAParameterGetsItsOwnRows() throws SQLException {
        try (Connection connection = cache.connect("useServerPrepStmts=true", "prepareThreshold=1");
                PreparedStatement statement = connection.prepareStatement("select name from countries where id = ?")) {
            for (int id : new int[] {1, 2, 3, 1}) {
                statement.setInt(1, id);
                assertThat(cache.cached(() -> text(statement.executeQuery())))
                        .isEqualTo(List.of("Chad", "Peru", "").get(id - 1));
            }
        }
    }

    @Test
    void noReadIsStaleAfterAnAcknowledgedCommit() throws Exception {
        AtomicIntegerArray acknowledged = new AtomicIntegerArray(2);
        long hits = cache.status().hits();
        Future<?> writing = meanwhile(() -> write(acknowledged, new Random(1)));
        List<Future<?>> readers = new ArrayList<>();
        for (int seed = 2; seed < 6; seed++) {
            Random random = new Random(seed);
            readers.add(meanwhile(() -> {
                try (Connection connection = cache.connect()) {
                    while (!writing.isDone()) {
                        int table = random.nextInt(2);
                        int least = acknowledged.get(table);
                        assertThat(Integer.parseInt(read(connection, "select n from counter" + table)))
                                .isGreaterThanOrEqualTo(least);
                    }
                }
                return true;
            }));
        }
        writing.get();
        for (Future<?> reader : readers) {
            reader.get();
        }
        assertThat(cache.status().hits()).isGreaterThan(hits);
    }

    private static boolean write(AtomicIntegerArray acknowledged, Random random) throws SQLException {
        try (Connection writer = cache.connect()) {
            for (int done = 0; done < WRITES; done++) {
                int table = random.nextInt(2);
                int next = acknowledged.get(table) + 1;
                int way = random.nextInt(4);
                writer.setAutoCommit(way < 2);
                execute(writer, "update counter%d set n = %d".formatted(table, way == 3 ? -1 : next));
                if (way == 3) {
                    writer.rollback();
                    continue;
                }
                if (way == 2) {
                    writer.commit();
                }
                acknowledged.set(table, next);
                assertThat(read(cache.reader, "select n from counter" + table)).isEqualTo(Integer.toString(next));
            }
        }
        return true;
    }

    private String spelling() throws SQLException {
        return switch (kind) {
            case "mariadb" -> cache.direct("select database()") + ".`items`";
            case "sqlite" -> "main.'Items'";
            case "firebird" -> "\"ITEMS\"";
            default -> "PUBLIC.Items";
        };
    }

    private boolean isNative() {
        return kind.equals("postgresql") || kind.equals("mariadb");
    }
}
