package sqlrelay.daemons.frontend.sqlrclient;

import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.EnabledIf;
import sqlrelay.testkit.ContainerDatabases;
import sqlrelay.testkit.TestDatabase;

/** The databases that run only in containers. */
@EnabledIf("sqlrelay.testkit.ContainerDatabases#areWanted")
class ContainerContractTest {
    @Nested
    class Oracle extends Contract {
        @Override
        TestDatabase createDatabase() {
            return ContainerDatabases.oracle();
        }

        @Override
        List<String> lobTypes() {
            return List.of("clob", "blob");
        }
    }

    @Nested
    class SqlServer extends Contract {
        @Override
        TestDatabase createDatabase() {
            return ContainerDatabases.sqlServer();
        }

        @Override
        List<String> lobTypes() {
            return List.of("varchar(max)", "varbinary(max)");
        }
    }

    @Nested
    class Db2 extends Contract {
        @Override
        TestDatabase createDatabase() {
            return ContainerDatabases.db2();
        }

        @Override
        List<String> lobTypes() {
            return List.of("clob", "blob");
        }
    }
}
