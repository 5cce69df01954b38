package sqlrelay.sqlrsh.tool;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.Elements;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.ListenerConfig;
import sqlrelay.config.LoadResult;
import sqlrelay.config.Problem;
import sqlrelay.config.Protocol;
import sqlrelay.config.RelayConfig;
import sqlrelay.config.Section;
import sqlrelay.config.Settings;
import sqlrelay.config.UserConfig;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * Where to connect, and as whom. An empty host, socket or user means none.
 *
 * @param password null if it is not known yet
 */
record Target(
        String host,
        int port,
        String socket,
        boolean tls,
        String user,
        @Nullable String password) {

    /** An instance's first sqlrclient listener, and the named login or else the first. */
    static Target fromConfig(Path file, @Nullable String id, @Nullable String user) {
        List<InstanceConfig> instances = load(file, id).instances().stream()
                .filter(instance -> id == null
                        ? !instance.listeners().isEmpty()
                        : instance.id().equals(id))
                .toList();
        if (instances.size() > 1) {
            String ids = instances.stream().map(InstanceConfig::id).collect(Collectors.joining(", "));
            throw new RelayError(ErrorKind.CONFIGURATION, file + " has several instances", ids, "Choose one with -id.");
        }
        InstanceConfig instance = instances.get(0);
        ListenerConfig listener = instance.listeners().stream()
                .filter(candidate -> candidate.protocol() == Protocol.SQLRCLIENT)
                .findFirst()
                .orElseThrow(() -> new RelayError(
                        ErrorKind.CONFIGURATION,
                        "instance \"" + instance.id() + "\" has no sqlrclient listener",
                        "",
                        "Add <listener protocol=\"sqlrclient\" port=\"9000\"/> to its listeners in " + file + "."));
        UserConfig login = instance.users(Protocol.SQLRCLIENT).stream()
                .filter(candidate -> user == null || candidate.name().equals(user))
                .findFirst()
                .orElse(null);
        return new Target(
                listener.port().isPresent() ? reachable(listener.addresses()) : "",
                listener.port().orElse(0),
                listener.socket().map(Path::toString).orElse(""),
                listener.tls() && listener.port().isPresent(),
                login == null ? "" : login.name(),
                login == null ? null : login.password().clear().orElse(null));
    }

    /** A client needs no connect string, and only the relay may be able to read the password in one. */
    private static RelayConfig load(Path file, @Nullable String id) {
        LoadResult loaded = ConfigLoader.load(file).select(id);
        List<Problem> problems = new ArrayList<>(loaded.problems());
        for (InstanceConfig instance : loaded.config().instances()) {
            for (Section connection : instance.section().children(Elements.CONNECTION)) {
                problems.removeIf(problem -> problem.place().equals(connection.place(Settings.STRING)));
            }
        }
        return new LoadResult(loaded.source(), loaded.config(), problems).orThrow();
    }

    private static String reachable(List<String> addresses) {
        boolean any = addresses.isEmpty() || List.of("0.0.0.0", "::", "*").contains(addresses.get(0));
        return any ? "localhost" : addresses.get(0);
    }

    @Override
    public String toString() {
        return host.isEmpty() ? socket : socket.isEmpty() ? host + ":" + port : socket + " or " + host + ":" + port;
    }
}
