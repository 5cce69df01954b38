package sqlrelay.config;

import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Works out who may log in to an instance, from its {@code <users>}, {@code <auths>} and connect strings. */
final class LoginReader {
    private static final Pattern MODULE =
            Pattern.compile("(?:(sqlrclient|postgresql|mysql|krb|tls)_)?(userlist|database|connectstrings)");

    private final List<UserConfig> users = new ArrayList<>();
    private final Set<Protocol> databaseLogins = EnumSet.noneOf(Protocol.class);
    private final List<ServerConfig> servers;
    private final Secrets secrets;
    private final Problems problems;
    private boolean faulty;

    LoginReader(Section instance, List<ServerConfig> servers, Secrets secrets, Problems problems) {
        this.servers = servers;
        this.secrets = secrets;
        this.problems = problems;
        Set<Protocol> all = EnumSet.allOf(Protocol.class);
        List<Section> listed = instance.children(Elements.USER);
        List<Section> modules = instance.children(Elements.AUTH);
        listed.forEach(user -> addUser(user, all));
        modules.stream().filter(auth -> auth.get(Settings.AUTH_ENABLED)).forEach(this::addModule);
        if (instance.get(Settings.AUTH_TIER).equals("database")) {
            databaseLogins.addAll(all);
        } else if (listed.isEmpty() && modules.isEmpty()) {
            addConnectStringLogins(all);
        }
    }

    List<UserConfig> users() {
        return users;
    }

    Set<Protocol> databaseLogins() {
        return databaseLogins;
    }

    /** Whether no one can log in by this protocol, for a reason not yet reported. */
    boolean shutsOut(Protocol protocol) {
        return !faulty
                && !databaseLogins.contains(protocol)
                && users.stream().noneMatch(user -> user.protocols().contains(protocol));
    }

    private void addModule(Section auth) {
        String name = auth.get(Settings.AUTH_MODULE).strip().toLowerCase(Locale.ROOT);
        Matcher module = MODULE.matcher(name);
        if (!module.matches()) {
            fail(
                    auth.place(Settings.AUTH_MODULE),
                    "the auth module " + Names.quoted(name)
                            + " is not implemented; use userlist, database or connectstrings");
            return;
        }
        Set<Protocol> protocols = module.group(1) == null
                ? EnumSet.allOf(Protocol.class)
                : EnumSet.of(
                        switch (module.group(1)) {
                            case "postgresql" -> Protocol.POSTGRESQL;
                            case "mysql" -> Protocol.MYSQL;
                            default -> Protocol.SQLRCLIENT;
                        });
        switch (module.group(2)) {
            case "userlist" -> auth.children(Elements.AUTH_USER).forEach(user -> addUser(user, protocols));
            case "database" -> databaseLogins.addAll(protocols);
            default -> addConnectStringLogins(protocols);
        }
    }

    private void addUser(Section user, Set<Protocol> protocols) {
        String name = user.get(Settings.USER);
        Place place = user.place(Settings.PASSWORD);
        try {
            String stored = secrets.fetch(user.find(Settings.PASSWORD), user.find(Settings.PASSWORD_ENV))
                    .orElseThrow(() -> new IllegalArgumentException(
                            "user " + Names.quoted(name) + " has no password; set one with relayctl passwd"));
            if (stored.isEmpty()) {
                problems.warning(place, "user " + Names.quoted(name) + " has an empty password");
            }
            StoredPassword password = secrets.login(stored, user.find(Settings.USER_ENCRYPTION));
            if (!add(new UserConfig(
                    name, password, user.get(Settings.ADMIN), user.get(Settings.VALID_UNTIL), protocols))) {
                problems.warning(user.place(), "user " + Names.quoted(name) + " is listed twice; the first counts");
            }
        } catch (IllegalArgumentException e) {
            fail(place, String.valueOf(e.getMessage()));
        }
    }

    /** A string with no password gives no login: the database trusts the relay, which is no reason to trust anyone. */
    private void addConnectStringLogins(Set<Protocol> protocols) {
        for (ServerConfig server : servers) {
            Optional<String> name = server.connectString().get("user");
            Optional<String> password = server.connectString().get("password");
            if (name.isPresent() && password.isPresent()) {
                add(new UserConfig(name.get(), StoredPassword.ofClear(password.get()), false, Instant.MAX, protocols));
            }
        }
    }

    private boolean add(UserConfig user) {
        return users.stream()
                        .noneMatch(other -> other.name().equals(user.name())
                                && other.protocols().containsAll(user.protocols()))
                && users.add(user);
    }

    private void fail(Place place, String message) {
        faulty = true;
        problems.error(place, message);
    }
}
