package sqlrelay.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.config.Samples.instance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigLoaderTest {
    @TempDir
    Path folder;

    @Test
    void theEarlyFormLoadsWithItsPrefixItsDoctypeAndItsRepeatedConnectionId() {
        LoadResult result =
                ConfigLoader.load(Path.of("src/test/resources/early.conf")).select(null);

        assertThat(result.warnings()).isEmpty();
        InstanceConfig orders = result.orThrow().instances().get(0);
        assertThat(orders.dbase()).isEqualTo(Dbase.ORACLE);
        assertThat(orders.pool())
                .isEqualTo(new PoolConfig(
                        4, 12, 2, 2, Duration.ofSeconds(30), Duration.ZERO, 0, -1, Duration.ofSeconds(120)));
        assertThat(orders.servers()).extracting(ServerConfig::id).containsExactly("main", "main-2");
        assertThat(orders.servers().get(1).connectString().get("password")).contains("west-secret");
        assertThat(orders.users().get(1).accepts("audit-secret")).isTrue();
        ListenerConfig listener = orders.listeners().get(0);
        assertThat(listener.protocol()).isEqualTo(Protocol.SQLRCLIENT);
        assertThat(listener.port()).hasValue(8100);
        assertThat(listener.socket()).contains(Path.of("/tmp/orders.socket"));
        assertThat(listener.addresses()).containsExactly("127.0.0.1");
        assertThat(orders.section().place(Settings.PORT)).hasToString("src/test/resources/early.conf:7:33");
        assertThat(result.toString()).doesNotContain("-secret");
    }

    @Test
    void todaysFormLoadsAndListenersInheritFromTheirInstance() {
        LoadResult result = ConfigLoader.parse(Samples.TODAY);
        InstanceConfig shop = result.orThrow().instance("shop").orElseThrow();

        assertThat(shop.listeners())
                .extracting(ListenerConfig::protocol)
                .containsExactly(Protocol.POSTGRESQL, Protocol.SQLRCLIENT);
        assertThat(shop.listeners().get(0).addresses()).containsExactly("127.0.0.1", "::1");
        assertThat(shop.listeners().get(1).socket())
                .contains(Path.of("shop.socket").toAbsolutePath());
        assertThat(shop.servers()).extracting(ServerConfig::id).containsExactly("east", "shop-1");
        assertThat(shop.servers().get(0).connectString().get("port")).contains("5432");
        assertThat(shop.servers().get(1).connectString().get("password")).contains("west;-secret");
        assertThat(shop.users()).extracting(UserConfig::admin).containsExactly(false, true);
        assertThat(shop.sessionStartQueries()).containsExactly("set search_path = shop", "select 1 where 1 < 2");
        assertThat(result.select(null).warnings())
                .map(Problem::toString)
                .containsExactly("sqlrelay.conf:27:9: warning: unknown element <inventory> is ignored");
    }

    @Test
    void everyProblemIsReportedInOnePassWithItsPlace() {
        LoadResult result = ConfigLoader.parse("""
                <instances>
                  <instance id="a" dbase="sqlite" connections="ten"
                    maxconections="9" krb="yes">
                    <users><user user="u"/></users>
                  </instance>
                </instances>""");

        assertThat(result.problems().stream()
                        .filter(problem -> problem.severity() != Problem.Severity.NOTE)
                        .map(Problem::toString))
                .containsExactly(
                        "sqlrelay.conf:2:3: error: the instance has no database; add <connections><connection string=\"...\"/>",
                        "sqlrelay.conf:2:35: error: connections is \"ten\"; expected a whole number",
                        "sqlrelay.conf:3:5: warning: unknown attribute maxconections of <instance> is ignored; did you mean maxconnections?",
                        "sqlrelay.conf:3:23: error: krb is not implemented, and the relay will not run as if it were; remove it, and use tls=\"yes\" with passwords or client certificates",
                        "sqlrelay.conf:4:12: error: user \"u\" has no password; set one with relayctl passwd");
        assertThatThrownBy(result::orThrow).hasMessageContainingAll("2:35", "3:23");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``|<filters><filter module='regex' pattern='('/></filters>|not a regular expression
            ``|<schedules><schedule module='cron_userlist'/></schedules>|<schedule> names no one
            ``|<translations><translation module='sequence_nextval'/></translations>|write a pattern instead
            ``|<translations><translation module='patterns'><pattern to='a'/></translation></translations>|needs either from
            ``|<translations><translation module='patterns'><pattern type='regex' from='('/></translation></translations>|not a regular expression
            ``|<translations><translation module='patterns'><pattern type='regex' from='a' to='\\1'/></translation></translations>|names group 1
            ``|<filtres><filter module='regex'/></filtres>|did you mean <filters>?
            ``|<user user='u' password='p'/>|did you mean <users>?
            ``|<auths><auth module='ldap'/></auths>|the auth module "ldap" is not implemented
            ``|<listeners><listener protocol='tds'/></listeners>|use postgresql, mysql or sqlrclient
            ``|<listeners><listener port='7'/><listener port='7' addresses='0.0.0.0'/></listeners>|port 7 is also used
            socket='s'|<listeners><listener/><listener protocol='postgresql'/></listeners>|is also used
            authtier='proxied'|``|use database
            tls='yes'|``|needs tlscert
            tls='ja' tlscert='c'|``|expected yes or no
            tlsvalidate='yes'|``|without tls="yes"
            tls='yes' tlscert='c' tlsvalidate='yes'|``|needs tlsca
            allowedips='10.(0'|``|expected a regular expression
            socket='a' unixport='b'|``|given twice
            connections='5000'|``|from 0 to 4096
            ttl='1m'|``|expected a number of seconds
            """)
    void whatCannotBeEnforcedOrUnderstoodStopsTheStart(String attributes, String content, String message) {
        assertThat(ConfigLoader.parse(instance(attributes, content))
                        .select(null)
                        .errors())
                .singleElement()
                .asString()
                .contains(message);
    }

    @ParameterizedTest
    @CsvSource({"odbc,jdbc", "msql,jdbc", "lago,jdbc", "postgres,postgresql"})
    void aDatabaseWithNoBackEndNamesTheWayForward(String dbase, String advice) {
        assertThat(ConfigLoader.parse(instance("", "").replace("postgresql", dbase))
                        .errors())
                .singleElement()
                .asString()
                .contains(advice);
    }

    @Test
    void disabledAndEmptyModulesAreNoObstacle() {
        LoadResult result = ConfigLoader.parse(instance(
                "krb='no' socket='' debug='none'",
                "<routers/><filters><filter enabled='no'/></filters><loggers><logger module='sql'/></loggers>"));

        assertThat(result.errors()).isEmpty();
        assertThat(result.warnings()).singleElement().asString().contains("<logger> has no effect");
    }

    @Test
    void olderSpellingsMeanTheSameAsTodays() {
        InstanceConfig old = Samples.load("maxqueuesize='3' authentication='database' maxbindnamelength='9'", "");

        assertThat(old).isEqualTo(Samples.load("maxqueuelength='3' authtier='database' maxbindnamesize='9'", ""));
        assertThat(old.databaseLogins()).contains(Protocol.POSTGRESQL);
        assertThat(old.users()).isEmpty();
        InstanceConfig faked = ConfigLoader.parse(
                        instance("", "").replace("db=d", "DataBase=d;faketransactionblocks=yes"))
                .orThrow()
                .instances()
                .get(0);
        assertThat(faked.get(Settings.TRANSACTION_MODEL)).isEqualTo(TransactionModel.EXPLICIT);
        assertThat(faked.servers().get(0).connectString().get("db")).contains("d");
    }

    @Test
    void maxconnectionsCapsTheDefaultButNotAWrittenNumberOfConnections() {
        assertThat(Samples.load("maxconnections='2'", "").pool())
                .extracting(PoolConfig::connections, PoolConfig::maxConnections)
                .containsExactly(2, 2);
        assertThat(Samples.load("connections='0'", "").pool().maxConnections()).isOne();
        LoadResult raised = ConfigLoader.parse(instance("connections='4' maxconnections='2'", ""));
        assertThat(raised.orThrow().instances().get(0).pool().maxConnections()).isEqualTo(4);
        assertThat(raised.warnings()).singleElement().asString().contains("so 4 is used");
    }

    @Test
    void aSocketAloneOpensNoPort() {
        assertThat(Samples.load("socket='/s'", "").listeners().get(0).port()).isEmpty();
        assertThat(Samples.load("", "").listeners().get(0).port()).hasValue(9000);
    }

    @Test
    void aUserListForOneProtocolAdmitsNoOneByAnother() {
        InstanceConfig instance = Samples.load(
                "",
                "<auths><auth module='postgresql_userlist'><user user='u' password='p' validuntil='2030-01-31 18:00+01'/></auth></auths>");

        assertThat(instance.users(Protocol.SQLRCLIENT)).isEmpty();
        assertThat(instance.users(Protocol.POSTGRESQL))
                .singleElement()
                .extracting(UserConfig::validUntil)
                .isEqualTo(Instant.parse("2030-01-31T17:00:00Z"));
    }

    @Test
    void theConnectStringGivesTheLoginOnlyIfItHasAPassword() {
        assertThat(Samples.load("", "").users()).singleElement().matches(user -> user.accepts("db-secret"));
        LoadResult trusted = ConfigLoader.parse(instance("", "").replace(";password=db-secret", ""));
        assertThat(trusted.orThrow().instances().get(0).users()).isEmpty();
        assertThat(trusted.warnings()).singleElement().asString().contains("no one can log in");
    }

    @Test
    void selectingAnInstanceIgnoresTheFaultsOfOthers() {
        LoadResult result = ConfigLoader.parse(Samples.TODAY.replace("dbase=\"sqlite\"", "dbase=\"odbc\""));

        assertThat(result.select(null).orThrow().instances())
                .extracting(InstanceConfig::id)
                .containsExactly("shop");
        assertThat(result.select("reports").errors()).hasSize(1);
        assertThat(result.select("shp").errors()).singleElement().asString().contains("expected shop or reports");
    }

    @Test
    void changedDefaultsAreNotedUntilTheyAreWritten() {
        assertThat(ConfigLoader.parse(instance("allowedips='^10'", "")).notes().toString())
                .contains("addresses", "listenertimeout", "not nobody", "allowedips alone", "rolled back");
        assertThat(ConfigLoader.parse(instance("listenertimeout='0' addresses='::'", ""))
                        .notes()
                        .toString())
                .doesNotContain("listenertimeout", "addresses");
    }

    @Test
    void theFolderBesideTheFileIsReadInOrderAndTheFirstIdWins() throws IOException {
        Path file = Files.writeString(folder.resolve("sqlrelay.conf"), instance("port='1'", ""));
        Path more = Files.createDirectory(folder.resolve("sqlrelay.conf.d"));
        Files.writeString(more.resolve("b.conf"), instance("port='2'", ""));
        Files.writeString(more.resolve("a.conf"), Samples.TODAY);
        Files.writeString(more.resolve("a.conf.bak"), "not XML");

        RelayConfig config = ConfigLoader.load(file).orThrow();
        assertThat(config.instances()).extracting(InstanceConfig::id).containsExactly("main", "shop", "reports");
        assertThat(config.instances().get(0).listeners().get(0).port()).hasValue(1);
        assertThat(ConfigLoader.load(more).orThrow().instances())
                .extracting(InstanceConfig::id)
                .containsExactly("shop", "reports", "main");
        assertThat(ConfigLoader.load(folder.resolve("none")).errors())
                .singleElement()
                .asString()
                .contains("no such file");
    }

    @Test
    void theSameFileSavedAnotherWayIsEqual() throws IOException {
        String text = Samples.TODAY;
        RelayConfig clean = load(text.getBytes(UTF_8)).orThrow();

        for (byte[] variant : List.of(
                ("\uFEFF" + text.replace("\n", "\r\n")).getBytes(UTF_8),
                text.replace("\n", "\r").getBytes(UTF_8),
                ("\n\n" + text.replace("\n", "\n\n")).getBytes(UTF_8),
                text.replace("UTF-8", "UTF-16").getBytes(UTF_16),
                text.replace("UTF-8", "ISO-8859-1").getBytes(ISO_8859_1),
                text.replace("users>", "Users>")
                        .replace("maxconnections", "maxConnections")
                        .replace("yes", "TRUE")
                        .getBytes(UTF_8))) {
            assertThat(load(variant).orThrow()).isEqualTo(clean).hasSameHashCodeAs(clean);
        }
        assertThat(load(text.replace("web-secret", "other").getBytes(UTF_8)).orThrow())
                .isNotEqualTo(clean);
        assertThat(load(text.getBytes(ISO_8859_1)).errors())
                .singleElement()
                .asString()
                .contains("save it as UTF-8");
    }

    @Test
    void noDtdOrEntityIsRead() throws IOException {
        Path dtd = Files.writeString(folder.resolve("local.dtd"), "<!ATTLIST instance connections CDATA '77'>");
        Path other = Files.writeString(folder.resolve("other.txt"), "select 'other-secret'");

        RelayConfig withDtd = ConfigLoader.parse("<!DOCTYPE instances SYSTEM '" + dtd.toUri() + "'>" + instance("", ""))
                .orThrow();
        LoadResult withEntity = ConfigLoader.parse("<!DOCTYPE instances [<!ENTITY e SYSTEM '" + other.toUri() + "'>]>"
                + instance("", "<session><start><runquery>&e;</runquery></start></session>"));

        assertThat(withDtd.instances().get(0).pool().connections()).isEqualTo(5);
        assertThat(withEntity.errors()).singleElement().asString().contains("entities of your own are not expanded");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "a&hunter2;|&amp;",
                "a&hunter2|&amp;",
                "a<hunter2|&lt;",
                "a\"hunter2|&quot;",
                "a;hunter2|\\;",
                "'hunter2|closing quote"
            })
    void aPasswordThatBreaksTheSyntaxIsExplainedButNotShown(String password, String advice) {
        assertThat(ConfigLoader.parse(instance("", "").replace("db-secret", password))
                        .errors())
                .singleElement()
                .asString()
                .contains(advice)
                .doesNotContain("hunter2");
    }

    @Test
    void endlessNestingIsRefused() {
        assertThat(ConfigLoader.parse("<instances>".repeat(100_000)).errors())
                .singleElement()
                .asString()
                .contains("Depth");
    }

    private LoadResult load(byte[] content) throws IOException {
        return ConfigLoader.load(Files.write(folder.resolve("sqlrelay.conf"), content));
    }
}
