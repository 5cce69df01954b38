package sqlrelay.daemons.frontend.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.TestDatabase;

class SqliteEndpointsTest extends EndpointsContract {
    @Override
    TestDatabase createDatabase() {
        TestDatabase created = EmbeddedDatabases.sqlite();
        created.execute(
                "pragma journal_mode = wal",
                "create table loose (id integer primary key, n integer, amount numeric, word text)",
                "create unique index some_words on loose (word) where n > 0");
        return created;
    }

    @Override
    Dialect dialect() {
        return new Dialect("library", "integer", "datetime", "blob");
    }

    @Override
    String moreEndpoints() {
        return """
                <Location /loose>
                  SELECT * FROM loose WHERE PRIMARY KEY = $id;
                  AllowUpdate *
                </Location>
                """;
    }

    /** A transaction that has read can't wait for another's write, and fails at once. */
    @Override
    Http.Answer postInVain() throws SQLException {
        try (Connection writer = database.connect();
                Statement statement = writer.createStatement()) {
            statement.execute("begin immediate");
            return http.post("/library/book/107", "loans=1", "If-Match: *");
        }
    }

    @Test
    void aPartialIndexIsNoKey(@TempDir Path folder) throws IOException {
        database.execute("insert into loose values (2, 0, 0, 'twice'), (3, 0, 0, 'twice')");
        String endpoints = """
                <Location />
                  SetHandler ndb-cluster
                  DELETE FROM loose WHERE UNIQUE INDEX some_words = $word;
                </Location>""";
        try (RunningRelay other = RunningRelay.inFrontOf(database)
                        .listener("http", Http.endpoints(folder.resolve("endpoints"), endpoints))
                        .start();
                Http client = new Http(other)) {
            assertThat(client.send("DELETE", "/?word=twice", "")).hasToString("500 Configuration error.\n");
        }
    }

    @Test
    void valuesOfAnyKindMakeValidJson() throws IOException {
        database.execute("insert into loose values (1, 'one\"', 9e999, cast(x'41ff' as text))");
        assertThat(json(http.get("/loose?id=1")).toString())
                .isEqualTo("{\"id\":1,\"n\":\"one\\\"\",\"amount\":\"Inf\",\"word\":\"A\uFFFD\"}");
        assertThat(http.post("/loose?id=1", "amount=1234567890.1234567").toString())
                .startsWith("400 Field \"amount\"");
    }
}
