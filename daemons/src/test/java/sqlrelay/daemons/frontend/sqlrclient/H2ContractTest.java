package sqlrelay.daemons.frontend.sqlrclient;

import java.util.List;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.TestDatabase;

class H2ContractTest extends Contract {
    @Override
    TestDatabase createDatabase() {
        return EmbeddedDatabases.h2();
    }

    @Override
    List<String> lobTypes() {
        return List.of("clob", "blob");
    }
}
