package sqlrelay.daemons.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.RunningRelay.USER;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Jdbc.failure;
import static sqlrelay.testkit.Jdbc.text;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.LoadResult;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;

class LimitsTest {
    private static final String NEVER = """
            <schedules><schedule module="cron_userlist" default="allow">
              <users><user user="app"/></users><rules><deny when="* * * * *"/></rules>
            </schedule></schedules>""";

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb"})
    void eachUserHasItsOwnLimitsOnEveryFrontEnd(String kind) throws Exception {
        String sleep = kind.equals("mariadb")
                ? "select benchmark(1e10, md5(id)), count(*) from t, seq_1_to_9999999999"
                : "select pg_sleep(60)";
        try (Site site = new Site(
                Site.database(kind),
                relay -> relay.user("one", Site.PASSWORD, "maxclients='1'")
                        .user("hasty", Site.PASSWORD, "maxrate='5'")
                        .user("slow", Site.PASSWORD, "")
                        .element("<restrictions><restriction user='slow' maxstatementtime='0.2'/></restrictions>"))) {
            for (String protocol : Site.PROTOCOLS) {
                try (Connection only = site.connect(protocol, "one")) {
                    assertThat(text(only, "select 1")).isEqualTo("1");
                    for (String second : Site.PROTOCOLS) {
                        assertThatThrownBy(() -> text(site.connect(second, "one"), "select 1"))
                                .hasMessageContaining("too many connections for user");
                    }
                }
                Await.until("the slot is free", () -> site.status("one").clients() == 0);

                try (Connection slow = site.connect(protocol, "slow")) {
                    assertThat(failure(slow, sleep).getSQLState()).isIn("57014", "70100");
                    assertThat(text(slow, "select 1")).isEqualTo("1");
                }
            }
            assertThat(site.status("slow").refused()).isEqualTo(3);

            try (Connection hasty = site.connect(kind.equals("mariadb") ? "mysql" : kind, "hasty")) {
                assertThatThrownBy(() -> {
                            for (int count = 0; count < 10_000; count++) {
                                execute(hasty, "select 1");
                            }
                        })
                        .hasMessageContaining("5 statements a second");
                execute(hasty, "rollback");
                // A prepared transaction holds its locks until one of these gets through. It is the server that
                // objects.
                List<String> endings = kind.equals("mariadb")
                        ? List.of("xa end 'none'", "xa prepare 'none'", "xa commit 'none'", "xa rollback 'none'")
                        : List.of("commit prepared 'none'", "rollback prepared 'none'");
                for (int round = 0; round < 10; round++) {
                    for (String ending : endings) {
                        assertThat(failure(hasty, ending).getSQLState())
                                .as(ending)
                                .matches("42704|XAE0[47]");
                    }
                    execute(hasty, kind.equals("mariadb") ? "rollback" : "prepare transaction 'none'");
                }
                Await.until("it may go on", () -> succeeds(hasty));
            }
        }
    }

    @Test
    void scheduleKeepsOutNewClientsAndStopsConnectedOnes() throws Exception {
        String armed = "<restrictions><restriction user='*'/></restrictions>";
        try (Site site = new Site(Site.database("sqlite"), relay -> relay.element(armed));
                Connection early = site.connect("postgresql", USER)) {
            text(early, "select 1");
            site.reload(relay -> relay.user("other", Site.PASSWORD, "").element(NEVER));

            assertThat(failure(early, "select 1").getMessage()).contains("not allowed at this time");
            for (String protocol : Site.PROTOCOLS) {
                assertThatThrownBy(() -> text(site.connect(protocol, USER), "select 1"))
                        .hasMessageContaining("not allowed at this time");
                try (Connection other = site.connect(protocol, "other")) {
                    assertThat(text(other, "select 1")).isEqualTo("1");
                }
            }
            site.reload(relay -> {});
            assertThat(text(early, "select 1")).isEqualTo("1");
        }
    }

    /** 2030-01-07 is a Monday, and Paris is an hour ahead. */
    @ParameterizedTest
    @CsvSource({
        "2030-01-07T07:29:59Z,false",
        "2030-01-07T07:30:00Z,true",
        "2030-01-07T09:10:00Z,true",
        "2030-01-07T11:30:00Z,false",
        "2030-01-07T16:15:59Z,true",
        "2030-01-06T09:00:00Z,false",
        "2030-01-11T09:00:00Z,true",
        "2030-01-12T09:00:00Z,false",
        "2030-12-25T09:00:00Z,false",
        "2030-12-25T10:00:00Z,true"
    })
    void lastRuleThatAppliesDecides(Instant moment, boolean allowed) {
        LoadResult config = load("""
                <schedules><schedule module="cron_userlist" default="deny" timezone="Europe/Paris">
                  <users><user user="*"/></users>
                  <rules>
                    <allow when="* * * 2-6 8:30-11:59,13:00-17:15"/>
                    <deny when="* 12 24-26 * *"/><allow when="2030 12 25 * 11:00"/>
                  </rules>
                </schedule></schedules>""");
        List<Schedule> schedules =
                Schedule.of(config.orThrow().instances().get(0).section(), "anyone");

        assertThat(schedules.get(0).allows(moment)).isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            <schedules><schedule><rules><deny when='* * *'/></rules></schedule></schedules>|expected years, months
            <schedules><schedule><rules><deny when='* * * 0 *'/></rules></schedule></schedules>|from 1 to 7
            <schedules><schedule><rules><deny when='* * * * 22:00-6:00'/></rules></schedule></schedules>|rising ranges
            <schedules><schedule><rules><denny when='* * * * *'/></rules></schedule></schedules>|did you mean <deny>
            <filters><filter module='patterns' pattern='x'/></filters>|takes <pattern> elements
            <filters><filter module='string'/></filters>|needs pattern=
            <restrictions><restriction user='*' read_only='yes'/></restrictions>|did you mean readonly
            <restrictions><restriction user='*' allowlist='enforce'/></restrictions>|needs allowlistfile
            """)
    void faultyRuleStopsTheStart(String xml, String message) {
        assertThat(load(xml).errors().toString()).contains(message);
    }

    private static LoadResult load(String element) {
        return ConfigLoader.parse(RunningRelay.of("sqlite")
                .server("db=:memory:", 1)
                .element(element)
                .xml());
    }

    private static boolean succeeds(Connection connection) {
        try {
            return text(connection, "select 1").equals("1");
        } catch (SQLException refused) {
            return false;
        }
    }
}
