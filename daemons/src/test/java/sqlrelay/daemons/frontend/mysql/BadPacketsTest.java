package sqlrelay.daemons.frontend.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.mywire.MyProtocol.COM_QUERY;
import static sqlrelay.daemons.mywire.MyProtocol.COM_SET_OPTION;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_EXECUTE;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_FETCH;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_PREPARE;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_RESET;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_SEND_LONG_DATA;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DATETIME;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DOUBLE;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_LONG;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TIME;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_VAR_STRING;
import static sqlrelay.testkit.Jdbc.text;

import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyValues;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** A bad packet costs only its own client. */
class BadPacketsTest {
    private static final String SELECT = "select ?, ?, ?, ?, ?";

    private static byte[] damaged(byte[] payload, Random random) {
        byte[] bytes = Arrays.copyOf(
                payload, random.nextInt(3) == 0 ? 1 + random.nextInt(payload.length + 4) : payload.length);
        for (int count = random.nextInt(4); count > 0; count--) {
            bytes[random.nextInt(bytes.length)] = (byte) (random.nextBoolean() ? random.nextInt() : -random.nextInt(6));
        }
        return bytes;
    }

    private static List<byte[]> commands(int statement, int insert) {
        List<byte[]> commands = new ArrayList<>();
        for (String sql : List.of(
                "select @@session.autocommit as a, version() limit 1",
                "set names 'latin1' collate x, sql_mode = concat('a', 'b'), @@autocommit := 1",
                "set session transaction isolation level serializable, read write",
                "show full tables from relay like 'a%'",
                "select 'a\\'', /*! 1 */ `b`; describe t")) {
            commands.add(RawClient.payload(out -> MyWriter.text(out.writeByte(COM_QUERY), sql)));
        }
        commands.add(RawClient.payload(out -> {
            out.writeByte(COM_STMT_EXECUTE)
                    .writeIntLE(statement)
                    .writeByte(1)
                    .writeIntLE(1)
                    .writeByte(0)
                    .writeByte(1);
            IntStream.of(TYPE_LONG, TYPE_DOUBLE, TYPE_DATETIME, TYPE_TIME, TYPE_VAR_STRING)
                    .forEach(out::writeShortLE);
            out.writeIntLE(7).writeDoubleLE(0.5);
            MyValues.write(out, TYPE_DATETIME, "2024-03-09 08:05:00.25");
            MyValues.write(out, TYPE_TIME, "-100:05:00.25");
            MyWriter.string(out, "text");
        }));
        commands.add(RawClient.payload(out -> {
            out.writeByte(MyProtocol.COM_STMT_BULK_EXECUTE).writeIntLE(insert).writeShortLE(MyProtocol.BULK_SEND_TYPES);
            out.writeShortLE(TYPE_LONG).writeShortLE(TYPE_VAR_STRING);
            for (int row = 0; row < 3; row++) {
                out.writeByte(MyProtocol.INDICATOR_NONE).writeIntLE(row);
                MyWriter.string(out.writeByte(MyProtocol.INDICATOR_NONE), "text");
            }
        }));
        for (int command : new int[] {COM_STMT_FETCH, COM_STMT_SEND_LONG_DATA, COM_STMT_RESET, COM_SET_OPTION}) {
            commands.add(RawClient.payload(
                    out -> out.writeByte(command).writeIntLE(statement).writeIntLE(4)));
        }
        return commands;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void damagedLoginsAndCommandsHarmNobodyElse(boolean onMariaDb) throws Exception {
        Random random = new Random(11);
        TestDatabase database = onMariaDb
                ? MariaDbServer.shared().createDatabase()
                : PostgresServer.shared().createDatabase();
        database.execute("create table pair (number integer, words text)");
        try (RunningRelay relay = RunningRelay.inFrontOf(database)
                        .listener("mysql")
                        .poolSize(1)
                        .start();
                Connection bystander = Clients.connect(relay, "mariadb")) {
            for (int round = 0; round < 60; round++) {
                try (RawClient client = RawClient.loggedIn(relay)) {
                    client.command(COM_STMT_PREPARE, SELECT);
                    client.command(COM_STMT_PREPARE, "insert into pair values (?, ?)");
                    int select = client.read().skip(1).int4();
                    List<byte[]> commands = commands(select, select + 1);
                    assertThat(sendDamaged(client, commands, random)).doesNotContain("internal error");
                }
            }
            for (int round = 0; round < 100; round++) {
                try (RawClient client = new RawClient(relay)) {
                    client.send(random.nextInt(20) == 0 ? random.nextInt(256) : 1, damaged(client.login(), random));
                    assertThat(client.finish()).doesNotContain("internal error");
                }
            }
            assertThat(text(bystander, "select 'é'")).isEqualTo("é");
            Await.until(
                    "only the bystander is left",
                    () -> relay.instance().clients().size() == 1);
        }
    }

    /** Gives all the answers, up to that of a last statement or until the relay hangs up. */
    private static String sendDamaged(RawClient client, List<byte[]> commands, Random random) throws IOException {
        StringBuilder answers = new StringBuilder();
        try {
            for (int count = 0; count < 25; count++) {
                byte[] command = commands.get(random.nextInt(commands.size()));
                byte[] sent = damaged(command, random);
                sent[0] = command[0]; // Another command might stop the server.
                client.send(0, sent);
            }
            client.command(COM_QUERY, "select @@the_last");
            while (answers.indexOf("the_last") < 0) {
                answers.append(client.read().rest());
            }
        } catch (EOFException | SocketException hungUp) {
            answers.append("hung up");
        }
        return answers.toString();
    }

    @Test
    void aPacketBeyondTheLimitIsRefused() throws IOException {
        try (RunningRelay relay = RunningRelay.inFrontOf(EmbeddedDatabases.sqlite())
                        .listener("mysql")
                        .set("maxquerysize", 1000)
                        .start();
                RawClient client = RawClient.loggedIn(relay)) {
            client.command(COM_QUERY, " ".repeat(2000));
            assertThat(MyErrors.read(client.read()).number()).isEqualTo(1153);
        }
    }
}
