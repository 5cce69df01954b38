package sqlrelay.sqlrsh.query;

import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.client.TransactionState;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.PlainReads;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.sqlrsh.format.Format;
import sqlrelay.sqlrsh.format.Style;
import sqlrelay.sqlrsh.tool.ConnectionOptions;
import sqlrelay.sqlrsh.tool.ExitStatus;
import sqlrelay.sqlrsh.tool.Results;
import sqlrelay.sqlrsh.tool.StandardStreams;
import sqlrelay.sqlrsh.tool.TerminalWidth;
import sqlrelay.sqlrsh.tool.TextFiles;

/** The {@code query} command. */
@Command(
        name = "query",
        description =
                "Runs SQL through a relay and prints its rows: by default each value quoted, with commas between.",
        customSynopsis = {"query " + ConnectionOptions.WORDS + " QUERY [OPTIONS]", "       query OPTIONS QUERY"},
        modelTransformer = ConnectionOptions.Parsing.class)
public final class Query extends OneShot {
    @Option(
            names = {"-format", "--format"},
            paramLabel = "FORMAT",
            description = "One of ${COMPLETION-CANDIDATES} (default: quoted).")
    private Format format = Format.QUOTED;

    @Option(
            names = {"-header", "--header"},
            description = "Begin with the columns' names, as all formats but quoted, csv and tsv do.")
    private boolean header;

    @Option(
            names = {"-noheader", "--no-header"},
            description = "Leave the names out.")
    private boolean noHeader;

    @Option(
            names = {"-b", "-bind", "--bind"},
            paramLabel = "NAME=VALUE",
            description = "The value of the placeholder :NAME, or of the one at a position from 1.")
    private List<String> binds = new ArrayList<>();

    @Option(
            names = {"-bindnull", "--bind-null"},
            paramLabel = "NAME",
            description = "Bind NULL.")
    private List<String> nullBinds = new ArrayList<>();

    @Option(
            names = {"-f", "-file", "--file"},
            paramLabel = "FILE",
            description = "Read the SQL from a file, or for - from standard input, instead of QUERY.")
    private @Nullable String file;

    private String sql = "";
    private @Nullable UncheckedIOException outputFailure;

    public Query() {
        super("query");
    }

    /** Runs a command line that has no flags, sparing it picocli's start-up. */
    public static int runWithoutFlags(List<String> words) {
        Query query = new Query();
        query.options = ConnectionOptions.ofWords(words);
        return query.call();
    }

    @Override
    void prepare() {
        for (String bind : binds) {
            if (TextFiles.intact(bind).indexOf('=') < 1) {
                throw new RelayError(ErrorKind.INVALID_INPUT, "--bind takes NAME=VALUE, as in id=7 or 1=7");
            }
        }
        if (file == null) {
            sql = TextFiles.intact(options.takeOperand("QUERY"));
        } else {
            failure = ExitStatus.UNREADABLE;
            sql = TextFiles.read(file);
        }
        if (sql.isBlank()) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "the query is empty");
        }
    }

    @Override
    void run(RelayConnection connection) {
        List<StatementSplitter.Statement> statements = StatementSplitter.split(sql, connection.lexicalRules());
        RelayCursor cursor = connection.cursor();
        for (int index = 0; index < statements.size(); index++) {
            statement = statements.get(index).text(sql);
            bind(cursor.prepareQuery(statement));
            if (statements.size() > 1) {
                cursor.validateBinds();
            }
            for (RelayResult result = cursor.executeQuery(); result != null; result = result.nextResultSet()) {
                print(result);
                // Hanging up cancels the statement, so one that writes must first run to its end.
                if (outputFailure != null
                        && statements.size() == 1
                        && PlainReads.isPlainRead(statement, connection.lexicalRules())) {
                    throw outputFailure;
                }
            }
        }
        endTransaction(connection);
        if (outputFailure != null) {
            throw outputFailure;
        }
    }

    private void bind(RelayCursor cursor) {
        for (String bind : binds) {
            int equals = bind.indexOf('=');
            cursor.binds().inputBind(bind.substring(0, equals), bind.substring(equals + 1));
        }
        for (String name : nullBinds) {
            cursor.binds().inputBind(name, (String) null);
        }
    }

    private void print(RelayResult result) {
        if (result.columns().isEmpty() || outputFailure != null) {
            return;
        }
        Style style = new Style()
                .header(!noHeader && (header || !format.isBare()))
                .terminal(StandardStreams.OUT.isTerminal())
                .characterWidth(new TerminalWidth());
        try {
            Results.write(result, format.open(result.columns(), out, style));
        } catch (UncheckedIOException e) {
            outputFailure = e;
        }
    }

    private static void endTransaction(RelayConnection connection) {
        if (connection.transactionState() == TransactionState.IDLE) {
            return;
        }
        if (connection.getAutoCommit()) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "the SQL left a transaction open, so it was rolled back",
                    "",
                    "End it with COMMIT.");
        }
        connection.commit(); // The instance turns autocommit off, and there is no later call that could commit.
    }
}
