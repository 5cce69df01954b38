package sqlrelay.sqlrsh.shell;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.shell.Command.Topic;
import sqlrelay.sqlrsh.tool.TextFiles;

/** SQL Relay's commands for fetching, caching and suspending results. */
final class ResultCommands {
    private ResultCommands() {}

    static void addTo(CommandTable table) {
        table.topic(Topic.RESULTS);
        table.add(
                "filequery",
                "FILE",
                "Run a file's text as one statement.",
                (shell, file) -> shell.runner.run(TextFiles.read(file.word())));
        table.add(
                "preparefilequery",
                "FILE",
                "Read it, for reexecute to run.",
                (shell, file) -> shell.runner.lastSql = TextFiles.read(file.word()));
        table.add(
                "querytree",
                "",
                "The relay's parse tree of the last statement, if it has one.",
                (shell, none) -> shell.display.value(
                        "querytree", shell.session().activeCursor().getQueryTree()));
        table.add(
                "translatedquery",
                "",
                "The last statement as the relay rewrote it.",
                (shell, none) -> shell.display.value(
                        "translatedquery", shell.session().activeCursor().getTranslatedQuery()));
        table.setting(
                "resultsetbuffersize, setresultsetbuffersize",
                "ROWS",
                "Fetch this many rows at a time; 0 streams them.",
                (shell, rows) -> cursor(shell).setResultSetBufferSize(rows.number(rows.word())));
        table.add(
                "getresultsetbuffersize",
                "",
                "That number.",
                (shell, none) -> shell.display.value(
                        "getresultsetbuffersize", cursor(shell).getResultSetBufferSize()));
        table.setting(
                "lazyfetch",
                "on|off",
                "Ask for rows only once they are wanted.",
                (shell, on) -> cursor(shell).lazyFetch(on.toggle(false)));
        table.setting(
                "nextresultset",
                "on|off",
                "Show a statement's further results, as by default.",
                (shell, on) -> shell.runner.showsAllResults = on.toggle(false));
        table.add(
                "columninfo",
                "[on|off]",
                "Describe the last result's columns, or ask for descriptions.",
                ResultCommands::columnInfo);
        about(table, "totalrows", "The number of its rows.", result -> Math.max(result.totalRows(), result.position()));
        about(table, "firstrowindex", "The index of the first row not yet shown.", RelayResult::position);
        about(
                table,
                "endofresultset",
                "Whether its last row has been read.",
                result -> result.affectedRows() >= 0 || result.totalRows() == result.position());
        about(table, "resultsetid", "The relay's id for it.", RelayResult::getResultSetId);
        table.add(
                "closeresultset",
                "",
                "Close it.",
                (shell, none) -> cursor(shell).closeResultSet());
        table.add(
                "suspendresultset",
                "",
                "Keep it through suspendsession; needs nextresultset off.",
                (shell, none) -> shell.runner.lastResult().suspendResultSet());
        table.add(
                "resumeresultset",
                "ID",
                "Show the rest of a suspended result.",
                (shell, id) -> shell.runner.show(shell.session().activeCursor().resumeResultSet(id.number(id.word()))));
        table.add(
                "cache",
                "FILE [SECONDS]",
                "Also save each result in this file.",
                ResultCommands::cache,
                text -> !text.matches("(?is)index\\s.*"));
        table.add("cacheoff", "", "Stop that.", (shell, none) -> cursor(shell).cacheOff());
        table.add(
                "cachefilename",
                "",
                "That file.",
                (shell, none) -> shell.display.value(
                        "cachefilename", Objects.toString(cursor(shell).getCacheFileName(), "")));
        table.add("opencache", "FILE", "Show a saved result.", ResultCommands::openCache);
        table.add(
                "resumecachedresultset",
                "ID FILE",
                "Go on with a suspended result that was being saved.",
                ResultCommands::resumeCached);
    }

    private static RelayCursor cursor(Shell shell) {
        return shell.session().cursor();
    }

    private static void about(CommandTable table, String name, String help, Function<RelayResult, Object> ask) {
        table.add(name, "", help, (shell, none) -> shell.display.value(name, ask.apply(shell.runner.lastResult())));
    }

    private static void columnInfo(Shell shell, Arguments arguments) {
        if (!arguments.isEmpty()) {
            cursor(shell).columnInfo(arguments.toggle(false));
            return;
        }
        shell.display.table(
                "Column, Type, Length, Precision, Scale, Flags",
                shell.runner.lastResult().columns().stream()
                        .map(ResultCommands::describe)
                        .toList());
    }

    private static List<String> describe(Column column) {
        return List.of(
                column.name(),
                column.typeName(),
                Long.toString(column.length()),
                Integer.toString(column.precision()),
                Integer.toString(column.scale()),
                column.flags().stream()
                        .sorted()
                        .map(flag -> flag.name().toLowerCase(Locale.ROOT))
                        .collect(Collectors.joining(" ")));
    }

    private static void cache(Shell shell, Arguments arguments) {
        List<String> words = arguments.words(1, 2);
        if (words.size() > 1) {
            cursor(shell).setCacheTtl(Duration.ofSeconds(arguments.number(words.get(1))));
        }
        cursor(shell).cacheToFile(TextFiles.path(words.get(0)));
    }

    private static void openCache(Shell shell, Arguments arguments) {
        Path file = TextFiles.path(arguments.word());
        shell.runner.show(cursor(shell)
                .openCachedResultSet(file)
                .orElseThrow(() -> new RelayError(
                        ErrorKind.INVALID_INPUT, "no result is saved in " + file + ", or it has expired")));
    }

    private static void resumeCached(Shell shell, Arguments arguments) {
        List<String> words = arguments.words(2, 2);
        shell.runner.show(shell.session()
                .activeCursor()
                .resumeCachedResultSet(arguments.number(words.get(0)), TextFiles.path(words.get(1))));
    }
}
