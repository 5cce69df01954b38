package sqlrelay.sqlrsh.shell;

import java.util.List;
import java.util.Locale;
import sqlrelay.sqlrsh.shell.Command.Topic;

/** The list of commands. */
final class Help {
    private static final int HELP_COLUMN = 30;

    private Help() {}

    static void print(Shell shell, Arguments arguments) {
        String word = arguments.text().toLowerCase(Locale.ROOT);
        StringBuilder text = new StringBuilder();
        for (Topic topic : Topic.values()) {
            List<Command> commands = CommandTable.ALL.commands().stream()
                    .filter(command -> command.topic() == topic && isWanted(command, word))
                    .toList();
            if (!commands.isEmpty()) {
                text.append(text.isEmpty() ? "" : "\n").append(title(topic)).append('\n');
                commands.forEach(command -> text.append(describe(command)));
            }
        }
        if (text.isEmpty()) {
            throw arguments.wrong("no command is about that");
        }
        if (word.isEmpty()) {
            text.append("\nEnd SQL, and commands without a backslash, with ").append(shell.delimiter);
            text.append("\nMore: \\? show, information, transactions, binds, results, or all.");
        }
        shell.display.line(text.toString().stripTrailing());
    }

    private static boolean isWanted(Command command, String word) {
        if (word.isEmpty()) {
            return command.topic().compareTo(Topic.SESSION) <= 0;
        }
        String about = command.topic() + " " + command.names() + " " + command.help();
        return word.equals("all") || about.toLowerCase(Locale.ROOT).contains(word);
    }

    private static String title(Topic topic) {
        return topic.name().charAt(0) + topic.name().substring(1).toLowerCase(Locale.ROOT);
    }

    private static String describe(Command command) {
        String form = ("  " + String.join(", ", command.names()) + " " + command.usage()).stripTrailing();
        String gap = form.length() < HELP_COLUMN - 1
                ? " ".repeat(HELP_COLUMN - form.length())
                : "\n" + " ".repeat(HELP_COLUMN);
        return form + gap + command.help() + "\n";
    }
}
