package sqlrelay.daemons.backend.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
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

        repeat(b, query);
        database.execute("alter table growing alter price type numeric(18, 4)");
        Await.until("it is prepared again", () -> "1.0000".equals(b.text(query, number(1))));
    }

    @Test
    void aRepeatedQueryIsKeptBetweenTransactions() {
        String query = "select count(1) from mon$statements where mon$sql_text starting with 'select id from items'"
                + " and mon$attachment_id <> current_connection";
        Await.until("it is kept", () -> {
            repeat(b, "select id from items where id = ?");
            return database.queryLong(query) > 0;
        });
        Await.until("it is closed", () -> database.queryLong(query) == 0);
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
