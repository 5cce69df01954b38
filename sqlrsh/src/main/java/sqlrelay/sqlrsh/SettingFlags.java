package sqlrelay.sqlrsh;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;
import sqlrelay.sqlrsh.shell.Arguments;
import sqlrelay.sqlrsh.shell.Command;
import sqlrelay.sqlrsh.shell.CommandTable;
import sqlrelay.sqlrsh.tool.ConnectionOptions;

/** Makes a flag of each setting in the shell's table of commands. */
public final class SettingFlags extends ConnectionOptions.Parsing {
    /** A switch takes the next word only if that is its value, so that it can stand before the host. */
    private static final IParameterPreprocessor ON_UNLESS_SAID = (words, command, option, info) -> {
        if (" ".equals(info.get("separator")) && (words.isEmpty() || !isValue(words.peek(), option.paramLabel()))) {
            words.push("on");
        }
        return false;
    };

    /** Building the table takes a quarter of the shell's start-up, so a command line without such flags is spared it. */
    @Override
    public boolean preprocess(Stack<String> words, CommandSpec spec, @Nullable ArgSpec none, Map<String, Object> info) {
        for (String word : words) {
            OptionSpec known = spec.optionsMap().get(word.split("=", -1)[0]);
            if (known == null ? ConnectionOptions.isFlag(word) : known.usageHelp()) {
                addTo(spec);
                break;
            }
        }
        return super.preprocess(words, spec, none, info);
    }

    /** Gives the shell all its flags, as its help and its manual page need. */
    public static void addTo(CommandSpec spec) {
        for (Command command : CommandTable.ALL.commands()) {
            if (command.isFlag() && spec.findOption("-" + command.names().get(0)) == null) {
                String name = command.names().get(0);
                String label = command.usage().replaceAll("[\\[\\]]", "");
                OptionSpec.Builder flag = OptionSpec.builder("-" + name, "--" + name)
                        .userObject(command)
                        .type(String.class)
                        .arity("1")
                        .paramLabel(name.equals("format") ? "FORMAT" : label)
                        .description(
                                name.equals("format") ? "One of " + label.replace("|", ", ") + "." : command.help());
                spec.addOption((command.isSwitch() ? flag.preprocessor(ON_UNLESS_SAID) : flag).build());
            }
        }
    }

    /** The settings on a command line, in their order. */
    static Map<Command, String> given(ParseResult parsed) {
        Map<Command, String> settings = new LinkedHashMap<>();
        for (OptionSpec flag : parsed.matchedOptions()) {
            if (flag.userObject() instanceof Command setting) {
                settings.put(setting, flag.getValue());
            }
        }
        return settings;
    }

    private static boolean isValue(String word, String label) {
        return Arguments.isOnOrOff(word)
                || (word.equals("auto") && label.contains("auto"))
                || (word.contains("/") && label.contains("FILE"));
    }
}
