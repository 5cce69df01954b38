package sqlrelay.daemons.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.auth.LoginTest.connect;
import static sqlrelay.daemons.auth.LoginTest.outcome;

import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** {@code authtier="database"}. */
class DatabaseLoginTest {
    private static PostgresDatabase database;

    @BeforeAll
    static void createRoles() {
        database = PostgresServer.shared().createDatabase();
        for (String role : List.of("ann", "bob", "cy", "dee", "barred", "plain")) {
            database.execute("create role login_%1$s login password '%1$s-pw'".formatted(role));
        }
        database.execute(
                "revoke connect on database " + database.name() + " from public",
                "grant connect on database " + database.name()
                        + " to login_ann, login_bob, login_cy, login_dee, login_plain");
    }

    @Test
    void scramPassesThroughSurvivesRecyclingAndEndsWithThePassword() throws Exception {
        try (RunningRelay relay = start(RunningRelay.inFrontOf(database))) {
            assertThat(request(relay, "login_ann")).startsWith("R 10").isEqualTo(request(relay, "login_nobody"));
            try (Connection kept = connect(relay, "login_ann", "ann-pw")) {
                assertThat(currentUser(kept)).isEqualTo("login_ann");
                database.execute(
                        "select pg_terminate_backend(pid, 5000) from pg_stat_activity where usename = 'login_ann'");
                assertThat(currentUser(relay, "login_ann", "ann-pw")).isEqualTo("login_ann");
            }
            database.execute("alter role login_ann valid until '2001-01-01'");
            assertThat(outcome(relay, "login_ann", "ann-pw")).isEqualTo("28P01");
            database.execute("alter role login_ann valid until 'infinity' password 'new'");
            assertThat(outcome(relay, "login_ann", "ann-pw")).isEqualTo("28P01");
            assertThat(currentUser(relay, "login_ann", "new")).isEqualTo("login_ann");
            assertThat(outcome(relay, "login_barred", "barred-pw"))
                    .as("no CONNECT privilege")
                    .isEqualTo("28P01");
            assertThat(outcome(relay, RunningRelay.USER, RunningRelay.PASSWORD))
                    .as("only in the list")
                    .isEqualTo("28P01");
        }
    }

    @Test
    void usersTakeTurnsOnOneConnectionEachAsThemselves() throws SQLException {
        try (RunningRelay relay = start(RunningRelay.inFrontOf(database).poolSize(1));
                Connection bob = connect(relay, "login_bob", "bob-pw");
                Connection cy = connect(relay, "login_cy", "cy-pw")) {
            assertThat(List.of(currentUser(bob), currentUser(cy), currentUser(bob)))
                    .containsExactly("login_bob", "login_cy", "login_bob");
        }
    }

    @Test
    void anUnprivilegedRelayUsesAListedVerifierOrAsksForThePassword() throws Exception {
        String verifier = database.queryText("select rolpassword from pg_authid where rolname = 'login_dee'");
        try (RunningRelay relay = start(
                RunningRelay.inFrontOf(database.as("login_plain", "plain-pw")).user("login_dee", verifier, ""))) {
            assertThat(request(relay, "login_dee")).startsWith("R 10");
            assertThat(currentUser(relay, "login_dee", "dee-pw")).isEqualTo("login_dee");
            database.execute("alter role login_dee valid until '2001-01-01'");
            assertThat(outcome(relay, "login_dee", "dee-pw")).isEqualTo("28P01");
            assertThat(request(relay, "login_bob")).isEqualTo("R 3");
            assertThat(currentUser(relay, "login_bob", "bob-pw")).isEqualTo("login_bob");
            assertThat(outcome(relay, "login_bob", "wrong")).isEqualTo("28P01");
        }
    }

    @Test
    void anotherDatabaseChecksPasswordsTooAndAnOpenConnectionKeepsNoOldOneAlive() throws SQLException {
        TestDatabase h2 = EmbeddedDatabases.h2();
        h2.execute("create user eve password 'first'");
        try (RunningRelay relay = start(RunningRelay.inFrontOf(h2))) {
            assertThat(currentUser(relay, "eve", "first")).isEqualTo("EVE");
            h2.execute("alter user eve set password 'second'");
            Await.until(
                    "the old password is refused",
                    () -> outcome(relay, "eve", "first").equals("28P01"));
        }
    }

    private static RunningRelay start(RunningRelay.Builder config) {
        return config.set("authtier", "database").start();
    }

    private static String request(RunningRelay relay, String user) throws IOException {
        try (Wire wire = new Wire(relay.port("postgresql"))) {
            return wire.startup(PgProtocol.VERSION_3, "user", user).next();
        }
    }

    private static String currentUser(RunningRelay relay, String user, String password) throws SQLException {
        try (Connection connection = connect(relay, user, password)) {
            return currentUser(connection);
        }
    }

    private static String currentUser(Connection connection) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement("select current_user");
                ResultSet row = query.executeQuery()) {
            row.next();
            return row.getString(1);
        }
    }
}
