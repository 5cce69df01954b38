package sqlrelay.sqlrsh.shell;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.config.Names;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.shell.Command.Topic;
import sqlrelay.sqlrsh.tool.Statements;

/** Every command of the shell. */
public final class CommandTable {
    private static final int MOST_WORDS = 5;
    private static final Pattern WORD = Pattern.compile("\\s*(@|\\S{1,40})");

    public static final CommandTable ALL = new CommandTable();

    private final List<Command> commands = new ArrayList<>();
    private final Map<String, Command> byName = new HashMap<>();
    private Topic topic = Topic.BASICS;

    /** A command with the text that followed its name. */
    public record Call(Command command, String name, String arguments) {}

    private CommandTable() {
        BasicCommands.addTo(this);
        CatalogCommands.addTo(this);
        DisplayCommands.addTo(this);
        SessionCommands.addTo(this);
        ShowCommands.addTo(this);
        BindCommands.addTo(this);
        ResultCommands.addTo(this);
    }

    public List<Command> commands() {
        return List.copyOf(commands);
    }

    /** The command with the longest name that the text begins with, whatever follows. */
    public Optional<Call> byBeginning(String text) {
        Call longest = null;
        StringBuilder name = new StringBuilder();
        Matcher word = WORD.matcher(text);
        for (int count = 0; count < MOST_WORDS && word.lookingAt(); count++) {
            name.append(count == 0 ? "" : " ");
            name.append(
                    name.isEmpty() && word.group(1).startsWith("\\")
                            ? word.group(1)
                            : word.group(1).toLowerCase(Locale.ROOT));
            Command command = byName.get(name.toString());
            if (command != null) {
                longest = new Call(
                        command, name.toString(), text.substring(word.end()).strip());
            }
            word.region(word.end(), text.length());
        }
        return Optional.ofNullable(longest);
    }

    /** The command that the text calls, or nothing if it is SQL. */
    Optional<Call> find(String text) {
        Optional<Call> call = byBeginning(text);
        if (!text.startsWith("\\")) {
            return call.filter(found -> found.command().claims().test(found.arguments()));
        }
        if (call.isEmpty()) {
            String name = text.split("\\s", 2)[0];
            List<String> known = byName.keySet().stream()
                    .filter(other -> other.startsWith("\\"))
                    .sorted()
                    .toList();
            String suggestion = name.length() > 3 ? Names.suggestion(name, known) : "";
            throw new RelayError(
                    ErrorKind.INVALID_INPUT, "there is no command " + name + suggestion, "", "\\? lists the commands.");
        }
        return call;
    }

    /** Sets the topic of the commands that are added next. */
    void topic(Topic next) {
        topic = next;
    }

    /** Adds a command. Its names have commas between them. */
    void add(String names, String usage, String help, BiConsumer<Shell, Arguments> action) {
        add(names, usage, help, action, arguments -> arguments.isEmpty() || !usage.isEmpty());
    }

    void add(String names, String usage, String help, BiConsumer<Shell, Arguments> action, Predicate<String> claims) {
        add(new Command(topic, List.of(names.split(", ")), usage, help, action, claims, false));
    }

    /** Adds a command that is a flag too. */
    void setting(String names, String usage, String help, BiConsumer<Shell, Arguments> action) {
        add(new Command(topic, List.of(names.split(", ")), usage, help, action, arguments -> true, true));
    }

    private void add(Command command) {
        commands.add(command);
        for (String name : command.names()) {
            if (byName.put(name, command) != null || Statements.isSurelySql(name)) {
                throw new IllegalStateException("the name " + name + " is taken");
            }
        }
    }
}
