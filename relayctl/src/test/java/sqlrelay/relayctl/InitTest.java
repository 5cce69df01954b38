package sqlrelay.relayctl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Pooling;
import sqlrelay.config.Protocol;
import sqlrelay.config.ReplicaSettings;
import sqlrelay.config.Settings;
import sqlrelay.config.UserConfig;
import sqlrelay.testkit.Command.Result;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** The commands that write and check the file. */
class InitTest {
    private static final String PGBOUNCER = """
            [databases]
            shop = host=db1 port=5433 dbname=shop_live user=shop password='it''s; x' pool_size=7 datestyle=ISO
            "hr" = host=db2

            [users]
            ann = pool_mode=statement

            [pgbouncer]
            ; a comment
            listen_addr = *
            listen_port = 7432
            auth_type = scram-sha-256
            auth_file = userlist.txt
            admin_users = ann
            stats_users = bob
            pool_mode = transaction
            min_pool_size = 2
            query_wait_timeout = 1.5
            server_reset_query = DISCARD ALL
            """;

    @TempDir
    Path folder;

    private Path config;

    @BeforeEach
    void nameTheFile() {
        config = folder.resolve("sqlrelay.conf");
    }

    @Test
    void writesACommentedPrivateFileAndTestsIt() throws IOException {
        PostgresDatabase database = PostgresServer.shared().createDatabase();
        String url = "postgresql://%s:%s@127.0.0.1:%d/%s"
                .formatted(database.user(), database.password(), database.port(), database.name());
        Result init = relayctl("init", url);
        assertThat(init.exitCode()).as(init.stderr()).isZero();
        assertThat(init.stdout()).contains("connected").doesNotContain(database.password());
        assertThat(config).content().contains("<!-- maxconnections: ");
        assertThat(Files.getPosixFilePermissions(config)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(instances().get(0).users().get(0).accepts(database.password()))
                .isTrue();
        assertThat(relayctl("check", "--connect").exitCode()).isZero();
        assertThat(relayctl("init", url).stderr()).contains("exists");

        Result wrong = relayctl("init", "--force", url.replace(database.password(), "wrong-secret"));
        assertThat(wrong.exitCode()).isOne();
        assertThat(wrong.stderr()).contains("password authentication failed").doesNotContain("wrong-secret");
    }

    @Test
    void aConvertedFileWithoutALoginSaysWhatToAdd() throws IOException {
        Path ini = Files.writeString(
                folder.resolve("pgbouncer.ini"),
                "[databases]\nshop = host=127.0.0.1 port="
                        + PostgresServer.shared().createDatabase().port());

        assertThat(relayctl("init", "--from", ini).stdout()).contains("add user= and password=");
        assertThat(relayctl("check", "--connect").stderr()).contains("add user= and password=");
    }

    @Test
    void checkConnectTriesEveryServer() throws IOException {
        PostgresDatabase database = PostgresServer.shared().createDatabase();
        Files.writeString(config, """
                <instances><instance id="a" dbase="postgresql" connections="0"><connections>
                <connection connectionid="good" metric="100" string="%s"/>
                <connection connectionid="gone" string="host=127.0.0.1;port=%d;user=x"/>
                </connections></instance></instances>
                """.formatted(database.connectString(), Ports.free()));
        assertThat(relayctl("check").exitCode()).isZero();
        Result check = relayctl("check", "--connect");
        assertThat(check.exitCode()).isOne();
        assertThat(check.stdout()).containsPattern("\"good\".*connected");
        assertThat(check.stderr()).containsPattern("\"gone\".*refused");
    }

    @Test
    void aMysqlUrlGetsAMysqlListener() {
        assertThat(relayctl("init", "mysql://ann:secret@db/shop", "--no-test").stdout())
                .contains("mariadb -h 127.0.0.1 -P 6033 -u ann");
        assertThat(config).content().contains("protocol=\"mysql\"").doesNotContain("protocol=\"postgresql\"");
    }

    @Test
    void makesUpALoginWhereTheUrlHasNoneAndPasswdChangesIt() throws IOException {
        assertThat(relayctl("init", "sqlite:" + folder.resolve("a.db")).exitCode())
                .isZero();
        String madeUp =
                Files.readString(folder.resolve("sqlrelay.conf.password")).strip();
        assertThat(instances().get(0).users().get(0).accepts(madeUp)).isTrue();

        assertThat(typing("né <w>\r\n", "passwd", "app").exitCode()).isZero();
        assertThat(typing("other\n", "passwd", "root", "--admin").exitCode()).isZero();
        assertThat(typing("\n", "passwd", "app").stderr()).contains("empty");
        List<UserConfig> users = instances().get(0).users();
        assertThat(users.get(0).accepts("né <w>")).isTrue();
        assertThat(users.get(1).accepts("other") && users.get(1).admin()).isTrue();
        assertThat(config).content().contains("<!-- maxconnections: ").doesNotContain("other\"");

        assertThat(typing("\uFEFFsaved\r\n", "config", "set", "main/user/app/password", "-")
                        .exitCode())
                .isZero();
        assertThat(instances().get(0).users().get(0).accepts("saved"))
                .as("from a file with a byte order mark")
                .isTrue();
    }

    @Test
    void convertsAPgBouncerFileAndListsTheRest() throws IOException {
        Files.writeString(folder.resolve("userlist.txt"), "\"ann\" \"a\"\"1\"\n\"bob\" \"b2\" \"\"\n");
        Result init = convert("\uFEFF" + PGBOUNCER.replace("\n", "\r\n"));
        assertThat(init.stdout())
                .contains(":2: datestyle of database shop", ":6: ann in [users]", ":15: stats_users")
                .contains(":19: server_reset_query", "\"hr\" is on port 7433")
                .contains("add user= and password= to the connect string of \"hr\"")
                .doesNotContain("it's");

        InstanceConfig shop = instances().get(0);
        assertThat(shop.servers().get(0).connectString().asMap())
                .isEqualTo(Map.of(
                        "host", "db1", "port", "5433", "db", "shop_live", "user", "shop", "password", "it's; x"));
        assertThat(List.of(shop.pool().connections(), shop.pool().maxConnections()))
                .containsExactly(2, 7);
        assertThat(shop.pool().listenerTimeout()).isEqualTo(Duration.ofSeconds(2));
        assertThat(shop.get(Settings.POOLING)).isEqualTo(Pooling.AUTO);
        assertThat(shop.listeners().get(0).addresses()).containsExactly("0.0.0.0");
        assertThat(shop.users()).extracting(UserConfig::admin).containsExactly(true, false);
        assertThat(shop.users().get(0).accepts("a\"1")).isTrue();

        InstanceConfig hr = instances().get(1);
        assertThat(hr.databaseLogins()).as("clients keep their own rights").contains(Protocol.POSTGRESQL);
        assertThat(hr.users()).extracting(UserConfig::name).containsExactly("ann");
    }

    @Test
    void convertsAPgpoolFileToItsPrimaryAlone() throws IOException {
        Result init = convert("""
                listen_addresses = 'localhost'   # who may connect
                port = 9998
                backend_hostname0 = 'standby'
                backend_hostname1 = 'primary'
                backend_port1 = 5433
                backend_flag1 = 'ALWAYS_PRIMARY'
                num_init_children = 50
                client_idle_limit = 5min
                use_watchdog = on
                """);
        assertThat(init.stdout()).contains(":3: backend_hostname0", ":9: use_watchdog", "only backend 1");
        InstanceConfig instance = instances().get(0);
        assertThat(instance.servers())
                .singleElement()
                .satisfies(server ->
                        assertThat(server.connectString().render()).isEqualTo("host=primary;port=5433;db=postgres"));
        assertThat(instance.listeners().get(0).port()).hasValue(9998);
        assertThat(instance.pool().maxConnections()).isEqualTo(50);
        assertThat(instance.get(Settings.IDLE_CLIENT_TIMEOUT)).isEqualTo(Duration.ofMinutes(5));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "backend_clustering_mode = 'streaming_replication'\n",
                "master_slave_mode = on\nmaster_slave_sub_mode = 'stream'\n",
                ""
            })
    void keepsEveryServerOfAStreamingPgpool(String mode) throws IOException {
        convert(mode + """
                backend_hostname0 = 'a'
                backend_hostname1 = 'b'
                sr_check_user = 'check'
                sr_check_password = 'word'
                load_balance_mode = off
                """);
        InstanceConfig instance = instances().get(0);
        assertThat(instance.servers())
                .extracting(server -> server.connectString().render())
                .containsExactly(
                        "host=a;db=postgres;user=check;password=word", "host=b;db=postgres;user=check;password=word");
        assertThat(instance.get(ReplicaSettings.READ_FROM_REPLICAS)).isFalse();
    }

    @Test
    void aBadForeignFileIsRefusedWithItsLine() throws IOException {
        Path source = Files.writeString(folder.resolve("in"), PGBOUNCER.replace("7432", "soon"));
        assertThat(relayctl("init", "--from", source).stderr()).contains("in:11: expected a whole number");
        Files.writeString(source, PGBOUNCER.replace("= transaction", "= session ; for now"));
        assertThat(relayctl("init", "--from", source).stderr()).contains("in:16: expected one of session, ");
        Files.writeString(source, "%include in");
        assertThat(relayctl("init", "--from", source).stderr()).contains("does one include itself?");
        assertThat(config).doesNotExist();
    }

    private Result convert(String text) throws IOException {
        Result result = relayctl("init", "--from", Files.writeString(folder.resolve("in"), text));
        assertThat(result.exitCode()).as(result.stderr()).isZero();
        return result;
    }

    private List<InstanceConfig> instances() {
        return ConfigLoader.load(config).orThrow().instances();
    }

    private Result typing(String input, Object... arguments) {
        InputStream original = System.in;
        System.setIn(new ByteArrayInputStream(input.getBytes(UTF_8)));
        try {
            return relayctl(arguments);
        } finally {
            System.setIn(original);
        }
    }

    private Result relayctl(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(
                new PrintWriter(out),
                new PrintWriter(err),
                Stream.concat(Stream.of(arguments), Stream.of("--config", config))
                        .map(String::valueOf)
                        .toArray(String[]::new));
        return new Result(status, out.toString(), err.toString());
    }
}
