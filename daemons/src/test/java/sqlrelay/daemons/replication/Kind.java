package sqlrelay.daemons.replication;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.DatabaseServer;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** A kind of database, with independent servers that the replication tests share. */
@SuppressWarnings("ImmutableEnumChecker") // The servers start when they are first needed.
enum Kind {
    POSTGRESQL("postgresql"),
    MARIADB("mysql");

    final String protocol;

    private final List<DatabaseServer> hosts = new ArrayList<>();

    Kind(String protocol) {
        this.protocol = protocol;
    }

    synchronized DatabaseServer host(int index) {
        while (hosts.size() <= index) {
            hosts.add(
                    this == POSTGRESQL
                            ? PostgresServer.start("max_prepared_transactions=50")
                            : MariaDbServer.start("innodb-flush-log-at-trx-commit=2"));
        }
        return hosts.get(index);
    }

    List<TestDatabase> newCopies(int count) {
        List<TestDatabase> copies = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            copies.add(host(index).createDatabase());
        }
        return copies;
    }

    RunningRelay.Builder relay(List<String> connectStrings) {
        RunningRelay.Builder relay = RunningRelay.of(protocol)
                .set("replication", "statement")
                .set("connections", connectStrings.size())
                .set("maxconnections", 4 * connectStrings.size())
                .listener(protocol);
        connectStrings.forEach(each -> relay.server(each, 1));
        return relay;
    }

    RunningRelay start(List<TestDatabase> copies) {
        return relay(copies.stream().map(TestDatabase::connectString).toList()).start();
    }

    Connection connect(RunningRelay relay) throws SQLException {
        return connect(relay.port(protocol), "");
    }

    Connection connect(int port, String options) throws SQLException {
        String url = "jdbc:%s://127.0.0.1:%d/%s?%s"
                .formatted(this == POSTGRESQL ? "postgresql" : "mariadb", port, RunningRelay.ID, options);
        return DriverManager.getConnection(url, RunningRelay.USER, RunningRelay.PASSWORD);
    }

    String pick(String postgres, String mariaDb) {
        return this == POSTGRESQL ? postgres : mariaDb;
    }

    String serial() {
        return pick("serial primary key", "int auto_increment primary key");
    }
}
