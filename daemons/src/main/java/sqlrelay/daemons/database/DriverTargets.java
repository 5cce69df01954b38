package sqlrelay.daemons.database;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import sqlrelay.config.ConnectKey;
import sqlrelay.config.ConnectString;
import sqlrelay.config.Dbase;
import sqlrelay.config.SettingType;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Turns the keys of a connect string into a driver's URL and properties. */
public final class DriverTargets {
    private static final Pattern SECURITY_KEY =
            Pattern.compile("(?i)(use|require)?(ssl|tls|encrypt|wirecrypt|krb|gss|trust|verify).*");

    private enum Tls {
        UNSTATED,
        DISABLE,
        REQUIRE,
        VERIFY_CA,
        VERIFY_FULL
    }

    private final Database database;
    private final ConnectString keys;
    private final Map<String, String> properties = new HashMap<>();
    private final Set<String> honoured = new HashSet<>();

    private DriverTargets(Database database, ConnectString keys) {
        this.database = database;
        this.keys = keys;
    }

    /** Refuses a connect string that asks for security which the driver would not give. */
    public static DriverTarget of(Database database, Dbase dbase, ConnectString keys) {
        DriverTargets builder = new DriverTargets(database, keys);
        builder.putDefaults();
        String url = dbase == Dbase.JDBC ? builder.givenUrl() : builder.builtUrl();
        builder.refuseUnhonouredSecurity();
        return new DriverTarget(keys.get("driver").orElse(builder.driverClass()), url, Map.copyOf(builder.properties));
    }

    private String driverClass() {
        return switch (database) {
            case MYSQL -> "org.mariadb.jdbc.Driver";
            case SQLITE -> "org.sqlite.JDBC";
            case FIREBIRD -> "org.firebirdsql.jdbc.FBDriver";
            case H2 -> "org.h2.Driver";
            case ORACLE -> "oracle.jdbc.OracleDriver";
            case SQL_SERVER -> "com.microsoft.sqlserver.jdbc.SQLServerDriver";
            case SYBASE -> "net.sourceforge.jtds.jdbc.Driver";
            case DB2 -> "com.ibm.db2.jcc.DB2Driver";
            case INFORMIX -> "com.informix.jdbc.IfxDriver";
            case POSTGRESQL, OTHER -> "";
        };
    }

    private void putDefaults() {
        properties.putAll(
                switch (database) {
                    case MYSQL ->
                        Map.of(
                                // A client's LOAD DATA LOCAL would read the relay's files.
                                "allowLocalInfile",
                                "false",
                                "useServerPrepStmts",
                                "true",
                                "cachePrepStmts",
                                "false",
                                "useAffectedRows",
                                Boolean.toString(!isOn(keys, "foundrows")),
                                "jdbcCompliantTruncation",
                                "false",
                                "connectTimeout",
                                Long.toString(connectTimeout(keys).toMillis()),
                                "tinyInt1isBit",
                                "false");
                    case SQLITE ->
                        Map.of(
                                "busy_timeout",
                                keys.get("busytimeoutms").orElse("5000"),
                                "jdbc.get_generated_keys",
                                "false");
                    case FIREBIRD ->
                        Map.of(
                                "encoding",
                                keys.get("charset").orElse("UTF8"),
                                "allowTxStmts",
                                "true",
                                "connectTimeout",
                                Long.toString(connectTimeout(keys).toSeconds()));
                    case DB2 -> Map.of("retrieveMessagesFromServerOnGetMessage", "true");
                    case INFORMIX -> Map.of("DELIMIDENT", "y");
                    case POSTGRESQL, H2, ORACLE, SQL_SERVER, SYBASE, OTHER -> Map.of();
                });
    }

    public static Duration connectTimeout(ConnectString keys) {
        Duration stated = duration(keys, "connecttimeout");
        return stated.isZero() ? Duration.ofSeconds(30) : stated;
    }

    /** A key in seconds; zero if it is absent. */
    public static Duration duration(ConnectString keys, String key) {
        return keys.get(key).map(SettingType.SECONDS::parse).orElse(Duration.ZERO);
    }

    public static boolean isOn(ConnectString keys, String key) {
        return keys.get(key).map(SettingType.FLAG::parse).orElse(false);
    }

    /** Every key that is not the relay's own goes to the driver. */
    private String givenUrl() {
        keys.asMap().forEach((key, value) -> {
            if (ConnectKey.find(Dbase.JDBC, key).isEmpty()) {
                properties.put(key, value);
            }
        });
        String url = require("url");
        if (Databases.ofUrl(url) != database) {
            throw refusal("the URLs of one instance name different kinds of database", "Give each its own instance.");
        }
        return url;
    }

    private String builtUrl() {
        return switch (database) {
            case SQLITE -> "jdbc:sqlite:" + require("db");
            case FIREBIRD -> firebirdUrl();
            case H2 -> "jdbc:h2:" + h2Location(require("db"));
            case ORACLE -> oracleUrl();
            case SQL_SERVER -> sqlServerUrl();
            case SYBASE -> sybaseUrl();
            case DB2 -> db2Url();
            case INFORMIX -> informixUrl();
            case POSTGRESQL, MYSQL, OTHER -> throw new IllegalArgumentException(database + " has no URL of its own");
        };
    }

    private String firebirdUrl() {
        copy("dialect", "sqlDialect");
        Tls tls = tls(Tls.DISABLE, Tls.REQUIRE);
        if (tls != Tls.UNSTATED) {
            properties.put("wireCrypt", tls == Tls.REQUIRE ? "required" : "disabled");
        }
        // The driver also reads Firebird's own form, host/port:path.
        boolean addressed = keys.get("host").isPresent() || keys.get("port").isPresent();
        return "jdbc:firebird:" + (addressed ? "//" + address(3050) + "/" : "") + require("db");
    }

    /** H2 refuses a bare relative path. */
    private static String h2Location(String db) {
        return db.contains(":") || db.startsWith("~")
                ? db
                : Path.of(db).toAbsolutePath().toString();
    }

    private String oracleUrl() {
        copy("tns_admin", "oracle.net.tns_admin");
        keys.get("oracle_home")
                .ifPresent(home -> properties.putIfAbsent("oracle.net.tns_admin", home + "/network/admin"));
        String sid = require("oracle_sid");
        return "jdbc:oracle:thin:@" + (keys.get("host").isPresent() ? address(1521) + ":" : "") + sid;
    }

    private String sqlServerUrl() {
        TdsServer server = TdsServer.find(keys, 1433);
        Tls tls = tdsTls(server);
        properties.put("encrypt", Boolean.toString(tls != Tls.DISABLE));
        properties.put("trustServerCertificate", Boolean.toString(tls != Tls.VERIFY_FULL));
        copy("db", "databaseName");
        return "jdbc:sqlserver://" + server.host() + ":" + server.port();
    }

    private String sybaseUrl() {
        TdsServer server = TdsServer.find(keys, 5000);
        Tls tls = tdsTls(server);
        if (tls == Tls.VERIFY_FULL) {
            throw refusal("the Sybase driver cannot check a server's name", "Use sslmode=require.");
        }
        properties.put("ssl", tls == Tls.REQUIRE ? "require" : "off");
        copy("db", "databaseName");
        return "jdbc:jtds:sybase://" + server.host() + ":" + server.port();
    }

    private Tls tdsTls(TdsServer server) {
        Tls stated = tls(Tls.DISABLE, Tls.REQUIRE, Tls.VERIFY_FULL);
        if (stated != Tls.UNSTATED) {
            return stated;
        }
        return server.verified() ? Tls.VERIFY_FULL : server.encrypted() ? Tls.REQUIRE : Tls.UNSTATED;
    }

    private String db2Url() {
        if (tls(Tls.DISABLE, Tls.VERIFY_CA) == Tls.VERIFY_CA) {
            properties.put("sslConnection", "true");
        }
        return "jdbc:db2://" + address(50_000) + "/" + require("db");
    }

    private String informixUrl() {
        String server = require("db") + ":INFORMIXSERVER=" + require("servername");
        Optional<String> home = keys.get("informixdir");
        if (keys.get("host").isEmpty() && home.isPresent()) {
            properties.put("SQLH_TYPE", "FILE");
            properties.put("SQLH_FILE", home.get() + "/etc/sqlhosts");
            return "jdbc:informix-sqli:/" + server;
        }
        return "jdbc:informix-sqli://" + address(9088) + "/" + server;
    }

    private Tls tls(Tls... supported) {
        Optional<String> mode = keys.get("sslmode");
        if (mode.isEmpty()) {
            return Tls.UNSTATED;
        }
        Tls asked =
                switch (mode.get().toLowerCase(Locale.ROOT).replace('_', '-')) {
                    case "disable", "disabled" -> Tls.DISABLE;
                    case "require", "required" -> Tls.REQUIRE;
                    case "verify-ca" -> Tls.VERIFY_CA;
                    case "verify-full", "verify-identity" -> Tls.VERIFY_FULL;
                    default -> Tls.UNSTATED;
                };
        if (!Set.of(supported).contains(asked)) {
            String choices = Arrays.toString(supported).toLowerCase(Locale.ROOT).replace('_', '-');
            throw refusal(
                    "sslmode=" + mode.get() + " cannot be honoured for " + database.identify(),
                    "Use one of " + choices + ".");
        }
        honoured.add("sslmode");
        return asked;
    }

    private void refuseUnhonouredSecurity() {
        for (String key : keys.asMap().keySet()) {
            if (SECURITY_KEY.matcher(key).matches() && keys.get(key).isPresent() && !honoured.contains(key)) {
                throw refusal(
                        "the connect string's " + key + " cannot be honoured for " + database.identify(),
                        "Use dbase=\"jdbc\", and put the driver's own security options in the URL.");
            }
        }
    }

    private String address(int defaultPort) {
        String host = keys.get("host").orElse("localhost");
        return (host.contains(":") ? "[" + host + "]" : host) + ":"
                + keys.get("port").orElse("" + defaultPort);
    }

    private void copy(String key, String property) {
        honoured.add(key);
        keys.get(key).ifPresent(value -> properties.put(property, value));
    }

    private String require(String key) {
        return keys.get(key)
                .orElseThrow(() -> refusal("a connect string for " + database.identify() + " needs " + key + "=", ""));
    }

    static RelayError refusal(String message, String hint) {
        return new RelayError(ErrorKind.CONFIGURATION, message, "", hint);
    }
}
