package sqlrelay.client.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import sqlrelay.client.protocol.Tag;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

class RowBytesTest {
    private static final StreamOwner OWNER = RelayError::from;

    @Property(tries = 60, seed = "1")
    void rowsAreTheSameHoweverTheirBytesArrive(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 5000) int largestRead) {
        Random random = new Random(seed);
        List<byte[]> values =
                Stream.generate(() -> randomValue(random)).limit(30).toList();
        WireOutput out = new WireOutput();
        for (byte[] value : values) {
            if (value == null) {
                out.u16(Tag.NULL);
            } else if (random.nextBoolean()) {
                out.u16(Tag.BYTES).s32(value);
            } else {
                int cut = random.nextInt(value.length + 1);
                out.u16(Tag.LONG_VALUE).i64(value.length).u16(Tag.BYTES).s32(Arrays.copyOf(value, cut));
                out.u16(Tag.BYTES)
                        .s32(Arrays.copyOfRange(value, cut, value.length))
                        .u16(Tag.END_OF_LONG_VALUE);
            }
        }
        WireInput in = new WireInput(
                new ByteArrayInputStream(out.toByteArray()) {
                    @Override
                    public synchronized int read(byte[] bytes, int offset, int length) {
                        return super.read(bytes, offset, Math.min(length, 1 + random.nextInt(largestRead)));
                    }
                },
                OWNER);

        RowBytes row = new RowBytes(3);
        for (int index = 0; index < values.size(); index++) {
            if (index % 3 == 0) {
                row.read(in);
            }
            assertThat(row.length(index % 3) < 0 ? null : row.bytes(index % 3)).isEqualTo(values.get(index));
        }
    }

    @Test
    void aQueueKeepsItsOrderWhenItOverflowsIntoAFile() {
        String padding = "x".repeat(1000);
        try (RowQueue queue = new RowQueue()) {
            RowBytes row = new RowBytes(1);
            int taken = 0;
            for (int added = 0; added < 10_000; added++) {
                queue.add(RowBytes.of(List.of(Value.of(ValueType.TEXT, added + padding))));
                while ((added % 3000 == 0 && taken <= added / 2) || (added == 9999 && taken <= added)) {
                    assertThat(queue.read(row)).isTrue();
                    assertThat(new String(row.bytes(0), UTF_8)).isEqualTo(taken++ + padding);
                }
            }
            assertThat(queue.read(row)).isFalse();
        }
    }

    private static byte[] randomValue(Random random) {
        byte[] value = new byte[random.nextInt(random.nextInt(10) == 0 ? 20_000 : 20)];
        random.nextBytes(value);
        return random.nextInt(6) == 0 ? null : value;
    }
}
