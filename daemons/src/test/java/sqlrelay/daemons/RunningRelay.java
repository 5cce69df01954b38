package sqlrelay.daemons;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import sqlrelay.config.ConfigLoader;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.pool.PoolSnapshot;
import sqlrelay.testkit.TestDatabase;

/** A real relay inside the test's JVM, on free loopback ports. */
public final class RunningRelay implements AutoCloseable {
    public static final String ID = "relay";
    public static final String USER = "app";
    public static final String PASSWORD = "app-secret";

    /** Several, as on most machines, so that clients and connections meet across threads. */
    private static final int LOOPS = Integer.getInteger("sqlrelay.loops", 2);

    private final Relay relay;

    private RunningRelay(Relay relay) {
        this.relay = relay;
    }

    public static Builder inFrontOf(TestDatabase database) {
        return new Builder(database.dbase()).server(database.connectString(), 1);
    }

    /** An instance that has no server yet. */
    public static Builder of(String dbase) {
        return new Builder(dbase);
    }

    /** A relay for a whole configuration file's text. */
    public static RunningRelay start(String xml) {
        return start(xml, LOOPS);
    }

    public static RunningRelay start(String xml, int loops) {
        return new RunningRelay(Relay.start(ConfigLoader.parse(xml).orThrow().instances(), loops));
    }

    public Relay relay() {
        return relay;
    }

    public Instance instance() {
        return relay.instances().get(0);
    }

    public PoolSnapshot pool() {
        return instance().backend().pool().snapshot();
    }

    public int port(String protocol) {
        return relay.listeners().stream()
                .filter(listener ->
                        listener.config().protocol().name().equalsIgnoreCase(protocol) && listener.port() > 0)
                .findFirst()
                .orElseThrow()
                .port();
    }

    /** A pgjdbc connection. Each option is {@code name=value}, as in its URL. */
    public Connection connect(String... options) throws SQLException {
        return connectBy("postgresql", options);
    }

    /** A connection by the usual driver of postgresql, mysql or sqlrclient. */
    public Connection connectBy(String protocol, String... options) throws SQLException {
        return DriverManager.getConnection(url(protocol, port(protocol), options), USER, PASSWORD);
    }

    /** That driver's URL for a relay on this port. */
    public static String url(String protocol, int port, String... options) {
        String form =
                switch (protocol) {
                    case "postgresql" -> "jdbc:postgresql://127.0.0.1:%d/" + ID;
                    case "mysql" -> "jdbc:mariadb://127.0.0.1:%d/" + ID;
                    case "sqlrclient" -> "jdbc:sqlrelay://127.0.0.1:%d";
                    default -> throw new IllegalArgumentException("no driver speaks " + protocol);
                };
        return form.formatted(port) + (options.length == 0 ? "" : "?" + String.join("&", options));
    }

    /** Applies a whole configuration file's text. */
    public void reload(String xml) {
        relay.apply(ConfigLoader.parse(xml).orThrow().instances(), List.of());
    }

    /** The variables that point psql and other libpq programs at this relay. */
    public Map<String, String> environment() {
        return Map.of(
                "PGHOST", "127.0.0.1",
                "PGPORT", Integer.toString(port("postgresql")),
                "PGDATABASE", ID,
                "PGUSER", USER,
                "PGPASSWORD", PASSWORD);
    }

    @Override
    public void close() {
        relay.close();
    }

    /** Writes the configuration of one instance. Without a call to {@link #listener}, it speaks PostgreSQL's protocol. */
    public static final class Builder {
        private final Map<String, Object> attributes = new LinkedHashMap<>();
        private final List<String> listeners = new ArrayList<>();
        private final List<String> users = new ArrayList<>();
        private final List<String> servers = new ArrayList<>();
        private final List<String> elements = new ArrayList<>();
        private int loops = LOOPS;

        private Builder(String dbase) {
            set("id", ID).set("dbase", dbase).set("connections", 2).set("maxconnections", 4);
            user(USER, PASSWORD, "");
        }

        /** Sets an attribute of the instance. */
        public Builder set(String attribute, Object value) {
            attributes.put(attribute, value);
            return this;
        }

        public Builder poolSize(int size) {
            return set("connections", size).set("maxconnections", size);
        }

        public Builder loops(int count) {
            loops = count;
            return this;
        }

        public Builder listener(String protocol) {
            return listener(protocol, "");
        }

        /** A listener on a free port, with more attributes as XML. */
        public Builder listener(String protocol, String moreAttributes) {
            listeners.add("<listener protocol='%s' port='0' %s/>".formatted(protocol, moreAttributes));
            return this;
        }

        public Builder user(String name, String password, String moreAttributes) {
            users.add("<user user='%s' password='%s' %s/>".formatted(escape(name), escape(password), moreAttributes));
            return this;
        }

        public Builder server(String connectString, int metric) {
            servers.add("<connection connectionid='db%d' string='%s' metric='%d'/>"
                    .formatted(servers.size(), escape(connectString), metric));
            return this;
        }

        /** Adds XML inside the instance. */
        public Builder element(String xml) {
            elements.add(xml);
            return this;
        }

        public String xml() {
            return """
                    <instances>
                    <instance %s>
                    <listeners>%s</listeners>
                    <users>%s</users>
                    <connections>%s</connections>
                    %s
                    </instance>
                    </instances>
                    """.formatted(
                    attributes.entrySet().stream()
                            .map(entry -> "%s='%s'".formatted(entry.getKey(), escape(entry.getValue())))
                            .collect(Collectors.joining(" ")),
                    listeners.isEmpty() ? "<listener protocol='postgresql' port='0'/>" : String.join("\n", listeners),
                    String.join("\n", users),
                    String.join("\n", servers),
                    String.join("\n", elements));
        }

        public RunningRelay start() {
            return RunningRelay.start(xml(), loops);
        }

        private static String escape(Object text) {
            return text.toString().replace("&", "&amp;").replace("<", "&lt;").replace("'", "&apos;");
        }
    }
}
