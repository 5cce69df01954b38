package sqlrelay.daemons.translate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** Translations through real listeners. Applied twice, the first pattern would give 1002. */
class TranslationTest {
    private static final String TRANSLATIONS = """
            <querytranslations><querytranslation module="patterns">
              <pattern from="1000" to="1000 + 1"/>
              <pattern type="regex" from="slow(.*a){12}b" to=""/>
            </querytranslation></querytranslations>""";
    private static final String RUNAWAY = "select 1 as slow" + "a".repeat(60);

    @Test
    void postgresClientsOfPostgres() throws Exception {
        try (RunningRelay relay = start(PostgresServer.shared().createDatabase());
                Connection extended = relay.connect();
                Connection simple = relay.connect("preferQueryMode=simple");
                Statement statement = simple.createStatement()) {
            check(extended);
            check(simple);
            statement.execute("create table copied (line text)");
            simple.unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyIn("copy copied from stdin", new StringReader("1000\n".repeat(50_000)));
            assertThat(first(simple, "select count(*) from copied where line = '1000'"))
                    .isEqualTo("50000");
            statement.execute("set standard_conforming_strings = off");
            assertThat(first(simple, "select 'a\\' 1000'")).isEqualTo("a' 1000");
        }
    }

    @Test
    void postgresAndSqlrclientClientsOfAnotherDatabase() throws SQLException {
        try (RunningRelay relay = start(EmbeddedDatabases.sqlite());
                Connection postgres = relay.connect();
                RelayConnection own = new RelayConnection(new ConnectionSettings()
                        .address("127.0.0.1", relay.port("sqlrclient"))
                        .login(RunningRelay.USER, RunningRelay.PASSWORD))) {
            check(postgres);
            RelayCursor cursor = own.cursor();
            assertThatThrownBy(() -> cursor.sendQuery(RUNAWAY)).hasMessageContaining("too many steps");
            cursor.sendQuery("select 1000, '1000'").close();
            assertThat(cursor.getTranslatedQuery()).isEqualTo("select 1000 + 1, '1000'");
        }
    }

    private static void check(Connection connection) throws SQLException {
        assertThat(first(connection, "select 1000")).isEqualTo("1001");
        assertThatThrownBy(() -> first(connection, RUNAWAY)).hasMessageContaining("too many steps");
        assertThat(first(connection, "select '1000 \u00e9'")).isEqualTo("1000 \u00e9");
        try (PreparedStatement prepared = connection.prepareStatement("select 1000 + ?")) {
            prepared.setInt(1, 5);
            try (ResultSet rows = prepared.executeQuery()) {
                rows.next();
                assertThat(rows.getInt(1)).isEqualTo(1006);
            }
        }
    }

    private static String first(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            rows.next();
            return rows.getString(1);
        }
    }

    private static RunningRelay start(TestDatabase database) {
        return RunningRelay.inFrontOf(database)
                .listener("postgresql")
                .listener("sqlrclient")
                .element(TRANSLATIONS)
                .start();
    }
}
