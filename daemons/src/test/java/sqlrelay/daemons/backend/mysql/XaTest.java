package sqlrelay.daemons.backend.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

class XaTest {
    /** While it rereads the catalog, the relay sends statements of its own first, which a prepared transaction forbids. */
    @Test
    void aPreparedTransactionCommitsRightAfterAnotherClientsDdl() throws SQLException {
        TestDatabase database = MariaDbServer.shared().createDatabase();
        database.execute("create table orders (n int)");
        try (RunningRelay relay =
                RunningRelay.inFrontOf(database).listener("mysql").start()) {
            for (int round = 0; round < 3; round++) {
                try (Connection client = connect(relay);
                        Connection other = connect(relay);
                        Statement statement = client.createStatement()) {
                    Await.until("the catalog is read", () -> {
                        statement.execute("select n from orders for update");
                        return relay.instance().monitor().status(0, 0).pool().pinned() == 0;
                    });
                    String name = "'sqlrelay1.test" + round + "'"; // As the relay names its own, which don't pin.
                    statement.execute("xa start " + name);
                    statement.execute("insert into orders values (1)");
                    statement.execute("xa end " + name);
                    statement.execute("xa prepare " + name);
                    other.createStatement().execute("create table other" + round + " (n int)");
                    statement.execute("xa commit " + name);
                }
            }
        }
        assertThat(database.queryLong("select count(*) from orders")).isEqualTo(3);
    }

    private static Connection connect(RunningRelay relay) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:mariadb://127.0.0.1:%d/relay".formatted(relay.port("mysql")),
                RunningRelay.USER,
                RunningRelay.PASSWORD);
    }
}
