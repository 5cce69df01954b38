package sqlrelay.sqlrsh.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.sqlrsh.load.CsvFormat;
import sqlrelay.sqlrsh.load.CsvRows;

class FormatPropertiesTest {
    private static final List<Column> TEXT = List.of(Column.of("v", ValueType.TEXT));
    private static final ObjectMapper JSON = new ObjectMapper();

    @Provide
    Arbitrary<List<String>> values() {
        return Arbitraries.of(
                        "a", ",", "\"", "\n", "\r", "\\", ".", " ", "#", "\t", "\033", "\u009b", "\u202e", "\uFEFF",
                        "😀", "é")
                .list()
                .ofMaxSize(6)
                .map(parts -> String.join("", parts))
                .injectNull(0.1)
                .list()
                .ofMaxSize(8);
    }

    private static byte[] write(Format format, List<String> values) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ResultWriter writer = format.open(TEXT, out, new Style().header(false));
        for (int index = 0; index < values.size(); index++) {
            writer.row(Cells.ofText(values.subList(index, index + 1)));
        }
        writer.finish();
        return out.toByteArray();
    }

    @Property(tries = 300, seed = "1")
    void theLoaderReadsBackWhatTheCsvFormatsWrote(@ForAll("values") List<String> values, @ForAll boolean quoted) {
        byte[] file = write(quoted ? Format.QUOTED : Format.CSV, values);
        CsvRows rows = new CsvRows(new ByteArrayInputStream(file), "f", CsvFormat.EXACT);
        List<String> read = new ArrayList<>();
        while (rows.next()) {
            assertThat(rows.size()).isOne();
            read.add(rows.text(0));
        }

        assertThat(read).isEqualTo(values);
    }

    @Property(tries = 200, seed = "2")
    void aJsonParserReadsBackTheValues(@ForAll("values") List<String> values) throws IOException {
        List<String> read = new ArrayList<>();
        JSON.readTree(write(Format.JSON, values))
                .forEach(row -> read.add(row.get("v").textValue()));

        assertThat(read).isEqualTo(values);
    }

    @Property(tries = 400, seed = "3")
    void noFormatLetsDataSteerATerminal(
            @ForAll Format format, @ForAll byte[] value, @ForAll("values") List<String> name) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        List<Column> columns = List.of(Column.of(String.valueOf(name), ValueType.TEXT));
        ResultWriter writer = format.open(columns, out, new Style().terminal(true));
        writer.row(Cells.of(new byte[][] {value}));
        writer.finish();

        assertThat(UTF_8.newDecoder().decode(ByteBuffer.wrap(out.toByteArray())).toString())
                .doesNotContainPattern("[\\p{Cc}\\u202e&&[^\\n\\t]]");
    }

    @Property(tries = 100, seed = "4")
    void aCharacterMayBeCutBetweenWrites(@ForAll("values") List<String> values) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        PrintableStream stream = new PrintableStream(out);
        for (byte each : values.toString().getBytes(UTF_8)) {
            stream.write(each);
        }
        stream.flush();

        assertThat(out.toString(UTF_8)).isEqualTo(Printable.text(values.toString()));
    }
}
