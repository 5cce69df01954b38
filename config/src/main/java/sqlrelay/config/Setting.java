package sqlrelay.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Element.Unsupported;
import sqlrelay.config.Problem.Severity;

/** One attribute of one element. The settings are listed in {@link Settings}. */
public final class Setting<T> {
    private final Element element;
    private final String name;
    private final SettingType<T> type;
    private final T defaultValue;
    private final String help;
    private final List<String> olderNames = new ArrayList<>();
    private String defaultText;
    private String changedDefault = "";
    private boolean secret;
    private boolean required;
    private boolean inherited;
    private boolean common;
    private boolean naming;
    private @Nullable Unsupported unsupported;

    Setting(Element element, String name, SettingType<T> type, String defaultText, String help) {
        this.element = element;
        this.name = name;
        this.type = type;
        this.defaultValue = type.parse(defaultText);
        this.defaultText = defaultText;
        this.help = help;
    }

    Setting<T> formerly(String... names) {
        olderNames.addAll(List.of(names));
        return this;
    }

    /** For a default that depends on other settings. */
    Setting<T> defaultShownAs(String text) {
        defaultText = text;
        return this;
    }

    Setting<T> changed(String note) {
        changedDefault = note;
        return this;
    }

    Setting<T> secret() {
        secret = true;
        return this;
    }

    Setting<T> required() {
        required = true;
        return common();
    }

    /** The parent element may set it for all its children. */
    Setting<T> inherited() {
        inherited = true;
        return this;
    }

    Setting<T> common() {
        common = true;
        return this;
    }

    /** Its value names the element in the editor and in {@code config get} paths. */
    Setting<T> naming() {
        naming = true;
        return common();
    }

    /** Any value but the default stops the start. */
    Setting<T> refused(String wayForward) {
        unsupported = new Unsupported(Severity.ERROR, wayForward);
        return this;
    }

    /** Any value but the default gets a warning. */
    Setting<T> ignored(String reason) {
        unsupported = new Unsupported(Severity.WARNING, reason);
        return this;
    }

    /** It tunes the original's internals and means nothing here, which {@code check} notes. */
    Setting<T> needless(String reason) {
        unsupported = new Unsupported(Severity.NOTE, reason);
        return this;
    }

    public Element element() {
        return element;
    }

    public String name() {
        return name;
    }

    public List<String> olderNames() {
        return List.copyOf(olderNames);
    }

    public boolean isSpelled(String attribute) {
        return name.equalsIgnoreCase(attribute) || olderNames.stream().anyMatch(attribute::equalsIgnoreCase);
    }

    public SettingType<T> type() {
        return type;
    }

    public T defaultValue() {
        return defaultValue;
    }

    /** The default for people to read; empty when there is none. */
    public String defaultText() {
        return defaultText;
    }

    public String help() {
        return help;
    }

    /** How the default differs from the original SQL Relay's, or empty. */
    public String changedDefault() {
        return changedDefault;
    }

    public boolean isSecret() {
        return secret;
    }

    public boolean isRequired() {
        return required;
    }

    public boolean isInherited() {
        return inherited;
    }

    /** In everyday use, so the editor shows it first. */
    public boolean isCommon() {
        return common;
    }

    public boolean isNaming() {
        return naming;
    }

    public Optional<Unsupported> unsupported() {
        return Optional.ofNullable(unsupported);
    }

    @Override
    public String toString() {
        return name;
    }
}
