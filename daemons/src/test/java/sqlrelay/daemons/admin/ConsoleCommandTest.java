package sqlrelay.daemons.admin;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.admin.ConsoleCommand.Verb;

class ConsoleCommandTest {
    @Test
    void readsCommandsInAnyCaseWithCommentsAndQuotes() {
        assertThat(ConsoleCommand.parse("/* a */ Show Relay POOLS;; drain server main-0 ; enable server 'a b'; pause"))
                .containsExactly(
                        new ConsoleCommand(Verb.SHOW_RELAY, "POOLS"),
                        new ConsoleCommand(Verb.DRAIN_SERVER, "main-0"),
                        new ConsoleCommand(Verb.ENABLE_SERVER, "a b"),
                        new ConsoleCommand(Verb.PAUSE, ""));
    }

    @Test
    void leavesTheDatabasesOwnStatementsAlone() {
        for (String sql :
                new String[] {"show tables", "show search_path", "kill 5", "pause; select 1", "reload x", ""}) {
            assertThat(ConsoleCommand.parse(sql)).as(sql).isEmpty();
        }
    }

    @Property(tries = 3000, seed = "4")
    void anythingThatParsesAsShowNamesAView(@ForAll("texts") String text) {
        ConsoleCommand.parse(text).stream()
                .filter(command -> command.verb().tag().equals("SHOW"))
                .forEach(command -> assertThat(command.view()).isNotNull());
    }

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.of(
                        "show ",
                        "relay ",
                        "pools",
                        "clıents",
                        "pause ",
                        "kill client ",
                        ";",
                        "'",
                        "\"",
                        "E'\\u",
                        "U&'\\",
                        "$$",
                        "/*",
                        "--",
                        "1",
                        " ",
                        "\0")
                .list()
                .ofMaxSize(6)
                .map(parts -> String.join("", parts));
    }
}
