package sqlrelay.daemons.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Jdbc.failure;
import static sqlrelay.testkit.Jdbc.text;

import java.sql.Connection;
import java.sql.DriverManager;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Metrics;
import sqlrelay.testkit.TestDatabase;

class RoutersTest {
    private static final String RULES = """
            <filters><filter module="regex" pattern="^delete" error="no deleting"/></filters>
            <restrictions><restriction user="reader" readonly="yes"/></restrictions>""";

    @ParameterizedTest
    @CsvSource({"postgresql,true", "postgresql,false", "mariadb,true", "mariadb,false"})
    void rulesHoldOnARouterAndOnItsMember(String kind, boolean onRouter) throws Exception {
        TestDatabase database = Site.database(kind);
        boolean isPostgres = kind.equals("postgresql");
        database.execute(
                isPostgres
                        ? "create function wipe() returns int language sql as 'delete from t returning id'"
                        : "create function wipe() returns int deterministic begin delete from t; return 1; end");
        String users = "<users><user user='app' password='p'/><user user='reader' password='p'/></users>";
        String xml = """
                <instances>
                  <instance id="relay" dbase="router">
                    <listeners>
                      <listener protocol="postgresql" port="0"/><listener protocol="mysql" port="0"/>
                      <listener protocol="sqlrclient" port="0"/><listener protocol="metrics" port="0"/>
                    </listeners>
                    <connections><connection connectionid="m" string="instance=member"/></connections>
                    <routers><router module="regex" connectionid="m"><pattern pattern=".*"/></router></routers>
                    %s %s
                  </instance>
                  <instance id="member" dbase="%s">
                    <connections><connection string="%s"/></connections>
                    %1$s %s
                  </instance>
                </instances>""".formatted(
                users, onRouter ? RULES : "", database.dbase(), database.connectString(), onRouter ? "" : RULES);
        try (RunningRelay relay = RunningRelay.start(xml)) {
            for (String protocol : Site.PROTOCOLS) {
                String url = Site.url(protocol, relay.port(protocol));
                try (Connection client = DriverManager.getConnection(url, "app", "p");
                        Connection reader = DriverManager.getConnection(url, "reader", "p")) {
                    assertThat(failure(client, "/**/ DELETE from t").getMessage())
                            .contains("no deleting");
                    client.setAutoCommit(false);
                    execute(client, "update t set id = 1");
                    assertThat(failure(client, "delete from t").getMessage()).contains("no deleting");
                    if (isPostgres && !protocol.equals("mysql")) {
                        assertThat(failure(client, "select 1").getSQLState()).isEqualTo("25P02");
                    }
                    client.rollback();
                    assertThat(text(client, "select id from t")).isEqualTo("1");
                    client.commit();

                    assertThat(failure(reader, "update t set id = 2").getMessage())
                            .contains("may only read");
                    assertThat(failure(reader, "select wipe()").getSQLState()).isEqualTo("25006");
                    assertThat(text(reader, "select id from t")).isEqualTo("1");
                }
            }
            if (onRouter) {
                assertThat(Metrics.at(relay.port("metrics")))
                        .contains("sqlrelay_firewall_refusals_total{id=\"relay\",reason=\"filter\",user=\"app\"} 6");
            }
        }
    }
}
