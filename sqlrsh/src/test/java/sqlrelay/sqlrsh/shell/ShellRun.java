package sqlrelay.sqlrsh.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.function.Consumer;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.daemons.RunningRelay;

/** What a shell without a terminal printed, and how it ended. */
record ShellRun(int status, String out, String error) {
    static ShellRun of(RunningRelay relay, Consumer<Shell> work) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream error = new ByteArrayOutputStream();
        ConnectionSettings settings = new ConnectionSettings()
                .address("127.0.0.1", relay.port("sqlrclient"))
                .login(RunningRelay.USER, RunningRelay.PASSWORD);
        Shell shell = new Shell(
                new Session(settings, "the test"),
                new Streams(out, new PrintStream(error, true, UTF_8), false, false),
                null);
        work.accept(shell);
        return new ShellRun(shell.close(), out.toString(UTF_8), error.toString(UTF_8));
    }

    static ShellRun of(RunningRelay relay, String text) {
        return of(relay, shell -> shell.runText(text));
    }

    /** The output of a run that must succeed without a word. */
    String output() {
        assertThat(error).isEmpty();
        assertThat(status).isZero();
        return out;
    }

    /** The diagnostics of a run in which a statement must have failed. */
    String failure() {
        assertThat(status).as(error).isEqualTo(4);
        return error;
    }
}
