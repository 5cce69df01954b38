package sqlrelay.sqlrsh;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.config.ConfigFiles;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.shell.Command;
import sqlrelay.sqlrsh.shell.CommandTable;
import sqlrelay.sqlrsh.shell.Session;
import sqlrelay.sqlrsh.shell.Shell;
import sqlrelay.sqlrsh.shell.Streams;
import sqlrelay.sqlrsh.terminal.InteractiveShell;
import sqlrelay.sqlrsh.tool.ConnectionOptions;
import sqlrelay.sqlrsh.tool.ErrorText;
import sqlrelay.sqlrsh.tool.ExitStatus;
import sqlrelay.sqlrsh.tool.StandardStreams;
import sqlrelay.sqlrsh.tool.TextFiles;

/** The {@code sqlrsh} command. */
@CommandLine.Command(
        name = "sqlrsh",
        description =
                "A shell for any database behind a relay. Without -c or -f it reads the terminal, or standard input.",
        customSynopsis = {"sqlrsh " + ConnectionOptions.WORDS + " [OPTIONS]", "       sqlrsh OPTIONS"},
        modelTransformer = SettingFlags.class)
public final class Sqlrsh implements Callable<Integer> {
    private static final Map<String, String> AGENT_SETTINGS =
            Map.of("quiet", "on", "format", "jsonl", "continueonerror", "on");

    @Spec
    private @Nullable CommandSpec spec;

    @Mixin
    private ConnectionOptions options = new ConnectionOptions();

    @Option(
            names = {"-batch", "--batch"},
            description = "Read standard input without prompts, even at a terminal.")
    private boolean batch;

    @Option(
            names = {"-agent", "--agent"},
            description = "The same as -quiet -format jsonl -continueonerror.")
    private boolean agent;

    @Option(
            names = {"-norc", "--no-rc"},
            description = "Skip the system's sqlrshrc and ~/.sqlrshrc.")
    private boolean skipsStartupFiles;

    @Option(
            names = {"-v", "-set", "--set"},
            paramLabel = "NAME=VALUE",
            description = "Set a variable.")
    private Map<String, String> variables = new LinkedHashMap<>();

    @Option(names = "-locale", hidden = true)
    @SuppressWarnings("UnusedVariable") // The original's flag. Text is UTF-8 in every locale.
    private @Nullable String locale;

    /** What to run instead of standard input, in the order given. */
    private final List<Consumer<Shell>> inputs = new ArrayList<>();

    private Map<Command, String> settings = Map.of();

    /** Opens the shell on this relay, or runs the command if there is one, and gives the exit status. */
    public static int open(ConnectionSettings relay, String label, @Nullable String command) {
        Sqlrsh sqlrsh = new Sqlrsh();
        sqlrsh.addCommand(command);
        return sqlrsh.run(relay, label);
    }

    /** Runs a command line that has no flags, sparing it picocli's start-up. */
    public static int runWithoutFlags(List<String> words) {
        Sqlrsh sqlrsh = new Sqlrsh();
        sqlrsh.options = ConnectionOptions.ofWords(words);
        return sqlrsh.start(words);
    }

    @Option(
            names = {"-c", "-command", "--command"},
            paramLabel = "TEXT",
            description = "Run these statements and commands, and exit.")
    void addCommand(@Nullable String text) {
        if (text != null) {
            inputs.add(shell -> shell.runText(text));
        }
    }

    @Option(
            names = {"-f", "-script", "--script"},
            paramLabel = "FILE",
            description = "Run this script, and exit. It stops at the first error.")
    void addScript(@Nullable String file) {
        if (file != null) {
            inputs.add(file.equals("-") ? Sqlrsh::runStandardInput : shell -> shell.runFile(TextFiles.path(file)));
        }
    }

    @Option(
            names = {"-query", "--query"},
            paramLabel = "SQL",
            description = "Run this as one statement, unsplit, and exit.")
    void addStatement(@Nullable String sql) {
        if (sql != null) {
            inputs.add(shell -> shell.runStatement(sql));
        }
    }

    @Override
    public Integer call() {
        CommandLine.ParseResult parsed =
                Objects.requireNonNull(spec).commandLine().getParseResult();
        settings = SettingFlags.given(parsed);
        return start(parsed.originalArgs());
    }

    private int start(List<String> arguments) {
        try {
            arguments.forEach(TextFiles::intact);
            return run(options.settings(), options.address());
        } catch (RelayError error) {
            return report(error, ExitStatus.USAGE);
        }
    }

    private int run(ConnectionSettings relay, String label) {
        Session session;
        try {
            session = new Session(relay, label);
        } catch (RelayError error) {
            return report(error, ExitStatus.NO_CONNECTION);
        }
        if (!inputs.isEmpty()
                || batch
                || agent
                || !StandardStreams.IN.isTerminal()
                || !StandardStreams.OUT.isTerminal()) {
            Shell shell = prepare(new Shell(session, Streams.standard(), null));
            for (Consumer<Shell> input :
                    inputs.isEmpty() ? List.<Consumer<Shell>>of(Sqlrsh::runStandardInput) : inputs) {
                if (!shell.isDone()) {
                    input.accept(shell);
                }
            }
            return shell.close();
        }
        try (InteractiveShell terminal = new InteractiveShell(session)) {
            prepare(terminal.shell());
            terminal.run();
            return terminal.shell().close();
        } catch (IOException e) {
            return report(
                    new RelayError(ErrorKind.INTERNAL, "cannot use the terminal: " + e.getMessage(), "", "Try -batch."),
                    ExitStatus.USAGE);
        }
    }

    /** Flags shape the start-up files' own output, and also win over their settings. */
    private Shell prepare(Shell shell) {
        variables.forEach(shell.variables()::set);
        applyFlags(shell, false);
        if (!skipsStartupFiles) {
            String system = System.getenv("SQLRSH_SYSTEM_RC");
            for (Path file : List.of(
                    system == null ? ConfigFiles.DEFAULT.resolveSibling("sqlrshrc") : Path.of(system),
                    TextFiles.home().resolve(".sqlrshrc"))) {
                if (Files.isRegularFile(file) && !shell.isDone()) {
                    shell.runFile(file);
                    shell.carryOn();
                }
            }
        }
        variables.forEach(shell.variables()::set);
        applyFlags(shell, true);
        return shell;
    }

    private void applyFlags(Shell shell, boolean all) {
        if (agent) {
            AGENT_SETTINGS.forEach((name, value) ->
                    shell.apply(CommandTable.ALL.byBeginning(name).orElseThrow().command(), value));
        }
        settings.forEach((setting, value) -> {
            if (all || setting.topic() == Command.Topic.DISPLAY) {
                shell.apply(setting, value);
            }
        });
    }

    private static void runStandardInput(Shell shell) {
        shell.runStream(Shell.STANDARD_INPUT, System.in);
    }

    private static int report(RelayError error, int status) {
        System.err.writeBytes(("sqlrsh: " + ErrorText.of("ERROR", error, "")).getBytes(UTF_8));
        return ExitStatus.of(error, status);
    }
}
