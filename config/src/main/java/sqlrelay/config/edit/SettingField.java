package sqlrelay.config.edit;

import java.util.Optional;
import sqlrelay.config.ConnectString;
import sqlrelay.config.Elements;
import sqlrelay.config.Setting;
import sqlrelay.config.SettingType;
import sqlrelay.config.Settings;
import sqlrelay.config.StoredPassword;
import sqlrelay.config.xml.XmlElement;

/** An attribute. */
public record SettingField(Node node, Setting<?> setting) implements Field {
    @Override
    public String name() {
        return setting.name();
    }

    @Override
    public String help() {
        return setting.help()
                + setting.unsupported()
                        .map(unsupported -> " Not implemented: " + unsupported.reason() + ".")
                        .orElse("");
    }

    @Override
    public SettingType<?> type() {
        return setting.type();
    }

    @Override
    public String fallback() {
        return node.parent()
                .filter(parent -> setting.isInherited() && !isForChildren())
                .flatMap(parent -> new SettingField(parent, setting).shown())
                .orElse(setting.defaultText());
    }

    /** Whether it stands on a parent, for its children to inherit. */
    public boolean isForChildren() {
        return setting.isInherited() && !setting.element().equals(node.kind());
    }

    @Override
    public boolean isCommon() {
        if (isForChildren()) {
            return setting.isCommon() && node.children(setting.element()).isEmpty();
        }
        // A connect string is edited through its keys.
        return setting.isCommon() && !setting.equals(Settings.STRING);
    }

    @Override
    public boolean isSecret() {
        return setting.isSecret();
    }

    @Override
    public Optional<String> written() {
        return node.written(setting);
    }

    @Override
    public Optional<String> shown() {
        return written().map(value -> masked(setting, value));
    }

    static String masked(Setting<?> setting, String value) {
        if (!setting.isSecret() || value.isEmpty() || StoredPassword.namesFile(value)) {
            return value;
        }
        try {
            return setting.equals(Settings.STRING) ? ConnectString.parse(value).toString() : ConnectString.MASK;
        } catch (IllegalArgumentException e) {
            return ConnectString.MASK;
        }
    }

    @Override
    public Optional<Integer> offset() {
        return node.attribute(setting).map(XmlElement.Attribute::start);
    }

    @Override
    public Optional<String> fault(String value) {
        if (value.isBlank() && setting.isRequired()) {
            return Optional.of("a value is needed");
        }
        // Listeners are named by their protocol, which several may share.
        if (setting.isNaming() && !node.kind().equals(Elements.LISTENER) && isTaken(value)) {
            return Optional.of("another " + node.kindName() + " has that name");
        }
        return Field.super.fault(value);
    }

    private boolean isTaken(String name) {
        return !written().equals(Optional.of(name))
                && node.parent().orElseThrow().children(node.kind()).stream()
                        .anyMatch(sibling -> sibling.written(setting).equals(Optional.of(name)));
    }

    @Override
    public ConfigDocument write(ConfigDocument document, String value) {
        if (value.isEmpty()) {
            return document.unset(node, setting);
        }
        if (setting.equals(Settings.PASSWORD)) {
            return writeLoginPassword(document, value);
        }
        ConfigDocument edited = document.set(node, setting, value);
        return setting.equals(Settings.PASSWORD_ENV) ? edited.unset(node, Settings.PASSWORD) : edited;
    }

    private ConfigDocument writeLoginPassword(ConfigDocument document, String value) {
        ConfigDocument edited = document.unset(node, Settings.PASSWORD_ENV);
        if (StoredPassword.namesFile(value)) {
            return edited.set(node, setting, value);
        }
        String stored = StoredPassword.parse(value).clear().isPresent() ? StoredPassword.hash(value) : value;
        return edited.set(node, setting, stored).unset(node, Settings.USER_ENCRYPTION);
    }
}
