package sqlrelay.daemons.backend.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.session.SessionContract;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TestSession;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.TestDatabase;

class H2SessionTest extends SessionContract {
    @Override
    protected TestDatabase createDatabase() {
        return EmbeddedDatabases.h2();
    }

    @Override
    protected void leaveState(TestSession session) {
        session.run("select set(@mine, 1)");
    }

    @Override
    protected boolean showsState(TestSession session) {
        return session.text("select @mine") != null;
    }

    @Test
    void anInsertsLiteralsHaveTheSameEffectAsParameters() {
        LiftedLiterals.check(
                a,
                "cast(v as varchar)",
                "smallint",
                "numeric(9, 1)",
                "real",
                "double precision",
                "decfloat",
                "char(4)",
                "varchar",
                "varbinary",
                "timestamp",
                "boolean",
                "clob",
                "json",
                "enum('ab', 'true')");
    }

    @Test
    void aSequencesCurrentValueIsTheClientsOwn() {
        a.run("create sequence tickets");
        a.close();
        String drawn = b.text("select next value for tickets");
        assertThat(b.text("select current value for tickets")).isEqualTo(drawn);
        b.close();

        try (TestSession next = new TestSession(relay)) {
            assertThat(next.failure("select current value for tickets")).hasMessageContaining("not yet defined");
        }
    }

    @Test
    void clientsCannotReachFilesOrRunCode(@TempDir Path folder) {
        Path file = folder.resolve("out");
        for (String sql : List.of(
                "script to '%s'",
                "{script to '%s'}",
                "// '\nscript to '%s'",
                "select 1 as `'`; script to '%s' --'",
                "call \"CSVWRITE\"('%s', 'select 1')",
                "select file_write('x', '%s')",
                "execute immediate 'script to ''%s'''",
                "create force alias f for '%s'")) {
            assertThat(a.failure(sql.formatted(file)).sqlState()).as(sql).isEqualTo("42501");
        }
        assertThat(file).doesNotExist();
    }

    @Test
    void eachClientRunsAsItsOwnDatabaseUser() {
        database.execute("create user ann password 'ann-secret'");
        try (TestSession ann = new TestSession(relay, new Credentials("ann", "ann-secret"))) {
            assertThat(ann.get(SessionProperty.USER)).isEqualTo("ANN");
            assertThat(ann.failure("select * from items")).hasMessageContaining("Not enough rights");
        }
        assertThat(a.get(SessionProperty.USER)).isEqualTo("TESTER");
    }
}
