package sqlrelay.federation.shard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.pgwire.PgErrors;

/**
 * Plays scripts on three shards and on one server. A line is a statement that must succeed alike on both; after
 * {@code 23505:} or the like, one that must fail so on both; after {@code refused REASON:}, one that the relay must refuse.
 */
class ShardScriptsTest {
    static final String MAP = """
            <table name='accounts' key='id'/>
            <table name='orders' key='account'/>
            <table name='notes' key='id'/>
            <table name='tickets' key='id'/>
            <table name='people' key='name'/>
            <table name='events' key='day' method='range'>
              <part shard='s0'/><part shard='s1' from='2024-01-01'/><part shard='s2' from='2025-01-01'/>
            </table>
            <table name='towns' key='country' method='list'>
              <part shard='s1' values='de, at'/><part shard='s2' values='fr'/>
            </table>
            <table name='branches' key='bid' method='expression' expression='bid / 100'/>
            <table name='kinds' method='reference'/>
            <table name='tags' method='reference'/>
            """;

    private static Stage stage;

    @BeforeAll
    static void start() throws SQLException {
        stage = new Stage(MAP);
    }

    @AfterAll
    static void stop() throws SQLException {
        stage.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"reads", "inserts", "changes", "references", "methods", "definitions", "sessions", "spellings"})
    void shardsBehaveAsOneServer(String script) throws IOException {
        Stage.outcome(stage.sharded, "rollback");
        Stage.outcome(stage.single, "rollback");
        stage.run("drop schema public cascade", "create schema public");
        SoftAssertions softly = new SoftAssertions();
        for (String line : (read("tables") + read(script)).split("\n(?! )", -1)) {
            if (!line.isBlank() && !line.startsWith("--")) {
                softly.check(() -> play(line));
            }
        }
        softly.assertAll();
        assertThat(stage.shards).allMatch(shard -> shard.queryLong(Stage.LEFT_PREPARED) == 0);
    }

    /** These need a client that takes any DateStyle, and leaves its parameters' types open. */
    @Test
    void valuesArriveAsTheyWereOrAreRefused() throws IOException {
        stage.run("drop schema public cascade", "create schema public");
        try (Wire sharded = Wire.to(stage.relay);
                Wire single = Wire.to(stage.whole)) {
            for (String line : read("printing").lines().toList()) {
                String[] parts = line.split(": ", 2);
                if (line.startsWith("refused ")) {
                    sharded.query(parts[1]).send();
                    RelayError error = PgErrors.read(sharded.nextMessage());
                    assertThat(error.sqlState()).as(line).isEqualTo("0A000");
                    assertThat(error).as(line).hasMessageContaining(parts[0].substring("refused ".length()));
                    sharded.untilReady();
                } else {
                    assertThat(sharded.query(line).untilReady())
                            .as(line)
                            .isEqualTo(single.query(line).untilReady())
                            .noneMatch(message -> message.startsWith("E"));
                }
            }
            String insert =
                    "insert into notes (id, day, f) select id + $1, $2, $3 from notes where id = 101 returning day, f";
            String[] values = {"500", "2024-02-03", "1.5"};
            assertThat(sharded.run(insert, values).sync().untilReady())
                    .isEqualTo(single.run(insert, values).sync().untilReady())
                    .anyMatch(message -> message.contains("2024-02-03"));
        }
    }

    /** The version that a client reads must be that of the copy which its write checks. */
    @Test
    void referenceRowHasOneVersion() throws SQLException {
        stage.run("drop schema public cascade", "create schema public");
        stage.run("create table tags (id int primary key, n int)", "insert into tags values (1, 0)");
        for (int client = 0; client < stage.shards.size(); client++) {
            try (Connection connection = stage.relay.connect()) {
                String version = Stage.value(connection, "select xmin from tags");
                assertThat(Stage.value(connection, "update tags set n = n + 1 where xmin = '" + version + "'"))
                        .isEqualTo("count 1");
            }
        }
    }

    /** With no room to gather rows, every 2,000 are a part. */
    @Test
    void upsertInPartsAffectsNoRowTwice() throws SQLException {
        try (Stage small = new Stage(Stage.newShards(3), "shardgatherlimit='0'", MAP)) {
            small.run(
                    "create table notes (id int primary key, n int) partition by range (id)",
                    "create table all_notes partition of notes default",
                    "create table tags (id int primary key, n int)",
                    "create table plain (id int primary key, n int)",
                    "create table tickets as select generate_series(1, 2100) id");
            String upsert = "insert into %s as t select id %% %d, 1 from tickets order by id"
                    + " on conflict (id) do update set n = t.n + 1 %s";
            for (String table : List.of("tags", "plain")) {
                assertThat(Stage.outcome(small.sharded, upsert.formatted(table, 2050, "")))
                        .startsWith("error 21000")
                        .anyMatch(line -> line.contains("a second time"));
            }
            small.run("create view shown as table plain");
            small.refused(upsert.formatted("shown", 5000, ""), "on a view");
            small.refused(
                    "insert into plain select id from tickets returning (select max(id) from plain)", "own table");
            small.run(
                    upsert.formatted("tags", 5000, ""),
                    "begin",
                    upsert.formatted("notes", 5000, ""),
                    upsert.formatted("notes", 5000, "returning *"),
                    upsert.formatted("notes", 2050, "where false"));
            assertThat(small.same(upsert.formatted("notes", 2050, "where t.n = 2 or t.id < 0")))
                    .startsWith("error 21000");
        }
    }

    private static void play(String line) {
        String[] parts = line.split(": ", 2);
        if (line.startsWith("refused ")) {
            stage.refused(parts[1], parts[0].substring("refused ".length()));
        } else if (parts[0].matches("\\d\\w{4}")) {
            assertThat(stage.same(parts[1]).get(0)).as(line).isEqualTo("error " + parts[0]);
        } else if (parts[0].equals("copies")) {
            String rows = "select string_agg(t::text, ' ' order by t::text) from " + parts[1] + " t";
            assertThat(stage.shards.stream().map(shard -> shard.queryText(rows)).distinct())
                    .as(line)
                    .hasSize(1);
        } else if (parts[0].equals("defaults")) {
            String defaults = "select string_agg(pg_get_expr(adbin, adrelid), ' ' order by adnum) from pg_attrdef"
                    + " where adrelid = '" + parts[1] + "'::regclass";
            assertThat(stage.shards.stream().map(shard -> shard.queryText(defaults)))
                    .containsOnly(stage.whole.queryText(defaults));
        } else if (parts[0].matches("spread \\w+")) {
            assertThat(stage.counts(parts[0].substring("spread ".length())))
                    .as(line)
                    .hasToString(List.of(parts[1]).toString());
        } else {
            stage.run(line);
        }
    }

    private static String read(String script) throws IOException {
        try (InputStream in = ShardScriptsTest.class.getResourceAsStream(script + ".sql")) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
