package sqlrelay.relayctl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** The editor and the dashboard as users run them: the launcher, in a real terminal, beside a real relay. */
class TextUiIT {
    private static final Path RELAYCTL = Path.of(System.getProperty("sqlrelay.checkout"), "bin/relayctl");

    @TempDir
    Path folder;

    private final int port = Ports.free();
    private boolean relayStarted;

    @BeforeEach
    void openTerminal() {
        tmux(
                "-f",
                "/dev/null",
                "start-server",
                ";",
                "set",
                "-g",
                "status",
                "off",
                ";",
                "new-session",
                "-d",
                "-x",
                "80",
                "-y",
                "24",
                "sh");
    }

    @AfterEach
    void closeEverything() {
        tmux("kill-server");
        if (relayStarted) {
            relayctl("stop").run();
        }
    }

    @Test
    void fromNoFileToAServedQueryAndOnToTheDashboard() throws Exception {
        PostgresDatabase database = PostgresServer.shared().createDatabase();

        launch("config --config sqlrelay.conf").await("Set up SQL Relay");
        enter("shop", "", database.host(), database.port(), database.name(), database.user(), database.password());
        enter("", port, "web", "web-secret")
                .await("Save sqlrelay.conf?")
                .keys("y")
                .await("Saved.");
        keys("t").await("shop connects");
        start();
        try (Connection client = connect("web")) {
            assertThat(query(client, "select current_database()")).isEqualTo(database.name());
        }

        keys("Down", "Down", "c", "s").await("Save sqlrelay.conf?").keys("y").await("Reload the running relay?");
        keys("y").await("Saved and reloaded").keys("q").awaitRestoredTerminal();
        launch("top --interval 0.1").await("serving");
        try (Connection client = connect("web-2")) {
            query(client, "select pg_advisory_lock(1)");
            await("advisory");
            FutureTask<String> sleeper = new FutureTask<>(() -> query(client, "select pg_sleep(100)"));
            new Thread(sleeper).start();
            Await.until(
                    "the query runs",
                    () -> database.queryLong(
                                    "select count(*) from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()")
                            == 1);
            await("active").keys("c").await("Cancel the query").keys("y");
            assertThatThrownBy(sleeper::get).hasMessageContaining("canceling statement");
            keys("x").await("Drop client").keys("n");
            assertThat(query(client, "select 1")).isEqualTo("1");
            keys("x", "y").await("0 connected");
            assertThatThrownBy(() -> query(client, "select 1")).isInstanceOf(SQLException.class);
        }
        keys("p", "y").await("● paused").keys("p", "y").await("● serving");
        keys("d", "d", "y")
                .await("● down")
                .keys("d")
                .await("Enable server")
                .keys("y")
                .await("● serving");
        tmux("resize-window", "-x", "120", "-y", "40");
        await("application").keys("X", "y").await("Waiting for the relay");
        Await.until("the relay has gone", () -> relayctl("status").run().exitCode() != 0);
        start();
        await("● serving").keys("C-c").awaitRestoredTerminal();
    }

    @Test
    void aSignalRestoresTheTerminalAndNoColorIsRespected() throws IOException {
        enter("export NO_COLOR=1").launch("top").await("No relay is running");
        assertThat(tmux("capture-pane", "-p", "-e")).doesNotContainPattern("\u001b\\[([0-9]+;)*[39][0-7]m");

        long shell = Long.parseLong(tmux("display-message", "-p", "#{pane_pid}").strip());
        ProcessHandle.of(shell).orElseThrow().children().forEach(ProcessHandle::destroy);

        awaitRestoredTerminal();
    }

    @Test
    void withoutATerminalTheyPointToTheCommandsForScripts() throws IOException {
        Command.Result editor = relayctl("config", "--config", "sqlrelay.conf").run();
        relayctl(
                        "config",
                        "set",
                        "--config",
                        "sqlrelay.conf",
                        "--create",
                        "a/dbase",
                        "sqlite",
                        "a/connection/#1/db",
                        "a.db",
                        "a/maxlisteners",
                        "-1",
                        "a/user/u/password",
                        "-")
                .input("from-stdin\n")
                .output();

        assertThat(editor.exitCode()).isOne();
        assertThat(editor.stderr()).contains("needs a terminal", "config set");
        assertThat(Files.readString(folder.resolve("sqlrelay.conf")))
                .contains("SCRAM")
                .doesNotContain("from-stdin");
        assertThat(relayctl("config", "--config", "sqlrelay.conf", "get", "a").output())
                .contains("a/maxlisteners=-1", "a/user/u/password=********");
    }

    private void start() {
        relayStarted = true;
        relayctl("start", "--config", "sqlrelay.conf").output();
    }

    private Connection connect(String user) throws SQLException {
        return DriverManager.getConnection("jdbc:postgresql://127.0.0.1:" + port + "/shop", user, "web-secret");
    }

    private static String query(Connection client, String sql) throws SQLException {
        try (Statement statement = client.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            rows.next();
            return rows.getString(1);
        }
    }

    private TextUiIT launch(String arguments) {
        return enter("clear; before=$(stty -g); '" + RELAYCTL + "' " + arguments
                + "; [ $before = $(stty -g) ] && echo terminal' 'restored");
    }

    private void awaitRestoredTerminal() {
        await("terminal restored");
        assertThat(tmux("display-message", "-p", "#{alternate_on} #{cursor_flag}")
                        .strip())
                .isEqualTo("0 1");
    }

    private TextUiIT enter(Object... lines) {
        for (Object line : lines) {
            tmux("send-keys", "-l", line + "\r");
        }
        return this;
    }

    private TextUiIT keys(String... names) {
        for (String name : names) {
            tmux("send-keys", name);
        }
        return this;
    }

    private TextUiIT await(String text) {
        Await.until("the screen shows " + text, () -> {
            String screen = tmux("capture-pane", "-p");
            if (!screen.contains(text)) {
                throw new IllegalStateException("it shows\n" + screen);
            }
            return true;
        });
        return this;
    }

    private String tmux(String... arguments) {
        return command(List.of("tmux", "-u", "-S", folder.resolve("tmux")), arguments)
                .output();
    }

    private Command relayctl(String... arguments) {
        return command(List.of(RELAYCTL), arguments);
    }

    private Command command(List<Object> program, String... arguments) {
        List<Object> words = new ArrayList<>(program);
        words.addAll(List.of(arguments));
        return Command.of(words)
                .in(folder)
                .env("SQLRELAY_STATE_DIR", folder.resolve("state").toString());
    }
}
