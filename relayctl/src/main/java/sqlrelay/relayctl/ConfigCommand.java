package sqlrelay.relayctl;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;
import sqlrelay.config.ConfigFiles;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.config.edit.ConfigFile;
import sqlrelay.config.edit.Script;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.DatabaseCheck;
import sqlrelay.daemons.log.Logging;
import sqlrelay.tui.RunningRelays;
import sqlrelay.tui.editor.Editor;
import sqlrelay.tui.kit.Tty;

@Command(
        name = "config",
        description = {
            "Edit the configuration, on the screen or from a script.",
            "Without a command it opens the editor, or a wizard if there is no file. A PATH names an element, as in shop"
                    + " or shop/user/alice, or a setting, as in shop/maxconnections or shop/connection/#1/host."
        })
final class ConfigCommand extends BaseCommand {
    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "The configuration; /etc/sqlrelay/sqlrelay.conf by default.")
    Path path = ConfigFiles.DEFAULT;

    static final class Saving {
        @Option(names = "--force", description = "Save even if the change brings errors.")
        boolean force;

        @Option(names = "--reload", description = "Then reload the relay that runs from this file, if there is one.")
        boolean reload;
    }

    @Override
    public Integer call() {
        ConfigFile file = ConfigFile.open(path);
        Tty.run(
                "From a script, use \"relayctl config get\" and \"relayctl config set\".",
                ui -> Editor.open(ui, file, StateDirectory.fromEnvironment(), instance -> {
                    // A log line would be written across the screen.
                    Logging.setThreshold(Logging.Threshold.OFF);
                    return DatabaseCheck.problems(instance);
                }));
        return 0;
    }

    @Command(
            name = "get",
            description =
                    "Print a setting or its default; for an element or the whole file, all that is written. Secrets are masked.")
    void get(
            @Parameters(
                            paramLabel = "PATH",
                            arity = "0..1",
                            defaultValue = "",
                            description = "A setting or an element.")
                    String what) {
        print(new Script(path).get(what));
    }

    @Command(name = "set", description = "Change settings, all or none. Login passwords are stored hashed.")
    void set(
            @Mixin Saving saving,
            @Option(names = "--create", description = "Add the elements, and the file, if they are missing.")
                    boolean create,
            @Parameters(
                            paramLabel = "PATH VALUE",
                            arity = "1..*",
                            description =
                                    "A VALUE of - is read from standard input, as secrets should be; an empty one restores the default.")
                    List<String> words) {
        if (words.size() % 2 != 0) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "each PATH needs a VALUE after it",
                    "",
                    "For example: relayctl config set shop/maxconnections 20");
        }
        SecretInput input = new SecretInput();
        List<Script.Edit> edits = new ArrayList<>();
        for (int i = 0; i < words.size(); i += 2) {
            String value = words.get(i + 1).equals("-") ? read(words.get(i), input) : words.get(i + 1);
            edits.add(Script.set(words.get(i), value, create));
        }
        save(edits, saving);
    }

    @Command(name = "copy", description = "Copy an element, and name the copy.")
    void copy(
            @Mixin Saving saving,
            @Parameters(paramLabel = "PATH", description = "An element.") String what,
            @Parameters(paramLabel = "NAME", description = "The copy's name.") String name) {
        save(List.of(Script.copy(what, name)), saving);
    }

    @Command(name = "delete", description = "Remove an element, or a setting so that its default applies.")
    void delete(
            @Mixin Saving saving,
            @Parameters(paramLabel = "PATH", description = "A setting or an element.") String what) {
        save(List.of(Script.delete(what)), saving);
    }

    private void save(List<Script.Edit> edits, Saving saving) {
        new Script(path).apply(edits, saving.force).forEach(err()::println);
        if (saving.reload) {
            print(RunningRelays.reload(RunningRelays.reading(StateDirectory.fromEnvironment(), path)));
        }
    }

    private static String read(String what, SecretInput input) {
        String typed = input.next(what + ": ");
        if (typed.isEmpty()) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "standard input has no value for " + what,
                    "",
                    "Give one line for each -.");
        }
        return typed;
    }
}
