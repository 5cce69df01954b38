package sqlrelay.daemons.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.pool.PoolSnapshot.Health;
import sqlrelay.daemons.pool.PoolSnapshot.ServerSnapshot;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** The pool's settings, through a real relay and server. */
class PoolTest {
    private final PostgresDatabase database = PostgresServer.shared().createDatabase();
    private final List<Wire> clients = new ArrayList<>();
    private RunningRelay relay;

    @AfterEach
    void stop() throws IOException {
        for (Wire client : clients) {
            client.close();
        }
        relay.close();
    }

    private RunningRelay.Builder pool(int connections, int maxConnections) {
        return RunningRelay.inFrontOf(database).set("connections", connections).set("maxconnections", maxConnections);
    }

    private Wire client() throws IOException {
        clients.add(Wire.to(relay));
        return clients.get(clients.size() - 1);
    }

    private Wire holder() throws IOException {
        Wire client = client();
        assertThat(client.query("begin").untilReady()).endsWith("Z T");
        return client;
    }

    private Wire waiter(String sql) throws IOException {
        int before = relay.pool().waiting();
        Wire client = client().query(sql).send();
        Await.until("it is queued", () -> relay.pool().waiting() > before);
        return client;
    }

    private static String value(Wire client, String sql) throws IOException {
        return client.query(sql).untilReady().get(1);
    }

    @Test
    void itGrowsByStepsUpToItsCapAndShrinksBack() throws IOException {
        relay = pool(1, 4).set("growby", 2).set("ttl", 1).start();
        assertThat(relay.pool().open()).isEqualTo(1);
        holder();
        holder();
        Await.until("a step of two is open", () -> relay.pool().open() == 3);
        holder();
        holder();
        Wire fifth = waiter("select 5");
        assertThat(database.queryLong("select count(*) from pg_stat_activity where datname = current_database()"
                        + " and pid <> pg_backend_pid() and application_name <> 'sqlrelay maintenance'"))
                .isEqualTo(4);
        for (Wire client : clients.subList(0, 4)) {
            client.query("commit").untilReady();
        }
        assertThat(fifth.untilReady()).contains("D 5");
        Await.until("only the first is left", () -> relay.pool().open() == 1);
    }

    @Test
    void itShrinksBackAlthoughALightLoadKeepsToAnAddedConnection() throws IOException {
        relay = pool(1, 2).set("ttl", 1).start();
        Wire first = holder();
        String initial = value(first, "select pg_backend_pid()");
        Wire second = holder();
        value(second, "select 1");
        first.query("commit").untilReady();
        second.query("commit").untilReady();

        Await.until(
                "the initial connection serves alone",
                () -> value(second, "select pg_backend_pid()").equals(initial)
                        && relay.pool().open() == 1);
    }

    /** Each prefers the connection that has its own setting, so neither connection is ever idle for long. */
    @Test
    void itShrinksBackAlthoughLightLoadsTakeTurnsOnAllConnections() throws IOException {
        relay = pool(1, 2).set("ttl", 1).start();
        Wire first = holder();
        value(first, "select set_config('work_mem', '7MB', false)");
        Wire second = holder();
        value(second, "select set_config('work_mem', '9MB', false)");
        first.query("commit").untilReady();
        second.query("commit").untilReady();

        Await.until("one connection serves both", () -> {
            for (Wire client : List.of(first, second)) {
                Await.until("none is in use", () -> relay.pool().active() == 0);
                value(client, "show work_mem");
            }
            return relay.pool().open() == 1;
        });
    }

    @Test
    void itGrowsOnlyPastTheToleratedQueue() throws IOException {
        relay = pool(1, 2).set("maxqueuelength", 2).start();
        holder();
        Wire first = waiter("select 1");
        waiter("select 2");
        assertThat(relay.pool().servers().get(0).opening() + relay.pool().open())
                .isEqualTo(1);
        client().query("select 3").send();
        assertThat(first.untilReady()).contains("D 1");
    }

    @Test
    void anAddedConnectionRetiresAfterItsSessions() throws IOException {
        relay = pool(0, 1).set("maxsessioncount", 2).start();
        String sql = "select pg_backend_pid()";
        String first = value(client(), sql);
        assertThat(value(client(), sql)).isEqualTo(first);
        assertThat(value(client(), sql)).isNotEqualTo(first);
    }

    @Test
    void anAddedConnectionRetiresByAgeEvenWhenBusy() throws IOException {
        relay = pool(0, 1).set("softttl", 1).start();
        Wire client = client();
        String first = value(client, "select pg_backend_pid()");
        Await.until(
                "it is replaced",
                () -> !value(client, "select pg_backend_pid()").equals(first));
    }

    @Test
    void waitersAreServedInTheirOrder() throws IOException {
        database.execute("create table turns (id serial, client int)");
        relay = pool(1, 1).start();
        Wire holder = holder();
        for (int number = 0; number < 8; number++) {
            waiter("insert into turns (client) values (" + number + ")");
        }
        holder.query("commit").query("insert into turns (client) values (8)").untilReady();
        holder.untilReady();
        assertThat(database.queryText("select string_agg(client::text, '' order by id) from turns"))
                .isEqualTo("012345678");
    }

    @Test
    void aFullPoolEndsInAnErrorThatSaysWhyAndTheClientGoesOn() throws Exception {
        relay = pool(1, 1).set("listenertimeout", 1).set("maxlisteners", 1).start();
        try (Connection late = relay.connect()) {
            Wire holder = holder();
            Wire waiter = waiter("select 1");
            assertThatThrownBy(() -> late.createStatement().execute("select 2"))
                    .hasMessageContainingAll("too many clients are waiting", "1 of 1 in use", "maxlisteners");
            assertThat(waiter.untilReady()).containsExactly("E 53300", "Z I");
            assertThatThrownBy(() -> late.createStatement().execute("set work_mem = '1MB'"))
                    .hasMessageContainingAll("became free within 1000 ms", "listenertimeout");
            holder.query("commit").untilReady();
            assertThat(value(waiter, "select 3")).isEqualTo("D 3");
        }
    }

    @Test
    void aSilentClientIsDisconnectedAndRolledBack() throws IOException {
        relay = pool(1, 1).set("idleclienttimeout", 1).start();
        assertThat(holder().until("EOF")).containsExactly("E 57P05", "EOF");
        assertThat(value(client(), "select 1")).isEqualTo("D 1");
    }

    @Test
    void serversShareConnectionsAndClientsByMetricAndAClientStaysOnOne() throws IOException {
        PostgresDatabase second = PostgresServer.shared().createDatabase();
        PostgresDatabase third = PostgresServer.shared().createDatabase();
        relay = pool(6, 6)
                .server(second.connectString(), 4)
                .server(third.connectString(), 1)
                .start();
        assertThat(relay.pool().servers()).extracting(ServerSnapshot::open).containsExactly(1, 4, 1);
        List<String> homes = new ArrayList<>();
        for (int number = 0; number < 12; number++) {
            Wire client = client();
            Set<String> seen = new HashSet<>();
            for (int round = 0; round < 5; round++) {
                seen.add(value(client, "select current_database()"));
                seen.add(value(client, "select current_database(), pg_sleep(0)").replace(",", ""));
            }
            assertThat(seen).hasSize(1);
            homes.addAll(seen);
        }
        assertThat(homes).filteredOn(("D " + second.name())::equals).hasSize(8);
        assertThat(homes).filteredOn(("D " + third.name())::equals).hasSize(2);
    }

    @Test
    void everyServerIsServedWhenThereAreFewerConnectionsThanServers() throws IOException {
        relay = pool(1, 1)
                .server(PostgresServer.shared().createDatabase().connectString(), 1)
                .start();
        assertThat(value(client(), "select current_database()"))
                .isNotEqualTo(value(client(), "select current_database()"));
    }

    @Test
    void aDatabaseThatIsDownOrBouncedIsReconnected() throws Exception {
        try (PostgresServer server = PostgresServer.start()) {
            PostgresDatabase own = server.createDatabase();
            server.stop();
            relay = RunningRelay.inFrontOf(own)
                    .poolSize(2)
                    .set("listenertimeout", 1)
                    .start();
            assertThat(relay.pool().servers().get(0).health()).isEqualTo(Health.DOWN);
            assertThatThrownBy(relay::connect)
                    .hasMessageContainingAll("can't connect to database server \"db0\"", "refused")
                    .hasMessageNotContaining(own.password());

            server.resume();
            Await.until("it has reconnected", () -> relay.pool().idle() == 2);
            Wire idle = client();
            idle.query("set lock_timeout = '9s'").untilReady();
            Wire busy = holder();
            busy.query("select 1").untilReady();
            Await.until(
                    "the idle client holds no connection", () -> relay.pool().idle() == 1);
            server.stop();
            assertThat(busy.until("EOF")).containsExactly("E 57P01", "EOF");
            Await.until(
                    "it is known to be down",
                    () -> relay.pool().idle() == 0
                            && relay.pool().servers().get(0).health() == Health.DOWN);
            assertThat(idle.query("select 1").untilReady()).containsExactly("E 08001", "Z I");
            server.resume();
            Await.until("it has reconnected", () -> relay.pool().idle() == 2);
            assertThat(value(idle, "show lock_timeout")).isEqualTo("D 9s");
        }
    }

    @Test
    void shortSessionsThatLeaveStateCostNoConnection() throws IOException {
        database.execute("create table t (id serial)");
        relay = pool(1, 1).start();
        String process = value(client(), "select pg_backend_pid()");
        for (int round = 0; round < 30; round++) {
            try (Wire client = Wire.to(relay)) {
                client.query(round % 2 == 0 ? "insert into t default values" : "set work_mem = '1MB'")
                        .untilReady();
            }
        }
        assertThat(value(client(), "select pg_backend_pid()")).isEqualTo(process);
    }

    @Test
    void withSessionPoolingAClientKeepsItsConnectionAndLeavesItClean() throws IOException {
        relay = pool(1, 1).set("pooling", "session").start();
        Wire first = client();
        String process = value(first, "select pg_backend_pid()");
        first.query("set lock_timeout = '9s'; create temp table t ()").untilReady();
        Wire second = waiter("select pg_backend_pid(), current_setting('lock_timeout'), to_regclass('t')");
        first.close();
        assertThat(second.untilReady()).contains(process + ",0,null");
    }
}
