package sqlrelay.sqlrsh.tool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import sqlrelay.client.RelayConnection;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.CertificateAuthority;
import sqlrelay.testkit.EmbeddedDatabases;

class ConnectionOptionsTest {
    @TempDir
    Path folder;

    private static ConnectionOptions parse(String... words) {
        ConnectionOptions options = new ConnectionOptions();
        CommandLine parser = new CommandLine(options);
        new ConnectionOptions.Parsing().transform(parser.getCommandSpec());
        parser.parseArgs(words);
        return options;
    }

    private static String address(String... words) {
        ConnectionOptions options = parse(words);
        options.settings();
        return options.address();
    }

    private static void ping(String... words) {
        try (RelayConnection connection = new RelayConnection(parse(words).settings())) {
            connection.ping();
        }
    }

    @Test
    void wordsAndFlagsNameTheSamePlaces() {
        assertThat(address("db", "9001", "", "u", "-hunter2")).isEqualTo("db:9001");
        assertThat(address("db", "/s", "9001", "u", "p")).isEqualTo("/s or db:9001");
        assertThat(address("db", "", "9001", "u", "p")).isEqualTo("db:9001");
        assertThat(address("", "0", "/s", "u", "p")).isEqualTo("/s");
        assertThat(address("-socket", "/s")).isEqualTo("/s");
        assertThat(address("--port=9001")).isEqualTo("localhost:9001");
        assertThat(address("-host", "db")).isEqualTo("db:9000");
    }

    @Test
    void mistakesAreNamedWithoutThePassword() {
        assertThatThrownBy(() -> address("db", "9001", "hunter2")).hasMessageContaining("got 3 words");
        assertThatThrownBy(() -> address("-hots", "db")).hasMessage("unknown option -hots");
        assertThatThrownBy(() -> address("db", "hunter2", "", "u", "p")).hasMessage("the port is not a number");
        assertThatThrownBy(() -> parse("db", "9001", "", "u", "hunter2").takeOperand("QUERY"))
                .hasMessage("expected HOST PORT SOCKET USER PASSWORD QUERY, but got 5 words");
        assertThatThrownBy(() -> address("-host", "db", "-krb")).hasMessageContaining("Kerberos is not supported");
    }

    @Test
    void anInstanceIsFoundWithoutTheDatabasesPassword() throws IOException {
        String xml = """
                <instances><instance id="a" dbase="postgresql" port="%s">
                  <users><user user="u" password="p"/></users>
                  <connections><connection string="db=d;passwordenv=ONLY_THE_RELAY_HAS_THIS"/></connections>
                </instance></instances>""";
        Path file = Files.writeString(folder.resolve("c"), xml.formatted(9001));
        assertThat(address("-config", file.toString())).isEqualTo("127.0.0.1:9001");

        Files.writeString(file, xml.formatted("900l"));
        assertThatThrownBy(() -> address("-config", file.toString())).hasMessageContaining("900l");
    }

    @Test
    void logsInByAnInstancesIdAPasswordFileAndTls() throws IOException {
        CertificateAuthority authority = new CertificateAuthority();
        CertificateAuthority.Identity identity = authority.issueForLocalhost();
        RunningRelay.Builder builder = RunningRelay.inFrontOf(EmbeddedDatabases.sqlite())
                .listener(
                        "sqlrclient",
                        "tls='yes' tlscert='%s' tlskey='%s'".formatted(identity.certificate(), identity.key()));
        try (RunningRelay relay = builder.start()) {
            String port = Integer.toString(relay.port("sqlrclient"));
            String ca = authority.certificate().toString();
            String config = Files.writeString(
                            folder.resolve("c"), builder.xml().replace("port='0'", "port='" + port + "'"))
                    .toString();
            String password = Files.writeString(folder.resolve("p"), "\uFEFF" + RunningRelay.PASSWORD + "\r\n")
                    .toString();

            ping("-id", RunningRelay.ID, "-config", config, "-tlsca", ca);
            ping("localhost", port, "", RunningRelay.USER, "", "-passwordfile", password, "-tlsca", ca);

            assertThatThrownBy(() -> ping("-config", config)).hasMessageContaining("could not connect");
            assertThatThrownBy(() -> ping("-config", config, "-tlsca", ca, "-password", "wrong"))
                    .hasFieldOrPropertyWithValue("sqlState", "28P01");
        }
    }
}
