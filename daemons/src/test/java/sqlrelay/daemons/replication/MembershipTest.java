package sqlrelay.daemons.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static sqlrelay.daemons.replication.Sql.alike;
import static sqlrelay.daemons.replication.Sql.backend;
import static sqlrelay.daemons.replication.Sql.rows;
import static sqlrelay.daemons.replication.Sql.run;
import static sqlrelay.daemons.replication.Sql.serving;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** Which copies come to serve, and how writes fare as they come and go. */
class MembershipTest {
    private static final String PREPARED = "select count(*) from pg_prepared_xacts where database = current_database()";

    @Test
    void serversThatCannotPrepareStopTheStart() {
        List<TestDatabase> unfit = List.of(
                PostgresServer.shared().createDatabase(),
                PostgresServer.shared().createDatabase());
        assertThatThrownBy(() -> Kind.POSTGRESQL.start(unfit)).hasMessageContaining("max_prepared_transactions");
    }

    @Test
    void aCopyWithAnotherTableIsNotAdmitted() {
        List<TestDatabase> copies = Kind.POSTGRESQL.newCopies(2);
        copies.get(1).execute("create table only_here (id int)");
        try (RunningRelay relay = Kind.POSTGRESQL.start(copies)) {
            assertThat(serving(relay)).containsExactly("db0");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCopyWithAnotherSettingIsNotAdmittedAndTheSettingIsNamed(Kind kind) {
        List<TestDatabase> copies = kind.newCopies(2);
        TestDatabase odd = copies.get(1);
        odd.execute("alter database " + odd.queryText(kind.pick("select current_database()", "select database()"))
                + kind.pick(" set search_path = public, zoë", " collate latin1_bin"));

        try (RunningRelay relay = kind.start(copies)) {
            assertThatThrownBy(() -> backend(relay).verify("").join())
                    .extracting(failure -> RelayError.from(failure).fullText(), STRING)
                    .contains(kind.pick("search_path public, \"zoë\"", "collation_database latin1_bin")
                            + ", and the lead");
            assertThat(serving(relay)).containsExactly("db0");
        }
    }

    /** Other writes that are under way on that copy would wait for it, with their locks on the lead. */
    @Test
    void aWriteLeavesNothingPreparedOnACopyThatIsDroppedMeanwhile() throws Exception {
        List<TestDatabase> copies = Kind.POSTGRESQL.newCopies(2);
        copies.forEach(copy -> copy.execute("create table kept (id int primary key)"));
        TestDatabase dropped = copies.get(1);
        try (RunningRelay relay = Kind.POSTGRESQL.start(copies);
                Connection client = relay.connect();
                Connection direct = dropped.connect()) {
            FutureTask<Integer> write = insertHeldUpBy(direct, client);
            backend(relay).drop("db1").join();
            run(direct, "commit");
            assertThat(write.get()).isOne();
            Await.until("nothing is prepared", () -> dropped.queryLong(PREPARED) == 0);
        }
    }

    /** Two such writes could each wait on one follower until the other's part there is finished. */
    @Test
    void aWriteIsPreparedOnNoFollowerWhileItWaitsOnAnother() throws Exception {
        List<TestDatabase> copies = Kind.POSTGRESQL.newCopies(3);
        copies.forEach(copy -> copy.execute("create table kept (id int primary key)"));
        try (RunningRelay relay = Kind.POSTGRESQL.start(copies);
                Connection client = relay.connect();
                Connection direct = copies.get(2).connect()) {
            FutureTask<Integer> write = insertHeldUpBy(direct, client);
            Await.until(
                    "it has run on the other follower",
                    () -> copies.get(1).queryLong("select count(*) from pg_locks where relation = 'kept'::regclass")
                            > 0);
            assertThat(copies.get(1).queryLong(PREPARED)).isZero();
            run(direct, "commit");
            assertThat(write.get()).isOne();
        }
    }

    /** Starts an insert, which waits on one copy until the direct connection to it commits. */
    private static FutureTask<Integer> insertHeldUpBy(Connection direct, Connection client) throws SQLException {
        run(direct, "begin", "lock table kept in share mode");
        FutureTask<Integer> write = new FutureTask<>(() -> run(client, "insert into kept values (1)"));
        new Thread(write).start();
        Await.until(
                "the insert waits",
                () -> !rows(direct, "select 1 from pg_locks where not granted").isEmpty());
        return write;
    }

    @ParameterizedTest
    @EnumSource
    void aSessionOutlivesAFollowerOnWhichItsWriteChangedASetting(Kind kind) throws SQLException {
        List<TestDatabase> copies = kind.newCopies(2);
        copies.forEach(copy -> copy.execute(
                "create table kept (id int)",
                kind.pick(
                        "create procedure keep() language sql as $$ insert into kept values (1); set app.kept = 7 $$",
                        "create procedure keep() begin insert into kept values (1); set @kept = 7; end")));
        try (RunningRelay relay = kind.start(copies);
                Connection client = kind.connect(relay)) {
            run(client, "begin", "call keep()");
            backend(relay).drop("db1").join();
            run(client, "commit");
            assertThat(rows(client, kind.pick("show app.kept", "select @kept"))).containsExactly("7");
            assertThat(rows(client, "select id from kept")).containsExactly("1");
        }
    }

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
