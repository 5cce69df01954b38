package sqlrelay.sqlrsh.shell;

import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.PlainReads;
import sqlrelay.sqlrsh.format.ResultWriter;
import sqlrelay.sqlrsh.tool.Results;
import sqlrelay.sqlrsh.tool.Statements;

/** Runs SQL with the shell's binds, and shows its results. */
final class Runner {
    private static final Set<String> COUNTED = Set.of("INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE");

    final BindSet binds = new BindSet();
    boolean confirmsDestruction;
    boolean showsAllResults = true;
    boolean endsSessionEachTime;
    boolean transactionsAsSql;

    /** The statement that {@code \g} and {@code reexecute} run. */
    String lastSql = "";

    private final Shell shell;
    private @Nullable RelayResult lastResult;
    private String runningSql = "";
    private boolean uncommittedWork;
    private boolean schemaChanged;

    Runner(Shell shell) {
        this.shell = shell;
    }

    void run(String sql) {
        run(sql, shell.display::open);
    }

    /** Runs a statement, and writes each result that has columns to a writer from the function. */
    void run(String sql, Function<List<Column>, ResultWriter> writers) {
        Session session = shell.session();
        lastSql = sql;
        confirm(sql);
        boolean onlyReads = PlainReads.isPlainRead(sql, session.rules());
        Lexer firstWord = new Lexer(sql, session.rules());
        firstWord.next();
        schemaChanged |= firstWord.isAnyWord("create", "recreate", "alter", "drop", "rename");
        uncommittedWork |= !onlyReads && !firstWord.isAnyWord("begin", "start", "set");

        RelayCursor cursor = session.activeCursor().prepareQuery(sql);
        binds.applyTo(cursor);
        runningSql = sql;
        long start = System.nanoTime();
        show(cursor.executeQuery(), writers, onlyReads, true);
        runningSql = "";
        if (shell.display.appearance.timing) {
            shell.display.message(String.format(Locale.ROOT, "Time: %.1f ms%n", (System.nanoTime() - start) / 1e6));
        }
        if (endsSessionEachTime && !session.inTransaction()) {
            session.end(RelayConnection::endSession);
        }
    }

    /** Shows a list, or some other result that no statement of the user's gave. */
    void show(RelayResult result) {
        show(result, shell.display::open, true, false);
    }

    RelayResult lastResult() {
        if (lastResult == null) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "there is no result yet", "", "Run a query first.");
        }
        return lastResult;
    }

    /** The statement to which the error just caught refers, or empty. */
    String takeFailedSql() {
        String sql = runningSql;
        runningSql = "";
        return sql;
    }

    void noteWork() {
        uncommittedWork = true;
    }

    boolean hasUncommittedWork() {
        return uncommittedWork;
    }

    void afterUnit() {
        runningSql = "";
        // Completion reads the catalog on another connection, which sees a change only once it is committed.
        if (!shell.session().inTransaction()) {
            uncommittedWork = false;
            if (schemaChanged) {
                schemaChanged = false;
                shell.onSchemaChange();
            }
        }
    }

    private void confirm(String sql) {
        Screen screen = shell.screen;
        if (confirmsDestruction
                && screen != null
                && Statements.isDestructive(sql, shell.session().rules())
                && !screen.confirm("This drops something, or changes every row. Run it?")) {
            throw new RelayError(ErrorKind.CANCELLED, "the statement was not run");
        }
    }

    private void show(
            RelayResult first, Function<List<Column>, ResultWriter> writers, boolean onlyReads, boolean withOutputs) {
        RelayResult result = first;
        try {
            if (withOutputs) {
                binds.takeOutputs(shell.session().cursor().outputs());
            }
            while (result != null) {
                lastResult = result;
                showOne(result, writers);
                if (!showsAllResults) {
                    result.prefetch();
                    return;
                }
                result = result.nextResultSet();
            }
        } catch (UncheckedIOException stopped) {
            dropRest(onlyReads);
            throw stopped;
        }
    }

    private void showOne(RelayResult result, Function<List<Column>, ResultWriter> writers) {
        if (!result.columns().isEmpty()) {
            long count = Results.write(result, writers.apply(result.columns()));
            shell.display.status(rowCount(count));
        }
        if (result.columns().isEmpty() || COUNTED.contains(result.command())) {
            result.next();
            String command = result.command().isEmpty() ? "OK" : result.command();
            boolean counted = result.affectedRows() > 0 || (result.affectedRows() == 0 && COUNTED.contains(command));
            shell.display.status(counted ? command + " " + result.affectedRows() : command);
        }
    }

    static String rowCount(long count) {
        return "(" + count + (count == 1 ? " row)" : " rows)");
    }

    /** Cancelling would undo a write, and fail an open transaction. Those run to their end unseen, or until Ctrl-C. */
    private void dropRest(boolean onlyReads) {
        Session session = shell.session();
        boolean cancels = onlyReads && !session.inTransaction();
        if (cancels) {
            session.cancel();
        } else if (!shell.interrupt.isSet()) {
            shell.display.finish();
            shell.display.acknowledge("Reading the rest unseen, so that no change is lost. Ctrl-C cancels.");
        }
        try {
            session.cursor().closeResultSet();
        } catch (RelayError error) {
            if (!cancels || !error.sqlState().equals(ErrorKind.CANCELLED.sqlState())) {
                throw error;
            }
        }
        if (!onlyReads && shell.interrupt.isSet()) {
            shell.display.acknowledge("The statement ran to its end; only its output was cut short.");
        }
    }
}
