package sqlrelay.daemons.backend.mysql.neutral;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.testkit.Jdbc.failure;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.route.Routers;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

/** What stands in a comment for another version of the server counts as little as on a direct connection. */
class VersionedCommentsTest {
    private static TestDatabase database;
    private static RunningRelay relay;

    @BeforeAll
    static void start() {
        database = MariaDbServer.shared().createDatabase();
        database.execute("create table t (n int)", "insert into t values (1), (2)");
        relay = RunningRelay.inFrontOf(database)
                .listener("sqlrclient")
                .listener("postgresql")
                .start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select 1 /*!99999 ; select 5; */ + 1; select 3",
                "select 1 /*M!999999 it's */; select ';'",
                "select 1 /*!80000 ' */ -- '; delete from t",
                "select 1 /*!99999 /* ; */ ; */ /*!50000 + 1 */; select 4",
                "/*!99999 select */ update t set n = n + 1",
                "/*!99999 create procedure p() begin */ select 1; select 2",
                "select 1; /*!99999 select 2 */ select 3"
            })
    void statementsAreThoseThatTheServerSees(String sql) throws SQLException {
        String url = database.jdbcUrl() + "?allowMultiQueries=true";
        try (Connection direct = DriverManager.getConnection(url, database.user(), database.password());
                Connection relayed = relay.connectBy("sqlrclient")) {
            assertThat(run(relayed, sql)).isEqualTo(run(direct, sql));
        }
    }

    @Test
    void placeholdersBesideASkippedCommentAndInOneThatRunsAreBound() throws SQLException {
        try (Connection relayed = relay.connectBy("sqlrclient");
                PreparedStatement statement =
                        relayed.prepareStatement("select concat(?, /*!99999 'x', */ /*M!100000 ? */)")) {
            statement.setInt(1, 1);
            statement.setInt(2, 2);

            assertThat(results(statement, statement.execute())).containsExactly("12");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"select 1 /*!99999 + :a */", "select /*!99999 ' */ ', :a', ? /*!99999 ' */"})
    void noValueGoesToAnotherPlace(String sql) {
        try (RelayConnection connection = new RelayConnection(
                        "127.0.0.1", relay.port("sqlrclient"), "", RunningRelay.USER, RunningRelay.PASSWORD);
                RelayCursor cursor = connection.cursor()) {
            cursor.prepareQuery(sql).binds().inputBind("a", 1);

            assertThatThrownBy(cursor::executeQuery).hasMessageContaining("comment that this server skips");
        }
    }

    @Test
    void whoeverSplitsWithoutKnowingTheServerRefusesWhatItCouldMisread() throws SQLException {
        String keys = "url=%s;user=%s;password=%s".formatted(database.jdbcUrl(), database.user(), database.password());
        String overUrl = RunningRelay.of("router")
                .server("instance=member", 1)
                .listener("sqlrclient")
                .element(
                        "<routers><router module='regex' connectionid='db0'><pattern pattern='.*'/></router></routers>")
                .xml()
                .replace(
                        "</instances>",
                        "<instance id='member' dbase='jdbc'><connections><connection string='%s'/></connections></instance></instances>"
                                .formatted(keys));
        try (RunningRelay neutralRouter = RunningRelay.start(overUrl);
                RunningRelay router = Routers.overOne(database, "never");
                RunningRelay byUrl = RunningRelay.of("jdbc")
                        .server(keys, 1)
                        .listener("sqlrclient")
                        .start()) {
            for (Connection each : List.of(
                    relay.connect("preferQueryMode=simple"),
                    router.connectBy("mysql", "allowMultiQueries=true"),
                    neutralRouter.connectBy("sqlrclient"),
                    byUrl.connectBy("sqlrclient"))) {
                try (each) {
                    assertThat(failure(each, "select 1 /*!80000 ' */ -- '; delete from t")
                                    .getMessage())
                            .contains("whether the server skips");
                    assertThat(run(each, "select 1 /*!80000 + ';' */; select 2"))
                            .containsExactly("1", "2");
                }
            }
        }
        assertThat(database.queryLong("select count(*) from t")).isEqualTo(2);
    }

    private static List<String> run(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return results(statement, statement.execute(sql));
        }
    }

    private static List<String> results(Statement statement, boolean firstHasRows) throws SQLException {
        List<String> results = new ArrayList<>();
        for (boolean rows = firstHasRows; rows || statement.getUpdateCount() >= 0; rows = statement.getMoreResults()) {
            ResultSet result = statement.getResultSet();
            results.add(rows && result.next() ? result.getString(1) : statement.getUpdateCount() + " changed");
        }
        return results;
    }
}
