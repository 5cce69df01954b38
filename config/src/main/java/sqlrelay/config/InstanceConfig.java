package sqlrelay.config;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One instance.
 *
 * @param users every login, those implied by the connect strings included
 * @param databaseLogins the protocols whose logins, unless they match a user, are checked by the database
 */
public record InstanceConfig(
        Section section,
        List<ListenerConfig> listeners,
        List<UserConfig> users,
        Set<Protocol> databaseLogins,
        List<ServerConfig> servers,
        PoolConfig pool) {
    public InstanceConfig {
        listeners = List.copyOf(listeners);
        users = List.copyOf(users);
        databaseLogins = Set.copyOf(databaseLogins);
        servers = List.copyOf(servers);
    }

    public String id() {
        return get(Settings.ID);
    }

    public Dbase dbase() {
        return get(Settings.DBASE);
    }

    public <T> T get(Setting<T> setting) {
        return section.get(setting);
    }

    public <T> Optional<T> find(Setting<T> setting) {
        return section.find(setting);
    }

    /** The logins that a listener of this protocol accepts. */
    public List<UserConfig> users(Protocol protocol) {
        return users.stream()
                .filter(user -> user.protocols().contains(protocol))
                .toList();
    }

    public List<String> sessionStartQueries() {
        return queries(Elements.SESSION_START);
    }

    public List<String> sessionEndQueries() {
        return queries(Elements.SESSION_END);
    }

    private List<String> queries(Element kind) {
        return section.children(kind).stream()
                .map(Section::text)
                .filter(sql -> !sql.isEmpty())
                .toList();
    }
}
