package sqlrelay.daemons.backend.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.PGConnection;
import org.postgresql.largeobject.LargeObject;
import org.postgresql.largeobject.LargeObjectManager;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** PostgreSQL's own programs and the common drivers, unchanged. */
class StockClientsTest {
    private final PostgresDatabase database = PostgresServer.shared().createDatabase();
    private final RunningRelay relay =
            RunningRelay.inFrontOf(database).poolSize(4).start();

    @AfterEach
    void stop() {
        relay.close();
    }

    private static String run(Map<String, String> target, String program, Object... arguments) {
        Object[] words = new Object[arguments.length + 1];
        words[0] = PostgresServer.binary(program);
        System.arraycopy(arguments, 0, words, 1, arguments.length);
        return Command.of(words).env(target).output();
    }

    @Test
    void pgbenchRunsInEveryModeWithMoreClientsThanConnections() {
        run(relay.environment(), "pgbench", "-i", "-q");
        for (String mode : new String[] {"simple", "extended", "prepared"}) {
            assertThat(run(relay.environment(), "pgbench", "-n", "-S", "-M", mode, "-c", 12, "-t", 100))
                    .contains("1200/1200");
            assertThat(run(relay.environment(), "pgbench", "-n", "-M", mode, "-c", 12, "-t", 20))
                    .contains("240/240");
        }
        assertThat(database.queryLong("select sum(abalance) from pgbench_accounts"))
                .isEqualTo(database.queryLong("select sum(delta) from pgbench_history"))
                .isEqualTo(database.queryLong("select sum(bbalance) from pgbench_branches"));
    }

    @Test
    void aDumpAndItsRestoreGoThroughTheRelay(@TempDir Path folder) {
        database.execute("""
                create type mood as enum ('ok', 'sad');
                create table t (id int generated always as identity primary key, m mood, body text check (body <> ''));
                create function touch() returns trigger language plpgsql as $$ begin return new; end $$;
                create trigger touch before update on t for each row execute function touch();
                create view v as select id from t;
                insert into t (m, body) select 'ok', 'line' || chr(10) || n from generate_series(1, 1000) n""");
        String original = dump(database.environment());
        assertThat(dump(relay.environment())).isEqualTo(original).contains("COPY public.t");
        assertThat(run(relay.environment(), "psql", "-X", "-c", "\\d+ t"))
                .isEqualTo(run(database.environment(), "psql", "-X", "-c", "\\d+ t"));

        run(relay.environment(), "pg_dump", "-Fc", "-f", folder.resolve("dump"));
        run(
                relay.environment(),
                "pg_restore",
                "--clean",
                "--exit-on-error",
                "-d",
                RunningRelay.ID,
                folder.resolve("dump"));
        assertThat(dump(database.environment())).isEqualTo(original);
        Await.until("nothing stays pinned", () -> relay.pool().idle() == 4);
    }

    private static String dump(Map<String, String> target) {
        return run(target, "pg_dump").replaceAll("(?m)^\\\\(un)?restrict .*", "");
    }

    @Test
    void psycopgAndAsyncpgSeeWhatTheySeeDirectly() throws Exception {
        Path script = Path.of(getClass().getResource("drivers.py").toURI());
        String direct = Command.of("/usr/bin/python3", script)
                .env(PostgresServer.shared().createDatabase().environment())
                .output();
        assertThat(Command.of("/usr/bin/python3", script)
                        .env(relay.environment())
                        .output())
                .isEqualTo(direct)
                .contains("extra=5");
    }

    @Test
    void pgjdbcBatchesFetchesCopiesAndUsesLargeObjects() throws Exception {
        try (Connection connection = relay.connect()) {
            connection.createStatement().execute("create table t (id int primary key, v text)");
            try (PreparedStatement insert = connection.prepareStatement("insert into t values (?, ?)")) {
                for (int id = 0; id < 3000; id++) {
                    insert.setInt(1, id);
                    insert.setString(2, "v" + id);
                    insert.addBatch();
                }
                assertThat(insert.executeBatch()).hasSize(3000);
            }
            PGConnection postgres = connection.unwrap(PGConnection.class);
            assertThat(postgres.getCopyAPI().copyIn("copy t from stdin", new StringReader("3000\tcopied\n")))
                    .isEqualTo(1);
            try (PreparedStatement select = connection.prepareStatement("select * from t where id = ?")) {
                for (int id = 0; id < 30; id++) {
                    if (id == 20) {
                        connection.createStatement().execute("alter table t add column w int");
                    }
                    select.setInt(1, id);
                    ResultSet row = select.executeQuery();
                    assertThat(row.next() ? row.getString("v") : null).isEqualTo("v" + id);
                }
            }
            assertThat(connection.isValid(5)).isTrue();

            connection.setAutoCommit(false);
            PreparedStatement scan = connection.prepareStatement("select id from t");
            scan.setFetchSize(100);
            int rows = 0;
            for (ResultSet all = scan.executeQuery(); all.next(); ) {
                rows++;
            }
            assertThat(rows).isEqualTo(3001);
            LargeObjectManager objects = postgres.getLargeObjectAPI();
            try (LargeObject object = objects.open(objects.createLO())) {
                object.write(new byte[] {1, 2, 3});
                object.seek(1);
                assertThat(object.read(2)).containsExactly(2, 3);
            }
            connection.commit();
            Await.until("nothing stays pinned", () -> relay.pool().idle() == 4);
        }
    }
}
