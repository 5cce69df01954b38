package sqlrelay.daemons.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.config.StoredPassword;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.TestDatabase;

class LoginTest {
    private static final String MD5_OF_PW_OLD = "md50e642985470f23a608c90088cb6af9e2";
    private static RunningRelay relay;

    @BeforeAll
    static void start() {
        relay = sqlite().user("hashed", StoredPassword.hash("pässword"), "")
                .user("old", MD5_OF_PW_OLD, "")
                .user(
                        "digested",
                        "30c952fab122c3f9759f02a6d95c3758b246b4fee239957b2d4fee46e26170c4",
                        "passwordencryptionid='sha'")
                .user("expired", "pw", "validuntil='2001-01-01'")
                .user("guessed", "pw", "")
                .element("<passwordencryptions><passwordencryption id='sha' module='sha256'/></passwordencryptions>")
                .start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @ParameterizedTest
    @CsvSource({"app,app-secret,R 10", "hashed,pässword,R 10", "old,pw,R 5", "digested,pw,R 3"})
    void eachStoredFormIsCheckedByTheStrongestMethodItAllows(String user, String password, String request)
            throws Exception {
        try (Wire wire = new Wire(relay.port("postgresql"))) {
            assertThat(wire.startup(PgProtocol.VERSION_3, "user", user).next()).startsWith(request);
        }
        assertThat(outcome(relay, user, password)).isEqualTo("in");
        assertThat(outcome(relay, user, password + "x")).isEqualTo("28P01");
    }

    @Test
    void anUnknownUserLooksLikeAWrongPassword() throws Exception {
        assertThat(challenge("nobody"))
                .isEqualTo(challenge("nobody"))
                .isNotEqualTo(challenge("other"))
                .hasSameSizeAs(challenge("app"));
        for (String user : List.of("nobody", "expired")) {
            for (String password : List.of("pw", RunningRelay.PASSWORD)) {
                assertThatThrownBy(() -> connect(relay, user, password))
                        .hasMessage("FATAL: password authentication failed for user \"" + user + "\"");
            }
        }
    }

    @Test
    void repeatedFailuresSlowThatUserDownWithoutLockingAnyoneOut() {
        for (int attempt = 0; attempt < 4; attempt++) {
            assertThat(outcome(relay, "guessed", "guess")).isEqualTo("28P01");
        }
        long start = System.nanoTime();
        assertThat(outcome(relay, "guessed", "pw")).isEqualTo("in");
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
    }

    @Test
    void theSlowDownIsBoundedAndSparesOtherOriginsAndUsers() {
        Throttle throttle = new Throttle();
        assertThat(throttle.onFailure("a", "victim")).isZero();
        IntStream.range(0, 100).forEach(attempt -> throttle.onFailure("a", "victim"));
        assertThat(throttle.millisBeforeCheck("a", "victim")).isEqualTo(2000);
        assertThat(throttle.onFailure("a", "next name")).isEqualTo(2000);
        assertThat(throttle.millisBeforeCheck("b", "victim")).isZero();
        assertThat(throttle.millisBeforeCheck("a", "other")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"md5", "cleartext"})
    void aListenerMayAskInAnOlderWayAndStillChecksHashes(String passwords) {
        RunningRelay.Builder config = sqlite().user("hashed", StoredPassword.hash("pw"), "");
        try (RunningRelay older =
                config.listener("postgresql", "passwords='" + passwords + "'").start()) {
            assertThat(List.of(
                            outcome(older, "hashed", "pw"),
                            outcome(older, "hashed", "pw"),
                            outcome(older, "app", "app-secret")))
                    .containsOnly("in");
            assertThat(List.of(
                            outcome(older, "hashed", "no"),
                            outcome(older, "nobody", "pw"),
                            outcome(older, "nobody", "app-secret")))
                    .containsOnly("28P01");
        }
    }

    @Test
    void aReloadChangesUsersAndAddressesAndLeavesSessionsAlone() throws SQLException {
        RunningRelay.Builder config = sqlite();
        try (RunningRelay reloaded = config.start();
                Connection kept = reloaded.connect()) {
            assertThat(outcome(reloaded, "new", "pw")).isEqualTo("28P01");
            reloaded.reload(config.user("new", "pw", "").xml());
            assertThat(outcome(reloaded, "new", "pw")).isEqualTo("in");
            reloaded.reload(config.set("allowedips", "10\\..*").xml());
            assertThat(outcome(reloaded, "new", "pw")).isEqualTo("28000");
            assertThat(kept.isValid(5)).isTrue();
        }
    }

    @Test
    void withoutUsersTheConnectStringsLoginServes() {
        TestDatabase h2 = EmbeddedDatabases.h2();
        try (RunningRelay bare =
                RunningRelay.start(RunningRelay.inFrontOf(h2).xml().replaceAll("(?s)<users>.*</users>", ""))) {
            assertThat(outcome(bare, h2.user(), h2.password())).isEqualTo("in");
            assertThat(outcome(bare, h2.user(), "wrong")).isEqualTo("28P01");
        }
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            10.0.0.1, '', 10.0.0.1, true
            10.0.0.1, '', 10.0.0.12, false
            10.0.0.1, '', 110.0.0.1, false
            ^10\\.0\\., '', 10.0.3.4, true
            ^10\\.0$, '', 10.0.3.4, false
            '', ^10\\., 10.0.0.1, false
            '', ^10\\., 11.0.0.1, true
            ::1, .*, ::1, true
            10.0.0.1, .*, 10.0.0.2, false
            10.0.0.1, ^10\\., 11.0.0.1, true
            """)
    void addressesAreFiltered(String allowed, String denied, String address, boolean admitted) throws IOException {
        assertThat(new AddressFilter(allowed, denied).admits(InetAddress.getByName(address)))
                .isEqualTo(admitted);
    }

    static Connection connect(RunningRelay relay, String user, String password) throws SQLException {
        return DriverManager.getConnection(RunningRelay.url("postgresql", relay.port("postgresql")), user, password);
    }

    /** "in", or the refusal's SQLSTATE. */
    static String outcome(RunningRelay relay, String user, String password) {
        try (Connection connection = connect(relay, user, password)) {
            return connection.isClosed() ? "closed" : "in";
        } catch (SQLException refused) {
            return refused.getSQLState();
        }
    }

    static RunningRelay.Builder sqlite() {
        return RunningRelay.inFrontOf(EmbeddedDatabases.sqlite());
    }

    private static String challenge(String user) throws IOException {
        try (Wire wire = new Wire(relay.port("postgresql"))) {
            String offer = wire.startup(PgProtocol.VERSION_3, "user", user).next();
            return offer + wire.saslFirst("SCRAM-SHA-256", "n,,n=,r=abc").next().replaceFirst("r=[^,]*", "");
        }
    }
}
