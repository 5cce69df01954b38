package sqlrelay.daemons.backend.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.backend.mysql.monitor.MyMonitor;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

/** A connection that enters another database's routine while its own is missing is left with none, for good. */
class DroppedDatabaseTest {
    private static final String ENTERS_ANOTHER = "select sys.version_major()";

    private final TestDatabase outside = MariaDbServer.shared().database("mysql");

    @Test
    void laterClientsAreInTheDatabaseThatWasMadeAgain() throws IOException {
        try (Stage stage = new Stage(1)) {
            try (MyClient first = stage.client()) {
                assertThat(first.value("select database()")).isEqualTo(stage.name);
                outside.execute("drop database " + stage.name);
                assertThat(first.value(ENTERS_ANOTHER)).containsOnlyDigits();
                outside.execute("create database " + stage.name, "create table " + stage.name + ".item select 7 id");
            }
            try (MyClient next = stage.client()) {
                assertThat(next.value("select database()")).isEqualTo(stage.name);
                assertThat(next.value("select id from item")).isEqualTo("7");
            }
        }
    }

    @Test
    void maintenanceConnectionFindsItsDatabaseAgain() {
        try (Stage stage = new Stage(1)) {
            MyBackend backend = (MyBackend) stage.relay.instance().backend();
            MyMonitor monitor = backend.monitorOf(backend.pool().servers().get(0));
            outside.execute("drop database " + stage.name);
            monitor.run(ENTERS_ANOTHER).join();
            outside.execute("create database " + stage.name, "create table " + stage.name + ".item select 7 id");

            Await.until(
                    "it reads the new table",
                    () -> monitor.run("select id from item").join().get(0)[0].equals("7"));
        }
    }
}
