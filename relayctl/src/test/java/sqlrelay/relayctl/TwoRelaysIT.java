package sqlrelay.relayctl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.HaProxy;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** Two relay processes behind HAProxy, set up as docs/scaling.md says. */
class TwoRelaysIT {
    private static final ExecutorService CLIENTS = Executors.newCachedThreadPool();
    private static final List<Installation> RELAYS = new ArrayList<>();
    private static Service postgres;
    private static Service mariaDb;

    /** One instance, as both relays serve it. */
    private record Service(TestDatabase database, List<Integer> ports, List<Integer> peerPorts, HaProxy proxy) {
        static Service of(TestDatabase database) {
            List<Integer> ports = List.of(Ports.free(), Ports.free());
            database.execute("create table ledger (amount int)");
            return new Service(
                    database,
                    ports,
                    List.of(Ports.free(), Ports.free()),
                    new HaProxy("send-proxy-v2", ports.get(0), ports.get(1)));
        }

        String xml(int relay) {
            return """
                    <instance id="%s" dbase="%1$s" connections="2" maxconnections="4">
                    <listeners>
                      <listener protocol="%1$s" port="%d" proxies="127.0.0.1"/>
                      <listener protocol="peer" port="%d" peerid="%d" peers="127.0.0.1:%d,127.0.0.1:%d"
                                secret="known to both relays"/>
                    </listeners>
                    <users><user user="app" password="%s"/><user user="other" password="%<s"/></users>
                    <connections><connection string="%s"/></connections>
                    </instance>
                    """.formatted(
                            database.dbase(),
                            ports.get(relay),
                            peerPorts.get(relay),
                            relay + 1,
                            peerPorts.get(0),
                            peerPorts.get(1),
                            RunningRelay.PASSWORD,
                            database.connectString());
        }

        Connection connect(String user) throws SQLException {
            String driver = database.dbase().equals("mysql") ? "mariadb" : "postgresql";
            return DriverManager.getConnection(
                    "jdbc:%s://127.0.0.1:%d/%s".formatted(driver, proxy.port(), database.dbase()),
                    user,
                    RunningRelay.PASSWORD);
        }
    }

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        postgres = Service.of(PostgresServer.shared().createDatabase());
        mariaDb = Service.of(MariaDbServer.shared().createDatabase());
        for (int relay = 0; relay < 2; relay++) {
            Path own = Files.createDirectory(folder.resolve("relay" + relay));
            Path config = Files.writeString(
                    own.resolve("sqlrelay.conf"),
                    "<instances>" + postgres.xml(relay) + mariaDb.xml(relay) + "</instances>");
            RELAYS.add(new Installation(Installation.CHECKOUT.resolve("bin"), own));
            RELAYS.get(relay).command("relayctl start -c", config).output();
        }
    }

    @AfterAll
    static void stop() {
        CLIENTS.shutdownNow();
        RELAYS.forEach(Installation::close);
        postgres.proxy().close();
        mariaDb.proxy().close();
    }

    /** HAProxy takes the relays in turn, so a cancel always lands on the one that doesn't have the client. */
    @Test
    void aCancelReachesTheRelayThatHasTheClient() throws Exception {
        cancel(
                postgres,
                "select pg_sleep(61)",
                "select count(*) from pg_stat_activity where query = 'select pg_sleep(61)' and state = 'active'",
                "57014");
        cancel(
                mariaDb,
                "select 1 from (select 1) t where sleep(61) = 0",
                "select count(*) from information_schema.processlist where state = 'User sleep'",
                "70100");
    }

    @Test
    void aKillOnTheOtherRelayStillReachesOnlyTheSameUser() throws Exception {
        try (Connection victim = mariaDb.connect("app");
                Connection stranger = mariaDb.connect("other");
                Connection onTheSameRelay = mariaDb.connect("app");
                Connection owner = mariaDb.connect("app")) {
            ResultSet id = victim.createStatement().executeQuery("select connection_id()");
            id.next();
            String kill = "kill " + id.getLong(1);
            assertThatThrownBy(() -> stranger.createStatement().execute(kill)).hasMessageContaining("Unknown thread");
            assertThat(victim.isValid(5)).isTrue();
            owner.createStatement().execute(kill);
            assertThat(victim.isValid(5)).isFalse();
            assertThat(onTheSameRelay.isValid(5) && stranger.isValid(5)).isTrue();
        }
    }

    @Test
    void aRollingRestartFailsNoTransaction() throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        AtomicLong committed = new AtomicLong();
        List<Future<?>> clients = new ArrayList<>();
        for (int client = 0; client < 8; client++) {
            Service service = client % 2 == 0 ? postgres : mariaDb;
            clients.add(CLIENTS.submit(() -> transferUntil(done, service, committed)));
        }
        for (Installation relay : RELAYS) {
            long before = committed.get();
            Await.until("the clients work", () -> committed.get() > before + 50);
            relay.command("relayctl restart").output();
        }
        done.set(true);
        for (Future<?> client : clients) {
            client.get();
        }
        String count = "select count(*) from ledger";
        assertThat(postgres.database().queryLong(count) + mariaDb.database().queryLong(count))
                .isEqualTo(2 * committed.get());
    }

    /** A relay that stops may close a connection between transactions, but never inside one. */
    private static Void transferUntil(AtomicBoolean done, Service service, AtomicLong committed) throws SQLException {
        while (!done.get()) {
            boolean inTransaction = false;
            try (Connection connection = service.connect("app");
                    Statement statement = connection.createStatement()) {
                connection.setAutoCommit(false);
                while (!done.get()) {
                    statement.execute("insert into ledger values (1)");
                    inTransaction = true;
                    statement.execute(service.equals(postgres) ? "select pg_sleep(0.02)" : "do sleep(0.02)");
                    statement.execute("insert into ledger values (-1)");
                    connection.commit();
                    inTransaction = false;
                    committed.incrementAndGet();
                }
            } catch (SQLException closed) {
                if (inTransaction) {
                    throw closed;
                }
            }
        }
        return null;
    }

    private static void cancel(Service service, String slow, String countRunning, String state) throws Exception {
        try (Connection connection = service.connect("app");
                Statement statement = connection.createStatement()) {
            Future<?> running = CLIENTS.submit(() -> statement.execute(slow));
            Await.until("it runs", () -> service.database().queryLong(countRunning) == 1);
            statement.cancel();
            assertThatThrownBy(running::get)
                    .cause()
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            error -> assertThat(error.getSQLState()).isEqualTo(state));
            assertThat(connection.isValid(5)).isTrue();
        }
    }
}
