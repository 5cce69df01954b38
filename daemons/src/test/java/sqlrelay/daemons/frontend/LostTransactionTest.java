package sqlrelay.daemons.frontend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** A server connection breaks while its client is idle in a transaction, so that no request is there to fail. */
class LostTransactionTest {
    @ParameterizedTest
    @CsvSource({
        "postgresql, mysql, jdbc:mariadb://127.0.0.1:%d/relay",
        "postgresql, sqlrclient, jdbc:sqlrelay://127.0.0.1:%d",
        "mysql, postgresql, jdbc:postgresql://127.0.0.1:%d/relay",
        "mysql, sqlrclient, jdbc:sqlrelay://127.0.0.1:%d"
    })
    void itsCommitFails(String dbase, String protocol, String url) throws SQLException {
        boolean isPostgres = dbase.equals("postgresql");
        TestDatabase database = isPostgres
                ? PostgresServer.shared().createDatabase()
                : MariaDbServer.shared().createDatabase();
        database.execute("create table orders (n int)");
        try (RunningRelay relay =
                        RunningRelay.inFrontOf(database).listener(protocol).start();
                Connection client = DriverManager.getConnection(
                        url.formatted(relay.port(protocol)), RunningRelay.USER, RunningRelay.PASSWORD)) {
            client.setAutoCommit(false);
            client.createStatement().execute("insert into orders values (1)");
            if (isPostgres) {
                database.execute("select pg_terminate_backend(pid) from pg_stat_activity"
                        + " where datname = current_database() and state = 'idle in transaction'");
            } else {
                database.queryColumn("select id from information_schema.processlist"
                                + " where db = database() and id <> connection_id()")
                        .forEach(id -> database.execute("kill " + id));
            }
            Await.until(
                    "the relay has noticed",
                    () -> relay.instance().monitor().status(0, 0).pool().active() == 0);

            assertThatThrownBy(client::commit).isInstanceOf(SQLException.class);
            assertThat(database.queryLong("select count(*) from orders")).isZero();
        }
    }
}
