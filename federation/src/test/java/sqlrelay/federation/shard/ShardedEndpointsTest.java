package sqlrelay.federation.shard;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.InstanceConfig;
import sqlrelay.daemons.EndpointCheck;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.http.Http;
import sqlrelay.testkit.PostgresDatabase;

class ShardedEndpointsTest {
    private static final String ENDPOINTS = """
            <Location />
              SetHandler ndb-cluster
              Table items
              Columns id n
              AllowUpdate id n seen
              PrimaryKey id
            </Location>
            <Location /all>
              SELECT id FROM public.items USING ORDERED INDEX;
            </Location>
            <Location /batch>
              SetHandler ndb-exec-batch
            </Location>
            """;

    @Test
    void endpointsSpanTheShards(@TempDir Path folder) throws IOException, SQLException {
        List<PostgresDatabase> shards = Stage.newShards(3);
        String listener =
                "<listener protocol='http' port='0' " + Http.endpoints(folder.resolve("urls"), ENDPOINTS) + "/>";
        String xml = Stage.xml(shards, "", "<table name='items' key='id' method='hash'/>")
                .replace("<listeners>", "<listeners>" + listener);
        try (RunningRelay relay = RunningRelay.start(xml);
                Connection sql = relay.connect();
                Statement statement = sql.createStatement();
                Http http = new Http(relay)) {
            statement.execute("create table items (id int primary key, n int, seen timestamp)");
            assertThat(http.post("/batch", inserts(1, 12), Http.JSON).toString())
                    .startsWith("200");
            assertThat(http.post("/batch", inserts(-9, 1), Http.JSON).toString())
                    .startsWith("409 Operation 11");
            assertThat(shards)
                    .map(shard -> shard.queryLong("select count(*) from items"))
                    .allMatch(count -> count > 0);

            String tag = "If-Match: " + http.get("/?id=7").header("ETag");
            assertThat(http.post("/?id=7", "n=@++&seen=2024-03-09", tag)).hasToString("204 ");
            assertThat(http.get("/?id=7").compact()).isEqualTo("{\"id\":7,\"n\":1}");
            assertThat(http.get("/all?limit=2&offset=9").compact()).isEqualTo("[{\"id\":10},{\"id\":11}]");

            InstanceConfig router = relay.instance().config();
            assertThat(EndpointCheck.run(router, router.listeners().get(0))).isEmpty();
        }
    }

    private static String inserts(int first, int last) {
        return IntStream.rangeClosed(first, last)
                .mapToObj("{\"method\":\"POST\",\"url\":\"/\",\"body\":{\"id\":%d,\"n\":0}}"::formatted)
                .collect(Collectors.joining(",", "[", "]"));
    }
}
