package sqlrelay.daemons.frontend.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.ScramVerifier;
import sqlrelay.config.control.View;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.CertificateAuthority;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.Metrics;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** What holds for a connection and its listener, whatever the endpoints are. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("NullAway.Init")
class HttpConnectionTest {
    private static final String ENDPOINTS = """
            Timeout 1
            KeepAliveTimeout 2
            LimitRequestLine 500
            LimitRequestFieldSize 1000
            LimitRequestBody 100000
            <Location />
              SetHandler ndb-cluster
            </Location>
            <Location /item>
              SELECT id FROM items WHERE PRIMARY KEY = $id;
              PathInfo id
              AllowUpdate note
            </Location>
            <Location /many>
              SQL GET SELECT n, repeat('x', 1000) AS pad, 1 / (:stop - n) AS q
                FROM (SELECT generate_series(1, :rows::int) AS n) numbers;
              Param stop integer default 0
            </Location>
            <Location /who>
              SQL GET SELECT current_user AS role, :remote_user AS login;
            </Location>
            """;

    private PostgresDatabase database;
    private Path folder;
    private RunningRelay relay;

    @BeforeAll
    void start(@TempDir Path temporary) {
        folder = temporary;
        database = PostgresServer.shared().createDatabase();
        database.execute(
                "create table items (id int primary key, note text)",
                "insert into items select generate_series(1, 300)");
        relay = serving(ENDPOINTS, "").listener("metrics").start();
    }

    @AfterAll
    void stop() {
        relay.close();
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrder() throws IOException {
        try (Http http = new Http(relay)) {
            http.write(IntStream.rangeClosed(1, 300)
                    .mapToObj(id -> id % 3 == 0
                            ? http.request("PUT", "/item/1", "a=b")
                            : http.request("GET", "/item/" + id, ""))
                    .collect(Collectors.joining()));
            for (int id = 1; id <= 300; id++) {
                assertThat(http.read(false).compact()).isEqualTo(id % 3 == 0 ? "" : "{\"id\":" + id + "}");
            }
            assertThat(View.CLIENTS
                            .of(List.of(relay.instance().monitor().status(9, 0)))
                            .rows()
                            .toString())
                    .contains("http, /item");
        }
        assertThat(Metrics.at(relay.port("metrics")))
                .contains("sqlrelay_http_responses_total{code=\"405\",id=\"relay\"} 100");
    }

    @Test
    void whatIsTooLargeOrMalformedIsRefusedAtOnce() throws IOException {
        String post = "POST /item/1 HTTP/1.1\r\nHost: a\r\n";
        List<String> requests = List.of(
                "414 GET /" + "a".repeat(600) + " HTTP/1.1\r\n\r\n",
                "431 " + post + "A: " + "a".repeat(1100) + "\r\n\r\n",
                "413 " + post + "Content-Length: 100001\r\n\r\n",
                "411 " + post + "Transfer-Encoding: chunked\r\n\r\n",
                "400 " + post + "Content-Length: 1\r\nContent-Length: 2\r\n\r\n",
                "401 " + post + "Content-Length: 5\r\nExpect: 100-continue\r\n\r\n",
                "400 hello\r\n\r\n");
        for (String request : requests) {
            try (Http http = new Http(relay)) {
                Http.Answer answer = http.write(request.substring(4)).read(false);
                assertThat(answer.toString()).startsWith(request.substring(0, 4));
                assertThat(answer.header("Connection")).isEqualTo("close");
            }
        }
    }

    @Test
    void aBodyIsAskedForOnceItsRequestIsLetIn() throws IOException {
        try (Http http = new Http(relay)) {
            http.write(http.request("POST", "/item/1", "", "Content-Length: 6", "Expect: 100-continue"));
            assertThat(http.read(true).status()).isEqualTo(100);
            assertThat(http.write("note=a").read(false).status()).isEqualTo(204);
        }
    }

    @Test
    void slowClientsAreLetGo() throws IOException {
        try (Http head = new Http(relay).write("GET /item/1 HT");
                Http body = new Http(relay);
                Http idle = new Http(relay);
                Http reader = new Http(relay)) {
            body.write(body.request("POST", "/item/1", "", "Content-Length: 9") + "no");
            reader.write(reader.request("GET", "/many?rows=1000000000", ""));
            assertThat(reader.read(true).status()).isEqualTo(200);
            assertThat(head.read(false).status()).isEqualTo(408);
            assertThat(body.read(false).status()).isEqualTo(408);
            assertThat(idle.isEnded()).isTrue();
            Await.until(
                    "the scan has ended",
                    Duration.ofSeconds(20),
                    () -> relay.pool().active() == 0);
        }
    }

    @Test
    void aStreamThatFailsHasNoEnd() throws IOException {
        try (Http http = new Http(relay)) {
            assertThatThrownBy(() -> http.get("/many?rows=5000&stop=4000")).isInstanceOf(UncheckedIOException.class);
        }
        try (Http old = new Http(relay)) {
            Http.Answer answer = old.write(
                            old.request("GET", "/many?rows=3000", "").replace("/1.1", "/1.0"))
                    .read(false);
            assertThat(EndpointsContract.json(answer)).hasSize(3000);
        }
    }

    @Test
    void reloadReadsTheFileAndTheUsersAgain() throws IOException {
        RunningRelay.Builder builder = serving(ENDPOINTS, "");
        String verifier = ScramVerifier.of("first", new byte[16], ScramVerifier.ITERATIONS)
                .render();
        String xml = builder.user("ann", verifier, "").xml();
        try (RunningRelay own = RunningRelay.start(xml);
                Http http = new Http(own).as("ann", "first")) {
            assertThat(http.get("/item/1").status()).isEqualTo(200);
            Files.writeString(folder.resolve("endpoints"), ENDPOINTS.replace("PathInfo", "PathInf"));
            assertThatThrownBy(() -> own.reload(xml))
                    .isInstanceOf(RelayError.class)
                    .hasMessageContaining(
                            "endpoints:11:3: error: there is no directive PathInf; did you mean pathinfo?");
            assertThat(http.get("/item/1").status()).isEqualTo(200);
            Files.writeString(folder.resolve("endpoints"), ENDPOINTS.replace("/item", "/thing"));
            own.reload(xml.replace(verifier, "second"));
            assertThat(http.get("/thing/1").status()).isEqualTo(401);
            assertThat(http.as("ann", "second").get("/thing/1").status()).isEqualTo(200);
        }
    }

    @Test
    void tlsTakesPasswordsAndCertificates() {
        CertificateAuthority authority = new CertificateAuthority();
        CertificateAuthority.Identity server = authority.issueForLocalhost();
        CertificateAuthority.Identity client = authority.issue(RunningRelay.USER);
        String tls = "tls='yes' tlscert='%s' tlskey='%s' tlsvalidate='yes' tlsca='%s'"
                .formatted(server.certificate(), server.key(), authority.certificate());
        try (RunningRelay secure =
                serving(ENDPOINTS, tls).user("ann", "secret", "").start()) {
            String curl = "curl -sS --cacert %s --cert %s --key %s https://localhost:%d/who"
                    .formatted(authority.certificate(), client.certificate(), client.key(), secure.port("http"));
            assertThat(Command.of(List.of(curl.split(" ", -1))).output()).contains("\"login\":\"app\"");
            assertThat(Command.of(List.of((curl + " -u ann:secret").split(" ", -1)))
                            .output())
                    .contains("\"login\":\"ann\"");
        }
    }

    @Test
    void databaseUsersRunAsThemselves() throws IOException {
        String role = database.name() + "_reader";
        database.execute("create role " + role + " login password 'own'");
        try (RunningRelay own =
                        serving(ENDPOINTS, "").set("authtier", "database").start();
                Http http = new Http(own)) {
            assertThat(http.as(database.user(), database.password())
                            .get("/item/1")
                            .status())
                    .isEqualTo(200);
            assertThat(http.as(role, "own").get("/item/1").status()).isEqualTo(403);
            assertThat(http.get("/who").body()).contains("\"role\":\"" + role);
        }
    }

    @Test
    void withoutADatabaseTheAnswerIs503() throws IOException {
        try (RunningRelay down = RunningRelay.of("postgresql")
                        .set("listenertimeout", "0.1")
                        .server("host=127.0.0.1;user=a;db=a;port=" + Ports.free(), 1)
                        .listener("http", Http.endpoints(folder.resolve("endpoints"), ENDPOINTS))
                        .start();
                Http http = new Http(down)) {
            assertThat(http.get("/item/1").toString()).startsWith("503").doesNotContain("127.0.0.1");
        }
    }

    @Test
    void theFirewallAndTheCacheApply() throws IOException {
        try (RunningRelay guarded = serving(ENDPOINTS.replace("SELECT id", "SELECT note"), "")
                        .user("reader", "secret", "readonly='yes'")
                        .user("hasty", "secret", "maxrate='1'")
                        .element("<cache><rule tables='items'/></cache>")
                        .start();
                Http http = new Http(guarded)) {
            Await.until(
                    "a read comes from the cache",
                    () -> http.get("/item/2").status() == 200
                            && guarded.instance().monitor().status(0, 0).cache().hits() > 0);
            assertThat(http.post("/item/2", "note=new").status()).isEqualTo(204);
            assertThat(http.as("reader", "secret").post("/item/2", "note=other").status())
                    .isEqualTo(403);
            assertThat(http.get("/item/2").compact()).isEqualTo("{\"note\":\"new\"}");
            http.as("hasty", "secret");
            Await.until("the rate is passed", () -> http.get("/item/2").status() == 429);
        }
    }

    private RunningRelay.Builder serving(String endpoints, String attributes) {
        return RunningRelay.inFrontOf(database)
                .listener("http", Http.endpoints(folder.resolve("endpoints"), endpoints) + " " + attributes);
    }
}
