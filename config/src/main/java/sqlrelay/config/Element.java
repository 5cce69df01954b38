package sqlrelay.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Problem.Severity;

/** One kind of element in {@code sqlrelay.conf}. The kinds are listed in {@link Elements}. */
public final class Element {
    /** Why the relay can't act on something that the original accepts. */
    public record Unsupported(Severity severity, String reason) {}

    private final @Nullable Element parent;
    private final List<String> paths = new ArrayList<>();
    private final String help;
    private Element settingsOwner = this;
    private boolean holdsText;
    private @Nullable Unsupported unsupported;

    Element(@Nullable Element parent, String path, String help) {
        this.parent = parent;
        this.paths.add(path);
        this.help = help;
    }

    Element formerly(String path) {
        paths.add(path);
        return this;
    }

    Element withSettingsOf(Element other) {
        settingsOwner = other;
        return this;
    }

    Element holdingText() {
        holdsText = true;
        return this;
    }

    /** Running without it would let in what the file keeps out, so it stops the start. */
    Element refused(String reason) {
        unsupported = new Unsupported(Severity.ERROR, reason);
        return this;
    }

    Element ignored(String reason) {
        unsupported = new Unsupported(Severity.WARNING, reason);
        return this;
    }

    /** The tags that lead here from the parent, such as {@code users/user}; {@code *} is any tag. */
    public String path() {
        return paths.get(0);
    }

    /** Today's path, then the older ones. */
    public List<String> paths() {
        return List.copyOf(paths);
    }

    /** The element's own tag. */
    public String name() {
        return path().substring(path().lastIndexOf('/') + 1);
    }

    public String help() {
        return help;
    }

    /** Whether the text between its tags is its value. */
    public boolean holdsText() {
        return holdsText;
    }

    public Optional<Unsupported> unsupported() {
        return Optional.ofNullable(unsupported);
    }

    public List<Element> children() {
        return Elements.all().stream().filter(kind -> equals(kind.parent)).toList();
    }

    /** Its own settings, and those that it may set on behalf of its children. */
    public List<Setting<?>> settings() {
        return AllSettings.takenBy(this);
    }

    /** The setting whose value is this element's name, if it has one. */
    public Optional<Setting<?>> namedBy() {
        return settings().stream().filter(Setting::isNaming).findFirst();
    }

    /** The setting that an attribute name stands for, in today's or an older spelling. */
    public Optional<Setting<?>> setting(String attribute) {
        return settings().stream().filter(each -> each.isSpelled(attribute)).findFirst();
    }

    boolean takes(Setting<?> setting) {
        return setting.element().equals(settingsOwner) || (setting.isInherited() && equals(setting.element().parent));
    }

    @Override
    public String toString() {
        return path();
    }
}
