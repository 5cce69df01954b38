package sqlrelay.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.client.protocol.Extension;
import sqlrelay.client.protocol.Status;
import sqlrelay.client.protocol.Tag;
import sqlrelay.client.wire.Fields;
import sqlrelay.client.wire.WireOutput;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.testkit.Transcript;

/** Whatever a server says, the client ends with a result or a RelayError, and keeps its password. */
class UntrustedServerTest {
    private static final String PASSWORD = "very-secret";
    private static final String PASSWORD_HEX = HexFormat.of().formatHex(PASSWORD.getBytes(UTF_8));

    private ScriptedServer server;

    @BeforeEach
    void startServer() throws IOException {
        server = new ScriptedServer();
    }

    @AfterEach
    void stopServer() throws IOException {
        server.close();
    }

    @Test
    void scramMatchesTheExampleOfRfc7677() {
        String nonce = "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
        ScramLogin scram = new ScramLogin("user", "rOprNGfwEbeRWgbNEkqO");
        assertThat(scram.finalMessage("pencil", "r=" + nonce + ",s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096"))
                .isEqualTo("c=biws,r=" + nonce + ",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=");
        scram.checkSignature("v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
        assertThatThrownBy(() -> scram.checkSignature("")).hasMessageContaining("did not prove");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "r=other,s=AAAA,i=4096",
                "r=mine1,s=AAAA,i=1",
                "r=mine1,s=AAAA,i=2000000000",
                "r=mine1,s=!,i=4096"
            })
    void refusesAWeakOrMalformedChallenge(String challenge) {
        assertThatThrownBy(() -> new ScramLogin("", "mine").finalMessage(PASSWORD, challenge))
                .hasMessageContaining("did not prove");
    }

    @ParameterizedTest
    @ValueSource(ints = {Extension.LOGIN_PASSWORD, Extension.LOGIN_CERTIFICATE, 99})
    void aServerCannotTalkTheClientOutOfScram(int method) throws Exception {
        Future<String> sent = server.answer(
                new WireOutput().u16(Status.OK).u8(0).u16(method).s16("").toByteArray());
        assertThatThrownBy(server.client(Dialect.EXTENDED, PASSWORD)::ping).isInstanceOf(RelayError.class);
        assertThat(sent.get()).doesNotContain(PASSWORD_HEX);
    }

    @Test
    void aServerWithoutTheExtensionIsReportedAndNotTriedAgainInClear() throws Exception {
        Future<String> sent = server.answer(new byte[0]);
        RelayError error = catchThrowableOfType(RelayError.class, server.client(Dialect.EXTENDED, PASSWORD)::ping);
        assertThat(error.fullText()).contains("hung up without answering", "dialect v3");
        assertThat(sent.get()).doesNotContain(PASSWORD_HEX);
    }

    @Test
    void survivesDamagedReplies() {
        List<byte[]> recorded = Stream.of("01-connect-select", "03-query-error", "10-output-binds-long-values")
                .map(name -> HexFormat.of()
                        .parseHex(TranscriptTest.hexOf(
                                Transcript.named(name).connections().get(0), false)))
                .toList();
        assertThat(readAll(Dialect.EXTENDED, extendedReply())).containsExactly("x");

        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 1200; round++) {
            boolean extended = round % 2 == 0;
            byte[] reply = extended
                    ? extendedReply()
                    : recorded.get(round % recorded.size()).clone();
            for (int damage = random.nextInt(3); damage >= 0; damage--) {
                reply[random.nextInt(reply.length)] =
                        (byte) (random.nextBoolean() ? random.nextInt(12) : random.nextInt());
            }
            try {
                readAll(
                        extended ? Dialect.EXTENDED : Dialect.V3,
                        round % 7 == 0 ? Arrays.copyOf(reply, random.nextInt(reply.length)) : reply);
            } catch (RelayError error) {
                assertThat(error.fullText()).doesNotContain("did not answer");
                refused++;
            }
        }
        assertThat(refused).isBetween(200, 1100);
    }

    private List<String> readAll(Dialect dialect, byte[] reply) {
        server.answer(reply);
        RelayConnection connection = server.client(dialect, PASSWORD);
        connection.settings().allowClearPassword(true);
        try (RelayCursor cursor = connection.cursor()) {
            return TranscriptTest.column(cursor.sendQuery("select 1"));
        } finally {
            connection.abort();
        }
    }

    /** A login, a notice, and a result of one row with a generated key. */
    private static byte[] extendedReply() {
        WireOutput out = new WireOutput()
                .u16(Status.OK)
                .u8(0)
                .u16(Extension.LOGIN_PASSWORD)
                .s16("");
        out.u16(Status.OK).u8(0).s16("").s16("sqlite").s16("?");
        out.u16(Status.NOTICE)
                .s16("NOTICE")
                .s32("hello")
                .s16("DATABASE")
                .s16("00000")
                .s32("")
                .s32("")
                .i32(0);
        out.u16(Status.OK).u8(0).u16(0).u16(0).u16(0).u16(0).u16(1).i32(1).u16(1);
        WireOutput columns = new WireOutput();
        Fields.writeColumns(columns, List.of(Column.of("a", ValueType.TEXT)));
        out.raw(columns.toByteArray(), Integer.BYTES, columns.size() - Integer.BYTES);
        out.u16(Tag.END).u16(Tag.END).u16(Tag.BYTES).s32("x");
        out.u16(Tag.END).u8(0).s16("SELECT").i64(1).u8(0).u16(1);
        Fields.writeValue(out, Value.of(ValueType.BIGINT, "7"));
        return out.toByteArray();
    }
}
