package sqlrelay.daemons.frontend.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

class ManyServersEndpointsTest {
    private static final String PREPARED = "max_prepared_transactions=20";
    private static final String ENDPOINTS = """
            <Location />
              SetHandler ndb-cluster
              SELECT n FROM items WHERE PRIMARY KEY = $id;
              AllowUpdate n seen
            </Location>
            """;

    @Test
    void replicasServeReadsAndCopiesTakeWrites(@TempDir Path folder) throws IOException {
        String endpoints = Http.endpoints(folder.resolve("urls"), ENDPOINTS);
        try (PostgresServer server = PostgresServer.start(PREPARED)) {
            PostgresDatabase primary = items(server);
            try (PostgresServer standby = server.startStandby(PREPARED);
                    RunningRelay relay = RunningRelay.inFrontOf(primary)
                            .server(standby.database(primary.name()).connectString(), 1)
                            .listener("http", endpoints)
                            .start();
                    Http http = new Http(relay)) {
                Await.until(
                        "the replica serves",
                        () -> http.get("/?id=1").status() == 200
                                && relay.instance()
                                                .monitor()
                                                .status(0, 0)
                                                .servers()
                                                .get(1)
                                                .replicaReads()
                                        > 0);
                standby.database(primary.name()).execute("select pg_wal_replay_pause()");
                assertWritesAreSeen(http);
            }
            List<PostgresDatabase> copies = List.of(items(server), items(server));
            try (RunningRelay relay = RunningRelay.inFrontOf(copies.get(0))
                            .server(copies.get(1).connectString(), 1)
                            .set("replication", "statement")
                            .set("maxconnections", 8)
                            .listener("http", endpoints)
                            .start();
                    Http http = new Http(relay)) {
                assertWritesAreSeen(http);
                assertThat(copies)
                        .map(copy -> copy.queryLong("select n from items"))
                        .containsExactly(5L, 5L);
            }
        }
    }

    private static void assertWritesAreSeen(Http http) {
        for (int count = 1; count <= 5; count++) {
            assertThat(http.post("/?id=1", "n=@++&seen=2024-03-09")).hasToString("204 ");
            assertThat(http.get("/?id=1").compact()).isEqualTo("{\"n\":" + count + "}");
        }
    }

    private static PostgresDatabase items(PostgresServer server) {
        PostgresDatabase database = server.createDatabase();
        database.execute(
                "create table items (id int primary key, n int, seen timestamp)", "insert into items values (1, 0)");
        return database;
    }
}
