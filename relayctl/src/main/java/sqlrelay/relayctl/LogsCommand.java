package sqlrelay.relayctl;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import sqlrelay.config.ConfigLoader;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

@Command(
        name = "logs",
        description = {"Print the end of the relay's log.", "It also works for a relay that has stopped or hangs."})
final class LogsCommand extends BaseCommand {
    @Mixin
    Target target = new Target();

    @Option(
            names = {"-n", "--lines"},
            paramLabel = "N",
            description = "How many lines. Default: 100.")
    int lines = 100;

    @Option(
            names = {"-f", "--follow"},
            description = "Keep printing new lines, through rotations.")
    boolean follow;

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Path> files = logFiles().stream().filter(Files::exists).distinct().toList();
        if (files.isEmpty()) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "there is no such log in " + target.state.path(),
                    "",
                    "A process logs under the name of its first instance, or to its --log-file. Leave out --id to see all.");
        }
        List<String> command = new ArrayList<>(List.of("tail", "-n", Integer.toString(Math.max(0, lines))));
        if (follow) {
            command.add("-F");
        }
        files.forEach(file -> command.add(file.toString()));
        Process tail = new ProcessBuilder(command).inheritIO().start();
        Runtime.getRuntime().addShutdownHook(new Thread(tail::destroy));
        return tail.waitFor();
    }

    private List<Path> logFiles() {
        try {
            return target.running(0, 0).stream()
                    .map(relay -> Path.of(relay.status().logFile()))
                    .toList();
        } catch (RelayError notAnswering) {
            if (target.config != null) {
                // A process's log is named after its first instance.
                List<Path> files = ConfigLoader.load(target.config).config().instances().stream()
                        .map(instance -> target.state.file(instance.id(), ".log"))
                        .toList();
                Path own = target.state.file(target.id, ".log");
                return Files.exists(own) ? List.of(own) : files;
            }
            return target.id.isEmpty() ? target.state.list(".log") : List.of(target.state.file(target.id, ".log"));
        }
    }
}
