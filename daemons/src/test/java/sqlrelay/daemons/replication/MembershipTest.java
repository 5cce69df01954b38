package sqlrelay.daemons.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.replication.Sql.alike;
import static sqlrelay.daemons.replication.Sql.backend;
import static sqlrelay.daemons.replication.Sql.run;
import static sqlrelay.daemons.replication.Sql.serving;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.TestDatabase;

class MembershipTest {
    /** Each lead counts the schema's versions by itself, so the new one repeats a number that the old one had. */
    @ParameterizedTest
    @EnumSource
    void aFormerLeadGetsAnotherRelaysFirstWriteAfterItsReturn(Kind kind) throws SQLException {
        List<TestDatabase> copies = kind.newCopies(2);
        copies.forEach(copy -> copy.execute("create table kept (id int primary key)"));
        try (RunningRelay operated = kind.start(copies);
                RunningRelay other = kind.start(copies);
                Connection near = kind.connect(operated);
                Connection client = kind.connect(other)) {
            run(client, "insert into kept values (1)");
            backend(operated).drop("db0").join();
            Await.until(
                    "the other relay knows the new lead", () -> serving(other).equals(List.of("db1")));
            run(near, "update kept set id = 1 where id = 1"); // Outlasts the pause of commits, and changes nothing.
            backend(operated).verify("db0").join();
            run(client, "insert into kept values (2)");
            assertThat(alike(copies, "kept")).containsExactly("1", "2");
        }
    }
}
