package sqlrelay.relayctl;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** {@code backupschema} and {@code restoreschema} as processes. */
class BackupIT {
    @TempDir
    Path folder;

    @Test
    void aKilledBackupLeavesTheEarlierOneWhole() throws Exception {
        PostgresDatabase database = PostgresServer.shared().createDatabase();
        database.execute("create table t as select 1 as n");
        try (RunningRelay relay =
                RunningRelay.inFrontOf(database).listener("sqlrclient").start()) {
            List<String> backup = words("backupschema", relay, "--output");
            assertThat(Command.of(backup).output()).isEqualTo("Backed up 1 table and 1 row.\n");
            database.execute("insert into t values (2)");

            try (Connection blocker = database.connect();
                    Statement statement = blocker.createStatement()) {
                statement.execute("begin; lock table t");
                Process stuck = new ProcessBuilder(backup).start();
                try {
                    Await.until("the backup has begun", () -> Files.exists(folder.resolve("data-2.partial")));
                    assertThat(Command.of(backup).run().stderr()).contains("another backup is being written");
                } finally {
                    stuck.destroyForcibly().waitFor();
                }
            }

            database.execute("drop table t");
            assertThat(Command.of(words("restoreschema", relay, "--input")).output())
                    .isEqualTo("Restored 1 table and 1 row.\n");
            assertThat(database.queryColumn("select n from t")).containsExactly("1");
        }
    }

    private List<String> words(String tool, RunningRelay relay, String option) {
        String program = Installation.CHECKOUT.resolve("bin/" + tool).toString();
        String port = Integer.toString(relay.port("sqlrclient"));
        return List.of(
                program, "127.0.0.1", "", port, RunningRelay.USER, RunningRelay.PASSWORD, option, folder.toString());
    }
}
