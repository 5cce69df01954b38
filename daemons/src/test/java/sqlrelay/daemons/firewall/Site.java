package sqlrelay.daemons.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Consumer;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.control.FirewallStatus;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.TestDatabase;

/** A database with a table {@code t} of one row, behind a relay that speaks every protocol. */
final class Site implements AutoCloseable {
    static final List<String> PROTOCOLS = List.of("postgresql", "mysql", "sqlrclient");
    static final String PASSWORD = RunningRelay.PASSWORD;

    final TestDatabase database;
    final RunningRelay relay;

    Site(TestDatabase database, Consumer<RunningRelay.Builder> rules) {
        this.database = database;
        this.relay = builder(rules).start();
    }

    static TestDatabase database(String kind) throws SQLException {
        TestDatabase database = TestDatabase.create(kind);
        database.execute("create table t (id int)", "insert into t values (1)");
        return database;
    }

    void reload(Consumer<RunningRelay.Builder> rules) {
        relay.instance()
                .reconfigure(ConfigLoader.parse(builder(rules).xml())
                        .orThrow()
                        .instances()
                        .get(0));
    }

    Connection connect(String protocol, String user, String... options) throws SQLException {
        String more = options.length == 0 ? "" : "&" + String.join("&", options);
        return DriverManager.getConnection(url(protocol, relay.port(protocol)) + more, user, PASSWORD);
    }

    static String url(String protocol, int port) {
        return switch (protocol) {
            case "postgresql" -> "jdbc:postgresql://127.0.0.1:" + port + "/relay?sslmode=disable";
            case "mysql" ->
                "jdbc:mariadb://127.0.0.1:" + port + "/relay?allowMultiQueries=true&useServerPrepStmts=true";
            default -> "jdbc:sqlrelay://127.0.0.1:" + port;
        };
    }

    FirewallStatus status(String user) {
        return relay.instance().monitor().status(0, 0).firewall().stream()
                .filter(status -> status.user().equals(user))
                .findFirst()
                .orElseThrow();
    }

    void assertUnchanged() throws SQLException {
        try (Connection direct = database.connect()) {
            assertThat(first(direct, "select count(*) * 10 + max(id) from t")).isEqualTo("11");
        }
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    static String first(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            assertThat(rows.next()).as(sql).isTrue();
            return rows.getString(1);
        }
    }

    static SQLException failure(Connection connection, String sql) {
        SQLException failure = catchThrowableOfType(SQLException.class, () -> execute(connection, sql));
        assertThat((Throwable) failure).as(sql).isNotNull();
        return failure;
    }

    @Override
    public void close() {
        relay.close();
    }

    private RunningRelay.Builder builder(Consumer<RunningRelay.Builder> rules) {
        RunningRelay.Builder builder = RunningRelay.inFrontOf(database);
        PROTOCOLS.forEach(builder::listener);
        rules.accept(builder);
        return builder;
    }
}
