package sqlrelay.daemons.sharing.watch;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

class PulseTest {
    @Test
    void aTrialLoginThatSucceedsTooLateIsClosed() {
        try (PostgresServer server = PostgresServer.start()) {
            TestDatabase database = server.createDatabase();
            try (RunningRelay relay = RunningRelay.inFrontOf(database)
                    .poolSize(1)
                    .set("servertimeout", 1)
                    .start()) {
                server.freeze();
                Await.until("it is given up", () -> statusOf(relay).health() == ServerStatus.Health.DOWN);
                server.thaw();
                Await.until("it is back", () -> statusOf(relay).idle() == 1);

                String logins = "select count(*) from pg_stat_activity where datname = current_database()"
                        + " and application_name <> 'sqlrelay maintenance' and pid <> pg_backend_pid()";
                Await.until(
                        "there is only the pool's connection",
                        Duration.ofSeconds(10),
                        () -> database.queryLong(logins) == 1);
            }
        }
    }

    private static ServerStatus statusOf(RunningRelay relay) {
        return relay.instance().monitor().status(0, 0).servers().get(0);
    }
}
