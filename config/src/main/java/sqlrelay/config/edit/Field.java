package sqlrelay.config.edit;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import sqlrelay.config.Setting;
import sqlrelay.config.SettingType;
import sqlrelay.config.Settings;

/**
 * One value that can be edited: an attribute, a key of a connect string, or an element's text. The editor's forms and
 * {@code config set} both work through these, so they make the same edits.
 */
public sealed interface Field permits SettingField, ConnectField, TextField {
    /** The fields of an element: those that the settings table gives it, and any others in its connect string. */
    static List<Field> of(Node node) {
        List<Field> fields = new ArrayList<>();
        if (node.kind().holdsText()) {
            fields.add(new TextField(node));
        }
        for (Setting<?> setting : node.kind().settings()) {
            if (setting.equals(Settings.STRING)) {
                fields.addAll(ConnectField.of(node));
            }
            if (setting.unsupported().isEmpty() || node.attribute(setting).isPresent()) {
                fields.add(new SettingField(node, setting));
            }
        }
        return fields;
    }

    Node node();

    String name();

    String help();

    SettingType<?> type();

    /** What applies while it is not written, for people to read; empty if nothing does. */
    default String fallback() {
        return "";
    }

    boolean isCommon();

    /** Whether what is typed for it must not be shown. */
    default boolean isSecret() {
        return false;
    }

    Optional<String> written();

    /** What is written, with secrets masked. */
    default Optional<String> shown() {
        return written();
    }

    /** Where it starts in the text, if it is an attribute and is written. */
    default Optional<Integer> offset() {
        return Optional.empty();
    }

    /** What is wrong with a value, without quoting it. */
    default Optional<String> fault(String value) {
        try {
            if (!value.isEmpty()) {
                Object unused = type().parse(value);
            }
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    /**
     * The document with this value; an empty one removes what is written.
     *
     * @throws IllegalArgumentException if the file can't hold it
     */
    ConfigDocument write(ConfigDocument document, String value);
}
