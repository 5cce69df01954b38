package sqlrelay.daemons.backend.jdbc;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConnectString;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Settings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.jdbc.engine.Engine;
import sqlrelay.daemons.backend.jdbc.engine.FirebirdReuse;
import sqlrelay.daemons.backend.jdbc.engine.Metadata;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.DriverTarget;
import sqlrelay.daemons.database.DriverTargets;
import sqlrelay.daemons.pool.Connector;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.Server;

/** Opens and prepares the physical connections of one instance. */
final class JdbcConnector implements Connector<JdbcConnection> {
    private static final Pattern LOGIN_IN_URL = Pattern.compile("(?i)[?&;:](user(name)?|password)=|[^:]@");
    /** These differ each time, and the pool logs a failure again whenever its text changes. */
    private static final Pattern ATTEMPT_ID = Pattern.compile("\\((conn|CONNECTION_ID)=[^)]*\\) ?");

    private static final Map<Database, Set<Integer>> LOGIN_ERRORS = Map.of(
            Database.MYSQL, Set.of(1044, 1820, 4151),
            Database.ORACLE, Set.of(1017, 28_000, 28_001),
            Database.SQL_SERVER, Set.of(18_456, 4060),
            Database.INFORMIX, Set.of(-951, -952));

    /** What a login can see of the catalog depends on its rights. */
    private record Viewer(Server server, String user) {}

    private final Supplier<InstanceConfig> config;
    private final Database database;
    private final Executor workers;
    private final FirebirdReuse reuse;
    private final Drivers drivers = Drivers.installed();
    private final MemoryDatabases memory = new MemoryDatabases();
    private final AtomicLong schemaChanges = new AtomicLong();
    private final LoadingCache<Viewer, RiskCache> catalogs =
            Caffeine.newBuilder().weakValues().build(viewer -> new RiskCache(schemaChanges));
    private @Nullable Custody custody;

    JdbcConnector(Supplier<InstanceConfig> config, Database database, Executor workers) {
        this.config = config;
        this.database = database;
        this.workers = workers;
        reuse = new FirebirdReuse(workers);
    }

    void validate(InstanceConfig instance) {
        instance.servers()
                .forEach(server -> drivers.find(DriverTargets.of(database, instance.dbase(), server.connectString())));
        String isolation = instance.get(Settings.ISOLATION_LEVEL);
        if (!isolation.isEmpty()) {
            Metadata.isolationLevel(database, isolation);
        }
    }

    @Override
    public CompletableFuture<JdbcConnection> connect(Server server, @Nullable Credentials login) {
        long seconds =
                DriverTargets.connectTimeout(server.config().connectString()).toSeconds();
        CompletableFuture<JdbcConnection> opened = new CompletableFuture<>();
        workers.execute(() -> {
            try {
                JdbcConnection connection = open(server, login);
                if (!opened.complete(connection)) {
                    connection.close();
                }
            } catch (SQLException | RuntimeException | LinkageError failure) {
                opened.completeExceptionally(explain(failure, server, login));
            }
        });
        return opened.orTimeout(seconds, TimeUnit.SECONDS).exceptionally(failure -> {
            throw failure instanceof TimeoutException
                    ? new RelayError(ErrorKind.DATABASE_DOWN, "the database did not answer within " + seconds + " s")
                    : RelayError.from(failure);
        });
    }

    private JdbcConnection open(Server server, @Nullable Credentials login) throws SQLException {
        InstanceConfig instance = config.get();
        ConnectString keys = server.config().connectString();
        DriverTarget target = DriverTargets.of(database, instance.dbase(), keys);
        Driver driver = drivers.find(target);
        Credentials own = new Credentials(
                keys.get("user").orElse(""), keys.get("password").orElse(""));
        String url = memory.share(target.url(), shared -> dial(driver, shared, target, own));
        Connection physical = login == null ? dial(driver, url, target, own) : dialAs(login, driver, url, target);
        Custody keeper = custody();
        Connection handle = null;
        try {
            handle = keeper.adopt(physical);
            Engine engine = Engine.open(handle, database, keys, reuse);
            String isolation = instance.get(Settings.ISOLATION_LEVEL);
            if (!isolation.isEmpty()) {
                Metadata.setIsolation(engine, isolation);
            }
            RiskCache catalog = catalogs.get(new Viewer(server, login == null ? "" : login.user()));
            return new JdbcConnection(engine, catalog, keeper, handle, workers);
        } catch (SQLException | RuntimeException | LinkageError failure) {
            try (physical) {
                if (handle != null) {
                    keeper.evict(handle);
                }
                throw failure;
            }
        }
    }

    /** Refuses wherever the database would let the client in without checking its password. */
    private Connection dialAs(Credentials login, Driver driver, String url, DriverTarget target) throws SQLException {
        if (database == Database.SQLITE || LOGIN_IN_URL.matcher(url).find()) {
            throw new RelayError(
                    ErrorKind.LOGIN_REFUSED,
                    "this database cannot check a client's login",
                    database == Database.SQLITE ? "SQLite has no users" : "its URL holds a login already",
                    "List the users in sqlrelay.conf instead of authtier=\"database\".");
        }
        if (login.user().isEmpty() || login.password().isEmpty()) {
            throw new RelayError(ErrorKind.LOGIN_REFUSED, "this database needs the user's name and clear password");
        }
        // H2 would create a missing database and make this user its administrator.
        return dial(driver, database == Database.H2 ? url + ";IFEXISTS=TRUE" : url, target, login);
    }

    private static Connection dial(Driver driver, String url, DriverTarget target, Credentials login)
            throws SQLException {
        Properties properties = new Properties();
        properties.putAll(target.properties());
        if (!login.user().isEmpty()) {
            properties.setProperty("user", login.user());
        }
        if (!login.password().isEmpty()) {
            properties.setProperty("password", login.password());
        }
        Connection connection = driver.connect(url, properties);
        if (connection == null) {
            throw new SQLException("the driver does not take this URL");
        }
        return connection;
    }

    private RelayError explain(Throwable failure, Server server, @Nullable Credentials login) {
        if (failure instanceof RelayError error) {
            return error;
        }
        // Drivers quote the URL, and with it any password in it.
        String message = Pattern.compile("jdbc:\\S+")
                .matcher(Objects.requireNonNullElse(failure.getMessage(), failure.toString()))
                .replaceAll("the URL");
        message = ATTEMPT_ID.matcher(message).replaceAll("");
        String password = login != null
                ? login.password()
                : server.config().connectString().get("password").orElse("");
        message = password.length() < 4 ? message : message.replace(password, ConnectString.MASK);
        boolean refused = failure instanceof SQLException sql
                && (String.valueOf(sql.getSQLState()).startsWith("28")
                        || LOGIN_ERRORS.getOrDefault(database, Set.of()).contains(sql.getErrorCode()));
        return new RelayError(refused ? ErrorKind.LOGIN_REFUSED : ErrorKind.DATABASE_DOWN, message);
    }

    private synchronized Custody custody() {
        if (custody == null) {
            custody = new Custody(config.get().id(), database);
        }
        return custody;
    }

    synchronized void close() {
        if (custody != null) {
            custody.close();
        }
        memory.close();
    }
}
