package sqlrelay.sqlrsh.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine.Mixin;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.Notice;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.tool.ConnectionOptions;
import sqlrelay.sqlrsh.tool.ErrorText;
import sqlrelay.sqlrsh.tool.ExitStatus;
import sqlrelay.sqlrsh.tool.StandardStreams;
import sqlrelay.sqlrsh.tool.TextFiles;

/** A tool that connects, prints one thing and exits with a status that says how far it got. */
abstract class OneShot implements Callable<Integer>, Consumer<Notice> {
    @Mixin
    ConnectionOptions options = new ConnectionOptions();

    /** Not {@code System.out}, which hides failed writes. */
    final OutputStream out = new FileOutputStream(FileDescriptor.out);

    /** The statement that an error's position refers to. */
    String statement = "";

    /** The status if an error came now. */
    int failure = ExitStatus.USAGE;

    private final String name;

    OneShot(String name) {
        this.name = name;
    }

    /** Takes the tool's own operand from the options. */
    abstract void prepare();

    abstract void run(RelayConnection connection);

    @Override
    public final Integer call() {
        try {
            prepare();
            failure = ExitStatus.USAGE;
            ConnectionSettings settings = options.settings();
            failure = ExitStatus.NO_CONNECTION;
            try (RelayConnection connection = new RelayConnection(settings).connect()) {
                failure = ExitStatus.FAILED;
                connection.setNoticeListener(this);
                run(connection);
            }
            return ExitStatus.SUCCESS;
        } catch (RelayError error) {
            report(ErrorText.of("ERROR", error, statement));
            return ExitStatus.of(error, failure);
        } catch (UncheckedIOException e) {
            if (StandardStreams.OUT.isPipe()) {
                return ExitStatus.SUCCESS;
            }
            report(ErrorText.of("ERROR", TextFiles.unwritable("the output", Objects.requireNonNull(e.getCause())), ""));
            return ExitStatus.FAILED;
        }
    }

    @Override
    public final void accept(Notice notice) {
        report(ErrorText.of(notice.severity(), notice.report(), statement));
    }

    private void report(String lines) {
        System.err.writeBytes((name + ": " + lines).getBytes(UTF_8));
        System.err.flush();
    }
}
