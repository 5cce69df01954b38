package sqlrelay.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TestDatabaseTest {
    @Test
    void everyLocalDatabaseKeepsTextAcrossConnections() {
        for (String kind : List.of("sqlite", "h2", "mariadb", "firebird")) {
            TestDatabase database = TestDatabase.create(kind);
            database.execute("create table t (v varchar(2))", "insert into t values ('é☃')");
            assertThat(database.queryText("select v from t"))
                    .as(database.dbase())
                    .isEqualTo("é☃");
        }
    }
}
