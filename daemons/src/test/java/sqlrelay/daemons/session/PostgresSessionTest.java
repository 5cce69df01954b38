package sqlrelay.daemons.session;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import sqlrelay.client.ListKind;
import sqlrelay.daemons.session.TestSession.Answer;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

class PostgresSessionTest extends SessionContract {
    @Override
    protected TestDatabase createDatabase() {
        return PostgresServer.shared().createDatabase();
    }

    @Override
    protected String binaryType() {
        return "bytea";
    }

    @Override
    protected void leaveState(TestSession session) {
        session.run("create temporary table mine (n int)");
    }

    @Override
    protected boolean showsState(TestSession session) {
        return session.text("select to_regclass('mine')") != null;
    }

    @Test
    void listingsDescribeIndexesAndRoutines() {
        database.execute(
                "create table listed (a int, b text)",
                "create unique index listed_key on listed (b desc, (a + 1))",
                "create procedure listed(n int, inout s text) language sql as 'select s'");

        Answer index = a.list(ListKind.INDEX_INFO, "listed");
        assertThat(index.column(8)).containsExactly("b", "(a + 1)");
        assertThat(index.column(9)).containsExactly("D", "A");
        assertThat(a.list(ListKind.PROCEDURES, "list_d").column(2)).containsExactly("listed");
        Answer parameters = a.list(ListKind.PROCEDURE_COLUMNS, "listed");
        assertThat(parameters.row(0).subList(3, 7)).containsExactly("n", "1", "4", "int4");
        assertThat(parameters.row(1).subList(3, 7)).containsExactly("s", "2", "12", "text");
    }
}
