package sqlrelay.sqlrsh.shell;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.TestDatabase;

/** {@code \copy} on SQLite, which would store any misread value without complaint. */
class CopyTest {
    private static final String CLEAN = "id,name,price,day\n1,Zoë,1234.5,2024-02-01\n2,,,\n";
    private static final Charset WINDOWS = Charset.forName("windows-1252");

    private static TestDatabase database;
    private static RunningRelay relay;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        database = EmbeddedDatabases.sqlite();
        database.execute("create table t (id integer primary key, name text, price decimal(9,2), day date)");
        relay = RunningRelay.inFrontOf(database).listener("sqlrclient").start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    private ShellRun load(String text, Charset encoding, String options) throws IOException {
        database.execute("delete from t");
        Path file = Files.writeString(folder.resolve("my data.csv"), text, encoding);
        return ShellRun.of(relay, "\\copy t from '" + file + "' " + options);
    }

    private void assertLoads(String text, Charset encoding, String options) throws IOException {
        assertThat(load(text, encoding, options).output()).isEqualTo("COPY 2\n");
        assertThat(database.queryColumn("select id || quote(name) || quote(price) || quote(day) from t"))
                .containsExactly("1'Zoë'1234.5'2024-02-01'", "2NULLNULLNULL");
    }

    @Test
    void aPlainFileUnderDevIsReplacedLikeAnyOther() throws IOException {
        Path memory = Path.of("/dev/shm");
        assumeTrue(Files.isWritable(memory));
        Path file = Files.writeString(Files.createTempFile(memory, "sqlrsh", ".csv"), "old\n");
        try {
            ShellRun.of(relay, "\\copy (select 1) to '" + file + "'").output();
            assertThat(file).hasContent("1");
        } finally {
            Files.delete(file);
        }
    }

    private static ShellRun script(String text) {
        database.execute("delete from t");
        return ShellRun.of(relay, shell -> shell.runStream("load.sql", new ByteArrayInputStream(text.getBytes(UTF_8))));
    }

    @Test
    void rowsMayFollowTheCommandInAScript() {
        String rows = IntStream.range(3, 5000).mapToObj(id -> id + ",it's;,,\n").collect(joining());
        String text = "\\copy t from stdin\n" + CLEAN + rows + "\\.\nselect nope;\n";

        for (String saved : List.of(text, text.replace("\n", "\r\n"))) {
            ShellRun run = script(saved);
            assertThat(run.out()).isEqualTo("COPY 4999\n");
            assertThat(run.failure()).startsWith("load.sql:5003: ERROR");
            assertThat(database.queryColumn("select distinct name from t where id <> 2"))
                    .containsExactlyInAnyOrder("Zoë", "it's;");
        }
        assertThat(script("\\copy t (id) from stdin\n1\n2").output()).isEqualTo("COPY 2\n");
        assertThat(script("\\copy t (id) from stdin\n\\.\n").output()).isEqualTo("COPY 0\n");
    }

    @Test
    void rowsThatWereNotLoadedAreNeverRunAsSql() {
        for (String command : List.of(
                "\\copy t from stdin",
                "\\copy t from stdin nonsense",
                "\\copy nope from stdin",
                "COPY t FROM stdin;")) {
            ShellRun run = script("continueonerror on;\n" + command + "\nx; insert into t (id) values (7);\n\\.\n");

            assertThat(run.failure()).startsWith("load.sql:2: ERROR").containsOnlyOnce("load.sql:");
            assertThat(database.queryColumn("select id from t")).isEmpty();
        }
    }

    @Test
    void filesAsPeopleSaveThemGiveTheCleanResult() throws IOException {
        for (String text : List.of(
                CLEAN,
                "\uFEFF" + CLEAN.replace("\n", "\r\n"),
                "\n" + CLEAN.replace("\n", "\n\n"),
                CLEAN.strip(),
                CLEAN.replace("\n2", "\n  \n2.0"),
                CLEAN.substring(CLEAN.indexOf('\n') + 1),
                " DAY ,Price,\"name\",ID\n2024-02-01, 1234.50 ,Zoë,\"1\"\n\"\",\"\",,2\n")) {
            assertLoads(text, UTF_8, "");
        }
        assertLoads(
                CLEAN.replace(',', ';'), WINDOWS, "with (format csv, header true, delimiter ';', encoding 'WIN1252')");
        assertLoads(CLEAN.replace(',', '\t'), UTF_16, "delimiter tab encoding utf-16");
        assertLoads(CLEAN + ",,,\n", UTF_8, "blank skip");
        assertLoads(CLEAN.replace("2,,,", "2,NA,NA,NA"), UTF_8, "csv header null as 'NA'");
    }

    @Test
    void anyOtherFileGetsAMessageThatNamesTheCauseAndLoadsNothing() throws IOException {
        Map<String, String> causes = Map.ofEntries(
                Map.entry(CLEAN.replace(',', ';'), "add: delimiter ';'"),
                Map.entry("Sales report\n" + CLEAN, "Remove any lines above the header"),
                Map.entry(",Sales report,,\n" + CLEAN, "line 2: this looks like the header"),
                Map.entry(CLEAN + "3.5,,,\n", "line 4: column \"id\": \"3.5\" is not a whole number"),
                Map.entry(CLEAN.replace("name", "nmae"), "the header has \"nmae\""),
                Map.entry(CLEAN.replace("day", "id"), "names a column twice"),
                Map.entry(
                        CLEAN.replace("2024-02-01", "01/02/2024"),
                        "line 2: column \"day\": \"01/02/2024\" is not a date"),
                Map.entry(CLEAN.replace("1234.5", "\"1.234,5\""), "\"1.234,5\" is not a plain number"),
                Map.entry(CLEAN + ",,,\n", "line 4: the row is blank"),
                Map.entry(CLEAN + "3,a,1,,extra\n", "line 4: expected 4 values, but found 5"),
                Map.entry(CLEAN + "3,\"open,,\n4,b,,\n", "line 4: the quotes are out of order"),
                Map.entry(CLEAN + "3,\"a\"b,,\n", "line 4: the quotes are out of order"));
        for (Map.Entry<String, String> cause : causes.entrySet()) {
            assertThat(load(cause.getKey(), UTF_8, "").failure()).contains(cause.getValue());
            assertThat(database.queryLong("select count(*) from t")).isZero();
        }
        assertThat(load(CLEAN, WINDOWS, "").failure()).contains("is not UTF-8 text", "encoding windows-1252");
    }

    @Test
    void aBadRowFarDownIsFoundAndUndoesAllBeforeIt() throws IOException {
        StringBuilder text = new StringBuilder();
        for (int id = 1; id <= 40_000; id++) {
            text.append(id == 9_000 ? 1 : id).append(",\"two\nlines\",1,2024-02-01\n");
        }

        assertThat(load(text.toString(), UTF_8, "").failure()).contains("line 17999: ");
        assertThat(database.queryLong("select count(*) from t")).isZero();
    }

    @Test
    void aFailedExportLeavesTheOldFile() throws IOException {
        Path file = Files.writeString(folder.resolve("out.csv"), "old");

        ShellRun.of(relay, "\\copy (select 1 union all select abs(-9223372036854775808)) to " + file)
                .failure();
        assertThat(Files.readString(file)).isEqualTo("old");
        try (var files = Files.list(folder)) {
            assertThat(files).containsExactly(file);
        }

        assertThat(ShellRun.of(relay, "\\copy (select '=1' as a) to " + file + " format spreadsheet")
                        .output())
                .isEqualTo("COPY 1\n");
        assertThat(Files.readString(file)).isEqualTo("\uFEFF\"a\"\n\"'=1\"\n");
    }

    @Test
    void anyArgumentsGiveAResultOrAnError() {
        List<String> words = List.of(
                "t",
                "t",
                "(",
                ")",
                ",",
                ".",
                "id",
                "'",
                "\"",
                "from /dev/null",
                "to /dev/null",
                "to stdout",
                "header",
                "delimiter",
                "format",
                "null",
                "encoding",
                "(select 1)");
        Random random = new Random(1);

        ShellRun run = ShellRun.of(relay, shell -> {
            for (int round = 0; round < 1500; round++) {
                shell.runText("\\copy "
                        + String.join(
                                " ",
                                random.ints(random.nextInt(6), 0, words.size())
                                        .mapToObj(words::get)
                                        .toList()));
                shell.carryOn();
            }
        });

        assertThat(run.error()).contains("Usage: \\copy").doesNotContain("internal error");
    }
}
