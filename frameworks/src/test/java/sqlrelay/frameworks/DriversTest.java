package sqlrelay.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/**
 * Each driver's usual ways to read get on the fast path. They call a function that tells whether its connection is one
 * of the read-only ones, and that the relay has been told not to look into.
 */
class DriversTest {
    private static RunningRelay relay;

    @BeforeAll
    static void start() {
        PostgresDatabase database = PostgresServer.shared().createDatabase();
        database.execute("create table t (id int primary key); insert into t values (1)", """
                create function path() returns text stable language plpgsql as $$ begin
                return case current_setting('transaction_read_only') when 'on' then 'fast' else 'slow' end; end $$""");
        relay = RunningRelay.inFrontOf(database)
                .set("harmlessfunctions", "path")
                .start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    /** Each line has a way to read, and the paths that its last runs took. */
    @ParameterizedTest
    @ValueSource(strings = {"paths.py", "paths.php", "node/paths.js"})
    void scriptsRead(String program) {
        assertThat(Programs.run(relay, program, "").lines()).isNotEmpty().allMatch(line -> line.endsWith(": fast"));
    }

    @Test
    void pgjdbcReadsBeforeAndAfterItNamesAStatement() throws SQLException {
        List<String> paths = new ArrayList<>();
        try (Connection connection = relay.connect();
                PreparedStatement statement = connection.prepareStatement("select path() from t where id = ?")) {
            for (int run = 0; run < 10; run++) {
                assertThat(connection.isValid(0)).isTrue();
                statement.setLong(1, 1);
                try (ResultSet rows = statement.executeQuery()) {
                    rows.next();
                    paths.add(rows.getString(1));
                }
            }
        }
        paths.remove(4); // The run that names it.
        assertThat(paths).containsOnly("fast");
    }
}
