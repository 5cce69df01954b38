package sqlrelay.daemons.frontend.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.mywire.MyProtocol.COM_PING;
import static sqlrelay.daemons.mywire.MyProtocol.COM_QUERY;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Jdbc.text;

import com.mysql.cj.NativeSession;
import com.mysql.cj.jdbc.JdbcConnection;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** What the relay does itself where it plays the part of a MySQL server. */
class OtherDatabasesTest {
    private static TestDatabase database;
    private static RunningRelay relay;

    @BeforeAll
    static void start() {
        database = PostgresServer.shared().createDatabase();
        database.execute("create table notes (body text)", "insert into notes values ('é€')");
        relay = RunningRelay.inFrontOf(database).listener("mysql").start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @Test
    void aQuoteEscapedByABackslashNeverEndsAString() throws SQLException {
        try (Connection connection = Clients.connect(relay, "mariadb")) {
            assertThatThrownBy(() -> text(connection, "select body from notes where body = 'x\\' or true -- '"))
                    .hasMessageContaining("two readings");
            assertThat(text(connection, "select 'C:\\'")).isEqualTo("C:\\");
            execute(connection, "set sql_mode = ''");
            assertThat(text(connection, "select @@sql_mode")).contains("NO_BACKSLASH_ESCAPES");
        }
    }

    @Test
    void aPastedHexLiteralIsTextOrBytesAsItsColumnIs() throws SQLException {
        database.execute("create table pasted (body text, bytes bytea)");
        try (Connection connection = Clients.connect(relay, "mysql")) {
            execute(connection, "insert into pasted values (x'5c783431', x'5c783431')");
            assertThat(text(connection, "select x'1f'::int")).isEqualTo("31");
        }
        assertThat(database.queryText("select body || ' ' || encode(bytes, 'hex') from pasted"))
                .isEqualTo("\\x41 5c783431");
    }

    @ParameterizedTest
    @ValueSource(ints = {MyProtocol.LONGEST_PACKET - 4, MyProtocol.LONGEST_PACKET + 99})
    void valuesSpanPackets(int length) throws SQLException {
        String value = "x".repeat(length);
        try (Connection connection = Clients.connect(relay, "mysql", "useServerPrepStmts=true");
                PreparedStatement echo = connection.prepareStatement("select ?")) {
            assertThat(value.equals(text(connection, "select '" + value + "'"))).isTrue();
            echo.setString(1, value);
            ResultSet row = echo.executeQuery();
            assertThat(row.next() && value.equals(row.getString(1))).isTrue();
        }
    }

    @Test
    void textTravelsInTheClientsCharacterSet() throws IOException {
        try (RawClient client = RawClient.loggedIn(relay)) {
            client.command(COM_QUERY, "select '\u00e9\u0080'");
            assertThat(MyErrors.read(client.read()).number()).isEqualTo(1300);
            client.command(COM_QUERY, "/*!40101 set names latin1 */");
            client.read();
            client.command(COM_QUERY, "select body || chr(9731) from notes where body = '\u00e9\u0080'");
            client.read();
            assertThat(MyColumn.read(client.read()).collation()).isEqualTo(8);
            client.read();
            assertThat(client.read().string()).isEqualTo("\u00e9\u0080?");
        }
    }

    @Test
    void aResetForgetsEverything() throws SQLException {
        try (Connection connection = Clients.connect(relay, "mysql")) {
            execute(connection, "create temporary table mine (n int)");
            connection.setReadOnly(true);
            assertThatThrownBy(() -> execute(connection, "delete from notes")).isInstanceOf(SQLException.class);
            ((NativeSession) connection.unwrap(JdbcConnection.class).getSession()).resetSessionState();
            assertThat(text(connection, "select to_regclass('mine')")).isNull();
            assertThat(text(connection, "select @@transaction_read_only")).isEqualTo("0");
        }
    }

    @Test
    void aClientThatStopsReadingHoldsTheDatabaseBackAndLaterGetsAll() throws IOException {
        try (RawClient client = RawClient.loggedIn(relay)) {
            client.command(COM_QUERY, "select repeat('x', 10000) from (select generate_series(1, 5000)) as held_back");
            client.command(COM_PING, "");
            String isHeldBack = "select count(*) from pg_stat_activity where wait_event = 'ClientWrite'"
                    + " and datname = current_database() and now() - query_start > '0.5 s'";
            Await.until("the server waits", () -> database.queryLong(isHeldBack) == 1);
            int rows = 0;
            for (MyReader packet = client.read(); packet.peek() != MyProtocol.OK; packet = client.read()) {
                rows += packet.remaining() > 10_000 ? 1 : 0;
            }
            assertThat(rows).isEqualTo(5000);
        }
    }

    @Test
    void noticesBecomeWarnings() {
        assertThat(Clients.mariadb(relay, "drop table if exists absent; show warnings"))
                .isEqualTo("Note\t1105\ttable \"absent\" does not exist, skipping\n");
    }
}
