package sqlrelay.sqlrsh.shell;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.sqlrsh.shell.BindSet.Bind;
import sqlrelay.sqlrsh.shell.BindSet.Direction;
import sqlrelay.sqlrsh.shell.Command.Topic;
import sqlrelay.sqlrsh.tool.Statements;

/** SQL Relay's commands for binds. */
final class BindCommands {
    private static final String VALUE_USAGE = "NAME = VALUE | NAME is null";
    private static final Pattern ASSIGNMENT =
            Pattern.compile("(?is)([^\\s=]+)(?:\\s+([a-z]+)(?:\\s+\\d+)*)??(?:\\s*=\\s*(.*)|\\s+is\\s+null)");
    private static final Pattern QUOTED = Pattern.compile("(?s)(['\"])(.*)\\1");

    /** The original's form: month first, and microseconds after a colon. */
    private static final Pattern DATE =
            Pattern.compile("(\\d\\d)/(\\d\\d)/(\\d{4})(?: (\\d\\d:\\d\\d:\\d\\d)(?::(\\d{1,6}))?( \\S+)?)?");

    private static final Map<String, ValueType> TYPES = Map.of(
            "string", ValueType.VARCHAR,
            "integer", ValueType.BIGINT,
            "double", ValueType.DOUBLE,
            "date", ValueType.TIMESTAMP,
            "blob", ValueType.BINARY,
            "clob", ValueType.TEXT);

    private BindCommands() {}

    static void addTo(CommandTable table) {
        table.topic(Topic.BINDS);
        table.add(
                "inputbind",
                VALUE_USAGE,
                "Bind a 'string', number or date to :NAME, or to a position.",
                (shell, text) -> assign(shell, text, Direction.INPUT, null));
        table.add(
                "inputbindblob",
                VALUE_USAGE,
                "Bind bytes: text, or hexadecimal as in '\\x01ff'.",
                (shell, text) -> assign(shell, text, Direction.INPUT, ValueType.BINARY));
        table.add(
                "inputbindclob",
                VALUE_USAGE,
                "Bind a long text.",
                (shell, text) -> assign(shell, text, Direction.INPUT, ValueType.TEXT));
        table.add(
                "outputbind",
                "NAME string|integer|double|date|blob|clob|cursor",
                "Define an output; printbinds shows its value.",
                BindCommands::defineOutput);
        table.add(
                "inputoutputbind",
                "NAME [TYPE] = VALUE",
                "Define a bind that goes both ways.",
                (shell, text) -> assign(shell, text, Direction.INPUTOUTPUT, null));
        table.add("fetchfrombindcursor", "[NAME]", "Show the rows of an output cursor.", BindCommands::fetchCursor);
        addLists(table, "binds", "all", Set.of(Direction.values()));
        addLists(table, "inputbind", "the input", Set.of(Direction.INPUT));
        addLists(table, "outputbind", "the output", Set.of(Direction.OUTPUT, Direction.CURSOR));
        addLists(table, "inputoutputbind", "the two-way", Set.of(Direction.INPUTOUTPUT));
        table.setting(
                "validatebinds",
                "on|off",
                "Leave out the binds that a statement has no place for.",
                (shell, on) -> shell.runner.binds.validates = on.toggle(false));
        table.add(
                "countbindvariables",
                "",
                "Count the last statement's placeholders.",
                (shell, none) -> shell.display.value(
                        "countbindvariables", prepared(shell).countBindVariables()));
        table.add(
                "validbind",
                "NAME",
                "Tell whether it has this one.",
                (shell, name) ->
                        shell.display.value("validbind", prepared(shell).validBind(name.word())));
        table.setting(
                "bindvariabledelimiters",
                "MARKS",
                "Which of ?:@$ start a placeholder, when binds are counted or validated.",
                (shell, marks) -> shell.session().client().setBindVariableDelimiters(marks.word()));
    }

    private static void addLists(CommandTable table, String suffix, String which, Set<Direction> directions) {
        table.add(
                "print" + suffix,
                "",
                "List " + which + " binds.",
                (shell, none) -> shell.display.table(
                        "Name, Direction, Value",
                        shell.runner.binds.binds.entrySet().stream()
                                .filter(entry ->
                                        directions.contains(entry.getValue().direction()))
                                .map(entry -> describe(entry.getKey(), entry.getValue()))
                                .toList()));
        table.add("clear" + suffix, "[NAME]", "Remove " + which + " binds, or one.", (shell, name) -> {
            String only = name.isEmpty() ? null : BindSet.bareName(name.word());
            shell.runner
                    .binds
                    .binds
                    .entrySet()
                    .removeIf(entry -> directions.contains(entry.getValue().direction())
                            && (only == null || only.equals(entry.getKey())));
        });
    }

    private static List<@Nullable String> describe(String name, Bind bind) {
        byte[] bytes = bind.value().bytes();
        String value = bytes != null && bind.value().type() == ValueType.BINARY
                ? "\\x" + HexFormat.of().formatHex(bytes)
                : bind.value().text();
        return Arrays.asList(
                name,
                bind.direction().name().toLowerCase(Locale.ROOT),
                Statements.isSecretName(name) ? "(hidden)" : value);
    }

    private static RelayCursor prepared(Shell shell) {
        return shell.session().connection().cursor().prepareQuery(shell.runner.lastSql);
    }

    private static void assign(Shell shell, Arguments arguments, Direction direction, @Nullable ValueType fixed) {
        Matcher assignment = ASSIGNMENT.matcher(arguments.text());
        if (!assignment.matches()) {
            throw arguments.wrong("expected a name and a value");
        }
        ValueType type = assignment.group(2) == null ? fixed : type(arguments, assignment.group(2));
        String written = assignment.group(3);
        Value value = written == null ? new Value(type == null ? ValueType.UNKNOWN : type, null) : parse(written, type);
        shell.runner.binds.binds.put(BindSet.bareName(assignment.group(1)), new Bind(direction, value));
    }

    private static Value parse(String written, @Nullable ValueType type) {
        Matcher quoted = QUOTED.matcher(written);
        Matcher date = DATE.matcher(written);
        String text = written;
        ValueType evident = ValueType.UNKNOWN;
        if (quoted.matches()) {
            text = quoted.group(2).replace(quoted.group(1).repeat(2), quoted.group(1));
        } else if (written.matches("-?(0|[1-9]\\d*)(\\.\\d+)?")) {
            evident = written.matches("-?\\d{1,9}")
                    ? ValueType.INTEGER
                    : written.matches("-?\\d{1,18}") ? ValueType.BIGINT : ValueType.DECIMAL;
        } else if (date.matches()) {
            text = date.replaceFirst(date.group(4) == null ? "$3-$1-$2" : "$3-$1-$2 $4");
            text += date.matches() && date.group(5) != null ? ".%06d".formatted(Integer.parseInt(date.group(5))) : "";
            text += Objects.requireNonNullElse(date.group(6), "");
        }
        if (type == ValueType.BINARY && text.matches("\\\\x\\p{XDigit}*+") && text.length() % 2 == 0) {
            return new Value(type, HexFormat.of().parseHex(text, 2, text.length()));
        }
        return Value.of(type == null ? evident : type, text);
    }

    /** The original's lengths and precisions may follow the type. They are not needed. */
    private static void defineOutput(Shell shell, Arguments arguments) {
        List<String> words = arguments.words(2, 4);
        Bind bind = words.get(1).equalsIgnoreCase("cursor")
                ? new Bind(Direction.CURSOR, Value.NULL)
                : new Bind(Direction.OUTPUT, new Value(type(arguments, words.get(1)), null));
        shell.runner.binds.binds.put(BindSet.bareName(words.get(0)), bind);
    }

    private static ValueType type(Arguments arguments, String name) {
        return Objects.requireNonNull(TYPES.get(
                arguments.choice(name, TYPES.keySet().stream().sorted().toArray(String[]::new))));
    }

    private static void fetchCursor(Shell shell, Arguments arguments) {
        String name = arguments.isEmpty()
                ? shell.runner.binds.binds.entrySet().stream()
                        .filter(entry -> entry.getValue().direction() == Direction.CURSOR)
                        .map(Map.Entry::getKey)
                        .findFirst()
                        .orElseThrow(() -> arguments.wrong("no output is a cursor"))
                : arguments.word();
        try (RelayResult rows = shell.session().activeCursor().fetchFromBindCursor(name)) {
            shell.runner.show(rows);
        }
    }
}
