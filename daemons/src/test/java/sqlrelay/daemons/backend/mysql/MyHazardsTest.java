package sqlrelay.daemons.backend.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.session.Client.Activity;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.MariaDbServer;

/** Size, cancellation, disconnection and pinning, on a pool of two. */
class MyHazardsTest {
    private static final String INTERRUPTED = "error 1317";

    private static Stage stage;
    private final List<MyClient> clients = new ArrayList<>();

    @BeforeAll
    static void start() {
        MariaDbServer.shared().createDatabase().execute("set global max_allowed_packet = 67108864");
        stage = new Stage(
                2,
                "create table item (id int auto_increment primary key, name varchar(20))",
                "create procedure stop(id bigint) kill query id",
                "create procedure give(out n int) begin select 1 as a; select 2 as b; set n = 3; end",
                "create procedure run(command text) execute immediate command",
                "create procedure finish(id bigint) begin set @q = concat('KILL ', id); prepare s from @q; execute s; end");
    }

    @AfterAll
    static void stop() {
        stage.close();
    }

    @AfterEach
    void leave() throws IOException {
        for (MyClient client : clients) {
            client.close();
        }
        stage.awaitNoneInUse();
    }

    @Test
    void valuesAndStatementsOfManyMegabytesArriveWhole() throws IOException {
        MyClient client = client();
        for (int length : new int[] {MyProtocol.LONGEST_PACKET - 15, MyProtocol.LONGEST_PACKET - 4, 17_000_000}) {
            String value = "v".repeat(length);
            assertThat(client.value("select '" + value + "' as").startsWith("error 1064"))
                    .isTrue();
            assertThat(client.value("select '" + value + "' v").equals(value)).isTrue();
        }
    }

    @Test
    void binaryValuesAndBatchedRowsOfManyMegabytesArriveWhole() throws IOException {
        MyClient client = client();
        String value = "0123456789".repeat(1_700_000);
        assertThat(client.value("select repeat('0123456789', 1700000)").equals(value))
                .isTrue();
        client.execute(client.prepare("select concat(?) v"), false, true, List.of(value));
        assertThat(MyClient.valueOf(client.results(true)).endsWith(value)).isTrue();
    }

    @Test
    void executionThatGrowsByOnePacketWhenItsTypesAreAddedStaysInSequence() throws IOException {
        MyClient client = client();
        MyClient.Prepared length = client.prepare("select concat(length(?))");
        client.execute(length, false, true, List.of("short"));
        client.results(true);
        client.execute(length, false, false, List.of("v".repeat(MyProtocol.LONGEST_PACKET - 17)));
        assertThat(MyClient.valueOf(client.results(true))).endsWith("16777198");
    }

    @Test
    void refusedExecutionUsesUpItsLongData() throws IOException {
        MyClient client = client();
        MyClient.Prepared echo = client.prepare("select concat('<', ?, '>')");
        for (boolean withTypes : new boolean[] {false, true}) {
            client.command(
                    MyProtocol.COM_STMT_SEND_LONG_DATA,
                    out -> MyWriter.text(out.writeIntLE(echo.id()).writeShortLE(0), "once"));
            client.execute(echo, false, withTypes, Collections.singletonList(null));
            assertThat(MyClient.valueOf(client.results(true))).contains(withTypes ? "<once>" : "error 1210");
        }
    }

    /** PHP's mysqli does not offer to take them. */
    @ParameterizedTest
    @ValueSource(ints = {0, MyProtocol.CLIENT_PS_MULTI_RESULTS})
    void outValuesReachOnlyClientThatOfferedToTakeThem(int withheld) throws IOException {
        int capabilities = MyClient.USUAL & ~withheld;
        List<List<String>> answers = new ArrayList<>();
        for (MyClient client : List.of(stage.directOffering(capabilities, 8), stage.clientOffering(capabilities, 8))) {
            clients.add(client);
            client.execute(client.prepare("call give(?)"), false, true, List.of("0"));
            answers.add(client.results(true));
            assertThat(client.value("select 4")).isEqualTo("4");
        }
        assertThat(answers.get(1)).isEqualTo(answers.get(0));
    }

    @Test
    void slowReaderOfHugeResultHoldsUpNobody() throws IOException {
        MyClient slow = client();
        slow.start("select repeat('x', 10000) from seq_1_to_100000000");
        slow.read();
        Await.until(
                "the server waits for the reader",
                () -> stage.database.queryLong(
                                "select count(*) from information_schema.processlist where state = 'Writing to net'"
                                        + " and info like 'select repeat%' and time_ms > 300")
                        == 1);
        assertThat(client().value("select 1")).isEqualTo("1");
        slow.close();
        stage.awaitRunning(0, "select repeat");
    }

    @Test
    void killStopsOnlyItsTargetEvenWhenThePoolIsFull() throws IOException {
        try (MyClient holder = stage.direct(0, MyProtocol.UTF8MB4_GENERAL_CI)) {
            holder.query("begin; insert into item values (100, 'held')");
            MyClient victim = client();
            MyClient other = client();
            MyClient queued = client();
            victim.start("update item set name = 'victim' where id = 100");
            other.start("update item set name = 'other' where id = 100");
            stage.awaitRunning(2, "update item");
            queued.start("insert into item values (101, 'never')");
            Await.until("it queues", () -> stage.relay.pool().waiting() == 1);

            assertThat(client().value("kill query " + queued.id())).isEqualTo("OK");
            assertThat(MyClient.valueOf(queued.results(false))).startsWith(INTERRUPTED);
            assertThat(client().value("KILL QUERY " + victim.id())).isEqualTo("OK");
            assertThat(MyClient.valueOf(victim.results(false))).startsWith(INTERRUPTED);
            holder.query("commit");
            assertThat(MyClient.valueOf(other.results(false))).isEqualTo("OK");
            assertThat(victim.value("select group_concat(name) from item where id in (100, 101)"))
                    .isEqualTo("other");
        }
    }

    /** Without the first statement, the write would be committed by itself. */
    @ParameterizedTest
    @ValueSource(strings = {"begin", "set autocommit = 0"})
    void aKillPassesFromABeginThatIsHeldToTheWriteBehindIt(String begin) throws IOException {
        MyClient pinned = client();
        pinned.query("create temporary table mine (id int)");
        killWhileHeld(pinned, begin, "insert into mine values (1)");
        assertThat(MyClient.valueOf(pinned.results(false))).isEqualTo("OK");
        pinned.expectNextAnswer();
        assertThat(MyClient.valueOf(pinned.results(false))).startsWith(INTERRUPTED);
        assertThat(pinned.value("select count(*) from mine")).isEqualTo("0");
    }

    @Test
    void aKillStopsASlowSetThatWasHeld() throws IOException {
        MyClient pinned = client();
        pinned.query("create temporary table mine (id int)");
        killWhileHeld(pinned, "set @n = (select count(*) from seq_1_to_9 where sleep(30))");
        assertThat(MyClient.valueOf(pinned.results(false))).startsWith(INTERRUPTED);
    }

    /** A KILL ends a DO without an error, so the server goes on to the next statement. */
    @Test
    void aKillSparesTheLaterStatementsOfItsText() throws IOException {
        List<List<String>> answers = new ArrayList<>();
        for (boolean isDirect : List.of(true, false)) {
            try (MyClient victim = isDirect ? stage.direct(0, MyProtocol.UTF8MB4_GENERAL_CI) : client();
                    MyClient killer = isDirect ? stage.direct(0, MyProtocol.UTF8MB4_GENERAL_CI) : client()) {
                victim.start("do sleep(30); select sleep(0.2)");
                stage.awaitRunning(1, "do sleep");
                killer.query("kill query " + victim.id());
                answers.add(victim.results(false));
            }
        }
        assertThat(answers.get(1)).isEqualTo(answers.get(0));
    }

    @Test
    void lateKillHitsNobodyElse() throws IOException {
        MyClient target = client();
        MyClient killer = client();
        MyClient bystander = client();
        for (int round = 0; round < 40; round++) {
            target.start("do sleep(0.00" + round % 4 + ")");
            killer.query("kill query " + target.id());
            target.results(false);
            assertThat(bystander.value("select sleep(0.002)")).isEqualTo("0");
        }
    }

    /** The one connection changes its event loop for each statement, which is no wait for the pool. */
    @Test
    void aKillThatMeetsASetWhileItsConnectionMovesSparesTheSession() throws IOException {
        try (Stage narrow = new Stage(builder -> builder.poolSize(1).loops(3));
                MyClient target = narrow.client();
                MyClient killer = narrow.client();
                MyClient other = narrow.client()) {
            for (int round = 0; round < 150; round++) {
                other.query("do 0");
                narrow.awaitNoneInUse();
                target.start("set @n = 1");
                killer.query("kill query " + target.id());
                target.results(false);
                assertThat(target.value("do 0")).isEqualTo("OK");
                narrow.awaitNoneInUse();
            }
        }
    }

    @Test
    void killNeverReachesTheServerWithOneOfItsOwnIds() throws IOException {
        try (MyClient outsider = stage.direct(0, MyProtocol.UTF8MB4_GENERAL_CI)) {
            MyClient client = client();
            assertThat(client.value("kill " + outsider.id())).startsWith("error 1094");
            for (String sql : List.of("do 1; kill %d", "kill %d + 0", "/*!50000 kill (%d) */", "call stop(%d)")) {
                assertThat(client.value(sql.formatted(outsider.id()))).startsWith("error 1235");
            }
            assertThat(client.prepare("kill ?").answer().get(0)).startsWith("error 1235");
            assertThat(outsider.value("select 1")).isEqualTo("1");
            assertThat(client.value("select connection_id()")).isEqualTo(Long.toString(client.id()));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "prepare s from @text",
                "prepare s from @text; execute s",
                "/*!50000 PREPARE `s` FROM @`text` */ -- why",
                "execute immediate @text",
                "execute immediate @using using @id",
                "execute immediate concat('ki', 'll ', @id)",
                "execute immediate concat('call stop(', @id, ')')",
                "execute immediate convert(@text using utf16)",
                "set statement max_statement_time = 9 for execute immediate @text",
                "do 1; execute immediate 'do 2'; execute immediate @text",
                "set @other = concat('kill ', @id); prepare s from @other; execute s",
                "begin not atomic declare q text default concat('kill query ', @id); execute immediate q; end",
                "call run(concat('kill ', @id))",
                "call finish(@id)"
            })
    void killInDynamicSqlIsRefused(String sql) throws IOException {
        try (MyClient outsider = stage.direct(0, MyProtocol.UTF8MB4_GENERAL_CI)) {
            MyClient client = client();
            client.query("set @id = %d, @text = 'kill %1$d', @using = 'kill ?'".formatted(outsider.id()));
            assertThat(client.value(sql)).startsWith("error 1235");
            assertThat(outsider.value("select 1")).isEqualTo("1");
            client.query("set @text = 'select 2'");
            assertThat(client.value("execute immediate @text")).isEqualTo("2");
        }
    }

    @Test
    void otherDynamicSqlRunsAsOnDirectConnection() throws IOException {
        try (MyClient direct = stage.direct(0, MyProtocol.UTF8MB4_GENERAL_CI)) {
            MyClient client = client();
            for (String sql : List.of(
                    "set @text = 'select ''kill 1'', ?', @n = 0",
                    "begin",
                    "prepare s from @text",
                    "execute s using @n",
                    "execute immediate @text using 7",
                    "execute immediate concat('select ', @n := @n + 1)",
                    "execute immediate concat('select ', last_insert_id(last_insert_id() + 1))",
                    "execute immediate concat('select ', @n, ' + 1 / 0')",
                    "show warnings",
                    "execute immediate @unset",
                    "execute immediate concat(missing)",
                    "show warnings",
                    "select @n, @@in_transaction")) {
                assertThat(client.query(sql)).as(sql).isEqualTo(direct.query(sql));
            }
        }
    }

    @Test
    void vanishedClientIsRolledBackAndLosesItsLocks() throws IOException {
        MyClient gone = client();
        gone.query("begin; insert into item values (200, 'gone'); do get_lock('vanish', 0)");
        gone.close();
        MyClient next = client();
        assertThat(next.value("insert into item values (200, 'next')")).isEqualTo("OK");
        assertThat(next.value("select get_lock('vanish', 10), @@in_transaction"))
                .isEqualTo("1,0");
    }

    @Test
    void orphanedQueriesDoNotPileUp() throws IOException {
        for (int round = 0; round < 5; round++) {
            try (MyClient client = stage.client()) {
                String sql = "do benchmark(1e11, md5(" + round + "))";
                client.start(sql);
                stage.awaitRunning(1, sql);
                assertThat(stage.running("do benchmark")).isLessThanOrEqualTo(2);
            }
        }
        stage.awaitRunning(0, "do benchmark");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "create temporary table t (n int) > drop table t",
                "select get_lock('a', 0), get_lock('a', 0) > do release_lock('a'), release_lock('a')",
                "select get_lock(concat('a', 'b'), 0) > select release_all_locks()",
                "lock tables item write > unlock tables",
                "prepare s from 'select 1' > deallocate prepare s",
                "set transaction isolation level serializable > commit",
                "set @big = repeat('x', 100000) > set @big = 1"
            })
    void pinEndsWithWhatCausedIt(String steps) throws IOException {
        MyClient client = client();
        assertThat(client.value(steps.split(" > ", -1)[0])).doesNotStartWith("error");
        client.query("select 1");
        assertThat(stage.inUse()).isOne();
        assertThat(client.value(steps.split(" > ", -1)[1])).doesNotStartWith("error");
        stage.awaitNoneInUse();
    }

    @Test
    void moreClientsThanConnectionsKeepTheirOwnState() throws IOException {
        List<String> expected = new ArrayList<>();
        for (int number = 0; number < 6; number++) {
            MyClient client = client();
            client.query("set @n = %d, time_zone = '+0%1$d:00', autocommit = 0".formatted(number));
            client.query("insert into item (name) values ('client " + number + "')");
            client.query("commit");
            client.query("drop table if exists nothing");
            client.query("commit");
            client.query("select missing");
            long id = stage.database.queryLong("select id from item where name = 'client " + number + "'");
            expected.add("%d,+0%1$d:00,%d,1".formatted(number, id));
        }
        for (int number = 0; number < 6; number++) {
            assertThat(clients.get(number).value("select @n, @@time_zone, last_insert_id(), @@error_count"))
                    .isEqualTo(expected.get(number));
        }
    }

    @Test
    void fileIsAskedOnlyOfClientThatOfferedIt() throws IOException {
        String load = "load data local infile 'it''s\\\\n\u00c3\u00a9.txt' into table item (name)";
        assertThat(client().value(load)).startsWith("error 4166");
        try (MyClient client = stage.client(MyProtocol.CLIENT_LOCAL_FILES, MyProtocol.UTF8MB4_GENERAL_CI)) {
            assertThat(client.query(load)).containsExactly("file it's\\n\u00c3\u00a9.txt");
            for (int packet = 0; packet < 300; packet++) {
                client.send(out -> MyWriter.text(out, "loaded\n"));
            }
            client.send(out -> {});
            assertThat(client.results(false).get(0)).startsWith("ok rows 300");
            assertThat(client.value("delete from item where name = 'loaded'")).isEqualTo("OK");
        }
    }

    @Test
    void loginToMissingDatabaseIsRefused() {
        assertThatThrownBy(() -> new MyClient(
                        stage.relay.port("mysql"),
                        RunningRelay.USER,
                        RunningRelay.PASSWORD,
                        "nowhere",
                        MyClient.USUAL,
                        8))
                .hasMessageStartingWith("error 1049");
    }

    @Test
    void instanceIdGoesOnMeaningWhatItDidAtLogin() throws IOException {
        MyClient client = new MyClient(
                stage.relay.port("mysql"),
                RunningRelay.USER,
                RunningRelay.PASSWORD,
                RunningRelay.ID,
                MyClient.USUAL,
                MyProtocol.UTF8MB4_GENERAL_CI);
        clients.add(client);
        client.query("use information_schema");
        assertThat(client.value("USE `relay`;")).isEqualTo("OK");
        assertThat(client.value("select database()")).isEqualTo(stage.name);
        client.query("use information_schema");
        client.command(MyProtocol.COM_INIT_DB, out -> MyWriter.text(out, RunningRelay.ID));
        assertThat(MyClient.valueOf(client.results(false))).isEqualTo("OK");
        assertThat(client.value("select database()")).isEqualTo(stage.name);
        assertThat(client().value("use relay")).startsWith("error 1049");

        client.query("create database relay");
        client.query("use relay");
        String real = client.value("select database()");
        client.query("drop database relay");
        assertThat(real).isEqualTo("relay");
    }

    @Test
    void clientThatDropsItsDatabaseHasNone() throws IOException {
        MyClient client = client();
        client.query("create database `d\u00c3\u00a9funt`; use `d\u00c3\u00a9funt`; set names latin1");
        assertThat(client().value("select database()")).isEqualTo(stage.name);
        assertThat(client.value("select database()")).isEqualTo("d\u00e9funt");
        client.query("drop database `d\u00e9funt`");
        assertThat(client().value("select database()")).isEqualTo(stage.name);
        assertThat(client.value("select * from item")).startsWith("error 1046");
    }

    @Test
    void statementOfDroppedDatabaseFailsAndSparesTheTransaction() throws IOException {
        MyClient client = client();
        client.query("create database brief; create table brief.item (id int); use brief");
        MyClient.Prepared count = client.prepare("select count(*) from item");
        client.query("use " + stage.name + "; drop database brief; begin; insert into item values (300, 'kept')");
        client.execute(count, true, true, List.of());
        assertThat(MyClient.valueOf(client.results(true))).startsWith("error 1049");
        assertThat(client.value("select name, @@in_transaction from item where id = 300"))
                .isEqualTo("kept,1");
    }

    @Test
    void randomCommandsCostOnlyTheirSender() throws IOException {
        Random random = new Random(1);
        MyClient bystander = client();
        bystander.query("set @mine = 'kept'");
        for (int round = 0; round < 150; round++) {
            try (MyClient client = stage.client()) {
                client.prepare("select ?, ?");
                for (int count = 0; count < 4; count++) {
                    byte[] noise = new byte[random.nextInt(24)];
                    random.nextBytes(noise);
                    int code = random.nextBoolean() ? 0x16 + random.nextInt(7) : random.nextInt(0x21);
                    client.command(
                            code, out -> out.writeIntLE(1).writeBytes(noise).writerIndex(5 + noise.length));
                }
                client.start("select 1");
                client.read();
            } catch (IOException disconnected) {
                // That is one of the right answers.
            }
            assertThat(bystander.value("select @mine")).isEqualTo("kept");
        }
    }

    private void killWhileHeld(MyClient pinned, String... statements) throws IOException {
        MyClient killer = client();
        stage.relay.instance().backend().pool().pause().join();
        try {
            for (String sql : statements) {
                pinned.start(sql);
            }
            Await.until(
                    "it is held",
                    () -> stage.relay.instance().clients().stream()
                            .anyMatch(each -> each.activity() == Activity.ACTIVE));
            assertThat(killer.value("kill query " + pinned.id())).isEqualTo("OK");
        } finally {
            stage.relay.instance().backend().pool().resume();
        }
    }

    private MyClient client() throws IOException {
        MyClient client = stage.client();
        clients.add(client);
        return client;
    }
}
