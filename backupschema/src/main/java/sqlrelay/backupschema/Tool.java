package sqlrelay.backupschema;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import sqlrelay.backupschema.archive.Manifest;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.format.Printable;
import sqlrelay.sqlrsh.tool.ConnectionOptions;
import sqlrelay.sqlrsh.tool.ErrorText;
import sqlrelay.sqlrsh.tool.ExitStatus;
import sqlrelay.sqlrsh.tool.StandardStreams;
import sqlrelay.sqlrsh.tool.TextFiles;

/** What the two commands share: connecting, reporting and the exit status. */
abstract class Tool implements Callable<Integer> {
    @Mixin
    private ConnectionOptions options = new ConnectionOptions();

    @Option(names = "--progress", negatable = true, description = "Show a progress bar (default: on a terminal).")
    private @Nullable Boolean progress;

    @Spec
    private @Nullable CommandSpec spec;

    /** The status if an error came now. */
    int failure = ExitStatus.USAGE;

    abstract int run() throws IOException;

    @Override
    public final Integer call() {
        try {
            return run();
        } catch (RelayError error) {
            report(ErrorText.of("ERROR", error, "").stripTrailing());
            return ExitStatus.of(error, failure);
        } catch (IOException error) {
            return folderFailed(error);
        } catch (UncheckedIOException error) {
            return folderFailed(Objects.requireNonNull(error.getCause()));
        }
    }

    private int folderFailed(IOException cause) {
        report("ERROR: could not use the backup's folder: " + TextFiles.describe(cause)
                + "\nHINT: Check its path, permissions and free space.");
        return ExitStatus.UNREADABLE;
    }

    final RelayConnection connect() {
        failure = ExitStatus.USAGE;
        ConnectionSettings settings = options.settings();
        failure = ExitStatus.NO_CONNECTION;
        RelayConnection connection = new RelayConnection(settings).connect();
        failure = ExitStatus.FAILED;
        // The instance may turn it off, and each dialect must choose for itself where a transaction begins.
        if (!connection.getAutoCommit()) {
            connection.autoCommitOn();
        }
        return connection;
    }

    final Progress progress() {
        boolean shown = progress == null ? StandardStreams.ERROR.isTerminal() : progress;
        return new Progress(shown ? commandLine().getErr() : null);
    }

    final void report(String text) {
        commandLine().getErr().println(commandLine().getCommandName() + ": " + Printable.text(text));
        commandLine().getErr().flush();
    }

    final void summarize(String verb, Manifest manifest) {
        commandLine()
                .getOut()
                .printf(
                        Locale.ROOT,
                        "%s %s and %s.%n",
                        verb,
                        count(manifest.tables().size(), "table"),
                        count(manifest.rowCount(), "row"));
        commandLine().getOut().flush();
    }

    private static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    private CommandLine commandLine() {
        return Objects.requireNonNull(spec).commandLine();
    }

    /** The error, said of the object that it was about. */
    static RelayError about(String what, RelayError error, String hint) {
        return new RelayError(error.kind(), what + ": " + error.getMessage(), error.detail(), hint)
                .withCodes(error.sqlState(), error.number());
    }
}
