package sqlrelay.daemons.frontend.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.frontend.mysql.Clients.mariadb;
import static sqlrelay.daemons.mywire.MyProtocol.COM_PING;
import static sqlrelay.daemons.mywire.MyProtocol.COM_QUERY;
import static sqlrelay.testkit.Jdbc.text;

import com.mysql.cj.jdbc.JdbcConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.config.ScramVerifier;
import sqlrelay.config.StoredPassword;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.CertificateAuthority;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

class LoginTest {
    private static final String WHO = "select user()";

    @TempDir
    static Path folder;

    private static RunningRelay relay;

    @BeforeAll
    static void start() {
        relay = inFrontOfSqlite("socket='" + folder.resolve("my.sock") + "'").start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    private static RunningRelay.Builder inFrontOfSqlite(String listener) {
        return RunningRelay.inFrontOf(EmbeddedDatabases.sqlite())
                .listener("mysql", listener)
                .user("hashed", StoredPassword.hash("secret"), "")
                .user(
                        "scram",
                        ScramVerifier.of("a password of over twenty bytes").render(),
                        "")
                .user("open", "", "")
                .user("boss", "secret", "admin='yes'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql_native_password", "caching_sha2_password", "mysql_clear_password"})
    void everyStoredFormWorksWhicheverPluginTheClientStartsWith(String plugin) {
        String option = "--default-auth=" + plugin;
        assertThat(mariadb(relay, WHO, option)).isEqualTo("app@%\n");
        assertThat(mariadb(relay, WHO, option, "-uhashed", "-psecret")).isEqualTo("hashed@%\n");
        assertThat(mariadb(relay, WHO, option, "-uopen", "--password=")).isEqualTo("open@%\n");
        assertThat(mariadb(relay, WHO, option, "-uscram", "-pa password of over twenty bytes"))
                .isEqualTo("scram@%\n");
        assertThat(mariadb(relay, WHO, option, "--skip-ssl", "-uscram", "-pa password of over twenty bytes"))
                .as("under the relay's RSA key")
                .isEqualTo("scram@%\n");
        for (String user : List.of("hashed", "scram", "open", "nobody")) {
            assertThat(mariadb(relay, WHO, option, "-u" + user, "-pwrong")).startsWith("ERROR 1045 (28000)");
        }
    }

    @Test
    void anEmptyProofOpensNoOtherAccount() {
        assertThat(mariadb(relay, WHO, "--password=")).startsWith("ERROR 1045");
    }

    @Test
    void aUnixSocketServes() {
        String socket = "--socket=" + folder.resolve("my.sock");
        assertThat(mariadb(relay, WHO, "-hlocalhost", socket, "--protocol=socket"))
                .isEqualTo("app@%\n");
    }

    @Test
    void onlyTheServedDatabaseCanBeAskedFor() {
        assertThat(mariadb(relay, WHO, "other")).startsWith("ERROR 1049 (42000)");
        assertThat(mariadb(relay, "use other")).startsWith("ERROR 1049 (42000)");
        assertThat(mariadb(relay, "use relay\nshow databases")).isEqualTo("relay\n");
    }

    @Test
    void theConsoleIsForAdmins() {
        assertThat(mariadb(relay, "show pools", "-uboss", "-psecret", "pgbouncer"))
                .startsWith("relay\t");
        assertThat(mariadb(relay, "show pools", "pgbouncer")).contains("may not administer");
    }

    @Test
    void tlsIsRequiredAndACertificateStandsInForItsUsersPassword() {
        CertificateAuthority authority = new CertificateAuthority();
        CertificateAuthority.Identity server = authority.issueForLocalhost();
        CertificateAuthority.Identity own = authority.issue("app");
        String settings = "tls='yes' tlscert='%s' tlskey='%s' tlsvalidate='yes' tlsca='%s'"
                .formatted(server.certificate(), server.key(), authority.certificate());
        try (RunningRelay strict = inFrontOfSqlite(settings).start()) {
            String certificate = "--ssl-cert=" + own.certificate();
            String key = "--ssl-key=" + own.key();
            assertThat(mariadb(strict, WHO, "--skip-ssl")).contains("accepts only TLS");
            assertThat(mariadb(strict, WHO, "--ssl")).startsWith("ERROR");
            assertThat(mariadb(strict, WHO, certificate, key, "-pwrong")).isEqualTo("app@%\n");
            assertThat(mariadb(strict, WHO, certificate, key, "-uhashed")).startsWith("ERROR 1045");
            assertThat(mariadb(strict, WHO, certificate, key, "-uscram", "-pa password of over twenty bytes"))
                    .isEqualTo("scram@%\n");
        }
    }

    @Test
    void bothJdbcDriversSpeakTls() throws SQLException {
        CertificateAuthority.Identity server = new CertificateAuthority().issueForLocalhost();
        try (RunningRelay secure = inFrontOfSqlite(
                                "tls='yes' tlscert='%s' tlskey='%s'".formatted(server.certificate(), server.key()))
                        .start();
                Connection mysql = Clients.connect(secure, "mysql", "sslMode=REQUIRED");
                Connection mariadb = Clients.connect(secure, "mariadb", "sslMode=trust")) {
            assertThat(text(mysql, WHO)).isEqualTo(text(mariadb, WHO)).isEqualTo("app@%");
        }
    }

    @Test
    void aDeniedAddressIsNotGreeted() {
        try (RunningRelay closed = inFrontOfSqlite("").set("deniedips", "127").start()) {
            assertThat(mariadb(closed, WHO)).contains("1130", "not allowed");
        }
    }

    @Test
    void theDatabaseCanCheckLogins() {
        TestDatabase database = MariaDbServer.shared().createDatabase();
        try (RunningRelay checked = RunningRelay.inFrontOf(database)
                .listener("mysql")
                .set("authtier", "database")
                .start()) {
            assertThat(mariadb(checked, "select current_user", "-u" + database.user(), "-p" + database.password()))
                    .isEqualTo(database.user() + "@%\n");
            assertThat(mariadb(checked, WHO, "-u" + database.user(), "-pwrong")).startsWith("ERROR 1045");
        }
    }

    @Test
    void aChangeOfUserIsANewLogin() throws SQLException {
        try (Connection connection = Clients.connect(relay, "mysql", "allowPublicKeyRetrieval=true")) {
            JdbcConnection driver = connection.unwrap(JdbcConnection.class);
            driver.changeUser("hashed", "secret");
            assertThat(text(connection, WHO)).isEqualTo("hashed@%");
            driver.changeUser("scram", "a password of over twenty bytes");
            assertThat(text(connection, WHO)).isEqualTo("scram@%");
            assertThatThrownBy(() -> driver.changeUser("boss", "wrong")).hasFieldOrPropertyWithValue("errorCode", 1045);
        }
        Await.until("all have left", () -> relay.instance().clients().isEmpty());
    }

    @Test
    void killReachesOnlyTheSameUsersClients() throws IOException {
        try (RawClient victim = RawClient.loggedIn(relay)) {
            String kill = "kill " + victim.connectionId;
            assertThat(mariadb(relay, kill, "-uhashed", "-psecret")).startsWith("ERROR 1094");
            victim.command(COM_PING, "");
            assertThat(victim.read().int1()).isEqualTo(MyProtocol.OK);
            assertThat(mariadb(relay, kill)).isEmpty();
            assertThat(MyErrors.read(victim.read()).number()).isEqualTo(1927);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void startAndEndQueriesRunAroundEachSessionAndCommitNothingOfTheClients(boolean onMariaDb) throws Exception {
        TestDatabase database = onMariaDb ? MariaDbServer.shared().createDatabase() : EmbeddedDatabases.sqlite();
        database.execute("create table log (what text)");
        String queries = """
                <session>
                  <start><runquery>insert into log values ('start')</runquery><runquery>select 1</runquery></start>
                  <end><runquery>insert into log values ('end')</runquery></end>
                </session>""";
        try (RunningRelay logging = RunningRelay.inFrontOf(database)
                .listener("mysql")
                .element(queries)
                .start()) {
            assertThat(mariadb(logging, "set autocommit = 0; insert into log values ('lost')"))
                    .isEmpty();
            Await.until("the end query has run", () -> database.queryLong("select count(*) from log") >= 2);
            RawClient.loggedIn(logging).close();
            Await.until("it has run again", () -> database.queryLong("select count(*) from log") >= 4);
            try (RawClient dropped = RawClient.loggedIn(logging)) {
                dropped.command(COM_QUERY, "kill " + dropped.connectionId);
                Await.until("it has run after a kill", () -> database.queryLong("select count(*) from log") >= 6);
            }
            assertThat(database.queryColumn("select what from log"))
                    .containsExactlyInAnyOrder("start", "end", "start", "end", "start", "end");
            database.execute("drop table log");
            assertThat(mariadb(logging, WHO)).contains("start-of-session query failed");
        }
    }
}
