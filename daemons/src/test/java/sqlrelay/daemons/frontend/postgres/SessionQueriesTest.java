package sqlrelay.daemons.frontend.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

class SessionQueriesTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void startAndEndQueriesRunAroundEachSessionAndCommitNothingOfTheClients(boolean onPostgres) throws Exception {
        TestDatabase database = onPostgres ? PostgresServer.shared().createDatabase() : EmbeddedDatabases.sqlite();
        database.execute("create table log (what text)");
        String queries = """
                <session>
                  <start><runquery>insert into log values ('start')</runquery><runquery>set application_name = 'started'</runquery></start>
                  <end><runquery>insert into log values ('end')</runquery></end>
                </session>""";
        try (RunningRelay relay =
                RunningRelay.inFrontOf(database).element(queries).start()) {
            try (Connection polite = relay.connect("assumeMinServerVersion=15")) {
                assertThat(polite.getClientInfo("ApplicationName")).isEqualTo("started");
            }
            Await.until("the end query has run", () -> database.queryLong("select count(*) from log") == 2);
            try (Wire vanishing = Wire.to(relay)) {
                assertThat(vanishing
                                .query("begin; insert into log values ('lost')")
                                .untilReady())
                        .endsWith("Z T");
            }
            Await.until("the end query has run again", () -> database.queryLong("select count(*) from log") >= 4);
            assertThat(database.queryColumn("select what from log"))
                    .containsExactlyInAnyOrder("start", "end", "start", "end");
        }
    }

    @Test
    void aFailedStartQueryRefusesTheClient() {
        String queries = "<session><start><runquery>select * from missing</runquery></start></session>";
        try (RunningRelay relay = RunningRelay.inFrontOf(EmbeddedDatabases.sqlite())
                .element(queries)
                .start()) {
            assertThatThrownBy(relay::connect)
                    .hasMessageContaining("start-of-session query failed")
                    .hasMessageContaining("missing");
        }
    }
}
