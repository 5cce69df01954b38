package sqlrelay.daemons.backend.jdbc;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import sqlrelay.core.Column;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Request.Direction;
import sqlrelay.daemons.session.Request.Parameter;
import sqlrelay.daemons.session.SessionContract;
import sqlrelay.daemons.session.TestSession;
import sqlrelay.daemons.session.TestSession.Answer;
import sqlrelay.daemons.session.TransactionStatus;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.FirebirdServer;
import sqlrelay.testkit.TestDatabase;

class FirebirdSessionTest extends SessionContract {
    private static final String SET_MINE = "rdb$set_context('USER_SESSION', 'mine', 1)";

    @Override
    protected TestDatabase createDatabase() {
        return FirebirdServer.shared().createDatabase();
    }

    @Override
    protected void leaveState(TestSession session) {
        session.run("select " + SET_MINE + " from rdb$database");
    }

    @Override
    protected boolean showsState(TestSession session) {
        return session.text("select rdb$get_context('USER_SESSION', 'mine') from rdb$database") != null;
    }

    @Test
    void aRepeatedChangeDoesNotKeepDdlOffItsTableOnceCommitted() {
        database.execute("create table fleeting (n integer)");
        a.run("begin");
        a.run("insert into fleeting values (?)", number(1));
        a.run("insert into fleeting values (?)", number(2));
        a.run("commit");

        assertThat(database.queryLong("select sum(n) from fleeting")).isEqualTo(3);
        database.execute("drop table fleeting");
    }

    @Test
    void aRepeatedQueryNeitherOutlastsNorPreventsDdl() {
        database.execute("create table doomed (n integer)", "create table doomed_too (n integer)");
        String query = "select n from doomed where n = ?";
        try (RunningRelay wide = RunningRelay.inFrontOf(database).poolSize(2).start();
                TestSession definer = new TestSession(wide);
                TestSession reader = new TestSession(wide)) {
            definer.run("begin");
            repeat(reader, query);
            definer.run("alter table doomed alter n to renamed");
            repeat(reader, query);
            definer.run("commit");

            assertThat(reader.failure(query, number(1))).hasMessageContaining("Column unknown");
        }

        repeat(b, "select n from doomed_too where n = ?");
        database.execute("drop table doomed_too");
        assertThat(b.failure("select n from doomed_too where n = ?", number(1))).hasMessageContaining("Table unknown");
    }

    @Test
    void aRepeatedQueryFollowsItsTable() {
        a.run("create table growing (n integer, price numeric(5, 2)); insert into growing values (1, 1)");
        String query = "select price from growing where n = ?";
        repeat(b, query);
        a.run("alter table growing alter price type numeric(7, 2)");
        assertThat(repeat(b, query).columns.get(0).get(0).precision()).isEqualTo(7);

        repeat(b, "select * from growing where n = ?");
        database.execute("alter table growing add more integer");
        assertThat(repeat(b, "select * from growing where n = ?").row(0)).hasSize(3);
    }

    @Test
    void aRepeatedQueryFollowsDdlOnADirectConnectionAtOnce() throws SQLException {
        database.execute(
                "create table prices (n integer, price numeric(9, 2))",
                "insert into prices values (1, 1)",
                "create view shown as select 0 as n from rdb$database");
        String query = "select n from shown where 1 = ?";
        try (Connection direct = database.connect();
                Statement definer = direct.createStatement()) {
            for (int version = 1; version <= 5; version++) {
                repeat(b, query);
                definer.execute("alter view shown as select %d as n from rdb$database".formatted(version));
                assertThat(b.text(query, number(1))).isEqualTo(Integer.toString(version));
            }
            repeat(b, "select price from prices where n = ?");
            definer.execute("alter table prices alter price type numeric(18, 4)");
            definer.execute("update prices set price = 1.2345");
            assertThat(b.text("select price from prices where n = ?", number(1)))
                    .isEqualTo("1.2345");
        }
    }

    @Test
    void generatedKeysFollowDdlOnADirectConnectionAtOnce() throws SQLException {
        Request insert = new Request("insert into reborn (n) values (5)", List.of(), true);
        try (Connection direct = database.connect();
                Statement definer = direct.createStatement()) {
            for (int round = 0; round < 3; round++) {
                definer.execute("recreate table reborn (id integer default 7 not null, n integer)");
                assertThat(a.run(insert).completion().generatedKeys()).isEmpty();
                definer.execute("recreate table reborn (id integer generated by default as identity, n integer)");
                assertThat(a.run(insert).completion().generatedKeys()).hasSize(1);
            }
        }
    }

    @Test
    void aWideInsertsLiteralsAreStored() {
        for (int count : new int[] {8, 300}) {
            String value = "'" + "x".repeat(2400 / count) + "'";
            String columns = IntStream.range(0, count)
                    .mapToObj(index -> "c%d varchar(%d)".formatted(index, 2400 / count))
                    .collect(Collectors.joining(","));
            a.run("create table wide%d (%s)".formatted(count, columns));
            String insert = "insert into wide%d values (%s)".formatted(count, String.join(",", nCopies(count, value)));
            a.run("begin");
            a.run(insert + ";" + insert);
            a.run("commit");
            assertThat(database.queryLong("select count(*) from wide" + count)).isEqualTo(2);
        }
    }

    @Test
    void anInsertOfLiteralsMeetsATriggerThatADirectConnectionHasJustMade() throws SQLException {
        database.execute("create table stamped (n integer)");
        try (Connection direct = database.connect();
                Statement definer = direct.createStatement()) {
            a.run("begin");
            a.run("insert into stamped values (1);".repeat(3));
            definer.execute("create trigger stamps for stamped before insert as begin new.n = 10; end");
            a.run("insert into stamped values (1)");
            a.run("insert into stamped values (1);".repeat(3));
            a.run("commit");
        }
        assertThat(database.queryLong("select sum(n) from stamped")).isEqualTo(43);
    }

    /** The first answer of several. */
    private static Answer repeat(TestSession session, String query) {
        Answer first = session.run(query, number(1));
        session.run(query, number(1));
        session.run(query, number(1));
        return first;
    }

    @Test
    void anInsertsLiteralsHaveTheSameEffectAsParameters() {
        LiftedLiterals.check(
                a,
                "v",
                "smallint",
                "numeric(9, 1)",
                "float",
                "double precision",
                "char(4)",
                "varchar(30) character set ascii",
                "varchar(4) character set octets",
                "varchar(4) character set none",
                "varchar(300)",
                "date",
                "timestamp",
                "boolean",
                "blob sub_type text",
                "blob");
    }

    @Test
    void aChangeDoesNotHoldUpItsOwnTransactionsDdl() {
        database.execute("create table indexed (n integer)", "create index by_n on indexed (n)");
        a.run("begin");
        a.run("drop index by_n");
        a.run("update indexed set n = 2 where n = ?", number(1));
        a.run("commit");

        assertThat(database.queryLong("select count(*) from rdb$indices where rdb$index_name = 'BY_N'"))
                .isZero();
    }

    @Test
    void stateFromATriggerBehindACascadeStaysWithItsClient() {
        a.run("""
                create table parents (id integer primary key);
                create table children (parent integer references parents on delete cascade);
                insert into parents values (1);
                insert into children values (1);
                create procedure marks as begin %s; end;
                create trigger on_child for children after delete as begin execute procedure marks; end
                """.formatted(SET_MINE));
        a.close();
        b.run("select * from parents");
        assertThat(b.client().pinReason()).isEmpty();
        b.run("delete from parents");
        assertThat(showsState(b)).isTrue();
        b.close();

        try (TestSession next = new TestSession(relay)) {
            assertThat(showsState(next)).isFalse();
        }
    }

    @Test
    void aProceduresResultsFillOutputsWithoutPlaceholders() {
        a.run(
                "create procedure twice (n integer) returns (m integer, s varchar(9)) as begin m = 2 * n; s = 'done'; end");
        List<Parameter> parameters = List.of(
                new Parameter(Direction.IN, number(21)),
                new Parameter(Direction.OUT, Value.of(ValueType.BIGINT, null)),
                new Parameter(Direction.OUT, text(null)));

        assertThat(a.run(new Request("execute procedure twice ?", parameters, false))
                        .completion()
                        .outputs())
                .containsExactly(number(42), text("done"));
    }

    @Test
    void columnsAreFirebirdsOwnAndTheServerConvertsBoundText() {
        a.run(
                "create table kinds (d date, t time, f float, n numeric(18, 10), b boolean, c char(4), m blob sub_type text)");
        a.run(
                "insert into kinds values (?, ?, ?, ?, ?, ?, ?)",
                text("01-JAN-2007"),
                text("7:00"),
                text("1.1"),
                text("0.00000001"),
                text("true"),
                text("ab"),
                text("memo"));

        Answer answer = a.run("select * from kinds");
        assertThat(answer.row(0))
                .containsExactly("2007-01-01", "07:00:00", "1.1", "0.0000000100", "true", "ab  ", "memo");
        assertThat(answer.columns.get(0))
                .extracting(Column::typeName)
                .containsExactly("DATE", "TIME", "FLOAT", "NUMERIC", "BOOLEAN", "CHAR", "BLOB");
        assertThat(answer.columns.get(0)).extracting(Column::length).containsExactly(4L, 4L, 4L, 8L, 1L, 4L, 0L);
        assertThat(a.failure("insert into kinds (b) values (?)", text("perhaps")))
                .hasMessageContaining("conversion error");
    }

    @Test
    void setTransactionOpensOneWithItsOptions() {
        a.run("set transaction read only");
        assertThat(a.status()).isEqualTo(TransactionStatus.OPEN);
        assertThat(a.failure("insert into items (id) values (1)")).hasMessageContaining("read-only");
        a.run("commit retain");
        assertThat(a.status()).isEqualTo(TransactionStatus.OPEN);
        a.run("commit");

        b.run("insert into items (id) values (1)");
    }

    @Test
    void aDefinitionThatFailsAtCommitIsAnError() {
        a.run("create table twins (n integer); insert into twins values (1); insert into twins values (1)");

        assertThat(a.failure("create unique index one_each on twins (n)").sqlState())
                .isEqualTo("23000");
        b.run("insert into twins values (1)");
        assertThat(database.queryLong("select count(*) from twins")).isEqualTo(3);
    }

    @Test
    void stateFromATriggerMadeBehindTheRelaysBackDoesNotLast() {
        database.execute("create table watched (id integer)");
        a.run("select * from watched");
        database.execute("create trigger unseen for watched after insert as begin %s; end".formatted(SET_MINE));
        a.run("insert into watched values (1)");
        a.close();

        Await.until("the connection is replaced", () -> !showsState(b));
    }
}
