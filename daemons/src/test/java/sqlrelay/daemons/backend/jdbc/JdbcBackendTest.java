package sqlrelay.daemons.backend.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.session.TestSession.failureOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.spi.ToolProvider;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.database.DriverTarget;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Request.Direction;
import sqlrelay.daemons.session.Request.Parameter;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TestSession;
import sqlrelay.daemons.session.TestSession.Answer;
import sqlrelay.daemons.session.TransactionStatus;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.CertificateAuthority;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

class JdbcBackendTest {
    private static RunningRelay.Builder relay(String dbase, String connectString) {
        return RunningRelay.of(dbase).server(connectString, 1);
    }

    @Test
    void anInMemoryDatabaseIsOneDatabaseThatOutlivesItsConnections() {
        Map.of("sqlite", "db=:memory:", "jdbc", "url=jdbc:h2:mem:").forEach((dbase, connectString) -> {
            try (RunningRelay relay = relay(dbase, connectString).poolSize(2).start();
                    TestSession reader = new TestSession(relay)) {
                try (TestSession writer = new TestSession(relay)) {
                    writer.run(
                            "create table t (n int); create temporary table pins (n int); begin; insert into t values (1)");
                    assertThat(reader.text("select count(*) from t")).isEqualTo("0");
                    writer.run("commit");
                }
                assertThat(reader.text("select count(*) from t")).isEqualTo("1");
            }
        });
    }

    @Test
    void anyDriverServesItsUrlWithOutputCursors() {
        PostgresDatabase database = PostgresServer.shared().createDatabase();
        String connectString = "url=%s;user=%s;password=%s;ApplicationName=passed-on"
                .formatted(database.jdbcUrl(), database.user(), database.password());
        try (RunningRelay relay = relay("jdbc", connectString).start();
                TestSession session = new TestSession(relay)) {
            session.run("create function opens() returns refcursor language plpgsql as $$"
                    + " declare c refcursor; begin open c for select generate_series(1, 3); return c; end $$");
            session.run("begin isolation level serializable");
            Answer answer = session.run(
                    new Request("{? = call opens()}", List.of(new Parameter(Direction.OUT_CURSOR, Value.NULL)), false));

            assertThat(answer.column(0)).containsExactly("1", "2", "3");
            assertThat(answer.completions).hasSize(2);
            assertThat(session.status()).isEqualTo(TransactionStatus.OPEN);
            assertThat(session.text("show application_name")).isEqualTo("passed-on");
            assertThat(session.client().pinReason()).isNotEmpty();
        }
    }

    @Test
    void aMissingDriverStopsTheStartAndNamesTheFolder() {
        RelayError oracle = failureOf(() -> relay("oracle", "oracle_sid=ORCL").start());
        RelayError other = failureOf(
                () -> relay("jdbc", "url=jdbc:other://db?password=secret").start());

        assertThat(oracle.fullText()).contains("oracle.jdbc.OracleDriver is not installed", "drivers");
        assertThat(other.fullText()).contains("jdbc:other").doesNotContain("secret");
    }

    @Test
    void aDriverLoadsFromAJarInTheFolder(@TempDir Path folder) throws IOException {
        Path source =
                Files.writeString(folder.resolve("Outside.java"), "public class Outside extends org.sqlite.JDBC {}");
        ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, "-proc:none", source.toString());
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "cf", folder + "/outside.jar", "-C", folder.toString(), "Outside.class");

        assertThat(new Drivers(folder)
                        .find(new DriverTarget("Outside", "", Map.of()))
                        .getClass()
                        .getName())
                .isEqualTo("Outside");
    }

    @Test
    void sessionPoolingKeepsTheConnectionAndThenReusesIt() {
        try (RunningRelay relay = RunningRelay.inFrontOf(EmbeddedDatabases.h2())
                        .poolSize(1)
                        .set("pooling", "session")
                        .set("isolationlevel", "REPEATABLE-READ")
                        .start();
                TestSession second = new TestSession(relay)) {
            String id;
            Answer waiting;
            try (TestSession first = new TestSession(relay)) {
                id = first.text("select session_id()");
                waiting = second.start("select session_id()");
                Await.until("the second waits", () -> second.client().activity() == Client.Activity.WAITING);
            }
            assertThat(waiting.await().column(0)).containsExactly(id);
            assertThat(second.get(SessionProperty.ISOLATION)).isEqualTo("repeatable read");
        }
    }

    @Test
    void aPausedPoolHoldsBackAPinnedClient() {
        try (RunningRelay relay = relay("sqlite", "db=:memory:").start();
                TestSession session = new TestSession(relay)) {
            session.run("create temp table t (n)");
            relay.instance().backend().pool().pause().join();
            Answer held = session.start("select count(*) from t");
            Await.until("it waits", () -> session.client().activity() == Client.Activity.WAITING);
            relay.instance().backend().pool().resume();

            assertThat(held.await().column(0)).containsExactly("0");
        }
    }

    @Test
    void queryTimeoutEndsASlowStatement() {
        try (RunningRelay relay = relay("sqlite", "db=:memory:;querytimeout=1").start();
                TestSession session = new TestSession(relay)) {
            RelayError error = session.failure(
                    "with recursive c(n) as (select 1 union all select n from c) select count(*) from c");

            assertThat(error).hasMessageContaining("querytimeout").returns("57014", RelayError::sqlState);
            assertThat(session.text("select 1")).isEqualTo("1");
        }
    }

    @Test
    void manyClientsOnFewConnectionsEachGetTheirOwnIds() {
        TestDatabase database = MariaDbServer.shared().createDatabase();
        database.execute("create table t (id int auto_increment primary key, owner int)");
        ExecutorService threads = Executors.newCachedThreadPool();
        try (RunningRelay relay = RunningRelay.inFrontOf(database).poolSize(3).start()) {
            IntStream.range(0, 12)
                    .mapToObj(owner -> CompletableFuture.runAsync(
                            () -> {
                                try (TestSession session = new TestSession(relay)) {
                                    for (int round = 0; round < 20; round++) {
                                        session.run("insert into t (owner) values (" + owner + ")");
                                        assertThat(session.text("select owner from t where id = last_insert_id()"))
                                                .isEqualTo("" + owner);
                                    }
                                }
                            },
                            threads))
                    .toList()
                    .forEach(CompletableFuture::join);
        } finally {
            threads.shutdown();
        }
    }

    @Test
    void aMariaDbUrlWorksAndSharesNothing() {
        TestDatabase database = MariaDbServer.shared().createDatabase();
        database.execute("create table t (id int auto_increment primary key)");
        String keys = "url=%s;user=%s;password=%s".formatted(database.jdbcUrl(), database.user(), database.password());
        try (RunningRelay relay = relay("jdbc", keys).poolSize(1).start()) {
            try (TestSession first = new TestSession(relay)) {
                first.run("insert into t values ()");
                assertThat(first.text("select @mine := last_insert_id()")).isEqualTo("1");
                assertThat(first.run("select null, id, date '2024-03-09', ? from t", Value.of(ValueType.TEXT, "é"))
                                .row(0))
                        .containsExactly(null, "1", "2024-03-09", "é");
            }
            try (TestSession second = new TestSession(relay)) {
                assertThat(second.text("select coalesce(@mine, last_insert_id())"))
                        .isEqualTo("0");
            }
        }
    }

    @Test
    void mysqlTlsIsVerifiedAndAServerThatReturnsIsUsedAgain() {
        CertificateAuthority authority = new CertificateAuthority();
        try (MariaDbServer server = MariaDbServer.startWithTls(authority.issueForLocalhost())) {
            String base = server.createDatabase().connectString() + ";sslmode=verify-full;sslca=";
            try (RunningRelay wrong = relay("mysql", base + new CertificateAuthority().certificate())
                            .set("waitfordowndatabase", "no")
                            .start();
                    TestSession session = new TestSession(wrong)) {
                assertThat(session.failure("select 1").kind()).isEqualTo(ErrorKind.DATABASE_DOWN);
            }
            try (RunningRelay relay =
                            relay("mysql", base + authority.certificate()).start();
                    TestSession session = new TestSession(relay)) {
                assertThat(session.run("show status like 'Ssl_cipher'").row(0).get(1))
                        .isNotEmpty();
                server.stop();
                server.resume();
                assertThat(session.text("select 1")).isEqualTo("1");
            }
        }
    }
}
