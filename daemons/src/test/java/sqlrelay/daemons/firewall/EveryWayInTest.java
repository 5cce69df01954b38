package sqlrelay.daemons.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Jdbc.failure;
import static sqlrelay.testkit.Jdbc.text;

import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.http.Http;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** The firewall behind HTTP, and in front of replication. */
class EveryWayInTest {
    private static final String NO_DELETING =
            "<filters><filter module='regex' pattern='^delete' error='no deleting'/></filters>";

    @Test
    void httpClientsAreHeldToTheRules(@TempDir Path folder) throws Exception {
        TestDatabase database = Site.database("postgresql");
        database.execute("alter table t add primary key (id), add n int");
        String endpoints = Http.endpoints(folder.resolve("endpoints.conf"), """
                <Location /t>
                  SetHandler ndb-cluster
                  SELECT * FROM t WHERE PRIMARY KEY = $id;
                  AllowUpdate *
                  Deletes On
                </Location>""");
        try (Site site = new Site(
                        database,
                        relay -> relay.listener("http", endpoints)
                                .user("reader", Site.PASSWORD, "readonly='yes'")
                                .user("slow", Site.PASSWORD, "maxrate='1'")
                                .element(NO_DELETING));
                Http http = new Http(site.relay)) {
            assertThat(http.send("DELETE", "/t?id=1", "").toString()).startsWith("403");
            assertThat(http.post("/t?id=1", "n=5").status()).isBetween(200, 204);
            http.as("reader", Site.PASSWORD);
            assertThat(http.post("/t?id=1", "n=6").toString()).startsWith("403");
            assertThat(http.get("/t?id=1").compact()).contains("\"n\":5");
            http.as("slow", Site.PASSWORD);
            assertThat(List.of(http.get("/t?id=1"), http.get("/t?id=1"), http.get("/t?id=1")))
                    .map(Http.Answer::status)
                    .startsWith(200)
                    .contains(429);
            site.assertUnchanged();
        }
    }

    @Test
    void noCopyIsWrittenAgainstTheRules() throws Exception {
        try (PostgresServer one = PostgresServer.start("max_prepared_transactions=20");
                PostgresServer two = PostgresServer.start("max_prepared_transactions=20")) {
            List<TestDatabase> copies = List.of(one.createDatabase(), two.createDatabase());
            copies.forEach(copy -> copy.execute(
                    "create table t (id int primary key)",
                    "create function wipe() returns int language sql as 'delete from t; select 1'"));
            try (Site site = new Site(
                    copies.get(0),
                    relay -> relay.server(copies.get(1).connectString(), 1)
                            .set("replication", "statement")
                            .set("maxconnections", 12)
                            .user("reader", Site.PASSWORD, "readonly='yes'")
                            .element(NO_DELETING))) {
                for (String protocol : Site.PROTOCOLS) {
                    try (Connection writer = site.connect(protocol, RunningRelay.USER);
                            Connection reader = site.connect(protocol, "reader")) {
                        execute(writer, "insert into t values (1) on conflict do nothing");
                        assertThat(failure(writer, "delete from t").getMessage())
                                .contains("no deleting");
                        execute(writer, "begin");
                        execute(writer, "insert into t values (2)");
                        assertThat(failure(writer, "delete from t").getMessage())
                                .contains("no deleting");
                        execute(writer, "rollback");
                        assertThat(failure(reader, "insert into t values (3)").getMessage())
                                .contains("may only read");
                        assertThat(failure(reader, "select wipe()").getSQLState())
                                .isEqualTo("25006");
                        reader.setAutoCommit(false);
                        assertThat(text(reader, "select id from t")).isEqualTo("1");
                        reader.commit();
                    }
                }
                assertThat(copies)
                        .allSatisfy(copy ->
                                assertThat(copy.queryColumn("select id from t")).containsExactly("1"));
            }
        }
    }
}
