package sqlrelay.daemons.backend.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.mywire.MyProtocol;

/** Batching must change no answer. */
class MyFastPathTest {
    private static final int ENOUGH_TO_BE_KNOWN_AS_QUICK = 20;

    private static Stage stage;

    @BeforeAll
    static void start() {
        stage = new Stage(
                4,
                "create table item (id int primary key, name varchar(20)) select seq id, seq name from seq_1_to_20000",
                "update item set name = 'no number' where id = 13",
                "create table locked (id int primary key) select 1 id",
                "create table counter (n int) select 0 n",
                "create function bump() returns int begin update counter set n = n + 1; return 1; end");
    }

    @AfterAll
    static void stop() {
        stage.close();
    }

    @Test
    void concurrentReadersShareConnectionsAndEachGetsItsOwnAnswer() throws Exception {
        int clients = 12;
        int rounds = 60;
        long leases = stage.relay.pool().leases();
        List<Callable<Void>> readers = new ArrayList<>();
        for (int number = 0; number < clients; number++) {
            int zone = number % 3;
            int first = 100 * (number + 1);
            readers.add(() -> {
                try (MyClient client = stage.client()) {
                    client.query("set time_zone = '+0" + zone + ":00'");
                    MyClient.Prepared select = client.prepare("select name from item where id = ?");
                    for (int id = first; id < first + rounds; id++) {
                        assertThat(client.value("select id, hour(from_unixtime(0)) from item where id = " + id))
                                .isEqualTo(id + "," + zone);
                        client.execute(select, false, id == first, List.of("" + id));
                        assertThat(MyClient.valueOf(client.results(true))).endsWith("" + id);
                    }
                }
                return null;
            });
        }
        runTogether(readers);
        assertThat(stage.relay.pool().leases() - leases).isLessThan(2L * clients * rounds);
    }

    @Test
    void concurrentWritersOnTwoLoopsKeepTheirOwnIdsAndVariables() throws Exception {
        try (Stage busy = new Stage(
                builder -> builder.poolSize(3), "create table log (id int auto_increment primary key, writer int)")) {
            List<Callable<Void>> writers = new ArrayList<>();
            for (int number = 0; number < 8; number++) {
                int writer = number;
                writers.add(() -> {
                    try (MyClient client = busy.client()) {
                        client.query("set @own%d = %1$d".formatted(writer));
                        for (int round = 0; round < 25; round++) {
                            client.query(round % 2 == 0 ? "begin" : "do 0");
                            client.query("insert into log (writer) values (@own" + writer + ")");
                            client.query("commit");
                            assertThat(client.value("select writer from log where id = last_insert_id()"))
                                    .isEqualTo("" + writer);
                            assertThat(client.value("select count(*) from log where writer = " + writer))
                                    .isEqualTo("" + (round + 1));
                        }
                    }
                    return null;
                });
            }
            runTogether(writers);
        }
    }

    @Test
    void quickReadThatSuddenlyWarnsKeepsItsWarning() throws IOException {
        try (MyClient client = stage.client();
                MyClient other = stage.client()) {
            String sql = "select name + 0 from item where id = ";
            warmUp(client, sql + 1);
            assertThat(client.value(sql + 13)).isEqualTo("0");
            other.query(sql + 1);
            assertThat(client.value("show warnings")).contains("no number");
            assertThat(other.value("show warnings")).isEqualTo("OK");
        }
    }

    @Test
    void quickReadThatTurnsOutLargeDeliversEachRowOnce() throws IOException {
        try (MyClient client = stage.client();
                MyClient direct = stage.direct(0, MyProtocol.UTF8MB4_GENERAL_CI)) {
            warmUp(client, "select * from item where id < 2");
            String all = "select * from item where id < 99999";
            assertThat(client.query(all).equals(direct.query(all))).isTrue();
            assertThat(client.value("select found_rows()")).isEqualTo("20000");
        }
    }

    @Test
    void selectThatWritesRunsExactlyOnce() throws IOException {
        try (MyClient client = stage.client()) {
            warmUp(client, "select bump()");
            assertThat(client.value("select n from counter")).isEqualTo("" + ENOUGH_TO_BE_KNOWN_AS_QUICK);
            assertThat(client.value("select @@tx_read_only")).isEqualTo("0");
        }
    }

    @Test
    void readersOfLockedTableLeaveThePoolToOthers() throws IOException {
        List<MyClient> blocked = new ArrayList<>();
        try (MyClient locker = stage.direct(0, MyProtocol.UTF8MB4_GENERAL_CI);
                MyClient other = stage.client()) {
            warmUp(other, "select id from locked");
            locker.query("lock tables locked write");
            for (int count = 0; count < 8; count++) {
                blocked.add(stage.client());
            }
            for (MyClient client : blocked) {
                client.start("select id from locked");
            }
            warmUp(other, "select name from item where id = 5");
            locker.query("unlock tables");
            for (MyClient client : blocked) {
                assertThat(MyClient.valueOf(client.results(false))).isEqualTo("1");
                client.close();
            }
        }
    }

    private static void runTogether(List<Callable<Void>> clients) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(clients.size());
        try {
            for (Future<Void> client : threads.invokeAll(clients)) {
                client.get();
            }
        } finally {
            threads.shutdown();
        }
    }

    private static void warmUp(MyClient client, String sql) throws IOException {
        for (int count = 0; count < ENOUGH_TO_BE_KNOWN_AS_QUICK; count++) {
            assertThat(client.value(sql)).doesNotStartWith("error");
        }
    }
}
