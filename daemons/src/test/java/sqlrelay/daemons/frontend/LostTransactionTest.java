package sqlrelay.daemons.frontend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.TestDatabase;

/** A server connection breaks while its client is idle in a transaction, so that no request is there to fail. */
class LostTransactionTest {
    @ParameterizedTest
    @CsvSource({"postgresql, mysql", "postgresql, sqlrclient", "mysql, postgresql", "mysql, sqlrclient"})
    void itsCommitFails(String dbase, String protocol) throws SQLException {
        boolean isPostgres = dbase.equals("postgresql");
        TestDatabase database = TestDatabase.create(dbase);
        database.execute("create table orders (n int)");
        try (RunningRelay relay =
                        RunningRelay.inFrontOf(database).listener(protocol).start();
                Connection client = relay.connectBy(protocol)) {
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
