package sqlrelay.sqlrsh.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.sqlrsh.tool.TerminalWidth;

class FormatTest {
    private static final List<Column> COLUMNS = List.of(
            Column.of("n", ValueType.DECIMAL), Column.of("name", ValueType.TEXT), Column.of("ok", ValueType.BOOLEAN));
    private static final String[][] ROWS = {
        {"1.50", "日本😀", "t"}, {"-20", "a,\"b\"\nc|d", "f"}, {"NaN", "", null}, {null, "=1+1", "t"}
    };

    private static String write(Format format, Style style, List<Column> columns, String[]... rows) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ResultWriter writer = format.open(columns, out, style.characterWidth(new TerminalWidth()));
        for (String[] row : rows) {
            writer.row(Cells.ofText(Arrays.asList(row)));
        }
        writer.finish();
        return out.toString(UTF_8);
    }

    private static String write(Format format) {
        return write(format, new Style(), COLUMNS, ROWS);
    }

    @Test
    void alignsByDisplayWidthWithNumbersToTheRight() {
        assertThat(write(Format.ALIGNED)).isEqualTo("""
                    n | name   | ok
                ------+--------+------
                 1.50 | 日本😀 | t
                  -20 | a,"b" +| f
                      | c|d    |
                  NaN |        | NULL
                 NULL | =1+1   | t
                """);
    }

    @Test
    void plainIsTheOriginalsLayout() {
        assertThat(write(Format.PLAIN, new Style(), COLUMNS, ROWS[0])).isEqualTo("""
                n    name   ok
                ==============
                1.50 日本😀 t
                """);
    }

    @Test
    void aTableThatIsTooWideTurnsVertical() {
        assertThat(write(Format.ALIGNED, new Style().verticalBeyond(10), COLUMNS, ROWS[1]))
                .isEqualTo("""
                        -[ RECORD 1 ]
                        n    | -20
                        name | a,"b"
                             | c|d
                        ok   | f
                        """);
    }

    @Test
    void theCsvFormatsTellNullFromEmpty() {
        assertThat(write(Format.CSV))
                .isEqualTo("n,name,ok\n1.50,日本😀,t\n-20,\"a,\"\"b\"\"\nc|d\",f\nNaN,\"\",\n,=1+1,t\n");
        assertThat(write(Format.QUOTED, new Style().header(false), COLUMNS, ROWS[2], ROWS[3]))
                .isEqualTo("\"NaN\",\"\",\n,\"=1+1\",\"t\"\n");
        assertThat(write(Format.TSV))
                .isEqualTo("n\tname\tok\n1.50\t日本😀\tt\n-20\ta,\"b\"\\nc|d\tf\nNaN\t\t\\N\n\\N\t=1+1\tt\n");
    }

    @Test
    void aSpreadsheetComputesNothingButKeepsItsNumbers() {
        List<Column> columns = List.of(Column.of("=head", ValueType.INTEGER), Column.of("t", ValueType.TEXT));
        String[][] rows = {{"-5", "-5"}, {"-1+cmd()", " \t@SUM(A1)"}, {"7", "＝1"}, {null, "a=b"}};

        assertThat(write(Format.SPREADSHEET, new Style(), columns, rows))
                .isEqualTo("\uFEFF\"'=head\",\"t\"\n-5,\"'-5\"\n\"'-1+cmd()\",\"' \t@SUM(A1)\"\n7,\"'＝1\"\n,\"a=b\"\n");
    }

    @Test
    void jsonKeepsDigitsAndEveryColumn() {
        assertThat(write(Format.JSON)).isEqualTo("""
                [
                {"n":1.50,"name":"日本😀","ok":true},
                {"n":-20,"name":"a,\\"b\\"\\nc|d","ok":false},
                {"n":"NaN","name":"","ok":null},
                {"n":null,"name":"=1+1","ok":true}
                ]
                """);
        assertThat(write(Format.JSON, new Style(), COLUMNS)).isEqualTo("[]\n");
        List<Column> twins = List.of("id", "id", "id_2").stream()
                .map(name -> Column.of(name, ValueType.INTEGER))
                .toList();
        assertThat(write(Format.JSONL, new Style(), twins, new String[] {"1", "02", "3e-2"}))
                .isEqualTo("{\"id\":1,\"id_3\":\"02\",\"id_2\":3e-2}\n");
    }

    @Test
    void theJsonOfAFailedQueryIsNotWhole() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ResultWriter writer = Format.JSON.open(COLUMNS, out, new Style());
        writer.row(Cells.ofText(List.of(ROWS[0])));
        writer.abandon();

        assertThat(out.toString(UTF_8)).contains("1.50").doesNotContain("]");
    }

    @Test
    void markdownHoldsNoMarkup() {
        assertThat(write(Format.MARKDOWN, new Style(), COLUMNS, new String[] {"1", "<b>*x*|\n[a_b](c)", null}))
                .isEqualTo("""
                        | n | name | ok |
                        | ---: | --- | --- |
                        | 1 | \\<b\\>\\*x\\*\\|<br>\\[a_b\\](c) | NULL |
                        """);
    }

    @Test
    void binaryIsHexadecimalExceptInTheByteExactFormat() {
        for (Format format : Format.values()) {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            ResultWriter writer = format.open(List.of(Column.of("b", ValueType.BINARY)), out, new Style());
            writer.row(Cells.of(new byte[][] {{0, '"', -1}}));
            writer.finish();

            assertThat(out.toString(ISO_8859_1)).contains(format == Format.QUOTED ? "\"\0\"\"ÿ\"" : "\\x0022ff");
        }
    }

    @Test
    void everyFormatWritesBeforeTheLastRow() {
        for (Format format : Format.values()) {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            ResultWriter writer = format.open(COLUMNS, out, new Style());
            Cells row = Cells.ofText(List.of("1", "x".repeat(100), "t"));
            for (int count = 0; count < 1000; count++) {
                writer.row(row);
            }

            assertThat(out.size()).as("%s", format).isPositive();
        }
    }
}
