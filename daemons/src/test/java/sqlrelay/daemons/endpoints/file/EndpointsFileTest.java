package sqlrelay.daemons.endpoints.file;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.format.Format;
import sqlrelay.daemons.endpoints.format.FormatDump;
import sqlrelay.daemons.endpoints.format.Page;
import sqlrelay.daemons.endpoints.format.Renderer;
import sqlrelay.daemons.session.ArrayRow;

class EndpointsFileTest {
    private static final Path SAMPLE = Path.of("../rc/endpoints.conf");

    @Test
    void theSampleHasNoProblems() {
        EndpointsFile.Result sample = EndpointsFile.load(SAMPLE, Database.SQLITE);
        assertThat(sample.problems()).isEmpty();
        assertThat(sample.site().find(List.of("library", "book", "7")))
                .extracting(Endpoint::path)
                .isEqualTo("/library/book");
        assertThat(sample.site().find(List.of("libraryx"))).isNull();
    }

    /** Each is put on line 3, inside a location or a format; {@code ~} is a line end. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            Location     | Deny from all                       | 3:1: error: there is no directive Deny
            Location     | Deletes maybe                       | 3:1: error: expected Deletes On
            Location     | Format yaml                         | 3:1: error: there is no format yaml
            Location     | Filter a <> b                       | 3:1: error: the operator <>
            Location     | PrimaryKey a~Filter b = a           | 4:1: error: parameter a already belongs to an index
            Location     | PrimaryKey a~UniqueIndex i a        | 4:1: warning: parameter a now chooses this index
            Location     | Table t scan~PrimaryKey a           | 1:1: error: a location with Table ... scan
            Location     | PathInfo a                          | 3:1: error: PathInfo names a
            Location     | Timeout 5                           | 3:1: error: Timeout applies to the whole file
            Location     | SELECT a FROM t                     | 3:1: error: the statement does not end with ;
            Location     | SELECT a~FROM t WHERE a = 1;        | 4:14: error: expected PRIMARY KEY or UNIQUE INDEX but found a
            Location     | WHERE PRIMARY KEY = 1;              | 3:1: error: a key needs at least one parameter
            Location     | SQL GET DELETE FROM t;              | 3:1: error: any page can make a browser send GET
            Location     | SQL GET SELECT :a;~Param b text     | 4:1: error: no SQL statement here has :b
            Location     | Require group a                     | 3:1: error: expected Require valid-user
            ResultFormat | Column c = ''                       | 3:1: error: Column is not Format, Scan
            ResultFormat | Row row = '$other$ ...'             | 3:1: error: $other$ is not defined
            ResultFormat | Row row = '$1'                      | 3:1: error: a $ is not closed
            ResultFormat | Row row = '$r$'~Record r = '$name$' | 3:1: error: $r$ must be followed by its separator and ...
            ResultFormat | Row row = '$1/z$'                   | 3:1: error: $1/z$ has a flag
            """)
    void aProblemHasItsPlace(String section, String lines, String problem) {
        String start =
                section.equals("Location") ? "<Location /a>\nTable t\n" : "<ResultFormat f>\nFormat f = '$row$'\n";
        String text = start + lines.replace('~', '\n') + "\n</" + section + ">\n";
        assertThat(parse(text).problems())
                .anySatisfy(found -> assertThat(found.toString()).startsWith("file:" + problem));
    }

    @Test
    void aLaterLocationAnswersForThoseThatItCovers() {
        EndpointsFile.Result file = parse("""
                <Location /a/b>
                  SetHandler ndb-cluster
                  SELECT x FROM t WHERE PRIMARY KEY = $x;
                </Location>
                <location "/a/">
                </location>""");
        assertThat(file.problems())
                .singleElement()
                .asString()
                .startsWith("file:1:1: warning: the later location on line 5");
        assertThat(file.site().find(List.of("a", "b")))
                .extracting(Endpoint::path)
                .isEqualTo("/a");
    }

    @Test
    void aDumpedFormatLoadsAgain() {
        for (String name : List.of("JSON", "XML", "CSV")) {
            Format builtIn = requireNonNull(parse("").site().formats().find(name));
            Format loaded = requireNonNull(parse(FormatDump.source(builtIn).toString())
                    .orThrow()
                    .formats()
                    .find(name));
            assertThat(loaded.isBuiltIn()).isFalse();
            assertThat(render(loaded)).isEqualTo(render(builtIn));
        }
        assertThat(parse("<ResultFormat RAW>\nFormat a = ''\n</ResultFormat>").errors())
                .hasSize(1);
        assertThat(parse("<ResultFormat a>\n</ResultFormat>").errors())
                .singleElement()
                .asString()
                .contains("no Format line");
    }

    @Test
    void anotherEncodingIsNamed(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("endpoints"), Files.readString(SAMPLE), UTF_16);
        assertThat(EndpointsFile.load(file, Database.SQLITE).errors())
                .singleElement()
                .asString()
                .endsWith("not UTF-8 text");
    }

    @Test
    void aDamagedFileGivesProblemsAndNothingElse() throws IOException {
        String sample = Files.readString(SAMPLE).replaceAll("(?m)^#.*\n", "")
                + FormatDump.source(parse("").site().formats().json());
        String[] splinters =
                "$ ; ' \" \\ \\\n \n < > / /* */ # ... : = , . é $1$ $row$ $value$ $name$ SQL WHERE </Location>"
                        .split(" ", -1);
        Random random = new Random(1);
        int sound = 0;
        for (int round = 0; round < Integer.getInteger("sqlrelay.fuzz", 1500); round++) {
            StringBuilder text = new StringBuilder(sample);
            for (int damage = random.nextInt(3); damage >= 0; damage--) {
                int at = random.nextInt(text.length());
                text.replace(at, at + random.nextInt(6), splinters[random.nextInt(splinters.length)]);
            }
            text.setLength(random.nextInt(4) == 0 ? random.nextInt(text.length()) : text.length());
            Database database = List.of(Database.POSTGRESQL, Database.MYSQL, Database.SQLITE)
                    .get(round % 3);
            EndpointsFile.Result file = EndpointsFile.parse("file", text.toString(), database);
            assertThat(file.problems())
                    .as("%s", text)
                    .allMatch(problem -> problem.place().line() > 0);
            if (file.errors().isEmpty()) {
                file.site()
                        .endpoints()
                        .forEach(endpoint -> render(endpoint.output().format()));
                sound++;
            }
        }
        assertThat(sound).isPositive();
    }

    private static String render(Format format) {
        Renderer renderer = new Renderer(
                format, List.of(Column.of("a", ValueType.INTEGER), Column.of("b", ValueType.TEXT)), "text/plain", true);
        Page page = new Page();
        renderer.writeRow(ArrayRow.ofTexts("1", null), true, page);
        renderer.writeRow(ArrayRow.ofTexts("2", "<\""), false, page);
        renderer.writeEnd(page);
        return page.toString();
    }

    private static EndpointsFile.Result parse(String text) {
        return EndpointsFile.parse("file", text, Database.POSTGRESQL);
    }
}
