package sqlrelay.sqlrsh.shell;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * One line of the table from which come dispatch, help, completion and the setting flags.
 *
 * @param names each a backslash and letters, or words
 * @param usage the arguments. Completion offers the choices in {@code a|b}, tables for TABLE and files for FILE
 * @param claims whether these arguments make it this command, rather than SQL that begins with the same words
 * @param isFlag whether it can also be given on the command line, under its first name
 */
public record Command(
        Topic topic,
        List<String> names,
        String usage,
        String help,
        BiConsumer<Shell, Arguments> action,
        Predicate<String> claims,
        boolean isFlag) {

    /** The first four are in the short help. */
    public enum Topic {
        BASICS,
        CATALOG,
        DISPLAY,
        SESSION,
        SHOW,
        INFORMATION,
        TRANSACTIONS,
        BINDS,
        RESULTS
    }

    /** Whether its argument is on or off. */
    public boolean isSwitch() {
        return usage.contains("on|off");
    }
}
