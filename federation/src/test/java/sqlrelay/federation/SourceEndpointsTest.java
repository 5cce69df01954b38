package sqlrelay.federation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.InstanceConfig;
import sqlrelay.daemons.EndpointCheck;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.http.Http;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

class SourceEndpointsTest {
    private static final String LOCATION = """
            <Location /%1$s>
              SetHandler ndb-cluster
              SELECT * FROM %1$s.items WHERE PRIMARY KEY = $id;
              AllowUpdate *
            </Location>
            <Location /%1$s/all>
              SELECT id FROM items USING ORDERED INDEX;
              Filter word LIKE like
            </Location>
            """;
    private static final String MORE = """
            <Location /joined>
              SetHandler ndb-cluster
              SQL GET SELECT a.word, b.price FROM pg.items a JOIN my.items b USING (id) WHERE id = :id;
              Param id integer
            </Location>
            <Location /openapi>
              SetHandler openapi
            </Location>
            """;

    @Test
    void endpointsReadAndFillEachSource(@TempDir Path folder) throws IOException {
        String endpoints = LOCATION.formatted("pg") + LOCATION.formatted("my") + LOCATION.formatted("lite") + MORE;
        String xml = """
                <instances>
                  <instance id='relay' dbase='router'>
                    <listeners><listener protocol='http' port='0' %s/></listeners>
                    <users><user user='app' password='app-secret'/><user user='guest' password='guest'/></users>
                    <sources>
                      <source name='pg' instance='pg'/><source name='my' instance='my'/><source name='lite' instance='lite'/>
                    </sources>
                  </instance>%s%s%s
                </instances>""".formatted(
                        Http.endpoints(folder.resolve("urls"), endpoints),
                        member("pg", PostgresServer.shared().createDatabase(), "app", "bigint", "timestamp"),
                        member("my", MariaDbServer.shared().createDatabase(), "app", "int unsigned", "timestamp null"),
                        member("lite", EmbeddedDatabases.sqlite(), "guest", "integer", "datetime"));
        try (RunningRelay relay = RunningRelay.start(xml);
                Http http = new Http(relay)) {
            for (String source : Federation.SOURCES) {
                String url = "/" + source;
                assertThat(http.post(url, "id=4000000000&word=%C3%A9&price=1.25&seen=2024-03-09T08:05:00"))
                        .as(url)
                        .hasToString("204 ");
                assertThat(http.post(url, "id=1&word=b")).as(url).hasToString("204 ");
                assertThat(http.post(url, "id=1").toString()).as(url).startsWith("409");
                assertThat(http.post(url, "id=2&price=1.255").toString())
                        .as(url)
                        .startsWith("400 Field \"price\"");
                assertThat(http.post(url, "id=2&word=abc+").toString()).as(url).startsWith("400 Field \"word\"");
                assertThat(http.get(url + "?id=4000000000").compact())
                        .as(url)
                        .isEqualTo("{\"id\":4000000000,\"word\":\"é\",\"price\":1.25,\"seen\":\"2024-03-0908:05:00\"}");
                assertThat(http.get(url + "/all?limit=1&offset=1").compact())
                        .as(url)
                        .isEqualTo("[{\"id\":4000000000}]");
                assertThat(http.get(url + "/all?like=b%25").compact()).as(url).isEqualTo("[{\"id\":1}]");
                assertThat(http.post(url + "?id=1", "word=c").status()).as(url).isEqualTo(500);
            }
            assertThat(http.get("/joined?id=4000000000").compact()).isEqualTo("[{\"word\":\"é\",\"price\":1.25}]");
            assertThat(http.get("/openapi").body()).contains("/pg", "/my", "/lite");
            assertThat(http.as("guest", "guest").get("/openapi").body())
                    .contains("/lite")
                    .doesNotContain("/pg", "/my");
            InstanceConfig router = relay.instance().config();
            assertThat(EndpointCheck.run(router, router.listeners().get(0))).isEmpty();
        }
    }

    private static String member(String id, TestDatabase database, String user, String key, String timestamp) {
        database.execute("create table items (id %s primary key, word varchar(3), price decimal(9,2), seen %s)"
                .formatted(key, timestamp));
        return """
                <instance id='%s' dbase='%s' connections='1' maxconnections='4'>
                  <users><user user='app' password='app-secret'/>%s</users>
                  <connections><connection string='%s'/></connections>
                </instance>""".formatted(
                        id,
                        database.dbase(),
                        user.equals("app") ? "" : "<user user='guest' password='guest'/>",
                        database.connectString());
    }
}
