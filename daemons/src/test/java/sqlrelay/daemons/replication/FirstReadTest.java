package sqlrelay.daemons.replication;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.TestDatabase;

class FirstReadTest {
    /** The relay reads the catalog to judge it, outside a transaction, on connections that have never written. */
    @Test
    void aQueryOfUnknownNamesReachesTheServer() throws SQLException {
        List<TestDatabase> copies = Kind.POSTGRESQL.newCopies(2);
        Kind.POSTGRESQL.start(copies).close(); // The first start compares the copies on the pool's connections.
        try (RunningRelay relay = Kind.POSTGRESQL.start(copies);
                Connection client = relay.connect()) {
            assertThatThrownBy(() -> client.createStatement().execute("select n from missing"))
                    .hasMessageContaining("\"missing\" does not exist");
        }
    }
}
