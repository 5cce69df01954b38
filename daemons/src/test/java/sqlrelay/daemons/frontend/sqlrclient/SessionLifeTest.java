package sqlrelay.daemons.frontend.sqlrclient;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.client.protocol.BindType;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.Markers;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.sqlrclient.OriginalClient.Refusal;
import sqlrelay.daemons.frontend.sqlrclient.OriginalClient.Result;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.CertificateAuthority;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** How sessions begin, are refused, are suspended and end. */
class SessionLifeTest {
    private static PostgresDatabase database;
    private static RunningRelay relay;

    @BeforeAll
    static void start() {
        database = PostgresServer.shared().createDatabase();
        database.execute("create table log (entry text)");
        relay = builder()
                .set("maxquerysize", 200)
                .set("maxbindcount", 2)
                .set("maxbindnamesize", 4)
                .set("maxstringbindvaluesize", 8)
                .set("maxlobbindvaluesize", 8)
                .set("maxcursors", 2)
                .set("maxerrorsize", 100)
                .user("other", "other-secret", "")
                .start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @BeforeEach
    void clear() {
        database.execute("delete from log");
    }

    @Test
    void aRequestPastALimitEndsOnlyItsOwnSession() {
        Map<Integer, Binds> binds = Map.of(
                900003, new Binds().none("1").none("2").none("3"),
                900004, new Binds().none("longer"),
                900005, new Binds().text("1", "123456789"),
                900006, new Binds().bytes("1", BindType.BLOB, new byte[9]));
        try (OriginalClient bystander = OriginalClient.loggedIn(relay)) {
            bystander.query("set application_name = 'bystander'");
            binds.forEach((code, tooMuch) -> assertEnds(code, client -> client.query("select $1", tooMuch)));
            assertEnds(900002, client -> client.query("select 1" + " ".repeat(200)));
            assertEnds(
                    900001,
                    client -> client.result(
                            OriginalClient.request(Command.NEW_QUERY)
                                    .writeShort(0)
                                    .writeLong(-1),
                            0));
            try (OriginalClient client = OriginalClient.loggedIn(relay)) {
                client.send(Unpooled.buffer().writeShort(Command.CANCEL.code()));
                assertThat(client.isClosedByRelay()).isTrue();
            }
            assertThat(bystander.value("show application_name")).isEqualTo("bystander");
        }
    }

    @Test
    void misusedCursorsGetErrorsAndTheSessionGoesOn() {
        try (OriginalClient client = OriginalClient.loggedIn(relay)) {
            assertThat(OriginalClient.refusalOf(() -> client.reexecute(7, new Binds())))
                    .hasMessageContaining("no SQL");
            Result first = client.query(OriginalClient.NEW_CURSOR, "select 1", new Binds(), 0);
            assertThat(OriginalClient.refusalOf(() -> client.query("select 1")).code)
                    .isEqualTo(900000);
            assertThat(OriginalClient.refusalOf(() -> client.result(
                                    OriginalClient.request(Command.RESUME_RESULT)
                                            .writeShort(first.cursor),
                                    0))
                            .code)
                    .isEqualTo(900009);
            client.abort(first.cursor);
            assertThat(client.fetch(first, 0, 0).failure.code).isEqualTo(900000);
            assertThat(OriginalClient.refusalOf(() -> client.query("select '\u00e9'")))
                    .hasMessageContaining("UTF-8");
            assertThat(OriginalClient.refusalOf(() -> client.query("select '" + "x".repeat(150) + "'::int"))
                            .getMessage())
                    .hasSize(100);
        }
    }

    @Test
    void aStrangerMayOnlyPingAndIdentify() {
        try (OriginalClient stranger = OriginalClient.at(relay.port("sqlrclient"), Markers.NEW, 3)) {
            assertThat(stranger.call(Command.PING).call(Command.IDENTIFY).text())
                    .isEqualTo("postgresql");
            assertThat(OriginalClient.refusalOf(() -> stranger.call(Command.DB_VERSION)).code)
                    .isEqualTo(900035);
        }
        try (OriginalClient future = OriginalClient.loggedIn(relay, Markers.NEW, 4)) {
            assertThat(OriginalClient.refusalOf(() -> future.call(Command.PING)).code)
                    .isEqualTo(900037);
        }
        assertEnds(900012, client -> client.logIn("other", "other-secret").call(Command.PING));
    }

    @Test
    void aSuspendedSessionIsReachedOnlyByAPrivateSocketAndOnlyOnce() throws IOException {
        try (OriginalClient client = OriginalClient.loggedIn(relay)) {
            client.query("create temp table mine as select 1");
            Path socket = Path.of(client.call(Command.SUSPEND_SESSION).text());
            assertThat(client.number()).as("port").isZero();
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket.getParent())))
                    .endsWith("---");
            try (OriginalClient resumed = OriginalClient.at(socket.toString())) {
                assertThat(resumed.value("table mine")).isEqualTo("1");
                assertThat(socket.getParent()).doesNotExist();
                try (OriginalClient again =
                        OriginalClient.at(resumed.call(Command.SUSPEND_SESSION).text())) {
                    assertThat(again.value("table mine")).isEqualTo("1");
                }
            }
        }
    }

    @Test
    void startAndEndQueriesRunHoweverTheSessionEnds() {
        try (RunningRelay own = builder()
                .set("endofsession", "rollback")
                .set("sessiontimeout", 1)
                .set("idleclienttimeout", 1)
                .element("""
                        <session>
                        <start><runquery>set lock_timeout = '71s'</runquery></start>
                        <end><runquery>insert into log values (current_setting('lock_timeout'))</runquery></end>
                        </session>""")
                .poolSize(5)
                .start()) {
            List<OriginalClient> clients =
                    Stream.generate(() -> OriginalClient.loggedIn(own)).limit(5).toList();
            clients.forEach(client -> client.call(Command.BEGIN).query("insert into log values ('uncommitted')"));
            clients.get(0).endSession();
            clients.get(1).close();
            clients.get(2).start(0, "select pg_sleep(60)", new Binds(), 0);
            clients.get(2).close();
            Path socket = Path.of(clients.get(3).call(Command.SUSPEND_SESSION).text());
            assertThat(clients.get(4).isClosedByRelay()).as("idle").isTrue();
            Await.until("all have ended", () -> own.instance().clients().isEmpty());
            assertThat(database.queryColumn("table log")).containsExactly("71s", "71s", "71s", "71s", "71s");
            assertThat(socket).doesNotExist();
            clients.forEach(OriginalClient::close);
        }
    }

    @Test
    void aStreamedResultHoldsItsConnectionAndCanFailAmongItsRows() {
        try (RunningRelay own = RunningRelay.of("postgresql")
                        .server(database.connectString() + ";fetchatonce=1", 1)
                        .listener("sqlrclient")
                        .poolSize(1)
                        .set("listenertimeout", 1)
                        .start();
                OriginalClient reader = OriginalClient.loggedIn(own);
                OriginalClient waiter = OriginalClient.loggedIn(own)) {
            String sql = "select repeat('x', 1000), 1 / (30000 - n) from generate_series(1, 30000) n";
            Result result = reader.query(0, sql, new Binds(), 1);
            assertThat(result.total).as("unknown").isEqualTo(-1);
            Refusal timeout = OriginalClient.refusalOf(() -> waiter.query("select 1"));
            assertThat(List.of(timeout.status, (int) timeout.code)).containsExactly(2, 900013);
            Result rest = reader.fetch(result, 29_990, 0);
            assertThat(rest.rows).hasSize(8);
            assertThat(rest.failure).hasMessageContaining("division by zero");
        }
    }

    @Test
    void aFailingStartQueryRefusesTheSession() {
        try (RunningRelay own = builder()
                        .element("<session><start><runquery>set role absent</runquery></start></session>")
                        .start();
                OriginalClient client = OriginalClient.loggedIn(own)) {
            assertThat(OriginalClient.refusalOf(() -> client.query("insert into log values ('x')")).status)
                    .isEqualTo(2);
            assertThat(database.queryColumn("table log")).isEmpty();
        }
    }

    @Test
    void servesAUnixSocketAndTlsWithCertificates(@TempDir Path folder) throws IOException {
        CertificateAuthority authority = new CertificateAuthority();
        CertificateAuthority.Identity server = authority.issueForLocalhost();
        CertificateAuthority.Identity user = authority.issue(RunningRelay.USER);
        SSLContext tls = ((JdkSslContext) SslContextBuilder.forClient()
                        .sslProvider(SslProvider.JDK)
                        .trustManager(authority.certificate().toFile())
                        .keyManager(user.certificate().toFile(), user.key().toFile())
                        .build())
                .context();
        Path socket = folder.resolve("relay.sock");
        try (RunningRelay own = RunningRelay.inFrontOf(database)
                        .listener(
                                "sqlrclient",
                                "tls='yes' tlsvalidate='yes' tlscert='%s' tlskey='%s' tlsca='%s'"
                                        .formatted(server.certificate(), server.key(), authority.certificate()))
                        .listener("sqlrclient", "socket='%s'".formatted(socket))
                        .start();
                OriginalClient local = OriginalClient.at(socket.toString());
                OriginalClient certified = over(tls, own.port("sqlrclient"))) {
            assertThat(local.logIn(RunningRelay.USER, RunningRelay.PASSWORD).value("select 1"))
                    .isEqualTo("1");
            certified.logIn("", "").query("set lock_timeout = '5s'");
            certified.call(Command.SUSPEND_SESSION).text();
            try (OriginalClient resumed = over(tls, certified.number())) {
                assertThat(resumed.value("show lock_timeout")).isEqualTo("5s");
            }
        }
    }

    private static OriginalClient over(SSLContext tls, int port) throws IOException {
        return OriginalClient.over(tls.getSocketFactory().createSocket("localhost", port), Markers.NEW, 3);
    }

    private static RunningRelay.Builder builder() {
        return RunningRelay.inFrontOf(database).listener("sqlrclient");
    }

    private static void assertEnds(int code, Consumer<OriginalClient> step) {
        try (OriginalClient client = OriginalClient.loggedIn(relay)) {
            Refusal refusal = OriginalClient.refusalOf(() -> step.accept(client));
            assertThat(List.of(refusal.status, (int) refusal.code)).containsExactly(2, code);
            assertThat(client.isClosedByRelay()).isTrue();
        }
    }
}
