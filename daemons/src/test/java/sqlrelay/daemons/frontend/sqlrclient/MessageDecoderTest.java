package sqlrelay.daemons.frontend.sqlrclient;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.Markers;
import sqlrelay.daemons.session.Like;
import sqlrelay.testkit.Transcript;

class MessageDecoderTest {
    private static final Limits LIMITS = new Limits(512, 65_536, 256, 64, 32_768, 71_680);
    private static final List<String> TRANSCRIPTS = Stream.of(
                    "02-input-binds-reexecute",
                    "05-buffered-fetch",
                    "07-transactions",
                    "08-info-and-table-list",
                    "10-output-binds-long-values")
            .map(MessageDecoderTest::clientHex)
            .toList();

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void requestsSplitAtAnyByteReadTheSame(int transcript) {
        byte[] bytes = HexFormat.of().parseHex(TRANSCRIPTS.get(transcript));
        List<String> whole = decode(bytes, bytes.length);
        assertThat(whole).last().asString().contains("END_SESSION");
        assertThat(whole).noneMatch(message -> message.contains("Malformed"));
        for (int split = 0; split < bytes.length; split++) {
            assertThat(decode(bytes, split)).as("split at %d", split).isEqualTo(whole);
        }
    }

    @Property(tries = 4000, seed = "11")
    void damagedRequestsAreReadOrRefusedWhereverTheySplit(@ForAll long seed, @ForAll @IntRange(max = 400) int split) {
        Random random = new Random(seed);
        byte[] bytes = HexFormat.of().parseHex(TRANSCRIPTS.get(random.nextInt(TRANSCRIPTS.size())));
        if (random.nextBoolean()) {
            ByteBuffer.wrap(bytes).putShort((short) Markers.EXTENDED).putShort((short) 1);
            ByteBuffer.wrap(bytes).putShort(19, (short) (Command.LOGIN.code() + random.nextInt(9)));
        }
        for (int damage = random.nextInt(4); damage >= 0; damage--) {
            bytes[random.nextInt(bytes.length)] = (byte) (random.nextBoolean() ? random.nextInt(60) : random.nextInt());
        }
        assertThat(decode(bytes, Math.min(split, bytes.length))).isEqualTo(decode(bytes, bytes.length));
    }

    @Test
    void aStrangerCannotAnnounceALongMessage() {
        ByteBuf login = Unpooled.buffer()
                .writeShort(Markers.NEW)
                .writeShort(3)
                .writeShort(11)
                .writeInt(1 << 20);
        assertThat(new MessageDecoder().decode(login)).isInstanceOf(Message.Malformed.class);
    }

    @ParameterizedTest
    @CsvSource({
        "2024-03-09, 2024-03-09",
        "08:05, 08:05:00",
        "-838:59:59, -838:59:59",
        "2024-03-09 08:05:00.25+01, 2024-03-09 08:05:00.250000",
        "2024-03-09T08:05:00.123456789, 2024-03-09 08:05:00.123456"
    })
    void datesSurviveTheWire(String text, String expected) {
        ByteBuf bytes = Unpooled.buffer();
        WireDate.parse(text).write(bytes);
        WireReader in = new WireReader();
        in.begin(bytes, false);
        assertThat(WireDate.read(in).toValue().text()).isEqualTo(expected);
    }

    @Property(tries = 1000, seed = "5")
    void likeAgreesWithARegularExpression(@ForAll long seed) {
        Random random = new Random(seed);
        String pattern = letters(random, "ab%_");
        String text = letters(random, "ab");
        assertThat(Like.matches(pattern, text))
                .isEqualTo(text.matches(pattern.replace("%", ".*").replace('_', '.')));
    }

    private static String clientHex(String transcript) {
        return Transcript.named(transcript).connections().get(0).stream()
                .filter(Transcript.Line::fromClient)
                .map(Transcript.Line::hex)
                .collect(Collectors.joining());
    }

    private static String letters(Random random, String from) {
        return random.ints(random.nextInt(6), 0, from.length())
                .mapToObj(index -> from.substring(index, index + 1))
                .collect(Collectors.joining());
    }

    private static List<String> decode(byte[] bytes, int split) {
        MessageDecoder decoder = new MessageDecoder();
        decoder.admit(LIMITS);
        ByteBuf buffer = Unpooled.buffer();
        List<String> messages = new ArrayList<>();
        for (int[] piece : new int[][] {{0, split}, {split, bytes.length - split}}) {
            buffer.writeBytes(bytes, piece[0], piece[1]);
            for (Message message = decoder.decode(buffer); message != null; message = decoder.decode(buffer)) {
                messages.add(show(message));
                if (message instanceof Message.Malformed) {
                    return messages;
                }
                if (message instanceof Message.Simple next && next.command() == Command.NEXT_RESULT) {
                    decoder.expectWindow(next.number());
                }
            }
        }
        return messages;
    }

    private static String show(Message message) {
        String fields = message.toString().replaceAll("\\[B@\\p{XDigit}+", "");
        if (message instanceof Message.Query query) {
            return fields + Arrays.toString(query.sql()) + query.binds().hashCode();
        }
        return fields;
    }
}
