package sqlrelay.sqlrsh.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.core.sql.LexicalRules.MYSQL;
import static sqlrelay.core.sql.LexicalRules.ORACLE;
import static sqlrelay.core.sql.LexicalRules.POSTGRESQL;
import static sqlrelay.core.sql.LexicalRules.SQLITE;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.sqlrsh.shell.InputScanner.Unit;

class InputScannerTest {
    /** Each unit as its line and text. */
    private static List<String> scan(LexicalRules rules, String delimiter, String... parts) {
        InputScanner scanner = new InputScanner();
        List<String> units = new ArrayList<>();
        try {
            for (int index = 0; index <= parts.length; index++) {
                if (index < parts.length) {
                    scanner.add(parts[index] + "\n");
                } else {
                    scanner.end();
                }
                for (Unit unit; (unit = scanner.next(rules, delimiter)) != null; ) {
                    units.add(unit.line() + " " + unit.text());
                }
            }
        } catch (RelayError error) {
            units.add(scanner.line() + " error");
        }
        return units;
    }

    @Example
    void semicolonsInQuotesCommentsAndBodiesEndNothing() {
        assertThat(scan(POSTGRESQL, ";", "select ';', $a$;\\q$a$ -- ;\n/* ; */ ;; select 2 -- end"))
                .containsExactly("1 select ';', $a$;\\q$a$", "2 select 2");
        assertThat(scan(SQLITE, ";", "create trigger t after insert on a begin", "select 1;", "end; begin;"))
                .containsExactly("1 create trigger t after insert on a begin\nselect 1;\nend", "3 begin");
        assertThat(scan(ORACLE, ";", "begin; begin null; end;")).containsExactly("1 begin", "1 begin null; end");
    }

    @Example
    void anotherDelimiterMayEndAWord() {
        assertThat(scan(MYSQL, "$$", "begin a; end$$ select '$$', \\N $$", "delimiter ;"))
                .containsExactly("1 begin a; end", "1 select '$$', \\N", "2 delimiter ;");
    }

    @Example
    void aStatementGoesOnAfterABackslashCommand() {
        assertThat(scan(POSTGRESQL, ";", "select", "\\echo 'a \\b' \\x;", "1;", "quit", "@a.sql"))
                .containsExactly("2 \\echo 'a \\b'", "2 \\x", "1 select\n\n1", "4 quit", "5 @a.sql");
    }

    @Example
    void aScriptThatEndsInsideACommentIsNotRun() {
        assertThat(scan(SQLITE, ";", "select 1;", "delete from t", "/* where id = 1;"))
                .containsExactly("1 select 1", "3 error");
    }

    @Provide
    Arbitrary<String> scripts() {
        return Arbitraries.of(
                        "select",
                        " ",
                        " ",
                        "\n",
                        "\n",
                        ";",
                        "'",
                        "\"",
                        "$$",
                        "--",
                        "/*",
                        "*/",
                        "\\",
                        "\\g",
                        "@",
                        "1",
                        "create function",
                        "begin",
                        "end",
                        "delimiter",
                        "quit")
                .list()
                .ofMaxSize(20)
                .map(parts -> String.join("", parts));
    }

    @Property(tries = 2000, seed = "1")
    void itDoesNotMatterHowLinesArrive(@ForAll("scripts") String script, @ForAll boolean mysql) {
        LexicalRules rules = mysql ? MYSQL : POSTGRESQL;

        assertThat(scan(rules, ";", script.split("\n", -1))).isEqualTo(scan(rules, ";", script));
    }
}
