package sqlrelay.daemons.firewall;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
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

    static TestDatabase database(String kind) {
        TestDatabase database = TestDatabase.create(kind);
        database.execute("create table t (id int)", "insert into t values (1)");
        return database;
    }

    void reload(Consumer<RunningRelay.Builder> rules) {
        relay.reload(builder(rules).xml());
    }

    Connection connect(String protocol, String user, String... options) throws SQLException {
        String more = options.length == 0 ? "" : "&" + String.join("&", options);
        return DriverManager.getConnection(url(protocol, relay.port(protocol)) + more, user, PASSWORD);
    }

    static String url(String protocol, int port) {
        return switch (protocol) {
            case "postgresql" -> RunningRelay.url(protocol, port, "sslmode=disable");
            case "mysql" -> RunningRelay.url(protocol, port, "allowMultiQueries=true", "useServerPrepStmts=true");
            default -> RunningRelay.url(protocol, port);
        };
    }

    FirewallStatus status(String user) {
        return relay.instance().monitor().status(0, 0).firewall().stream()
                .filter(status -> status.user().equals(user))
                .findFirst()
                .orElseThrow();
    }

    void assertUnchanged() {
        assertThat(database.queryColumn("select id from t")).containsExactly("1");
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
