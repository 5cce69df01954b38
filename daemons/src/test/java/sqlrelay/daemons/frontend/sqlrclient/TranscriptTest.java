package sqlrelay.daemons.frontend.sqlrclient;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.Transcript;

/** The relay answers the original client's recorded bytes as the original server did. */
class TranscriptTest {
    /** Recorded strings that are the server's own: table ids, its version, host and database. */
    private static final List<String> SERVER_SPECIFIC = List.of("16393", "0\u0000425", "15.20", "localhost", "testdb");

    private static final String RECORDED_ADDRESS = "0000b30d";

    /** The original drops a bound date's microseconds; this relay keeps them. */
    private static final String CUT_DATE = counted("2001-02-03 04:05:06");

    private static final String WHOLE_DATE = counted("2001-02-03 04:05:06.000007");

    private static PostgresDatabase database;
    private static RunningRelay relay;
    private int port;

    @BeforeAll
    static void start() {
        database = PostgresServer.shared().createDatabase();
        String xml = RunningRelay.inFrontOf(database)
                .listener("sqlrclient")
                .set("openresumeport", "yes")
                .xml();
        relay = RunningRelay.start(xml.replace(RunningRelay.PASSWORD, "pw"));
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "01-connect-select",
                "02-input-binds-reexecute",
                "03-query-error",
                "04-auth-refused",
                "05-buffered-fetch",
                "06-suspend-resume",
                "07-transactions",
                "08-info-and-table-list",
                "09-version2-select"
            })
    void replaysWholeAndByteByByte(String name) throws IOException {
        for (boolean byteByByte : List.of(false, true)) {
            database.execute("""
                    drop table if exists t;
                    create table t (id serial, name varchar(10));
                    insert into t (name) values ('ann'), (null)""");
            port = relay.port("sqlrclient");
            for (List<Transcript.Line> connection : Transcript.named(name).connections()) {
                replay(connection, byteByByte);
            }
        }
    }

    private void replay(List<Transcript.Line> lines, boolean byteByByte) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(30_000);
            DataInputStream in = new DataInputStream(socket.getInputStream());
            StringBuilder run = new StringBuilder();
            for (int at = 0; at < lines.size(); at++) {
                boolean fromClient = lines.get(at).fromClient();
                run.append(lines.get(at).hex());
                if (at + 1 == lines.size() || lines.get(at + 1).fromClient() != fromClient) {
                    if (fromClient) {
                        send(HexFormat.of().parseHex(run), socket.getOutputStream(), byteByByte);
                    } else {
                        expect(run.toString().replace(CUT_DATE, WHOLE_DATE), in);
                    }
                    run.setLength(0);
                }
            }
            assertThat(in.read()).as("nothing more").isEqualTo(-1);
        }
    }

    private static void send(byte[] bytes, OutputStream out, boolean byteByByte) throws IOException {
        int piece = byteByByte ? 1 : bytes.length;
        for (int at = 0; at < bytes.length; at += piece) {
            out.write(bytes, at, piece);
        }
    }

    private void expect(String hex, DataInputStream in) throws IOException {
        String left = hex;
        while (!left.isEmpty()) {
            String specific = SERVER_SPECIFIC.stream()
                    .map(TranscriptTest::counted)
                    .filter(left::startsWith)
                    .findFirst()
                    .orElse("");
            if (left.equals(RECORDED_ADDRESS)) {
                in.skipNBytes(in.readUnsignedShort());
                port = in.readUnsignedShort();
                return;
            }
            if (specific.isEmpty()) {
                assertThat(left)
                        .as("the rest of %s", hex)
                        .startsWith(HexFormat.of().toHexDigits(in.readByte()));
            } else {
                in.skipNBytes(in.readUnsignedShort());
            }
            left = left.substring(Math.max(2, specific.length()));
        }
    }

    private static String counted(String text) {
        return ByteBufUtil.hexDump(OriginalClient.s16(Unpooled.buffer(), text));
    }
}
