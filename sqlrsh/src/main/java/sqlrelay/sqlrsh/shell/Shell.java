package sqlrelay.sqlrsh.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.shell.CommandTable.Call;
import sqlrelay.sqlrsh.shell.InputScanner.Unit;
import sqlrelay.sqlrsh.tool.ErrorText;
import sqlrelay.sqlrsh.tool.ExitStatus;
import sqlrelay.sqlrsh.tool.Lines;
import sqlrelay.sqlrsh.tool.Statements;
import sqlrelay.sqlrsh.tool.TextFiles;

/** Runs statements and commands from the keyboard or from scripts, reports their errors, and decides when to stop. */
public final class Shell {
    /** The name of a script that comes on standard input. */
    public static final String STANDARD_INPUT = "stdin";

    private static final int DEEPEST_SCRIPT = 32;
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    final Interrupt interrupt = new Interrupt();
    final Variables variables = new Variables();
    final Display display;
    final Runner runner = new Runner(this);
    final @Nullable Screen screen;
    String delimiter = ";";
    boolean continueOnError;

    private final Deque<Source> sources = new ArrayDeque<>();
    private volatile Session session;
    private int status = ExitStatus.SUCCESS;
    private boolean stopping;
    private boolean quitting;

    public Shell(Session session, Streams streams, @Nullable Screen screen) {
        this.screen = screen;
        this.display = new Display(streams, screen, interrupt);
        this.session = listenTo(session);
    }

    public Session session() {
        return session;
    }

    public Variables variables() {
        return variables;
    }

    /** Whether nothing more should be run: the user quit, or a script failed. */
    public boolean isDone() {
        return quitting || stopping;
    }

    /** Forgets failures, as after each prompt and after a start-up file. */
    public void carryOn() {
        interrupt.clear();
        stopping = false;
        status = ExitStatus.SUCCESS;
    }

    /** From any thread: cancels what is running. If that went unheeded before, it hangs up. */
    public void interrupt() {
        // While the pager or another program runs, the key may be meant for that.
        if (interrupt.set().compareTo(PATIENCE) > 0
                && ProcessHandle.current().children().findAny().isEmpty()) {
            session.client().abort();
        } else {
            session.cancel();
        }
    }

    /** What typed input still lacks: nothing, or else the quote that is open, or a dash. */
    public Optional<Character> missingFrom(String input) {
        InputScanner scanner = new InputScanner();
        scanner.add(input + "\n");
        for (Unit unit = next(scanner); unit != null; unit = next(scanner)) {
            if ((unit.isBackslash() && scanner.isAtEndOfInput()) || unit.text().matches("(?i)delimiter\\s.*")) {
                return Optional.empty();
            }
            scanner.takeBuffer();
        }
        return scanner.isAtEndOfInput()
                ? Optional.empty()
                : Optional.of(scanner.openQuote() == 0 ? '-' : scanner.openQuote());
    }

    /** Runs what was typed, and gives the beginning of a statement that is still unfinished. */
    public String runTyped(String input) {
        InputScanner scanner = new InputScanner();
        scanner.add(input + "\n");
        run(new Source(scanner));
        if (stopping && !scanner.isAtEndOfInput()) {
            display.message("The rest of the input was not run.\n");
        }
        return isDone() ? "" : scanner.rest().stripTrailing();
    }

    /** Runs statements and commands, of which the last needs no delimiter. */
    public void runText(String text) {
        InputScanner scanner = new InputScanner();
        scanner.add(text + "\n");
        scanner.end();
        run(new Source(scanner));
    }

    /** Runs the text as one statement, as it is. */
    public void runStatement(String sql) {
        attempt("", () -> runner.run(sql));
    }

    /** Applies a command-line flag, or throws. */
    public void apply(Command setting, String value) {
        Call call = new Call(setting, "-" + setting.names().get(0), "'" + value.replace("'", "''") + "'");
        setting.action().accept(this, new Arguments(call, variables::expandWord));
    }

    public void runFile(Path file) {
        try {
            if (sources.size() >= DEEPEST_SCRIPT) {
                throw new IOException("scripts are nested " + DEEPEST_SCRIPT + " deep; does one run itself?");
            }
            if (Files.isRegularFile(file)) {
                // A wrong encoding is found before the first statement, not half-way.
                try (InputStream in = Files.newInputStream(file)) {
                    TextFiles.reader(in, UTF_8).transferTo(Writer.nullWriter());
                }
            }
            try (InputStream in = Files.newInputStream(file)) {
                runStream(file.toString(), in);
            }
        } catch (IOException e) {
            fail("", TextFiles.unreadable(file.toString(), e), ExitStatus.UNREADABLE);
        }
    }

    public void runStream(String name, InputStream in) {
        try {
            Source source = new Source(name, new InputScanner(), new Lines(TextFiles.reader(in, UTF_8)));
            for (boolean more = true; more && !isDone(); ) {
                more = source.readMore();
                run(source);
            }
        } catch (IOException e) {
            fail("", TextFiles.unreadable(name, e), ExitStatus.UNREADABLE);
        }
    }

    /** Hangs up, which rolls an open transaction back, and gives the exit status. */
    public int close() {
        if (session.inTransaction() && (runner.hasUncommittedWork() || screen != null)) {
            display.message("The open transaction was rolled back.\n");
            if (screen == null && !quitting && status == ExitStatus.SUCCESS) {
                status = ExitStatus.FAILED;
            }
        }
        session.client().close();
        attempt("", () -> display.redirect(null));
        return status;
    }

    void quit() {
        quitting = true;
    }

    void switchTo(Session next) {
        next.keepAutocommitOf(session);
        session.client().close();
        session = listenTo(next);
        onSchemaChange();
    }

    void onSchemaChange() {
        if (screen != null) {
            screen.onSchemaChange();
        }
    }

    /** The input that the running command came from. */
    InputScanner input() {
        return source().scanner();
    }

    Source source() {
        return sources.getFirst();
    }

    /** A file named relative to the running script. */
    Path besideScript(String name) {
        return TextFiles.path(source().name()).resolveSibling(TextFiles.path(name));
    }

    private Session listenTo(Session next) {
        next.client()
                .setNoticeListener(notice -> display.message(ErrorText.of(notice.severity(), notice.report(), "")));
        return next;
    }

    private @Nullable Unit next(InputScanner scanner) {
        if (session.mayHaveOtherRules() && scanner.rest().contains("\\'")) {
            session.learnRules();
        }
        return scanner.next(session.rules(), delimiter);
    }

    private void run(Source source) {
        sources.push(source);
        try {
            for (Unit unit; !isDone() && (unit = next(source.scanner())) != null; ) {
                String text = unit.text();
                attempt(place(source, unit.line()), () -> dispatch(text));
            }
        } catch (RelayError error) {
            fail(place(source, source.scanner().line()), error, ExitStatus.FAILED);
        } finally {
            sources.pop();
        }
    }

    private static String place(Source source, int line) {
        return source.name().isEmpty() ? "" : source.name() + ":" + line + ": ";
    }

    private void dispatch(String text) {
        try {
            runUnit(text);
        } catch (RelayError error) {
            // The rows that follow must never be run as SQL, whatever continueonerror says.
            stopping |= Statements.copiesFromInput(text, session.rules());
            throw error;
        }
    }

    private void runUnit(String text) {
        // A script of plain SQL is spared the building of the table.
        Optional<Call> call = Statements.isSurelySql(text) ? Optional.empty() : CommandTable.ALL.find(text);
        if (call.isEmpty()) {
            runner.run(variables.expand(text, session.rules()));
            return;
        }
        Arguments arguments = new Arguments(call.get(), variables::expandWord);
        if (call.get().command().usage().isEmpty() && !arguments.isEmpty()) {
            throw arguments.wrong("it takes no arguments");
        }
        call.get().command().action().accept(this, arguments);
    }

    private void attempt(String place, Runnable work) {
        boolean wasInTransaction = session.inTransaction();
        try {
            work.run();
        } catch (RelayError error) {
            fail(place, error, ExitStatus.of(error, ExitStatus.FAILED));
        } catch (UncheckedIOException e) {
            onOutputStopped(place, Objects.requireNonNull(e.getCause()));
        } finally {
            display.finish();
        }
        if (interrupt.isSet() && !stopping) {
            display.message("\n"); // The terminal has echoed ^C.
            stopping = true;
        }
        runner.afterUnit();
        if (session.client().isBroken()) {
            // What follows may count on the lost session's transaction or settings.
            stopping = true;
            reconnect(wasInTransaction);
        }
    }

    private void onOutputStopped(String place, IOException cause) {
        if (!interrupt.isSet() && !display.hasReader()) {
            fail(place, TextFiles.unwritable("the output", cause), ExitStatus.FAILED);
        } else if (screen == null) {
            status = ExitStatus.OUTPUT_CLOSED;
            quitting = true;
        }
    }

    private void fail(String place, RelayError error, int exitStatus) {
        display.finish();
        display.error((interrupt.isSet() ? "\n" : "") + place + ErrorText.of("ERROR", error, runner.takeFailedSql()));
        status = exitStatus;
        stopping |= !continueOnError || interrupt.isSet() || error.kind() == ErrorKind.CONNECTION_LOST;
    }

    private void reconnect(boolean wasInTransaction) {
        session.end(RelayConnection::close);
        if (screen == null) {
            return;
        }
        String lost = wasInTransaction ? "the open transaction, temporary tables" : "temporary tables";
        try {
            session.connection().connect();
            display.message("Connected again, without " + lost + " and settings made by SQL.\n");
        } catch (RelayError error) {
            display.message(
                    "Not connected; " + lost + " and settings made by SQL are gone. The next statement tries again.\n");
        }
    }
}
