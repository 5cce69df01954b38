package sqlrelay.sqlrsh;

import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.IParameterPreprocessor;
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

    @Override
    public CommandSpec transform(CommandSpec spec) {
        for (Command command : CommandTable.ALL.commands()) {
            if (command.isFlag() && spec.findOption("-" + command.names().get(0)) == null) {
                String name = command.names().get(0);
                String label = command.usage().replaceAll("[\\[\\]]", "");
                OptionSpec.Builder flag = OptionSpec.builder("-" + name, "--" + name)
                        .type(String.class)
                        .arity("1")
                        .paramLabel(name.equals("format") ? "FORMAT" : label)
                        .description(
                                name.equals("format") ? "One of " + label.replace("|", ", ") + "." : command.help());
                spec.addOption((command.isSwitch() ? flag.preprocessor(ON_UNLESS_SAID) : flag).build());
            }
        }
        return super.transform(spec);
    }

    /** The settings on a command line, in their order. */
    static Map<Command, String> given(ParseResult parsed) {
        Map<Command, String> settings = new LinkedHashMap<>();
        for (OptionSpec flag : parsed.matchedOptions()) {
            CommandTable.ALL.commands().stream()
                    .filter(command -> command.isFlag()
                            && flag.longestName().equals("--" + command.names().get(0)))
                    .forEach(command -> settings.put(command, flag.getValue()));
        }
        return settings;
    }

    private static boolean isValue(String word, String label) {
        return Arguments.isOnOrOff(word)
                || (word.equals("auto") && label.contains("auto"))
                || (word.contains("/") && label.contains("FILE"));
    }
}
