package sqlrelay.daemons.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.replication.Sql.awaitFollowerReads;
import static sqlrelay.daemons.replication.Sql.backend;
import static sqlrelay.daemons.replication.Sql.rows;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.postgresql.jdbc.PgResultSet;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.TestDatabase;

/** PostgreSQL's copies number their objects differently, and a client must meet the lead's numbers alone. */
class ObjectIdsTest {
    /** On one server, so that no number is the same by chance. */
    private final List<TestDatabase> copies = List.of(withMoods(), withMoods());

    private final RunningRelay relay = Kind.POSTGRESQL.start(copies);

    private static TestDatabase withMoods() {
        TestDatabase copy = Kind.POSTGRESQL.host(0).createDatabase();
        copy.execute(
                "create type mood as enum ('good')",
                "create table moods (m mood)",
                "create view types as select oid, typname from pg_type",
                "create function one() returns int language sql return 1");
        return copy;
    }

    @AfterEach
    void stop() {
        relay.close();
    }

    @Test
    void theCatalogIsTheLeads() throws SQLException {
        try (Connection client = relay.connect()) {
            for (String sql : List.of(
                    "select oid from pg_type where typname = 'mood'",
                    "select oid from types left join moods on true where typname = 'mood'",
                    "select specific_name from information_schema.routines where routine_name = 'one'",
                    "select 'mood'::regtype::oid")) {
                List<String> leads = copies.get(0).queryColumn(sql);
                for (int turn = 0; turn < 3; turn++) {
                    awaitFollowerReads(relay, 1, () -> rows(client, "table moods"));
                    assertThat(List.of(rows(client, sql), rows(client, sql), rows(client, sql)))
                            .as(sql)
                            .containsOnly(leads);
                }
            }
        }
    }

    @Test
    void aResultHasTheLeadsTypesRightAfterAReseed() throws SQLException {
        long mood = copies.get(0).queryLong("select 'mood'::regtype::oid");
        try (Connection client = relay.connect();
                Statement statement = client.createStatement()) {
            Sql.Read read = () -> assertThat(statement
                            .executeQuery("table moods")
                            .unwrap(PgResultSet.class)
                            .getColumnOID(1))
                    .isEqualTo(mood);
            awaitFollowerReads(relay, 1, read);
            backend(relay).drop("db1").join();
            backend(relay).reseed("db1").join();
            awaitFollowerReads(relay, 1, read);
        }
    }
}
