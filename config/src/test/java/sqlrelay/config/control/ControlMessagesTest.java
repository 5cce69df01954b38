package sqlrelay.config.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class ControlMessagesTest {
    private static final ControlRequest REQUEST =
            new ControlRequest(ControlRequest.VERSION, ControlRequest.Action.DRAIN, "main", "db1", 5000, 1, 2);

    @Property(tries = 200, seed = "1")
    void anyTextSurvivesTheSocket(@ForAll String text) throws IOException {
        ControlReply reply =
                new ControlReply(List.of(text), new RelayStatus(1, text, "", "", List.of(text), 2, List.of()), null);
        assertThat(ControlCodec.read(ControlReply.class, new ByteArrayInputStream(encode(reply))))
                .isEqualTo(reply);
    }

    @Test
    void fieldsOfALaterVersionAreSkipped() throws IOException {
        String later = new String(encode(REQUEST), UTF_8).replaceFirst("\\{", "{\"extra\":{\"target\":[1,{}]},");
        assertThat(read(later.getBytes(UTF_8))).isEqualTo(REQUEST);
    }

    @Property(tries = 2000, seed = "2")
    void aDamagedRequestIsReadOrRefused(
            @ForAll @IntRange(max = 999) int position, @ForAll byte replacement, @ForAll boolean cut)
            throws IOException {
        byte[] whole = encode(REQUEST);
        whole[position % whole.length] = replacement;
        byte[] damaged = cut ? Arrays.copyOf(whole, position % whole.length) : whole;
        Throwable failure = catchThrowable(() -> read(damaged));
        assertThat(failure instanceof IOException || (failure == null && !cut) || damaged.length == whole.length - 1)
                .as("%s", failure)
                .isTrue();
    }

    @Property(tries = 300, seed = "3")
    void percentilesAreWithinTheStatedError(
            @ForAll @Size(min = 1, max = 200) List<@LongRange(max = 3_000_000_000L) Long> micros) {
        long[] buckets = new long[Latency.BUCKETS];
        micros.forEach(value -> buckets[Latency.bucketOf(value)]++);
        long exact = micros.stream().sorted().toList().get((int) Math.ceil(micros.size() * 0.5) - 1);
        assertThat((double) Latency.of(buckets).p50Micros()).isBetween(exact * 0.9375, exact * 1.0625);
    }

    @Test
    void aClientsTextCannotSteerATerminal() {
        assertThat(Table.printable("a\u001b[2J\r\nb\u009b\u202ec é")).isEqualTo("a?[2J  b??c é");
    }

    private static ControlRequest read(byte[] bytes) throws IOException {
        return ControlCodec.read(ControlRequest.class, new ByteArrayInputStream(bytes));
    }

    private static byte[] encode(Record message) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ControlCodec.write(message, bytes);
        return bytes.toByteArray();
    }
}
