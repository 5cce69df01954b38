package sqlrelay.relayctl;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import sqlrelay.config.Elements;
import sqlrelay.config.Settings;
import sqlrelay.config.StoredPassword;
import sqlrelay.config.edit.ConfigDocument;
import sqlrelay.config.edit.ConfigFile;
import sqlrelay.config.edit.Node;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

@Command(
        name = "passwd",
        description = {
            "Set a login's password, or print a password's hash.",
            "The password is asked for on a terminal, and is otherwise the first line of standard input. Only its hash"
                    + " is stored. A running relay uses it after a reload."
        })
final class PasswdCommand extends BaseCommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "USER",
            description = "The login to change or add. Without one, the hash is printed and no file is touched.")
    @Nullable
    String user;

    @Option(names = "--admin", description = "Also let the login administer the relay.")
    boolean admin;

    @Mixin
    Target target = new Target();

    @Override
    public Integer call() {
        if (user == null) {
            out().println(StoredPassword.hash(readPassword()));
            return 0;
        }
        ConfigFile file = ConfigFile.open(target.configFile());
        Node instance = instanceIn(file);
        String hash = StoredPassword.hash(readPassword());
        List<Node> logins = Stream.concat(
                        instance.children(Elements.USER).stream(),
                        instance.children(Elements.AUTH).stream()
                                .flatMap(auth -> auth.children(Elements.AUTH_USER).stream()))
                .toList();
        List<Node> named = logins.stream()
                .filter(login -> login.written(Settings.USER).equals(Optional.of(user)))
                .toList();
        ConfigDocument document = file.document();
        if (named.isEmpty()) {
            ConfigDocument.Added added = document.add(instance, Elements.USER);
            document = withPassword(added.document().set(added.node(), Settings.USER, user), added.node(), hash);
        }
        for (Node login : named) {
            document = withPassword(document, login, hash);
        }
        file.saveOrThrow(document);
        out().printf(
                        "%s: %s user \"%s\"; apply it with \"relayctl reload\"%n",
                        instance.name(), named.isEmpty() ? "added" : "set the password of", user);
        if (logins.isEmpty() && instance.children(Elements.AUTH).isEmpty()) {
            err().println("warning: now that there is a user, the connect strings' logins no longer let clients in");
        }
        return 0;
    }

    private ConfigDocument withPassword(ConfigDocument document, Node login, String hash) {
        ConfigDocument changed = document.set(login, Settings.PASSWORD, hash)
                .unset(login, Settings.PASSWORD_ENV)
                .unset(login, Settings.USER_ENCRYPTION);
        return admin ? changed.set(login, Settings.ADMIN, "yes") : changed;
    }

    private Node instanceIn(ConfigFile file) {
        List<Node> instances = file.document().root().children(Elements.INSTANCE).stream()
                .filter(instance -> target.id.isEmpty() || instance.name().equals(target.id))
                .toList();
        if (instances.size() != 1) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    file.path() + (instances.isEmpty() ? " has no such instance" : " has several instances"),
                    "",
                    "Name the file with --config and the instance with --id.");
        }
        return instances.get(0);
    }

    private static String readPassword() {
        SecretInput input = new SecretInput();
        String password = input.next("New password: ");
        if (password.isEmpty()) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "the password is empty; nothing was changed");
        }
        if (input.isTyped() && !input.next("Again: ").equals(password)) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "the passwords differ; nothing was changed");
        }
        return password;
    }
}
