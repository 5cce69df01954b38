package sqlrelay.daemons.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.testkit.Jdbc.execute;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import sqlrelay.config.control.CacheStatus;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.TestDatabase;

/** A relay with a cache, two event loops, and a client that reads. */
final class CachingRelay implements AutoCloseable {
    static final String EVERYTHING = "<cache><rule tables='*' ttl='600'/></cache>";

    final TestDatabase database;
    final RunningRelay relay;
    final Connection reader;

    CachingRelay(TestDatabase database, String cache) throws SQLException {
        this(
                database,
                RunningRelay.inFrontOf(database)
                        .listener("postgresql")
                        .listener("mysql")
                        .set("maxconnections", 8)
                        .element(cache)
                        .start());
    }

    /** The cache is that of the relay's first instance. */
    CachingRelay(TestDatabase database, RunningRelay relay) throws SQLException {
        this.database = database;
        this.relay = relay;
        this.reader = connect();
    }

    /** By the database's own protocol if the relay speaks it, and otherwise by PostgreSQL's. */
    Connection connect(String... options) throws SQLException {
        if (!database.dbase().equals("mysql")) {
            return relay.connect(options);
        }
        String url = "jdbc:mariadb://127.0.0.1:%d/?%s".formatted(relay.port("mysql"), String.join("&", options));
        return DriverManager.getConnection(url, RunningRelay.USER, RunningRelay.PASSWORD);
    }

    CacheStatus status() {
        return relay.instance().monitor().status(0, 100).cache();
    }

    /** Reads until the answer comes from the cache, and gives that. */
    String cached(String sql) {
        return cached(() -> read(reader, sql));
    }

    <T> T cached(Callable<T> query) {
        List<T> answers = new ArrayList<>();
        Await.until("a read is answered from the cache", () -> {
            long hits = status().hits();
            answers.add(0, query.call());
            return status().hits() > hits;
        });
        return answers.get(0);
    }

    /** The read is cached, and yet shows this write, which must change it, as soon as that is acknowledged. */
    void assertSeen(String read, String... writes) throws SQLException {
        String before = cached(read);
        try (Connection writer = connect()) {
            execute(writer, writes);
            assertThat(read(reader, read)).isNotEqualTo(before).isEqualTo(direct(read));
        }
    }

    /** The read is still cached after this write. */
    void assertKept(String read, String... writes) throws SQLException {
        try (Connection writer = connect()) {
            cached(read);
            execute(writer, writes);
            long hits = status().hits();
            read(reader, read);
            assertThat(status().hits()).as("hits after %s", List.of(writes)).isEqualTo(hits + 1);
        }
    }

    /** @param cacheable shows that the cache is in use at the time */
    void assertNeverCached(Connection connection, String sql, String cacheable) throws SQLException {
        cached(cacheable);
        long hits = status().hits();
        for (int run = 0; run < 3; run++) {
            read(connection, sql);
        }
        assertThat(status().hits()).as("hits of %s", sql).isEqualTo(hits);
    }

    String direct(String sql) throws SQLException {
        try (Connection connection = database.connect()) {
            return read(connection, sql);
        }
    }

    @Override
    public void close() throws SQLException {
        reader.close();
        relay.close();
    }

    static String read(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return text(statement.executeQuery(sql));
        }
    }

    /** All values, separated by commas. */
    static String text(ResultSet rows) throws SQLException {
        List<String> values = new ArrayList<>();
        while (rows.next()) {
            for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                values.add(String.valueOf(rows.getString(column)));
            }
        }
        return String.join(",", values);
    }
}
