package sqlrelay.daemons.backend.jdbc;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.EnabledIf;
import sqlrelay.daemons.session.SessionContract;
import sqlrelay.daemons.session.TestSession;
import sqlrelay.testkit.ContainerDatabases;
import sqlrelay.testkit.TestDatabase;

/** The contract on the databases that need Docker. Oracle's and DB2's drivers come with the profile "containers". */
@EnabledIf("sqlrelay.testkit.ContainerDatabases#areWanted")
class ContainerSessionTest {

    private abstract static class ReadsShare extends SessionContract {
        @Override
        protected boolean sharesWrites() {
            return false;
        }
    }

    @Nested
    class Oracle extends ReadsShare {
        @Override
        protected TestDatabase createDatabase() {
            return ContainerDatabases.oracle();
        }

        @Override
        protected void leaveState(TestSession session) {
            session.run("begin dbms_session.set_identifier('mine'); end;");
        }

        @Override
        protected boolean showsState(TestSession session) {
            return session.text("select sys_context('userenv', 'client_identifier') from dual") != null;
        }
    }

    @Nested
    class SqlServer extends ReadsShare {
        @Override
        protected TestDatabase createDatabase() {
            return ContainerDatabases.sqlServer();
        }

        @Override
        protected String serialKey() {
            return "integer identity primary key";
        }

        @Override
        protected String binaryType() {
            return "varbinary(max)";
        }

        @Override
        protected String timestampType() {
            return "datetime2";
        }

        @Override
        protected void leaveState(TestSession session) {
            session.run("create table #mine (n int)");
        }

        @Override
        protected boolean showsState(TestSession session) {
            return session.text("select object_id('tempdb..#mine')") != null;
        }
    }

    @Nested
    class Db2 extends ReadsShare {
        @Override
        protected TestDatabase createDatabase() {
            return ContainerDatabases.db2();
        }

        @Override
        protected void leaveState(TestSession session) {
            session.run("set current degree = '2'");
        }

        @Override
        protected boolean showsState(TestSession session) {
            return session.text("values current degree").startsWith("2");
        }
    }
}
