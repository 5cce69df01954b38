package sqlrelay.relayctl.init;

import static sqlrelay.relayctl.init.ForeignFile.unquote;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.config.ConnectString;
import sqlrelay.config.Dbase;
import sqlrelay.config.Elements;
import sqlrelay.config.Settings;
import sqlrelay.config.StoredPassword;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.relayctl.init.ForeignFile.Line;

/** Converts a pgbouncer.ini: each of its databases becomes an instance. */
final class FromPgBouncer {
    private static final int DEFAULT_PORT = 6432;
    private static final int DEFAULT_POOL_SIZE = 20;
    private static final Pattern SECTION = Pattern.compile("\\[\\s*(\\w+)\\s*]\\s*(?:[;#].*)?");
    private static final Pattern SETTING = Pattern.compile("(\"(?:[^\"]|\"\")++\"|[^\\s=\"]++)\\s*+=\\s*+(.*)");
    private static final Pattern PAIR = Pattern.compile("\\G(\\w++)\\s*+=\\s*+('(?:[^']|'')*+'|[^\\s']*+)\\s*+");
    private static final Pattern LOGIN = Pattern.compile("(\"(?:[^\"]|\"\")++\")\\s++(\"(?:[^\"]|\"\")*+\").*");

    private final ForeignSettings global = new ForeignSettings();
    private final Map<String, ForeignSettings> databases = new LinkedHashMap<>();
    private final Map<String, String> passwords = new LinkedHashMap<>();
    private final Set<String> differences = new LinkedHashSet<>();
    private final List<String> dropped = new ArrayList<>();

    FromPgBouncer(List<Line> lines) {
        String section = "";
        for (Line line : lines) {
            Matcher header = SECTION.matcher(line.text());
            Matcher setting = SETTING.matcher(line.text());
            if (header.matches()) {
                section = header.group(1).toLowerCase(Locale.ROOT);
            } else if (!setting.matches() || section.isEmpty()) {
                throw line.fault("a [section], or name = value inside one");
            } else if (section.equals("pgbouncer")) {
                global.put(setting.group(1), setting.group(2), line);
            } else if (section.equals("databases")) {
                databases.put(unquote(setting.group(1), '"'), pairs(setting.group(2), line));
            } else {
                dropped.add(line.place() + ": " + setting.group(1) + " in [" + section + "]");
            }
        }
    }

    Conversion convert(Path file, String anyDatabase) {
        if (databases.isEmpty()) {
            throw new RelayError(ErrorKind.CONFIGURATION, file + " has no entry in [databases]; add one first");
        }
        global.path("auth_file").ifPresent(this::readLogins);
        if (Set.of("md5", "scram-sha-256", "plain").contains(authType())) {
            global.text("auth_type");
        } else {
            differences.add("auth_type = " + authType() + " has no equivalent: every client needs a password");
        }
        Draft root = Draft.root();
        int firstPort = global.number("listen_port").orElse(DEFAULT_PORT);
        int port = firstPort;
        for (Map.Entry<String, ForeignSettings> entry : databases.entrySet()) {
            String id = entry.getKey().equals("*") ? anyDatabase : entry.getKey();
            if (entry.getKey().equals("*") && databases.containsKey(id)) {
                dropped.add(file + ": the fallback database *");
                continue;
            } else if (entry.getKey().equals("*")) {
                differences.add("the fallback database * became the one database \"" + id + "\"; see --database");
            }
            if (port != firstPort) {
                differences.add("a port serves one database, so \"" + id + "\" is on port " + port);
            }
            convert(root.add(Elements.INSTANCE).set(Settings.ID, id), id, entry.getValue(), port++);
            entry.getValue().leftOver().forEach(key -> dropped.add(key + " of database " + entry.getKey()));
        }
        dropped.addAll(global.leftOver());
        return new Conversion(root, List.copyOf(differences), dropped);
    }

    private String authType() {
        return global.peek("auth_type").orElse("md5").toLowerCase(Locale.ROOT);
    }

    private void convert(Draft instance, String id, ForeignSettings database, int port) {
        instance.set(Settings.DBASE, Dbase.POSTGRESQL);
        boolean sharedLogin = database.text("user").isPresent();
        addPool(instance, database, sharedLogin);
        addTls(Conversion.listener(instance, global.list("listen_addr"), port, global.list("unix_socket_dir")));
        addUsers(instance, sharedLogin);
        List<String> hosts = database.list("host");
        for (String host :
                hosts.isEmpty() ? List.of(global.peek("unix_socket_dir").orElse("/tmp")) : hosts) {
            instance.add(Elements.CONNECTION)
                    .set(Settings.STRING, connectString(database, host, id).render());
        }
    }

    private void addPool(Draft instance, ForeignSettings database, boolean sharedLogin) {
        String mode = poolMode(database).orElse(poolMode(global).orElse("session"));
        instance.set(Settings.POOLING, mode.equals("session") ? "session" : "auto");
        if (mode.equals("statement")) {
            differences.add("pool_mode = statement became pooling=\"auto\", which allows transactions");
        }
        int size = inherited(database, "pool_size", "default_pool_size").orElse(DEFAULT_POOL_SIZE)
                + inherited(database, "reserve_pool", "reserve_pool_size").orElse(0);
        int cap =
                inherited(database, "max_db_connections", "max_db_connections").orElse(0);
        int most = cap > 0 ? Math.min(cap, size) : size;
        int least = inherited(database, "min_pool_size", "min_pool_size").orElse(0);
        instance.set(Settings.CONNECTIONS, sharedLogin ? Math.min(least, most) : 0)
                .set(Settings.MAX_CONNECTIONS, most);
        if (!sharedLogin) {
            differences.add("maxconnections caps all users' connections together, not each user's");
        }
        // There 0 means never, and here at once.
        global.seconds("server_idle_timeout")
                .ifPresent(seconds -> instance.set(Settings.TTL, seconds == 0 ? 86_400 : seconds));
        global.seconds("server_lifetime").ifPresent(seconds -> instance.set(Settings.SOFT_TTL, seconds));
        global.seconds("query_wait_timeout").ifPresent(seconds -> instance.set(Settings.LISTENER_TIMEOUT, seconds));
        global.seconds("client_idle_timeout").ifPresent(seconds -> instance.set(Settings.IDLE_CLIENT_TIMEOUT, seconds));
    }

    private static Optional<String> poolMode(ForeignSettings settings) {
        return settings.choice("pool_mode", "session", "transaction", "statement");
    }

    private Optional<Integer> inherited(ForeignSettings database, String key, String globalKey) {
        Optional<Integer> fallback = global.number(globalKey);
        return database.number(key).or(() -> fallback);
    }

    private void addTls(Draft listener) {
        String mode = global.choice(
                        "client_tls_sslmode", "disable", "allow", "prefer", "require", "verify-ca", "verify-full")
                .orElse("disable");
        if (mode.equals("disable")) {
            return;
        }
        if (mode.equals("allow") || mode.equals("prefer")) {
            differences.add("client_tls_sslmode = " + mode + " became tls=\"yes\", which requires TLS");
        }
        listener.set(Settings.TLS, "yes");
        global.path("client_tls_cert_file").ifPresent(path -> listener.set(Settings.TLS_CERT, path));
        global.path("client_tls_key_file").ifPresent(path -> listener.set(Settings.TLS_KEY, path));
        if (mode.startsWith("verify")) {
            listener.set(Settings.TLS_VALIDATE, "yes");
            global.path("client_tls_ca_file").ifPresent(path -> listener.set(Settings.TLS_CA, path));
        }
    }

    /** Without {@code user=}, PgBouncer runs each client as itself, and so must we, or all would share one's rights. */
    private void addUsers(Draft instance, boolean sharedLogin) {
        List<String> admins = global.list("admin_users");
        if (!sharedLogin) {
            instance.set(Settings.AUTH_TIER, "database");
            differences.add("where a database has no user=, the database checks each login, and not auth_file");
        } else if (passwords.isEmpty()) {
            differences.add("no login was read from auth_file: clients use the database's, until relayctl passwd USER");
        }
        passwords.forEach((name, password) -> {
            if (password.isEmpty()) {
                differences.add("user \"" + name + "\" has no password, and was left out");
            } else if (sharedLogin || admins.contains(name)) {
                boolean isClear = StoredPassword.parse(password).clear().isPresent();
                Draft user = instance.add(Elements.USER)
                        .set(Settings.USER, name)
                        .set(Settings.PASSWORD, isClear ? StoredPassword.hash(password) : password);
                if (admins.contains(name)) {
                    user.set(Settings.ADMIN, "yes");
                }
            }
        });
        admins.stream()
                .filter(name -> !passwords.containsKey(name))
                .forEach(name -> differences.add("admin \"" + name + "\" is not in auth_file, and was left out"));
    }

    private ConnectString connectString(ForeignSettings database, String host, String id) {
        Map<String, Optional<?>> keys = new LinkedHashMap<>();
        keys.put("host", Optional.of(host));
        keys.put("port", database.number("port"));
        keys.put("db", database.text("dbname").or(() -> Optional.of(id)));
        // Where clients run as themselves, the string's login serves only the relay's own look at the catalog.
        Optional<String> user =
                database.text("user").or(() -> database.text("auth_user")).or(() -> global.text("auth_user"));
        if (user.isEmpty()) {
            differences.add(Conversion.needsLogin(id));
        }
        keys.put("user", user);
        keys.put(
                "password",
                database.text("password")
                        .or(() -> user.map(passwords::get)
                                .flatMap(stored -> StoredPassword.parse(stored).clear())));
        keys.put("sslmode", global.word("server_tls_sslmode"));
        keys.put("sslrootcert", global.path("server_tls_ca_file"));
        keys.put("sslcert", global.path("server_tls_cert_file"));
        keys.put("sslkey", global.path("server_tls_key_file"));
        keys.put("connecttimeout", global.seconds("server_connect_timeout"));
        keys.put("querytimeout", global.seconds("query_timeout"));
        return Conversion.connectString(keys);
    }

    private void readLogins(String file) {
        List<Line> lines;
        try {
            lines = ForeignFile.read(Path.of(file));
        } catch (RelayError unreadable) {
            dropped.add(global.line("auth_file").place() + ": auth_file (" + unreadable.getMessage() + ")");
            return;
        }
        for (Line line : lines) {
            Matcher login = LOGIN.matcher(line.text());
            if (!login.matches()) {
                throw line.fault("\"user\" \"password\"");
            }
            passwords.put(unquote(login.group(1), '"'), unquote(login.group(2), '"'));
        }
    }

    private static ForeignSettings pairs(String text, Line line) {
        ForeignSettings settings = new ForeignSettings();
        Matcher pair = PAIR.matcher(text);
        int end = 0;
        for (; pair.find(); end = pair.end()) {
            settings.put(pair.group(1), unquote(pair.group(2), '\''), line);
        }
        if (end != text.length()) {
            throw line.fault("key=value pairs after the database's name, with quotes around a value that has spaces");
        }
        return settings;
    }
}
