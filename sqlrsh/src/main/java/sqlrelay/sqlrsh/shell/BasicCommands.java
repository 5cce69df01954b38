package sqlrelay.sqlrsh.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.format.Format;
import sqlrelay.sqlrsh.shell.Command.Topic;
import sqlrelay.sqlrsh.tool.Statements;
import sqlrelay.sqlrsh.tool.TextFiles;

/** Running, editing and repeating statements; scripts and variables. */
final class BasicCommands {
    private static final Duration WATCH_INTERVAL = Duration.ofSeconds(2);
    private static final DateTimeFormatter WATCH_TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss");

    private BasicCommands() {}

    static void addTo(CommandTable table) {
        table.topic(Topic.BASICS);
        table.add(
                "\\?, help", "[all|WORD]", "List the commands: the usual ones, all, or those about WORD.", Help::print);
        table.add("\\q, quit, exit", "", "Leave. An open transaction is rolled back.", (shell, none) -> shell.quit());
        table.add(
                "\\g, reexecute",
                "",
                "Run the statement before it, or the last one again.",
                (shell, none) -> shell.runner.run(statement(shell)));
        table.add("\\G, \\gx", "", "The same, with a line for each column.", BasicCommands::runVertically);
        table.add("\\watch", "[SECONDS] [count=N]", "The same every 2 seconds, until Ctrl-C.", BasicCommands::watch);
        table.add("\\e", "[FILE]", "Edit the statement, or a file, in $EDITOR.", BasicCommands::edit);
        table.add(
                "\\p",
                "",
                "Print the statement.",
                (shell, none) -> shell.display.line(
                        shell.input().buffer().isEmpty()
                                ? shell.runner.lastSql
                                : shell.input().buffer()));
        table.add("\\r", "", "Drop the unfinished statement.", BasicCommands::reset);
        table.add("\\i, run, @", "FILE", "Run a script.", (shell, file) -> shell.runFile(TextFiles.path(file.word())));
        table.add(
                "\\ir",
                "FILE",
                "Run a script that is named relative to this one.",
                (shell, file) -> shell.runFile(shell.besideScript(file.word())));
        table.add("\\o", "[FILE]", "Send results to a file, or to the screen again.", BasicCommands::redirect);
        table.add("\\copy", CopyCommand.USAGE, "Load a CSV file, or save a table or a (query).", CopyCommand::run);
        table.add(
                "\\set",
                "[NAME [VALUE]]",
                "Set a variable for :NAME, :'NAME' and :\"NAME\", or list them.",
                BasicCommands::set);
        table.add(
                "\\unset",
                "NAME",
                "Remove a variable.",
                (shell, name) -> shell.variables.values().remove(name.word()));
        table.add(
                "\\bind",
                "[VALUE...]",
                "Give the next statement its parameters, in order.",
                (shell, values) -> shell.runner.binds.setForNext(values.words()));
        table.add(
                "\\echo",
                "[TEXT]",
                "Print a line.",
                (shell, text) -> shell.display.line(String.join(" ", text.words())));
        table.add(
                "\\!",
                "[COMMAND]",
                "Run a command of the operating system.",
                (shell, line) -> Programs.run(
                        "the command", Programs.command(line.isEmpty() ? Programs.named("sh", "SHELL") : line.text())));
        table.setting(
                "delimiter", "TEXT", "End statements with this instead of a semicolon.", BasicCommands::delimiter);
        table.setting(
                "continueonerror",
                "on|off",
                "Go on with a script after an error.",
                (shell, on) -> shell.continueOnError = on.toggle(false));
        table.setting(
                "confirm",
                "on|off",
                "Ask before DROP, TRUNCATE, or UPDATE or DELETE without WHERE.",
                (shell, on) -> shell.runner.confirmsDestruction = on.toggle(false));
        table.setting("keys", "emacs|vi", "Choose the editing keys.", BasicCommands::keys);
    }

    /** The statement before the command, or else the last one. */
    private static String statement(Shell shell) {
        String buffer = shell.input().takeBuffer();
        if (buffer.isEmpty() && shell.runner.lastSql.isEmpty()) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "there is no statement to run yet");
        }
        return buffer.isEmpty()
                ? shell.runner.lastSql
                : shell.variables.expand(buffer, shell.session().rules());
    }

    private static void reset(Shell shell, Arguments none) {
        shell.input().takeBuffer();
        shell.runner.binds.setForNext(List.of());
    }

    private static void runVertically(Shell shell, Arguments none) {
        shell.runner.run(
                statement(shell),
                columns -> shell.display.open(columns, Format.VERTICAL, shell.display.appearance.style()));
    }

    private static void watch(Shell shell, Arguments arguments) {
        String sql = statement(shell);
        Duration interval = WATCH_INTERVAL;
        long left = Long.MAX_VALUE;
        for (String word : arguments.words(0, 2)) {
            String value = word.substring(word.indexOf('=') + 1);
            if (word.matches("c(ount)?=.*")) {
                left = arguments.number(value);
            } else {
                interval = arguments.seconds(word.matches("i(nterval)?=.*") ? value : word);
            }
        }
        Appearance appearance = shell.display.appearance;
        boolean pager = appearance.pager;
        List<String> parameters = shell.runner.binds.forNext();
        appearance.pager = false;
        try {
            do {
                shell.display.caption("\n" + WATCH_TIME.format(LocalDateTime.now(ZoneId.systemDefault())) + ", every "
                        + interval.toMillis() / 1000.0 + " s");
                shell.runner.binds.setForNext(parameters);
                shell.runner.run(sql);
            } while (--left > 0 && !shell.interrupt.await(interval));
        } finally {
            appearance.pager = pager;
        }
    }

    private static void edit(Shell shell, Arguments arguments) {
        Screen screen = shell.screen;
        if (screen == null) {
            throw arguments.wrong("there is no terminal");
        }
        if (!arguments.isEmpty()) {
            screen.offer(edited(TextFiles.path(arguments.word())));
            return;
        }
        String buffer = shell.input().buffer();
        String text =
                buffer.isEmpty() && !shell.runner.lastSql.isEmpty() ? shell.runner.lastSql + shell.delimiter : buffer;
        try {
            Path file = Files.createTempFile("sqlrsh", ".sql");
            try {
                screen.offer(edited(Files.writeString(file, text + "\n")));
                shell.input().takeBuffer();
            } finally {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw TextFiles.unwritable("a temporary file", e);
        }
    }

    private static String edited(Path file) {
        String name = file.toAbsolutePath().toString();
        Programs.run("the editor", Programs.command(Programs.named("vi", "VISUAL", "EDITOR") + " \"$1\"", name));
        return TextFiles.read(name).strip();
    }

    private static void redirect(Shell shell, Arguments file) {
        if (file.text().startsWith("|")) {
            throw file.wrong("results can't go to a command; use a file");
        }
        shell.display.redirect(file.isEmpty() ? null : file.word());
    }

    private static void set(Shell shell, Arguments arguments) {
        List<String> words = arguments.words();
        if (!words.isEmpty()) {
            shell.variables.set(words.get(0), String.join(" ", words.subList(1, words.size())));
            return;
        }
        shell.display.table(
                "Variable, Value",
                shell.variables.values().entrySet().stream()
                        .map(entry -> List.of(
                                entry.getKey(),
                                Statements.isSecretName(entry.getKey()) ? "(hidden)" : entry.getValue()))
                        .toList());
    }

    /** SQL Relay's shell ends this command with the old delimiter, and MySQL's does not. Dumps use {@code ;;}. */
    private static void delimiter(Shell shell, Arguments arguments) {
        String text = arguments.word();
        if (text.endsWith(shell.delimiter) && !text.equals(shell.delimiter) && !text.equals(";;")) {
            text = text.substring(0, text.length() - shell.delimiter.length());
        }
        if (!text.matches("[\\p{Punct}&&[^\\\\'\"_]]+")) {
            throw arguments.wrong("a delimiter is punctuation, other than quotes and the backslash");
        }
        shell.delimiter = text;
    }

    private static void keys(Shell shell, Arguments arguments) {
        String keys = arguments.choice(arguments.word(), new String[] {"emacs", "vi"});
        if (shell.screen != null) {
            shell.screen.useViKeys(keys.equals("vi"));
        }
    }
}
