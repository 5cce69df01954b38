package sqlrelay.relayctl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.testkit.Jdbc.text;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.Tmux;

/** The editor and the dashboard as users run them: the launcher, in a real terminal, beside a real relay. */
class TextUiIT {
    @TempDir
    Path folder;

    private final int port = Ports.free();
    private Installation bin;
    private Tmux terminal;
    private boolean relayStarted;

    @BeforeEach
    void openTerminal() {
        bin = new Installation(Installation.CHECKOUT.resolve("bin"), folder);
        terminal = new Tmux(folder, Map.of(StateDirectory.VARIABLE, bin.state().toString()), 80, 24);
    }

    @AfterEach
    void closeEverything() {
        terminal.close();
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
        terminal.keys("t").await("shop connects");
        start();
        try (Connection client = connect("web")) {
            assertThat(text(client, "select current_database()")).isEqualTo(database.name());
        }

        terminal.keys("Down", "Down", "c", "s")
                .await("Save sqlrelay.conf?")
                .keys("y")
                .await("Reload the running relay?");
        terminal.keys("y").await("Saved and reloaded").keys("q");
        awaitRestoredTerminal();
        launch("top --interval 0.1").await("serving");
        try (Connection client = connect("web-2")) {
            text(client, "select pg_advisory_lock(1)");
            terminal.await("advisory");
            Future<String> sleeper = meanwhile(() -> text(client, "select pg_sleep(100)"));
            Await.until("the query runs", () -> database.sleepers() == 1);
            terminal.await("active").keys("c").await("Cancel the query").keys("y");
            assertThatThrownBy(sleeper::get).hasMessageContaining("canceling statement");
            terminal.keys("x").await("Drop client").keys("n");
            assertThat(text(client, "select 1")).isEqualTo("1");
            terminal.keys("x", "y").await("0 connected");
            assertThatThrownBy(() -> text(client, "select 1")).isInstanceOf(SQLException.class);
        }
        terminal.keys("p", "y").await("● paused").keys("p", "y").await("● serving");
        terminal.keys("d", "d", "y")
                .await("● down")
                .keys("d")
                .await("Enable server")
                .keys("y")
                .await("● serving");
        terminal.run("resize-window", "-x", "120", "-y", "40");
        terminal.await("application").keys("X", "y").await("Waiting for the relay");
        Await.until("the relay has gone", () -> relayctl("status").run().exitCode() != 0);
        start();
        terminal.await("● serving").keys("C-c");
        awaitRestoredTerminal();
    }

    @Test
    void theDashboardSortsFiltersZoomsReloadsAndTurnsToAnotherInstance() throws Exception {
        String shop = RunningRelay.inFrontOf(PostgresServer.shared().createDatabase())
                .user("application", "web-secret", "")
                .user("web", "web-secret", "")
                .xml()
                .replace("id='relay'", "id='shop'");
        Path file = Files.writeString(folder.resolve("sqlrelay.conf"), shop.replace("port='0'", "port='" + port + "'"));
        Files.writeString(
                Files.createDirectory(folder.resolve("sqlrelay.conf.d")).resolve("hr.conf"),
                shop.replace("id='shop'", "id='hr'"));
        start();
        try (Connection first = connect("web");
                Connection second = connect("application")) {
            text(first, "select 1 as one");
            text(second, "select 2 as two");
            launch("top --interval 0.1").await("shop (1/2)").await("as one").await("as two");

            terminal.keys("z", "s", "s", "s", "s").await("id▾");
            assertThat(terminal.screen()).doesNotContain("Top statements");
            boolean oneLeads = leads("as one", "as two");
            terminal.keys("S").await("id▴");
            assertThat(leads("as one", "as two")).isNotEqualTo(oneLeads);

            // The word is also a column's title, which must not count.
            terminal.type("/application").keys("Enter").await("Clients /application");
            assertThat(terminal.screen()).contains("as two").doesNotContain("as one");
            terminal.keys("Enter").await("protocol     postgresql").keys("Escape");
            terminal.await("q quit").keys("Escape").await("as one");
        }
        Files.writeString(file, Files.readString(file).replace("maxconnections='4'", "maxconnections='9'"));
        terminal.keys("z", "r").await("Reload shop?").keys("y").await("of at most 9 connections");
        terminal.keys("Right").await("hr (2/2)").await("of at most 4 connections");
        terminal.keys("Right").await("shop (1/2)");
    }

    @Test
    void theCacheAndTheFirewallAreShownAndTheCacheIsCleared() throws Exception {
        PostgresDatabase database = PostgresServer.shared().createDatabase();
        database.execute("create table items as select 'old' as name");
        String shop = RunningRelay.inFrontOf(database)
                .user("web", "web-secret", "readonly='yes'")
                .element("<cache><rule tables='items' ttl='600'/></cache>")
                .xml()
                .replace("id='relay'", "id='shop'");
        Files.writeString(folder.resolve("sqlrelay.conf"), shop.replace("port='0'", "port='" + port + "'"));
        start();
        String sql = "select name from items where name <> 'a secret'";
        try (Connection client = connect("web")) {
            for (int run = 0; run < 4; run++) {
                text(client, sql);
            }
            assertThatThrownBy(() -> text(client, "delete from items")).hasMessageContaining("may only read");
            launch("top --interval 0.1").await("firewall: 1 refused").await("% hits, 1 results");
            assertThat(relayctl("cache").output())
                    .contains("items where name <> ?")
                    .doesNotContain("secret");

            database.execute("update items set name = 'new'");
            assertThat(text(client, sql)).isEqualTo("old");
            assertThat(relayctl("cache", "clear", "--table", "items").output()).contains("cleared 1 ");
            assertThat(text(client, sql)).isEqualTo("new");
        }
    }

    @Test
    void aSignalRestoresTheTerminalAndNoColorIsRespected() throws IOException {
        enter("export NO_COLOR=1");
        launch("top").await("No relay is running");
        assertThat(terminal.run("capture-pane", "-p", "-e")).doesNotContainPattern("\u001b\\[([0-9]+;)*[39][0-7]m");

        long shell = Long.parseLong(
                terminal.run("display-message", "-p", "#{pane_pid}").strip());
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

    private boolean leads(String upper, String lower) {
        String screen = terminal.screen();
        return screen.indexOf(upper) < screen.indexOf(lower);
    }

    private void start() {
        relayStarted = true;
        relayctl("start", "--config", "sqlrelay.conf").output();
    }

    private Connection connect(String user) throws SQLException {
        return DriverManager.getConnection("jdbc:postgresql://127.0.0.1:" + port + "/shop", user, "web-secret");
    }

    private Tmux launch(String arguments) {
        return enter("clear; before=$(stty -g); '" + bin.bin().resolve("relayctl") + "' " + arguments
                + "; [ $before = $(stty -g) ] && echo terminal' 'restored");
    }

    private void awaitRestoredTerminal() {
        terminal.await("terminal restored");
        assertThat(terminal.run("display-message", "-p", "#{alternate_on} #{cursor_flag}")
                        .strip())
                .isEqualTo("0 1");
    }

    private Tmux enter(Object... lines) {
        for (Object line : lines) {
            terminal.enter(line.toString());
        }
        return terminal;
    }

    private Command relayctl(String... arguments) {
        return bin.command("relayctl", (Object[]) arguments);
    }
}
