package sqlrelay.relayctl;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import sqlrelay.config.ConfigFiles;
import sqlrelay.config.control.StateDirectory;

/** One of the original SQL Relay's programs, which take flags with a single dash. */
abstract class OriginalCommand extends BaseCommand {
    @Option(
            names = {"-help", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-localstatedir", "--localstatedir"},
            paramLabel = "DIR",
            description = "The state directory, instead of SQLRELAY_STATE_DIR.")
    @Nullable
    Path stateDirectory;

    StateDirectory state() {
        return stateDirectory == null ? StateDirectory.fromEnvironment() : new StateDirectory(stateDirectory);
    }

    /** A program that is about instances. */
    abstract static class WithTarget extends OriginalCommand {
        @Option(
                names = {"-id", "--id"},
                paramLabel = "ID",
                description = "Only this instance.")
        String id = "";

        @Option(
                names = {"-config", "--config"},
                paramLabel = "FILE",
                description = "The configuration: a file, or a folder of files.")
        String config = "";

        Target target() {
            Target target = new Target();
            target.id = id;
            target.config = config.isEmpty() ? null : Path.of(ConfigFiles.withoutScheme(config));
            target.state = state();
            return target;
        }
    }
}
