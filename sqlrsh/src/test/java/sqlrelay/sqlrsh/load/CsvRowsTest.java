package sqlrelay.sqlrsh.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import sqlrelay.core.RelayError;

class CsvRowsTest {
    @Test
    void aValueThatOutgrowsTheHeapIsNotBlamedOnItsQuotes() {
        InputStream endless = new InputStream() {
            @Override
            public int read() {
                return 'a';
            }

            @Override
            public int read(byte[] bytes, int offset, int length) {
                Arrays.fill(bytes, offset, offset + length, (byte) 'a');
                return length;
            }
        };
        assertThatThrownBy(() -> new CsvRows(endless, "data.csv", CsvFormat.EXACT).next())
                .hasMessageContaining("the row is larger than");
    }

    @Property(tries = 500, seed = "1")
    void anyTextGivesRowsOrAnErrorThatNamesTheFile(
            @ForAll @StringLength(max = 20) @Chars({'a', ',', '"', '\n', '\r', '\0', 'é', '\uFEFF'}) String text) {
        try {
            CsvRows rows = new CsvRows(new ByteArrayInputStream(text.getBytes(UTF_8)), "data.csv", CsvFormat.EXACT);
            for (long line = 0; rows.next(); line = rows.line()) {
                assertThat(rows.line()).isGreaterThan(line);
                assertThat(rows.names()).hasSize(rows.size()).isNotEmpty();
            }
        } catch (RelayError error) {
            assertThat(error.getMessage()).startsWith("data.csv");
        }
    }

    @Property(tries = 200, seed = "2")
    void everyRowIsFoundOnItsLine(@ForAll List<@IntRange(min = 1, max = 3) Integer> steps) {
        LineIndex index = new LineIndex();
        long[] lines = new long[steps.size() + 1];
        for (int row = 1; row < lines.length; row++) {
            lines[row] = lines[row - 1] + steps.get(row - 1);
            index.addRow(lines[row]);
        }

        for (int row = 1; row < lines.length; row++) {
            assertThat(index.lineOf(row)).hasValue(lines[row]);
        }
        assertThat(index.lineOf(lines.length)).isEmpty();
    }
}
