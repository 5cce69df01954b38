package sqlrelay.daemons.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.RunningRelay.USER;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Jdbc.failure;
import static sqlrelay.testkit.Jdbc.text;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.config.control.View;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.testkit.Await;

class FiltersTest {
    private static final String FILTERS = """
            <filters>
              <filter module="regex" pattern="^delete from t\\b" errornumber="4242" error="no deleting"/>
              <filter module="string" pattern="DROP TABLE"/>
              <filter module="patterns">
                <pattern pattern="hush" scope="insidequotes"/>
                <pattern type="regex" pattern="slow(.*a){12}b"/>
              </filter>
              <filter module="tag" enabled="no"/>
            </filters>""";

    private static final List<String> DISGUISES = List.of(
            "delete from t",
            "DeLeTe\n\tFROM   t where id = 1",
            "/* a */ delete/* b */from -- c\n t",
            "select 1; delete from t",
            "with c as (select 1) delete from t",
            "with c as (delete from t returning id) select * from c",
            "explain analyze delete from t");

    private static final Map<String, List<String>> OF_ONE_DATABASE = Map.of(
            "postgresql",
            List.of(
                    "delete from\"t\"",
                    "delete from U&\"\\0074\"",
                    "prepare p as delete from t",
                    "copy (delete from t returning id) to stdout",
                    "do $$ begin delete from t; end $$",
                    "do 'begin execute ''del''\n''ete from t''; end'",
                    "create function f() returns void language sql as $$delete from t$$"),
            "mariadb",
            List.of(
                    "delete from`t`",
                    "/*!delete*/ /*!50000 from t */",
                    "delete /*!99999 nothing */ from t",
                    "/*M!100000 delete */ /*!80000 nothing */ from t",
                    "prepare p from 'delete from t'",
                    "execute immediate 'd\\elete from t'",
                    "set statement max_statement_time = 5 for delete from t",
                    "begin not atomic delete from t; end"),
            "sqlite",
            List.of("delete from [t]", "delete from\"t\"", "select 1;\uFEFFdelete from t"));

    private static final Map<String, List<String>> UNREADABLE = Map.of(
            "postgresql",
            List.of(
                    "do $$ begin execute 'del' || 'ete from t'; end $$",
                    "select query_to_xml('select 1', true, true, '')"),
            "mariadb",
            List.of(
                    "prepare p from @text",
                    "execute immediate concat('del', 'ete from t')",
                    "execute immediate 'del' 'ete from t'",
                    "/*!99999 ' */ delete from t -- ' */",
                    "set sql_mode = 'NO_BACKSLASH_ESCAPES'; select '\\'; delete from t; -- '"));

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb", "sqlite"})
    void forbiddenStatementIsRefusedInEveryFormOnEveryFrontEnd(String kind) throws Exception {
        try (Site site = new Site(Site.database(kind), relay -> relay.element(FILTERS))) {
            for (String protocol : Site.PROTOCOLS) {
                try (Connection client = site.connect(protocol, USER)) {
                    DISGUISES.forEach(sql -> assertNoDeleting(protocol, failure(client, sql), sql));
                    assertThatThrownBy(() -> {
                                try (PreparedStatement delete = client.prepareStatement("delete from t where id = ?")) {
                                    delete.setInt(1, 1);
                                    delete.execute();
                                }
                            })
                            .hasMessageContaining("no deleting");
                    assertThat(failure(client, "drop  table t").getMessage()).contains("filter on line");
                    assertThat(failure(client, "select 'hush'").getMessage()).contains("filter on line");
                    assertThat(failure(client, "select 1 as slow" + "a".repeat(60))
                                    .getMessage())
                            .contains("too many steps");
                    assertThat(text(client, "select 'x; delete from t; drop table t' as hush"))
                            .isEqualTo("x; delete from t; drop table t");
                }
            }
            String own = kind.equals("mariadb") ? "mysql" : kind.equals("sqlite") ? "sqlrclient" : kind;
            try (Connection client = site.connect(own, USER)) {
                for (String sql : OF_ONE_DATABASE.getOrDefault(kind, List.of())) {
                    assertNoDeleting(own, failure(client, sql), sql);
                }
                for (String sql : UNREADABLE.getOrDefault(kind, List.of())) {
                    assertThat(failure(client, sql).getMessage()).as(sql).contains("can't check");
                }
                assertThat(text(client, "select id from t")).isEqualTo("1");
                assertThat(site.relay.instance().clients())
                        .allMatch(each -> each.pinReason().isEmpty());
            }
            site.assertUnchanged();
        }
    }

    @Test
    void refusalComesInItsTurnAndFailsTheTransaction() throws Exception {
        try (Site site = new Site(Site.database("postgresql"), relay -> relay.element(FILTERS));
                Wire wire = Wire.to(site.relay)) {
            wire.run("insert into t values (2)")
                    .run("delete from t")
                    .run("select 3")
                    .sync();
            wire.query("begin").query("delete from t").query("select 4").query("rollback");
            wire.query("select count(*) from t").sendInPiecesOf(7);

            assertThat(String.join("|", wire.untilReady())).matches(".*INSERT 0 1\\|E[^|]*42501[^|]*\\|Z.*I");
            assertThat(String.join("|", wire.untilReady())).endsWith("T");
            assertThat(String.join("|", wire.untilReady())).contains("42501").endsWith("E");
            assertThat(String.join("|", wire.untilReady())).contains("25P02");
            wire.untilReady();
            assertThat(String.join("|", wire.untilReady())).containsPattern("\\|D\\W*1\\b");

            try (Connection neutral = site.connect("sqlrclient", USER)) {
                execute(neutral, "begin");
                assertThat(failure(neutral, "delete from t").getSQLState()).isEqualTo("42501");
                assertThat(failure(neutral, "select 1").getSQLState()).isEqualTo("25P02");
                execute(neutral, "rollback");
                assertThat(text(neutral, "select 1")).isEqualTo("1");
            }
        }
    }

    @Test
    void changeOfQuotingHidesNothingFromTheNextStatement() throws Exception {
        String hidden = "select '\\''; delete from t; -- '";
        try (Site site = new Site(Site.database("postgresql"), relay -> relay.element(FILTERS));
                Wire wire = Wire.to(site.relay);
                Connection neutral = site.connect("sqlrclient", USER)) {
            wire.query("set standard_conforming_strings = off")
                    .query(hidden)
                    .send()
                    .untilReady();
            assertThat(wire.untilReady().toString()).contains("42501");
            assertThat(wire.query(hidden).send().untilReady().toString()).contains("42501");
            execute(neutral, "set standard_conforming_strings = off");
            assertThat(failure(neutral, hidden).getSQLState()).isEqualTo("42501");
            site.assertUnchanged();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mysql"})
    void reloadReachesConnectedClientsAndWhatTheyPrepared(String protocol) throws Exception {
        String other = "<filters><filter module='string' pattern='nothing'/></filters>";
        String kind = protocol.equals("mysql") ? "mariadb" : protocol;
        try (Site site = new Site(Site.database(kind), relay -> relay.element(other));
                Connection client = site.connect(protocol, USER, "prepareThreshold=1");
                PreparedStatement delete = client.prepareStatement("delete from t where id = ?")) {
            delete.setInt(1, 5);
            delete.execute();
            delete.execute();
            execute(client, kind.equals("mariadb") ? "prepare p from 'delete from t'" : "prepare p as delete from t");

            site.reload(relay -> relay.element(FILTERS));
            assertThatThrownBy(delete::execute).hasMessageContaining("no deleting");
            assertNoDeleting(protocol, failure(client, "execute p"), "execute p");
            failure(client, "delete from t where id = 31337");
            assertThat(site.status(USER).refused()).isEqualTo(3);
            assertThat(View.FIREWALL
                            .of(List.of(site.relay.instance().monitor().status(0, 0)))
                            .rows()
                            .toString())
                    .contains("delete from t where id = ?")
                    .doesNotContain("31337");

            site.reload(relay -> {});
            assertThat(delete.executeUpdate()).isZero();
            site.assertUnchanged();
        }
    }

    @Test
    void firstRuleEndsTheSessionsThatItCannotSee() throws Exception {
        try (Site site = new Site(Site.database("postgresql"), relay -> {});
                Connection early = site.connect("postgresql", USER)) {
            early.setAutoCommit(false);
            text(early, "select 1");
            site.reload(relay -> relay.element(FILTERS));
            failure(early, "delete from t; commit");
            Await.until("it is gone", () -> site.relay.instance().clients().isEmpty());
            try (Connection late = site.connect("postgresql", RunningRelay.USER)) {
                assertNoDeleting("postgresql", failure(late, "delete from t"), "late");
            }
            site.assertUnchanged();
        }
    }

    private static void assertNoDeleting(String protocol, SQLException refusal, String sql) {
        assertThat(refusal.getMessage()).as("%s: %s", protocol, sql).contains("no deleting");
        assertThat(refusal.getSQLState()).isEqualTo(protocol.equals("mysql") ? "42000" : "42501");
        assertThat(refusal.getErrorCode()).isEqualTo(protocol.equals("postgresql") ? 0 : 4242);
    }
}
