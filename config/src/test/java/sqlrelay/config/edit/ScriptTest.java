package sqlrelay.config.edit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.Samples;

class ScriptTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "shop/connections,4",
        "shop/ttl,60",
        "reports/maxconnections,5",
        "shop/isolationlevel,''",
        "shop/listener/postgresql/addresses,'127.0.0.1, ::1'",
        "shop/connection/#2/host,db2",
        "shop/connection/east/password,********",
        "shop/sessionstart/#1/text,set search_path = shop"
    })
    void getGivesWhatIsWrittenOrElseTheDefault(String path, String value) throws IOException {
        assertThat(script(Samples.TODAY).get(path)).containsExactly(value);
    }

    @Test
    void everyListedPathCanBeReadBack() throws IOException {
        for (String text : List.of(Samples.EARLY, Samples.TODAY.replace("\"web\"", "\"a/b%+\""))) {
            Script script = script(text);
            assertThat(script.get("")).hasSizeGreaterThan(15).allSatisfy(line -> {
                String[] parts = line.split("=", 2);
                assertThat(script.get(parts[0])).containsExactly(parts[1]);
                assertThat(line).doesNotContain("secret");
            });
        }
    }

    @ParameterizedTest
    @CsvSource({
        "shp/ttl,1,'the file has shop, reports'",
        "shop/tttl,1,did you mean ttl?",
        "shop/ttl,soon,expected a number of seconds",
        "shop,1,is an element",
        "shop/users/web/admin,yes,expected one of",
        "shop/id,reports,another instance",
        "shop/tls,yes,brings errors",
        "shop/id,a\u0007b,control character"
    })
    void aBadChangeIsExplainedAndTheGoodOnesWithItAreNotSaved(String path, String value, String message)
            throws IOException {
        Script script = script(Samples.TODAY);

        assertThatThrownBy(() -> script.apply(
                        List.of(Script.set("shop/growby", "2", false), Script.set(path, value, false)), false))
                .hasMessageContaining(message);
        assertThat(Files.readString(script.path())).isEqualTo(Samples.TODAY);
    }

    @Test
    void aWholeFileCanBeMadeFromNothing() throws IOException {
        Script script = new Script(folder.resolve("new.conf"));

        script.apply(
                List.of(
                        Script.set("a/dbase", "sqlite", true),
                        Script.set("a/connection/one/db", "a.db", true),
                        Script.copy("a/connection/one", "two"),
                        Script.delete("a/connection/one"),
                        Script.set("a/listener/postgresql/port", "6432", true)),
                false);

        assertThat(Files.readString(script.path()).replace("\t", "  ")).isEqualTo("""
                <?xml version="1.0"?>
                <instances>
                  <instance id="a" dbase="sqlite">
                    <connections>
                      <connection connectionid="two" string="db=a.db"/>
                    </connections>
                    <listeners>
                      <listener protocol="postgresql" port="6432"/>
                    </listeners>
                  </instance>
                </instances>
                """);
        assertThat(ConfigLoader.load(script.path()).errors()).isEmpty();
    }

    @Test
    void aCommentInsideAQuerySurvivesANewQuery() throws IOException {
        Script script = script(Samples.TODAY.replace("<runquery>set", "<runquery><!-- why -->set"));

        script.apply(List.of(Script.set("shop/sessionstart/#1/text", "-- first\nselect 1", false)), false);

        assertThat(Files.readString(script.path())).contains("<!-- why -->");
        assertThat(script.get("shop/sessionstart/#1/text")).containsExactly("-- first\nselect 1");
    }

    private Script script(String text) throws IOException {
        return new Script(Files.writeString(folder.resolve("sqlrelay.conf"), text));
    }
}
