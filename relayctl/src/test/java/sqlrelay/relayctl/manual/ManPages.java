package sqlrelay.relayctl.manual;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import sqlrelay.config.AllSettings;
import sqlrelay.config.ConnectKey;
import sqlrelay.config.Dbase;
import sqlrelay.config.Element;
import sqlrelay.config.Elements;
import sqlrelay.config.Problem.Severity;
import sqlrelay.config.Setting;
import sqlrelay.config.SettingType;

/** A page for each command, and one for the configuration file. */
final class ManPages {
    private ManPages() {}

    /** Each page's text by its file's name. */
    static Map<String, String> of(List<CommandLine> programs) {
        Map<String, String> pages = new TreeMap<>();
        programs.forEach(program -> add(program, pages));
        pages.put("sqlrelay.conf.5", configuration().toString());
        return pages;
    }

    static String summary(CommandSpec command) {
        String[] description = command.usageMessage().description();
        return description.length == 0 ? "" : firstSentence(description[0]);
    }

    /** Sorted, because reflection finds options that are methods in no fixed order. */
    static List<OptionSpec> options(CommandSpec command) {
        return command.options().stream()
                .filter(option -> !option.hidden())
                .sorted(Comparator.comparing(option -> option.longestName().replaceFirst("^-+", "")))
                .toList();
    }

    static String firstSentence(String text) {
        return plain(text).split("\\.(\\s|$)", 2)[0];
    }

    private static void add(CommandLine command, Map<String, String> pages) {
        CommandSpec spec = command.getCommandSpec();
        Page page = new Page(spec.qualifiedName("-"), 1, summary(spec));
        page.section("SYNOPSIS");
        Help help = new Help(spec, Help.defaultColorScheme(Help.Ansi.OFF));
        spec.usageMessage().width(1000).sortSynopsis(true);
        help.synopsis(0).lines().forEach(page::paragraph);
        page.section("DESCRIPTION");
        List.of(spec.usageMessage().description()).forEach(text -> page.paragraph(plain(text)));
        page.section("OPTIONS");
        spec.positionalParameters().stream()
                .filter(parameter -> !parameter.hidden())
                .forEach(parameter -> page.item(parameter.paramLabel(), "", describe(parameter)));
        for (OptionSpec option : options(spec)) {
            String argument = option.arity().max() > 0 ? option.paramLabel() : "";
            page.item(String.join(", ", option.names()), argument, describe(option));
        }
        if (!command.getSubcommands().isEmpty()) {
            page.section("COMMANDS");
        }
        command.getSubcommands().forEach((name, subcommand) -> {
            CommandSpec sub = subcommand.getCommandSpec();
            page.item(name, "", "%s. See %s(1).".formatted(summary(sub), sub.qualifiedName("-")));
            add(subcommand, pages);
        });
        addClosingSections(page, spec);
        pages.put(spec.qualifiedName("-") + ".1", page.toString());
    }

    private static void addClosingSections(Page page, CommandSpec spec) {
        String footer = plain(String.join("\n", spec.usageMessage().footer()));
        if (!footer.isBlank()) {
            page.section("NOTES");
            List.of(footer.split("\n\\s*\n|\n(?=  )")).forEach(page::paragraph);
        }
        boolean isMain = spec.qualifiedName().equals("relayctl");
        if (isMain) {
            page.section("ENVIRONMENT")
                    .item(
                            "SQLRELAY_STATE_DIR",
                            "",
                            "The folder for pid files, control sockets and logs. Otherwise systemd's STATE_DIRECTORY,"
                                    + " /var/lib/sqlrelay if it is writable, or ~/.local/state/sqlrelay.")
                    .item("SQLRELAY_JAVA_OPTS", "", "Further JVM options, such as -Xmx128m.")
                    .item("JAVA_HOME", "", "The Java to use, 17 or later.");
        }
        if (!spec.usageMessage().exitCodeList().isEmpty()) {
            page.section("EXIT STATUS");
            spec.usageMessage().exitCodeList().forEach((code, text) -> page.item(code.strip(), "", plain(text)));
        }
        page.section("SEE ALSO").paragraph((isMain ? "sqlrsh(1)" : "relayctl(1)") + ", sqlrelay.conf(5)");
    }

    private static Page configuration() {
        Page page = new Page("sqlrelay.conf", 5, "SQL Relay's configuration");
        page.section("DESCRIPTION")
                .paragraph("An XML file, by default /etc/sqlrelay/sqlrelay.conf, followed by the files in the folder"
                        + " sqlrelay.conf.d beside it. Its root, instances, holds instance elements. The paths below"
                        + " lead from an instance, and the terms are attributes. An instance may also set a listener's"
                        + " attributes, for all its listeners.")
                .paragraph("relayctl check lists a file's problems, relayctl config edits it, and relayctl reload"
                        + " applies it to a running relay.");
        page.section("ELEMENTS");
        Elements.INSTANCE.children().stream()
                .filter(element -> element.unsupported().isEmpty())
                .collect(Collectors.toCollection(() -> new ArrayList<>(List.of(Elements.INSTANCE))))
                .forEach(element -> addElement(page, element));
        page.section("CONNECT STRINGS")
                .paragraph("A connection's string is key=value pairs with semicolons between. A backslash escapes the"
                        + " next character.");
        for (ConnectKey key : ConnectKey.all()) {
            if (key.hasEffect()) {
                String databases =
                        key.databases().stream().sorted().map(Dbase::toString).collect(Collectors.joining(", "));
                page.item(
                        key.name(),
                        values(key.type()),
                        key.help() + (databases.isEmpty() ? "" : " For " + databases + "."));
            }
        }
        addUnsupported(page);
        return page.section("SEE ALSO").paragraph("relayctl(1)");
    }

    private static void addElement(Page page, Element element) {
        page.subsection(element.path()).paragraph(element.help());
        for (Setting<?> setting : element.settings()) {
            if (setting.element().equals(element) && setting.unsupported().isEmpty()) {
                page.item(
                        setting.name(),
                        values(setting.type()),
                        setting.help()
                                + (setting.isRequired() ? " Required." : "")
                                + (setting.defaultText().isEmpty() ? "" : " Default: " + setting.defaultText() + ".")
                                + (setting.olderNames().isEmpty()
                                        ? ""
                                        : " Formerly " + String.join(", ", setting.olderNames()) + "."));
            }
        }
    }

    private static void addUnsupported(Page page) {
        page.section("NOT SUPPORTED").paragraph("The original SQL Relay has these as well.");
        for (Element element : Elements.all()) {
            element.unsupported().ifPresent(why -> page.item(element.path(), "", verdict(why)));
        }
        for (Setting<?> setting : AllSettings.list()) {
            setting.unsupported()
                    .ifPresent(why -> page.item(setting.element().name() + " " + setting.name(), "", verdict(why)));
        }
    }

    private static String verdict(Element.Unsupported why) {
        return (why.severity() == Severity.ERROR ? "Stops the start: " : "Ignored: ") + why.reason() + ".";
    }

    private static String values(SettingType<?> type) {
        return type.choices().isEmpty() ? type.name().toUpperCase(Locale.ROOT) : String.join("|", type.choices());
    }

    private static String describe(ArgSpec argument) {
        return plain(String.join(" ", argument.description()));
    }

    /** Picocli's texts are format strings with markup. */
    private static String plain(String text) {
        return Help.Ansi.OFF.string(text.replace("%n", "\n").replace("%%", "%"));
    }
}
