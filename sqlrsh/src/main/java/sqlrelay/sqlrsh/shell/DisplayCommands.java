package sqlrelay.sqlrsh.shell;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import sqlrelay.client.RelayCursor;
import sqlrelay.sqlrsh.format.Format;
import sqlrelay.sqlrsh.shell.Appearance.Vertical;
import sqlrelay.sqlrsh.shell.Command.Topic;

/** The commands that change how results look. */
final class DisplayCommands {
    private DisplayCommands() {}

    static void addTo(CommandTable table) {
        String formats = Arrays.stream(Format.values()).map(Format::toString).collect(Collectors.joining("|"));
        table.topic(Topic.DISPLAY);
        table.setting(
                "format",
                formats,
                "Choose the output format.",
                look((look, name) -> look.chosenFormat = name.choice(name.word(), Format.values())));
        table.setting(
                "vertical, \\x",
                "[on|off|auto]",
                "A line for each column; with auto, if the table is too wide.",
                DisplayCommands::vertical);
        table.setting("timing, \\timing", "[on|off]", "Show how long each statement took.", DisplayCommands::timing);
        table.setting(
                "pager",
                "on|off",
                "Show long output in $PAGER.",
                look((look, on) -> look.pager = on.toggle(look.pager)));
        table.setting(
                "headers",
                "on|off",
                "Show the columns' names.",
                look((look, on) -> look.headers = on.toggle(look.headers)));
        table.setting("stats", "on|off", "Show row counts.", look((look, on) -> look.stats = on.toggle(look.stats)));
        table.setting("quiet", "on|off", "Show neither names, counts nor times.", look(DisplayCommands::quiet));
        table.add(
                "\\pset",
                "null|format|pager VALUE",
                "Set the text for NULL, the format, or the pager on or off.",
                look(DisplayCommands::pset));

        table.topic(Topic.RESULTS);
        table.setting(
                "divider",
                "on|off",
                "Draw a rule under the columns' names.",
                look((look, on) -> look.divider = on.toggle(look.divider)));
        table.setting(
                "noelapsed", "on|off", "The opposite of timing.", look((look, on) -> look.timing = !on.toggle(false)));
        table.setting(
                "nullsasnulls",
                "on|off",
                "Show NULL as NULL, rather than as nothing.",
                look((look, on) -> look.chosenNullText = on.toggle(false) ? "NULL" : ""));
        table.setting(
                "getasnumber",
                "on|off",
                "Write numbers and booleans in JSON without quotes.",
                look((look, on) -> look.typedJson = on.toggle(false)));
        table.setting(
                "fieldsas",
                "raw|number|boolean|date",
                "raw is getasnumber off, and the others on.",
                look((look, kind) ->
                        look.typedJson = !kind.choice(kind.word(), new String[] {"raw", "number", "boolean", "date"})
                                .equals("raw")));
        table.add(
                "columncase",
                "mixed|upper|lower",
                "Change the letter case of the columns' names.",
                DisplayCommands::columnCase);
    }

    private static BiConsumer<Shell, Arguments> look(BiConsumer<Appearance, Arguments> change) {
        return (shell, arguments) -> change.accept(shell.display.appearance, arguments);
    }

    private static void vertical(Shell shell, Arguments arguments) {
        Appearance look = shell.display.appearance;
        if (!arguments.isEmpty() && arguments.word().equalsIgnoreCase("auto")) {
            look.vertical = Vertical.AUTO;
        } else {
            look.vertical = arguments.toggle(look.vertical == Vertical.ON) ? Vertical.ON : Vertical.OFF;
        }
        if (arguments.isEmpty()) {
            shell.display.acknowledge(
                    "Vertical display is " + look.vertical.name().toLowerCase(Locale.ROOT) + ".");
        }
    }

    private static void timing(Shell shell, Arguments arguments) {
        Appearance look = shell.display.appearance;
        look.timing = arguments.toggle(look.timing);
        if (arguments.isEmpty()) {
            shell.display.acknowledge("Timing is " + (look.timing ? "on." : "off."));
        }
    }

    private static void quiet(Appearance look, Arguments arguments) {
        boolean quiet = arguments.toggle(false);
        look.headers = !quiet;
        look.stats = !quiet;
        look.timing &= !quiet;
    }

    private static void pset(Appearance look, Arguments arguments) {
        List<String> words = arguments.words(2, 2);
        String value = words.get(1);
        switch (arguments.choice(words.get(0), new String[] {"null", "format", "pager"})) {
            case "null" -> look.chosenNullText = value;
            case "format" -> look.chosenFormat = arguments.choice(value, Format.values());
            default ->
                look.pager = arguments.choice(value, new String[] {"on", "off"}).equals("on");
        }
    }

    private static void columnCase(Shell shell, Arguments arguments) {
        RelayCursor cursor = shell.session().cursor();
        switch (arguments.choice(arguments.word(), new String[] {"mixed", "upper", "lower"})) {
            case "upper" -> cursor.upperCaseColumnNames();
            case "lower" -> cursor.lowerCaseColumnNames();
            default -> cursor.mixedCaseColumnNames();
        }
    }
}
