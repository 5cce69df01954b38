package sqlrelay.daemons.replication;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;

class FirstReadTest {
    /** To judge it, the relay reads the catalog outside a transaction, and must still do so under its own search path. */
    @Test
    void aQueryOfUnknownNamesReachesTheServer() throws SQLException {
        try (RunningRelay relay = Kind.POSTGRESQL.start(Kind.POSTGRESQL.newCopies(2));
                Connection client = relay.connect();
                Statement statement = client.createStatement()) {
            statement.execute("create table public.pg_class (n int)");
            statement.execute("set search_path = public, pg_catalog");
            assertThatThrownBy(() -> statement.execute("select n from missing"))
                    .hasMessageContaining("\"missing\" does not exist");
        }
    }
}
