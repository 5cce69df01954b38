package sqlrelay.daemons.frontend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.instance.Operations;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** pgjdbc sends a transaction's first statement behind its BEGIN, without waiting to hear that the BEGIN succeeded. */
class RefusedBeginTest {
    private static final String INSERT = "insert into orders values (1)";

    @ParameterizedTest
    @ValueSource(strings = {"simple", "extended"})
    void theStatementBehindItIsNotCommitted(String mode) throws Exception {
        TestDatabase database = withOrders(PostgresServer.shared().createDatabase());
        try (RunningRelay relay = RunningRelay.inFrontOf(database).start();
                Connection client = relay.connect("preferQueryMode=" + mode)) {
            client.setAutoCommit(false);
            cancelWhileItWaits(relay, client, INSERT);
            assertThat(database.queryLong("select count(*) from orders")).isZero();
        }
    }

    @Test
    void norOnARouter() throws Exception {
        TestDatabase database = withOrders(PostgresServer.shared().createDatabase());
        String xml = """
                <instances>
                  <instance id="relay" dbase="router">
                    <listeners><listener protocol="postgresql" port="0"/></listeners>
                    <users><user user="%s" password="%s"/></users>
                    <connections><connection connectionid="only" string="instance=member"/></connections>
                    <routers><router module="regex" connectionid="only"><pattern pattern=".*"/></router></routers>
                  </instance>
                  <instance id="member" dbase="postgresql"><connections><connection string="%s"/></connections></instance>
                </instances>""".formatted(RunningRelay.USER, RunningRelay.PASSWORD, database.connectString());
        try (RunningRelay relay = RunningRelay.start(xml);
                Connection client = relay.connect()) {
            client.setAutoCommit(false);
            cancelWhileItWaits(relay, client, INSERT);
            assertThat(database.queryLong("select count(*) from orders")).isZero();
        }
    }

    @Test
    void norOnAnotherDatabase() throws Exception {
        TestDatabase database = withOrders(MariaDbServer.shared().createDatabase());
        try (RunningRelay relay = RunningRelay.inFrontOf(database).start();
                Wire client = Wire.to(relay)) {
            var pool = relay.instance().backend().pool();
            client.query("select 1").untilReady();
            pool.pause().join();
            client.query("begin isolation level serializable").query(INSERT).send();
            Await.until("it waits", () -> relay.pool().waiting() == 1);
            client.cancel(0);
            assertThat(client.untilReady()).containsExactly("E 57014", "Z E");
            pool.resume();
            assertThat(client.untilReady()).containsExactly("E 25P02", "Z E");
            assertThat(database.queryLong("select count(*) from orders")).isZero();
        }
    }

    @Test
    void onlyARequestThatOthersRelyOnEndsTheSession() throws Exception {
        TestDatabase database = withOrders(MariaDbServer.shared().createDatabase());
        try (RunningRelay relay =
                        RunningRelay.inFrontOf(database).listener("mysql").start();
                Connection client = relay.connectBy("mysql")) {
            cancelWhileItWaits(relay, client, INSERT);
            assertThat(client.isValid(5)).isTrue();
            cancelWhileItWaits(relay, client, "/* first */ START TRANSACTION");
            assertThat(client.isValid(5)).isFalse();
        }
    }

    private static TestDatabase withOrders(TestDatabase database) {
        database.execute("create table orders (n int)");
        return database;
    }

    private static void cancelWhileItWaits(RunningRelay relay, Connection client, String sql) {
        var instance = relay.relay().instances().stream()
                .filter(each -> each.id().equals(RunningRelay.ID))
                .findFirst()
                .orElseThrow();
        Operations operations = new Operations(instance);
        operations.pause(Duration.ofSeconds(30)).join();
        Future<Boolean> request = meanwhile(() -> client.createStatement().execute(sql));
        Await.until("it waits", () -> instance.monitor().status(0, 0).pool().waiting() == 1);
        operations
                .cancel(Long.toString(
                        instance.monitor().status(1, 0).clients().get(0).id()))
                .join();
        operations.resume();
        assertThatThrownBy(request::get).hasCauseInstanceOf(SQLException.class);
    }
}
