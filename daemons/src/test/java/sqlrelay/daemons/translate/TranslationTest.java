package sqlrelay.daemons.translate;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.testkit.Jdbc.text;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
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
import sqlrelay.daemons.mywire.MyFramer;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** Translations through real listeners. Applied twice, the first pattern would give 1002. */
class TranslationTest {
    private static final String MODULE = """
            <querytranslation module="patterns">
              <pattern from="1000" to="1000 + 1"/>
              <pattern type="regex" from="slow(.*a){12}b" to=""/>
            </querytranslation>""";
    private static final String RUNAWAY = "select 1 as slow" + "a".repeat(60);

    @Test
    void postgresClientsOfPostgres() throws Exception {
        try (RunningRelay relay = start(PostgresServer.shared().createDatabase(), "postgresql");
                Connection extended = relay.connect();
                Connection simple = relay.connect("preferQueryMode=simple");
                Statement statement = simple.createStatement()) {
            check(extended);
            check(simple);
            statement.execute("create table copied (line text)");
            simple.unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyIn("copy copied from stdin", new StringReader("1000\n".repeat(50_000)));
            assertThat(text(simple, "select count(*) from copied where line = '1000'"))
                    .isEqualTo("50000");
            statement.execute("set standard_conforming_strings = off");
            assertThat(text(simple, "select 'a\\' 1000'")).isEqualTo("a' 1000");
        }
    }

    @Test
    void postgresAndSqlrclientClientsOfAnotherDatabase() throws SQLException {
        try (RunningRelay relay = start(EmbeddedDatabases.sqlite(), "postgresql");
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

    @Test
    void mysqlClientsOfMariaDb() throws SQLException {
        try (RunningRelay relay = start(MariaDbServer.shared().createDatabase(), "mysql");
                Connection connection = relay.connectBy("mysql", "useServerPrepStmts=true");
                Statement statement = connection.createStatement()) {
            check(connection);
            assertThat(text(connection, "select 'a\\' 1000'")).isEqualTo("a' 1000");
            connection.setAutoCommit(false);
            text(connection, "select count(*) from information_schema.engines");
            statement.execute("set sql_mode = 'NO_BACKSLASH_ESCAPES'");
            assertThat(text(connection, "select concat('a\\', 1000, '1000')")).isEqualTo("a\\10011000");
        }
    }

    @Test
    void mysqlClientsOfAnotherDatabase() throws SQLException {
        try (RunningRelay relay = start(EmbeddedDatabases.sqlite(), "mysql");
                Connection connection = relay.connectBy("mysql", "useServerPrepStmts=true")) {
            check(connection);
        }
    }

    @Test
    void aFilesPacketIsNoCommandEvenWhenItsNumberWrapsToZero() {
        ByteBuf sent = Unpooled.buffer();
        for (int sequence = 2; sequence < 300; sequence++) {
            sent.writeMediumLE(5).writeByte(sequence).writeBytes("\0031000".getBytes(US_ASCII));
        }
        sent.writeMediumLE(0).writeByte(300);
        ByteBuf expected = sent.copy();
        MyWriter.command(sent, MyProtocol.COM_QUERY, "do 1000");
        MyWriter.command(expected, MyProtocol.COM_QUERY, "do 1000 + 1");

        assertThat(throughMyTranslation(sent, 3)).isEqualTo(expected);
    }

    @Test
    void aStatementOfSeveralPacketsKeepsTheirNumber() {
        String blanks = " ".repeat(MyProtocol.LONGEST_PACKET - 8);
        ByteBuf sent = Unpooled.buffer();
        MyWriter.command(sent, MyProtocol.COM_QUERY, "do 1000" + blanks);
        ByteBuf expected = Unpooled.buffer();
        MyWriter.command(expected, MyProtocol.COM_QUERY, "do 1000 + 1" + blanks);
        assertThat(throughMyTranslation(sent, 1 << 20).equals(expected)).isTrue();

        MyWriter.command(sent.clear(), MyProtocol.COM_QUERY, "1000" + blanks);
        assertThat(throughMyTranslation(sent, 1 << 20).toString(US_ASCII)).contains("past a multiple of 16 MB");
    }

    private static ByteBuf throughMyTranslation(ByteBuf sent, int pieceSize) {
        ByteBuf received = Unpooled.buffer();
        MyLink recorder = new MyLink() {
            @Override
            public void receive(ByteBuf bytes) {
                received.writeBytes(bytes);
                bytes.release();
            }

            @Override
            public void onPeerWritable() {}

            @Override
            public void cancel() {}

            @Override
            public void close() {}
        };
        MyLink link = new MyTranslation(TranslatorTest.of(MODULE), recorder, null, new MyFramer());
        while (sent.isReadable()) {
            link.receive(sent.readBytes(Math.min(pieceSize, sent.readableBytes())));
        }
        return received;
    }

    private static void check(Connection connection) throws SQLException {
        assertThat(text(connection, "select 1000")).isEqualTo("1001");
        assertThatThrownBy(() -> text(connection, RUNAWAY)).hasMessageContaining("too many steps");
        assertThat(text(connection, "select '1000 \u00e9'")).isEqualTo("1000 \u00e9");
        try (PreparedStatement prepared = connection.prepareStatement("select 1000 + ?")) {
            prepared.setInt(1, 5);
            try (ResultSet rows = prepared.executeQuery()) {
                rows.next();
                assertThat(rows.getInt(1)).isEqualTo(1006);
            }
        }
    }

    private static RunningRelay start(TestDatabase database, String protocol) {
        return RunningRelay.inFrontOf(database)
                .listener(protocol)
                .listener("sqlrclient")
                .element("<querytranslations>" + MODULE + "</querytranslations>")
                .start();
    }
}
