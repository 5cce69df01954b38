package sqlrelay.config.edit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import sqlrelay.config.Problem;
import sqlrelay.config.Settings;
import sqlrelay.config.control.Table;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Reads and changes a file by {@link FieldPath}, for commands that have no screen. Failures are RelayErrors. */
public record Script(Path path) {
    private static final int ATTEMPTS = 100;

    /** One change. It may be applied again, if the file changes on disk before it is saved. */
    public interface Edit extends UnaryOperator<ConfigDocument> {}

    public static Edit set(String path, String value, boolean create) {
        return document -> {
            FieldPath target = FieldPath.parse(path);
            ConfigDocument holder = create ? target.create(document) : document;
            return FieldPath.write(holder, target.field(holder), value);
        };
    }

    public static Edit delete(String path) {
        return document -> FieldPath.parse(path).namesField()
                ? set(path, "", false).apply(document)
                : document.delete(FieldPath.parse(path).node(document));
    }

    public static Edit copy(String path, String name) {
        return document -> {
            FieldPath source = FieldPath.parse(path);
            if (source.namesField() || source.node(document).name().equals(name)) {
                throw new IllegalArgumentException("copy takes an element, such as shop/user/alice, and a new name");
            }
            ConfigDocument.Added copy = document.copy(source.node(document));
            return name.startsWith("#") ? copy.document() : FieldPath.rename(copy, name);
        };
    }

    /** A field's value or default; for an element, or the empty path, a {@code PATH=VALUE} line for all that is written. */
    public List<String> get(String what) {
        ConfigFile file = ConfigFile.open(path);
        if (!file.exists()) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION, "there is no file " + path, "", "Name another with --config.");
        }
        try {
            FieldPath target = FieldPath.parse(what);
            List<String> lines = new ArrayList<>();
            if (what.isEmpty()) {
                file.document().root().children().forEach(instance -> list(instance, lines));
            } else if (target.namesField()) {
                Field field = target.field(file.document());
                // One value is given exactly, but for the characters that would steer a terminal.
                return List.of(
                        field.shown().orElseGet(() -> defaultOf(file, field)).replaceAll("[\\p{Cc}&&[^\\s]]", "?"));
            } else {
                list(target.node(file.document()), lines);
            }
            return lines.stream().map(Table::printable).toList();
        } catch (IllegalArgumentException e) {
            throw refusal(e);
        }
    }

    /** A default that is described in words for people is given to a script as its value. */
    private static String defaultOf(ConfigFile file, Field field) {
        if (!(field instanceof SettingField attribute)
                || !field.fallback().equals(attribute.setting().defaultText())) {
            return field.fallback();
        }
        if (attribute.setting().equals(Settings.MAX_CONNECTIONS)) {
            return file.check(file.document())
                    .config()
                    .instance(field.node().name())
                    .map(instance -> Integer.toString(instance.pool().maxConnections()))
                    .orElse("");
        }
        return attribute.setting().defaultValue().equals("") ? "" : field.fallback();
    }

    private static void list(Node node, List<String> lines) {
        String prefix = FieldPath.of(node) + "/";
        for (Field field : Field.of(node)) {
            if (!field.name().equals(Settings.STRING.name())) {
                field.shown().ifPresent(value -> lines.add(prefix + field.name() + "=" + value));
            }
        }
        node.children().forEach(child -> list(child, lines));
    }

    /**
     * Saves all the edits or none, and returns the problems that they bring.
     *
     * @param force whether to save even if some of those are errors
     */
    public List<Problem> apply(List<Edit> edits, boolean force) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            ConfigFile file = ConfigFile.open(path);
            ConfigDocument edited = file.document();
            try {
                for (Edit edit : edits) {
                    edited = edit.apply(edited);
                }
            } catch (IllegalArgumentException e) {
                throw refusal(e);
            }
            List<Problem> errors = file.newErrors(edited);
            if (!force && !errors.isEmpty()) {
                throw new RelayError(
                        ErrorKind.CONFIGURATION,
                        "nothing was saved, because the change brings errors",
                        errors.stream().map(Problem::toString).collect(Collectors.joining("\n")),
                        "Make all the changes that belong together in one command, or add --force.");
            }
            if (edited.text().equals(file.document().text())
                    || file.save(edited).isPresent()) {
                return file.newProblems(edited);
            }
        }
        throw new RelayError(ErrorKind.CONFIGURATION, path + " keeps changing on disk", "", "Try again.");
    }

    private RelayError refusal(IllegalArgumentException cause) {
        return new RelayError(
                ErrorKind.INVALID_INPUT, path + ": " + Table.printable(String.valueOf(cause.getMessage())));
    }
}
