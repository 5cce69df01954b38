package sqlrelay.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** One listener, with what it inherits from its instance filled in. */
public record ListenerConfig(Section section) {
    /** Any listener setting, such as {@link Settings#TLS_CERT}. Paths are absolute, and empty when unset. */
    public <T> T get(Setting<T> setting) {
        return section.get(setting);
    }

    public Protocol protocol() {
        return get(Settings.PROTOCOL);
    }

    /** The TCP port, where 0 asks for a free one; empty for a listener that has only a socket. */
    public OptionalInt port() {
        boolean socketOnly = socket().isPresent()
                && section.find(Settings.PORT).isEmpty()
                && section.find(Settings.ADDRESSES).isEmpty();
        return socketOnly ? OptionalInt.empty() : OptionalInt.of(get(Settings.PORT));
    }

    public Optional<Path> socket() {
        return section.find(Settings.SOCKET).map(Path::of);
    }

    public List<String> addresses() {
        return get(Settings.ADDRESSES);
    }

    public boolean tls() {
        return get(Settings.TLS);
    }
}
