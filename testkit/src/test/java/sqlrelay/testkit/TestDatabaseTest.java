package sqlrelay.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TestDatabaseTest {
    @Test
    void everyLocalDatabaseKeepsTextAcrossConnections() {
        for (TestDatabase database : List.of(
                EmbeddedDatabases.sqlite(),
                EmbeddedDatabases.h2(),
                MariaDbServer.shared().createDatabase(),
                FirebirdServer.shared().createDatabase())) {
            database.execute("create table t (v varchar(2))", "insert into t values ('é☃')");
            assertThat(database.queryText("select v from t"))
                    .as(database.dbase())
                    .isEqualTo("é☃");
        }
    }
}
