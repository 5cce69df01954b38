package sqlrelay.relayctl.init;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.config.Dbase;
import sqlrelay.config.Elements;
import sqlrelay.config.ReplicaSettings;
import sqlrelay.config.Settings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.relayctl.init.ForeignFile.Line;

/** Converts a pgpool.conf to one instance. */
final class FromPgpool {
    private static final int DEFAULT_PORT = 9999;
    private static final int DEFAULT_CHILDREN = 32;
    private static final String MODE = "backend_clustering_mode";
    private static final String OLD_MODE = "master_slave_mode";
    private static final String OLD_SUB_MODE = "master_slave_sub_mode";
    private static final Set<String> OFF = Set.of("off", "false", "no", "0");
    private static final String HOST = "backend_hostname";
    private static final Pattern SETTING =
            Pattern.compile("(\\w++)\\s*+=?\\s*+('(?:[^'\\\\]|''|\\\\.)*+'|[^\\s#']*+)\\s*+(?:#.*)?");

    private final ForeignSettings settings = new ForeignSettings();
    private final List<String> differences = new ArrayList<>();

    FromPgpool(List<Line> lines) {
        for (Line line : lines) {
            Matcher setting = SETTING.matcher(line.text());
            if (!setting.matches()) {
                throw line.fault("name = value, as in a pgpool.conf, or a pgbouncer.ini's [section]");
            }
            String value = ForeignFile.unquote(setting.group(2), '\'').replaceAll("\\\\(.)", "$1");
            settings.put(setting.group(1), value, line);
        }
    }

    Conversion convert(Path file, String database) {
        Draft root = Draft.root();
        Draft instance = root.add(Elements.INSTANCE)
                .set(Settings.ID, database)
                .set(Settings.DBASE, Dbase.POSTGRESQL)
                .set(Settings.AUTH_TIER, "database")
                .set(Settings.CONNECTIONS, 0)
                .set(
                        Settings.MAX_CONNECTIONS,
                        settings.number("num_init_children").orElse(DEFAULT_CHILDREN));
        differences.add("an instance serves one database, here \"" + database + "\"; see --database");
        differences.add("the database checks each login, and not pool_hba.conf or pool_passwd");
        settings.seconds("connection_life_time")
                .filter(seconds -> seconds > 0)
                .ifPresent(seconds -> instance.set(Settings.TTL, seconds));
        settings.seconds("client_idle_limit").ifPresent(seconds -> instance.set(Settings.IDLE_CLIENT_TIMEOUT, seconds));
        addListener(instance);
        servers(file).forEach(number -> addServer(instance, number, database));
        if (isStreaming()
                && settings.word("load_balance_mode").filter(OFF::contains).isPresent()) {
            instance.set(ReplicaSettings.READ_FROM_REPLICAS, "no");
        }
        return new Conversion(root, differences, settings.leftOver());
    }

    private void addListener(Draft instance) {
        List<String> folders = new ArrayList<>(settings.list("unix_socket_directories"));
        folders.addAll(settings.list("socket_dir"));
        Draft listener = Conversion.listener(
                instance,
                settings.list("listen_addresses"),
                settings.number("port").orElse(DEFAULT_PORT),
                folders);
        if (Set.of("on", "true", "yes", "1")
                .contains(settings.choice("ssl", "on", "off", "true", "false", "yes", "no", "1", "0")
                        .orElse("off"))) {
            differences.add("ssl = on became tls=\"yes\", which requires TLS");
            listener.set(Settings.TLS, "yes");
            settings.path("ssl_cert").ifPresent(path -> listener.set(Settings.TLS_CERT, path));
            settings.path("ssl_key").ifPresent(path -> listener.set(Settings.TLS_KEY, path));
        }
    }

    /** Before 4.2, two other settings chose the mode. Since then, streaming is the default. */
    private boolean isStreaming() {
        if (!peek(MODE).isEmpty()) {
            return peek(MODE).equals("streaming_replication");
        }
        if (!peek(OLD_MODE).isEmpty()) {
            return !OFF.contains(peek(OLD_MODE)) && peek(OLD_SUB_MODE).equals("stream");
        }
        return !peek("sr_check_user").isEmpty() && peek("replication_mode").isEmpty();
    }

    private String peek(String key) {
        return settings.peek(key).orElse("").toLowerCase(Locale.ROOT);
    }

    /** In any other mode the servers may all be writable, and as connections they would each get some of the writes. */
    private List<String> servers(Path file) {
        List<String> numbers = settings.keys().stream()
                .filter(key -> key.matches(HOST + "\\d+") && settings.peek(key).isPresent())
                .map(key -> key.substring(HOST.length()))
                .sorted()
                .toList();
        if (numbers.isEmpty()) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    file + " names no server",
                    "expected a pgpool.conf with backend_hostname0, or a pgbouncer.ini with [databases]",
                    "");
        }
        if (isStreaming()) {
            List.of(MODE, OLD_MODE, OLD_SUB_MODE).forEach(settings::word);
            differences.add("the relay finds the primary itself, and sends standbys only reads outside transactions");
            return numbers;
        }
        String primary = numbers.stream()
                .filter(number ->
                        settings.peek("backend_flag" + number).orElse("").matches("(?i).*ALWAYS_(PRIMARY|MASTER).*"))
                .findFirst()
                .orElse(numbers.get(0));
        if (numbers.size() > 1) {
            differences.add("only backend " + primary + " is used, for reads and writes; check that it is the primary");
        }
        return List.of(primary);
    }

    private void addServer(Draft instance, String number, String database) {
        Map<String, Optional<?>> keys = new LinkedHashMap<>();
        keys.put("host", settings.text(HOST + number));
        keys.put("port", settings.number("backend_port" + number));
        keys.put("db", Optional.of(database));
        // The relay's own connection, for health and the catalog, needs a login too.
        String check = settings.peek("health_check_user").isPresent() ? "health_check_" : "sr_check_";
        keys.put("user", settings.text(check + "user"));
        if (settings.peek(check + "user").isEmpty() && !differences.contains(Conversion.needsLogin(database))) {
            differences.add(Conversion.needsLogin(database));
        }
        keys.put(
                "password",
                settings.peek(check + "password")
                        .filter(password -> !password.matches("AES.*|md5\\p{XDigit}{32}"))
                        .flatMap(usable -> settings.text(check + "password"))
                        .map(password -> password.replaceFirst("^TEXT", "")));
        instance.add(Elements.CONNECTION)
                .set(Settings.STRING, Conversion.connectString(keys).render());
    }
}
