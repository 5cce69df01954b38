package sqlrelay.relayctl;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;

/**
 * Every command in the jar. Classes are given by name, so that a start loads only the one that it runs. Each is a
 * picocli command with a constructor without arguments.
 */
public final class Commands {
    record Entry(String name, String className) {
        CommandLine load() {
            try {
                return new CommandLine(Class.forName(className));
            } catch (ClassNotFoundException e) {
                throw new IllegalStateException("the jar lacks the command " + name, e);
            }
        }
    }

    /** The programs beside {@code relayctl}. Each has a link in {@code bin/}. */
    private static final List<Entry> PROGRAMS = List.of(
            // One line each.
            );

    /** The subcommands of {@code relayctl}, in the order of its help. */
    private static final List<Entry> SUBCOMMANDS = List.of(
            // One line each.
            );

    private Commands() {}

    /** The command line for a program, with only the subcommand that the first argument names, if it names one. */
    static CommandLine load(String program, String firstArgument) {
        for (Entry entry : PROGRAMS) {
            if (entry.name().equals(program)) {
                return entry.load();
            }
        }
        for (Entry entry : SUBCOMMANDS) {
            if (entry.name().equals(firstArgument)) {
                return relayctl(List.of(entry));
            }
        }
        return relayctl(SUBCOMMANDS);
    }

    static boolean isProgram(String name) {
        for (Entry entry : PROGRAMS) {
            if (entry.name().equals(name)) {
                return true;
            }
        }
        return name.equals("relayctl");
    }

    /** Every program with all its subcommands. */
    public static List<CommandLine> all() {
        List<CommandLine> programs = new ArrayList<>(List.of(relayctl(SUBCOMMANDS)));
        PROGRAMS.forEach(entry -> programs.add(entry.load()));
        return programs;
    }

    private static CommandLine relayctl(List<Entry> subcommands) {
        CommandLine relayctl = new CommandLine(new Relayctl());
        for (Entry entry : subcommands) {
            relayctl.addSubcommand(entry.name(), entry.load());
        }
        return relayctl;
    }
}
