package sqlrelay.federation.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.federation.shard.Stage.outcome;
import static sqlrelay.federation.shard.Stage.value;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.config.control.ShardsStatus;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.PostgresServer;

class ShardClientsTest {
    private static Stage stage;

    @BeforeAll
    static void start() throws SQLException {
        stage = new Stage("""
                <table name='items' key='id'/><table name='pgbench_accounts' key='aid'/>
                <table name='pgbench_history' key='aid'/><table name='pgbench_tellers' key='tid'/>
                <table name='pgbench_branches' method='reference'/>""");
        stage.run(
                "create type mood as enum ('good', 'bad')",
                "create table items (id serial primary key, name text, mood mood default 'good')");
    }

    @AfterAll
    static void stop() throws SQLException {
        stage.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mysql", "sqlrclient"})
    void everyProtocolReadsWritesAndListsTables(String protocol) throws SQLException {
        stage.run("truncate items restart identity");
        try (Connection client = stage.relay.connectBy(protocol)) {
            for (int id = 1; id <= 6; id++) {
                try (PreparedStatement insert = client.prepareStatement(
                        "insert into items (name) values (?)", Statement.RETURN_GENERATED_KEYS)) {
                    insert.setString(1, "item " + id);
                    insert.executeUpdate();
                    ResultSet keys = insert.getGeneratedKeys();
                    assertThat(keys.next() ? keys.getInt(1) : null).isEqualTo(id);
                }
                assertThat(outcome(client, "select name from items where id = ?", id))
                        .endsWith("item " + id);
            }
            client.setAutoCommit(false);
            assertThat(outcome(client, "update items set id = id + ?", 10)).containsExactly("count 6");
            client.rollback();
            assertThat(outcome(client, "delete from items where id > ?", 4)).containsExactly("count 2");
            client.commit();
            assertThat(outcome(client, "select sum(id), min(mood) from items where id > ?", 1))
                    .endsWith("9|good");
            assertThat(outcome(client, "select id from items")).endsWith("1", "2", "3", "4");
            if (!protocol.equals("mysql")) {
                ResultSet keys = client.getMetaData().getPrimaryKeys(null, "public", "items");
                assertThat(keys.next() ? keys.getString("COLUMN_NAME") : null).isEqualTo("id");
            } else {
                assertThat(outcome(client, "show tables")).contains("items");
            }
            if (protocol.equals("sqlrclient")) {
                assertThat(client.getCatalog()).isEqualTo(RunningRelay.ID);
                client.setCatalog(client.getCatalog());
                assertThat(tables(client, "TABLE"))
                        .contains("relay.public.items")
                        .noneMatch(name -> name.contains(".sqlrelay."));
                assertThat(tables(client, "SYSTEM TABLE")).contains("relay.sqlrelay.shard_map");
            }
        }
    }

    @Test
    void pgDumpSeesEveryRow() {
        stage.run("truncate items", "insert into items select n, 'item ' || n from generate_series(1, 6) n");
        Command dump = Command.of(PostgresServer.binary("pg_dump"), "-t", "items");

        assertThat(dump.env(stage.relay.environment())
                        .output()
                        .lines()
                        .filter(line -> line.matches("\\d\titem \\d\tgood")))
                .hasSize(6);
    }

    @Test
    void parallelDumpIsRefusedWithTheReason(@TempDir Path folder) {
        Command dump = Command.of(
                PostgresServer.binary("pg_dump"),
                "-j2",
                "-Fd",
                "-t",
                "items",
                "-f",
                folder.resolve("dump").toString());

        assertThat(dump.env(stage.relay.environment()).run().stderr()).contains("run pg_dump without --jobs");
    }

    @Test
    void psqlDescribesAsOnOneServer() {
        Command psql = Command.of(
                PostgresServer.binary("psql"),
                "-X",
                "-c",
                "\\d items",
                "-c",
                "\\dT",
                "-c",
                "\\di items*",
                "-c",
                "\\dp items");

        assertThat(psql.env(stage.relay.environment()).output())
                .contains("items_pkey")
                .isEqualTo(psql.env(stage.whole.environment()).output());
    }

    @Test
    void pgbenchInitialisesAndKeepsItsBooksBalanced() {
        pgbench("-i", "-q", "-I", "dtgp");
        ShardsStatus before = stage.relay.instance().backend().shards();
        for (String protocol : List.of("simple", "extended", "prepared")) {
            pgbench("-n", "-c", "3", "-t", "10", "-M", protocol);
        }

        assertThat(value(stage.sharded, """
                select (select sum(abalance) from pgbench_accounts) - (select sum(delta) from pgbench_history),
                    (select sum(tbalance) from pgbench_tellers) - (select sum(bbalance) from pgbench_branches),
                    (select count(*) from pgbench_history)""")).isEqualTo("0|0|90");
        ShardsStatus after = stage.relay.instance().backend().shards();
        assertThat(after.commits() - before.commits()).isEqualTo(90);
        assertThat(after.keyed() - before.keyed()).isGreaterThanOrEqualTo(4 * 90);
    }

    /** It binds and reads everything in binary, by the ids of the types. */
    @Test
    void asyncpgTakesTheDatabasesOwnTypesFromEveryShard() {
        stage.run("truncate items");
        String script = """
                import asyncio, asyncpg
                async def main():
                    c = await asyncpg.connect()
                    await c.executemany('insert into items values ($1, $2, $3)', [(n, 'x', 'bad') for n in range(6)])
                    await c.copy_records_to_table('items', records=[(n, 'y', 'good') for n in range(6, 9)])
                    print([await c.fetchval('select mood from items where id = $1 and mood <> $2', n, 'good') for n in range(4, 7)])
                    print([tuple(r) for r in await c.fetch('select mood, array_agg(id order by id) from items where id > $1 group by 1 order by 1', 3)])
                asyncio.run(main())
                """;

        assertThat(Command.of("/usr/bin/python3", "-c", script)
                        .env(stage.relay.environment())
                        .output())
                .isEqualTo("['bad', 'bad', None]\n[('good', [6, 7, 8]), ('bad', [4, 5])]\n");
    }

    private static List<String> tables(Connection client, String type) throws SQLException {
        List<String> names = new ArrayList<>();
        ResultSet rows = client.getMetaData().getTables(client.getCatalog(), null, "%", new String[] {type});
        while (rows.next()) {
            names.add(rows.getString(1) + "." + rows.getString(2) + "." + rows.getString(3));
        }
        return names;
    }

    private static void pgbench(String... arguments) {
        List<Object> words = new ArrayList<>(List.of(PostgresServer.binary("pgbench")));
        words.addAll(List.of(arguments));
        Command.of(words).env(stage.relay.environment()).output();
    }
}
