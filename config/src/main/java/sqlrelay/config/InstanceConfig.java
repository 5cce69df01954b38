package sqlrelay.config;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One instance.
 *
 * @param users every login, those implied by the connect strings included
 * @param databaseLogins the protocols whose logins, unless they match a user, are checked by the database
 * @param servers none for a router
 * @param members a router's, in the order of the file
 */
public record InstanceConfig(
        Section section,
        List<ListenerConfig> listeners,
        List<UserConfig> users,
        Set<Protocol> databaseLogins,
        List<ServerConfig> servers,
        PoolConfig pool,
        List<MemberConfig> members) {
    public InstanceConfig {
        listeners = List.copyOf(listeners);
        users = List.copyOf(users);
        databaseLogins = Set.copyOf(databaseLogins);
        servers = List.copyOf(servers);
        members = List.copyOf(members);
    }

    public InstanceConfig(
            Section section,
            List<ListenerConfig> listeners,
            List<UserConfig> users,
            Set<Protocol> databaseLogins,
            List<ServerConfig> servers,
            PoolConfig pool) {
        this(section, listeners, users, databaseLogins, servers, pool, List.of());
    }

    /**
     * The kind of database that clients take it for. A router's is that of its members, if they agree and are no
     * {@code <sources>}; otherwise it is PostgreSQL.
     */
    public Dbase dialect() {
        if (dbase() != Dbase.ROUTER) {
            return dbase();
        }
        List<Dbase> kinds = members.stream()
                .map(member -> member.instance().dialect())
                .distinct()
                .toList();
        return kinds.size() == 1 && !hasSources() ? kinds.get(0) : Dbase.POSTGRESQL;
    }

    /** Whether every server behind it speaks the protocol of its {@link #dialect}, so that bytes can pass through. */
    public boolean isNative() {
        Dbase dialect = dialect();
        return (dialect == Dbase.POSTGRESQL || dialect == Dbase.MYSQL)
                && !hasSources()
                && members.stream()
                        .map(MemberConfig::instance)
                        .allMatch(member -> member.dialect() == dialect && member.isNative());
    }

    /** The connect string that speaks for the whole instance: its first server's, or its first member's. */
    public ConnectString keys() {
        return members.isEmpty()
                ? servers.get(0).connectString()
                : members.get(0).instance().keys();
    }

    /** How many routers deep it is: 0 for an instance with servers. Members start first and stop last. */
    public int depth() {
        return members.stream()
                .mapToInt(member -> member.instance().depth() + 1)
                .max()
                .orElse(0);
    }

    /** Itself, its members, and theirs. */
    public Stream<InstanceConfig> withMembers() {
        return Stream.concat(
                Stream.of(this),
                members.stream().flatMap(member -> member.instance().withMembers()));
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

    private boolean hasSources() {
        return !section.children(Elements.SOURCE).isEmpty();
    }

    private List<String> queries(Element kind) {
        return section.children(kind).stream()
                .map(Section::text)
                .filter(sql -> !sql.isEmpty())
                .toList();
    }
}
