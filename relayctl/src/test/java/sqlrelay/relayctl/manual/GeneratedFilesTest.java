package sqlrelay.relayctl.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.LoadResult;
import sqlrelay.relayctl.Commands;
import sqlrelay.testkit.Command;

/** What is shipped in man/, rc/ and bin/. */
class GeneratedFilesTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("sqlrelay.checkout"));
    private static final Path BASH = CHECKOUT.resolve("rc/completion/bash/relayctl");
    private static final Path ZSH = CHECKOUT.resolve("rc/completion/zsh/_sqlrelay");
    private static final Command.Result CLEAN = new Command.Result(0, "", "");

    @Test
    void areCurrent() throws IOException {
        Map<Path, String> expected = new TreeMap<>();
        ManPages.of(Commands.all()).forEach((name, text) -> expected.put(CHECKOUT.resolve("man/" + name), text));
        Completions completions = new Completions(Commands.all());
        expected.put(BASH, completions.bash());
        expected.put(ZSH, completions.zsh());
        if (Boolean.getBoolean("sqlrelay.regenerate")) {
            write(expected);
        }

        List<Path> stale = new ArrayList<>(pages());
        stale.removeAll(expected.keySet());
        for (Map.Entry<Path, String> file : expected.entrySet()) {
            if (!Files.exists(file.getKey()) || !Files.readString(file.getKey()).equals(file.getValue())) {
                stale.add(file.getKey());
            }
        }
        assertThat(stale).as("out of date; run man/regenerate").isEmpty();
    }

    @Test
    void everyProgramHasItsLinks() throws IOException {
        for (CommandLine program : Commands.all()) {
            String name = program.getCommandName();
            assertThat(CHECKOUT.resolve("bin/" + name).toRealPath())
                    .isEqualTo(CHECKOUT.resolve("bin/relayctl").toRealPath());
            assertThat(BASH.resolveSibling(name)).as("run man/regenerate").exists();
        }
    }

    @Test
    void manualPagesPassLint() throws IOException {
        List<Object> command = new ArrayList<>(List.of(Command.require("mandoc"), "-T", "lint"));
        command.addAll(pages());
        assertThat(Command.of(command).run()).isEqualTo(CLEAN);
    }

    @Test
    void unitsPassVerificationAndDifferOnlyInTheirInstance() throws IOException {
        Path whole = CHECKOUT.resolve("rc/systemd/sqlrelay.service");
        Path one = CHECKOUT.resolve("rc/systemd/sqlrelay@.service");
        assertThat(Command.of(Command.require("systemd-analyze"), "verify", "--recursive-errors=no", whole, one)
                        .run())
                .isEqualTo(CLEAN);
        assertThat(Files.readAllLines(one))
                .filteredOn(line -> !line.contains("%i"))
                .isEqualTo(Files.readAllLines(whole).stream()
                        .filter(line -> !line.matches("(Description|Exec\\w+)=.*"))
                        .toList());
    }

    @Test
    void sampleConfigurationsLoadWithoutComplaint() throws IOException {
        Map<String, String> passwords = Map.of("APP_PASSWORD", "a", "ADMIN_PASSWORD", "b", "DB_PASSWORD", "c");
        for (String name : List.of("sqlrelay.conf", "several-instances.conf")) {
            Path file = CHECKOUT.resolve("rc/" + name);
            LoadResult loaded =
                    ConfigLoader.parse(Files.readString(file), file, passwords).select(null);
            assertThat(loaded.errors()).isEmpty();
            assertThat(loaded.warnings()).isEmpty();
        }
    }

    @Test
    void bashCompletesCommandsOptionsAndValues() {
        assertThat(bashCompletion("relayctl re")).containsExactlyInAnyOrder("restart", "reload", "resume");
        assertThat(bashCompletion("relayctl show --json q")).containsExactly("queries");
        assertThat(bashCompletion("relayctl start --log-format j")).containsExactly("json");
        assertThat(bashCompletion("sqlr-start -c")).containsExactly("-config");
    }

    @Test
    void zshAcceptsItsScript() {
        assertThat(Command.of(Command.require("zsh"), "-n", ZSH).run()).isEqualTo(CLEAN);
    }

    private static List<String> bashCompletion(String line) {
        String script = """
                . "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _sqlrelay "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\\n' "${COMPREPLY[@]}"
                """;
        List<Object> command = new ArrayList<>(List.of("bash", "-c", script, BASH));
        command.addAll(List.of(line.split(" ")));
        return Command.of(command).output().lines().toList();
    }

    private static void write(Map<Path, String> files) throws IOException {
        for (Path page : pages()) {
            Files.delete(page);
        }
        for (Map.Entry<Path, String> file : files.entrySet()) {
            Files.createDirectories(file.getKey().getParent());
            Files.writeString(file.getKey(), file.getValue());
        }
        // bash-completion looks for a file of the program's name.
        for (CommandLine program : Commands.all()) {
            Path link = BASH.resolveSibling(program.getCommandName());
            if (!Files.exists(link)) {
                Files.createSymbolicLink(link, BASH.getFileName());
            }
        }
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.list(CHECKOUT.resolve("man"))) {
            return files.filter(file -> file.toString().matches(".*\\.\\d")).toList();
        }
    }
}
