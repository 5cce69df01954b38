package sqlrelay.federation.shard;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

class ShardCopyTest {
    private static Stage stage;

    @BeforeAll
    static void start() throws SQLException {
        stage = new Stage("""
                <table name='words' key='word'/><table name='numbers' key='n'/><table name='copied' method='reference'/>""");
        stage.run(
                "create table words (note text, word text, more text)",
                "create table numbers (n serial primary key, day date default '2024-01-01', data bytea)",
                "create table copied (n serial primary key, word text)");
    }

    @AfterAll
    static void stop() throws SQLException {
        stage.close();
    }

    @BeforeEach
    void empty() {
        stage.run("truncate words, numbers, copied restart identity");
    }

    @Test
    void linesAreCutAndKeysReadAsTheServerDoes() throws IOException {
        String[] pieces = {
            "a", "é", "\\\\", "\\t", "\\N", "\\101", "\\x41", "\"", "\"\"", ",", "|", "\\", "\n", "'", " "
        };
        String[] formats = {
            "",
            "csv",
            "csv header",
            "(format csv, escape '\\')",
            "delimiter '|' null as 'a'",
            "(format csv, quote '''', null 'a')"
        };
        Random random = new Random(11);
        int accepted = 0;
        for (int round = 0; round < 150; round++) {
            String format = formats[round % formats.length];
            int choices = round % 4 == 0 ? pieces.length : 7;
            String delimiter = format.contains("csv") ? "," : format.isEmpty() ? "\t" : "|";
            String end = random.nextInt(4) == 0 ? "\r\n" : "\n";
            String data = IntStream.range(0, 3)
                    .mapToObj(line -> IntStream.range(0, 3)
                            .mapToObj(field -> random.ints(random.nextInt(3), 0, choices)
                                    .mapToObj(at -> pieces[at])
                                    .collect(Collectors.joining()))
                            .map(field ->
                                    format.contains("csv") && random.nextInt(3) == 0 ? '"' + field + ",\n\"" : field)
                            .collect(Collectors.joining(delimiter)))
                    .collect(Collectors.joining(end, "", random.nextBoolean() ? end : ""));
            accepted += copyIn("copy words from stdin " + format, data.getBytes(UTF_8), 1 + random.nextInt(9)) ? 1 : 0;
        }
        assertThat(accepted).isGreaterThan(70);
        stage.run("select * from words");
        for (String word : stage.whole.queryColumn("select distinct word from words where word is not null")) {
            stage.same("select * from words where word = ?", word);
        }
    }

    @Test
    void oneBadRowUndoesAll() throws IOException {
        assertThat(copyIn("copy numbers (n) from stdin", "1\n2\n3\n4\n5\n3\n".getBytes(UTF_8), 4))
                .isFalse();
        assertThat(copyIn("copy numbers (n) from stdin", "1\n2\n3\nfour\n".getBytes(UTF_8), 4))
                .isFalse();
        assertThat(copyIn(stage.sharded, "copy numbers (n) from stdin", "1\n2\\.\n3\n4\n".getBytes(UTF_8), 4))
                .isNegative();
        assertThat(stage.counts("numbers")).containsOnly(0L);
        assertThat(copyIn("copy numbers (n) from stdin", "1\n2\n3\n\\.\n4\n".getBytes(UTF_8), 4))
                .isTrue();
    }

    @Test
    void errorNamesTheClientsLine() {
        String data = "n,data\n1,a\n2,\"b\nb\"\n3,c\n4,d\n5,e\n6,\\xno\n7,g\n";
        for (Connection connection : List.of(stage.single, stage.sharded)) {
            assertThatThrownBy(() -> connection
                            .unwrap(PGConnection.class)
                            .getCopyAPI()
                            .copyIn("copy numbers (n, data) from stdin csv header", new StringReader(data)))
                    .hasMessageContaining("COPY numbers, line 8, column data");
        }
    }

    @Test
    void defaultsAndReferenceTablesAreFilledOnce() throws IOException {
        assertThat(copyIn("copy numbers (data) from stdin", "\\\\x00\n\\N\nabc\nd\ne\n".getBytes(UTF_8), 99))
                .isTrue();
        assertThat(copyIn("copy copied (word) from stdin csv where word <> 'b'", "a\nb\nc\n".getBytes(UTF_8), 99))
                .isTrue();

        stage.run("select * from numbers", "select * from numbers where n = 4", "select word from copied");
        assertThat(stage.counts("copied")).containsOnly(2L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "csv header force quote *", "(format binary)", "with delimiter '|' null 'none'"})
    void whatIsCopiedOutIsTheSingleServersAndGoesBackIn(String options) throws IOException {
        stage.run(
                "insert into numbers select n, date '2024-01-01' + n, nullif(n::text, '7')::bytea from generate_series(1, 2500) n");
        String sorted = "copy (select * from numbers order by n) to stdout " + options;
        String keyed = "copy (select * from numbers where n = 5) to stdout " + options;
        byte[] all = copyOut(stage.sharded, "copy numbers to stdout " + options);

        assertThat(copyOut(stage.sharded, sorted))
                .isEqualTo(copyOut(stage.single, sorted))
                .hasSameSizeAs(all);
        assertThat(copyOut(stage.sharded, keyed)).isEqualTo(copyOut(stage.single, keyed));
        stage.run("truncate numbers");
        assertThat(copyIn("copy numbers from stdin " + options.replace(" force quote *", ""), all, 8192))
                .isTrue();
        assertThat(stage.same("select * from numbers")).hasSize(2501);
    }

    /** Whether it succeeded, as it must on both or neither. */
    private static boolean copyIn(String sql, byte[] data, int chunk) throws IOException {
        long expected = copyIn(stage.single, sql, data, chunk);
        assertThat(copyIn(stage.sharded, sql, data, chunk))
                .as("%s%n%s", sql, new String(data, ISO_8859_1))
                .isEqualTo(expected);
        return expected >= 0;
    }

    private static long copyIn(Connection connection, String sql, byte[] data, int chunk) throws IOException {
        try {
            return connection
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyIn(sql, new ByteArrayInputStream(data), chunk);
        } catch (SQLException e) {
            assertThat(e.getSQLState()).as(e.getMessage()).matches("2[23].*");
            return -1;
        }
    }

    private static byte[] copyOut(Connection connection, String sql) throws IOException {
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        try {
            connection.unwrap(PGConnection.class).getCopyAPI().copyOut(sql, data);
        } catch (SQLException e) {
            throw new AssertionError(sql, e);
        }
        return data.toByteArray();
    }
}
