package sqlrelay.federation.shard;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.federation.Lines;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** A relay over shards, and one database that gets the same statements and so holds all the rows. */
final class Stage implements AutoCloseable {
    static final String PREPARED = "max_prepared_transactions=40";
    static final String LEFT_PREPARED = "select count(*) from pg_prepared_xacts where database = current_database()";
    private static @Nullable PostgresServer server;

    final List<PostgresDatabase> shards;
    final PostgresDatabase whole = server().createDatabase();
    final String xml;
    final RunningRelay relay;
    final Connection sharded;
    final Connection single;

    Stage(String tables) throws SQLException {
        this(newShards(3), "", tables);
    }

    Stage(List<PostgresDatabase> shards, String attributes, String tables) throws SQLException {
        this.shards = shards;
        xml = xml(shards, attributes, tables);
        relay = RunningRelay.start(xml);
        sharded = relay.connect();
        single = whole.connect();
    }

    static synchronized PostgresServer server() {
        if (server == null) {
            // A commit that asks for a standby waits for ever, which lets a test stop one half way.
            server = PostgresServer.start(PREPARED, "synchronous_commit=local", "synchronous_standby_names=nobody");
        }
        return server;
    }

    static List<PostgresDatabase> newShards(int count) {
        return Stream.generate(server()::createDatabase).limit(count).toList();
    }

    static String xml(List<PostgresDatabase> shards, String attributes, String tables) {
        return routerOver(
                attributes,
                tables,
                shards.stream()
                        .map(shard -> "dbase='postgresql' connections='1' maxconnections='4'><connections>"
                                + connection(shard) + "</connections>")
                        .toList());
    }

    static String connection(PostgresDatabase database) {
        return "<connection string='%s'/>".formatted(database.connectString());
    }

    /** @param members of each, the rest of its start tag and its contents */
    static String routerOver(String attributes, String tables, List<String> members) {
        StringBuilder shards = new StringBuilder();
        StringBuilder instances = new StringBuilder();
        IntStream.range(0, members.size()).forEach(shard -> {
            shards.append("<shard instance='s%d'/>".formatted(shard));
            instances.append("<instance id='s%d' %s</instance>%n".formatted(shard, members.get(shard)));
        });
        return """
                <instances>
                <instance id='%s' dbase='router' %s>
                  <listeners>
                    <listener protocol='postgresql' port='0'/>
                    <listener protocol='mysql' port='0'/>
                    <listener protocol='sqlrclient' port='0'/>
                  </listeners>
                  <users><user user='%s' password='%s'/></users>
                  <shards>%s%s</shards>
                </instance>
                %s</instances>
                """.formatted(
                RunningRelay.ID, attributes, RunningRelay.USER, RunningRelay.PASSWORD, shards, tables, instances);
    }

    /** Runs a statement on both, which must give the same columns, rows, count or SQLSTATE. Returns that. */
    List<String> same(String sql, Object... values) {
        List<String> expected = outcome(single, sql, values);
        List<String> actual = outcome(sharded, sql, values);
        boolean bothFailed = isError(expected) && isError(actual);
        assertThat(bothFailed ? actual.subList(0, 1) : actual)
                .as("%s %s %s", sql, List.of(values), isError(actual) ? actual : "")
                .isEqualTo(bothFailed ? expected.subList(0, 1) : expected);
        return expected;
    }

    /** As {@link #same}, for statements that must succeed. */
    void run(String... statements) {
        for (String sql : statements) {
            assertThat(same(sql)).as(sql).noneMatch(line -> line.startsWith("error "));
        }
    }

    void refused(String sql, String reason) {
        assertThat(String.join(" ", outcome(sharded, sql)))
                .as(sql)
                .startsWith("error 0A000")
                .contains(reason);
    }

    /** How many rows of the table each shard has. */
    List<Long> counts(String table) {
        return shards.stream()
                .map(shard -> shard.queryLong("select count(*) from " + table))
                .toList();
    }

    /** Until at least so many statements wait for a lock, on any database of the server. */
    void awaitLockWaits(long count) {
        Await.until(count + " wait for locks", () -> lockWaits() >= count);
    }

    long lockWaits() {
        return whole.queryLong("select count(*) from pg_locks where not granted");
    }

    /** How many statements are inside {@code pg_sleep} on the shards. */
    static long sleepers(List<PostgresDatabase> shards) {
        return shards.stream().mapToLong(PostgresDatabase::sleepers).sum();
    }

    static boolean isError(List<String> outcome) {
        return outcome.get(0).startsWith("error ");
    }

    /** The columns and then the rows, sorted unless their order is promised; or the count; or the SQLSTATE and message. */
    static List<String> outcome(Connection connection, String sql, Object... values) {
        try (Statement statement =
                values.length == 0 ? connection.createStatement() : connection.prepareStatement(sql)) {
            for (int index = 0; index < values.length; index++) {
                ((PreparedStatement) statement).setObject(index + 1, values[index]);
            }
            if (!(values.length == 0 ? statement.execute(sql) : ((PreparedStatement) statement).execute())) {
                return List.of("count " + statement.getUpdateCount());
            }
            List<String> lines = Lines.of(statement.getResultSet());
            String text = sql.toLowerCase(Locale.ROOT);
            if (!text.matches("(?s).*order by(?!.*\\) *(as|where|,|from)).*|insert.*values.*")) {
                lines.subList(1, lines.size()).sort(null);
            }
            return lines;
        } catch (SQLException e) {
            return List.of("error " + e.getSQLState(), String.valueOf(e.getMessage()));
        }
    }

    /** The first value of a query that must succeed. */
    static String value(Connection connection, String sql) {
        List<String> outcome = outcome(connection, sql);
        assertThat(isError(outcome)).as("%s: %s", sql, outcome).isFalse();
        return outcome.get(Math.min(1, outcome.size() - 1));
    }

    @Override
    public void close() throws SQLException {
        sharded.close();
        single.close();
        relay.close();
    }
}
