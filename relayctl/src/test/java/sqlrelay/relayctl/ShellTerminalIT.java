package sqlrelay.relayctl;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.Tmux;

/** The shell as a person uses it: through the launcher, in a real terminal. */
class ShellTerminalIT {
    @TempDir
    Path folder;

    private PostgresDatabase database;
    private RunningRelay relay;
    private Tmux terminal;
    private String prompt;

    @BeforeEach
    void start() {
        database = PostgresServer.shared().createDatabase();
        database.execute("create table customers (id int, surname text)", "insert into customers values (1, 'Ito')");
        relay = RunningRelay.inFrontOf(database)
                .set("endofsession", "commit")
                .listener("sqlrclient")
                .start();
        prompt = "app@" + database.name() + "=";
        terminal = new Tmux(
                folder,
                Map.of(
                        "HOME", folder.toString(),
                        "SQLRSH_SYSTEM_RC", "none",
                        "SQLRSH_PAGER", "less",
                        "VISUAL", "sed -i s/41/42/",
                        "NO_COLOR", ""),
                100,
                40);
    }

    @AfterEach
    void stop() {
        terminal.close();
        relay.close();
    }

    private void launch(String tool, String more) {
        terminal.enter(
                "clear; was=$(stty -g); '%s/bin/%s' 127.0.0.1 %d '' app '' %s; echo status $? $([ $was = $(stty -g) ] && echo restored)"
                        .formatted(Installation.CHECKOUT, tool, relay.port("sqlrclient"), more));
        terminal.awaitEnd("Password for app:").enter(RunningRelay.PASSWORD);
    }

    private void openShell() {
        launch("sqlrsh", "");
        terminal.awaitEnd(prompt + ">");
    }

    /** Enters a line on a clear screen, and waits for this text and then a prompt with this mark. */
    private String run(String line, String expected, String mark) {
        clear().enter(line).await(expected).awaitEnd("\n" + prompt + mark + ">");
        return terminal.screen();
    }

    private Tmux clear() {
        terminal.keys("C-l");
        Await.until("the screen is clear", () -> terminal.screen().lines().count() == 1);
        return terminal;
    }

    private void awaitQueries(String text, int count) {
        String sql = "select count(*) from pg_stat_activity where state = 'active' and datname = current_database()"
                + " and pid <> pg_backend_pid() and query like '%" + text + "%'";
        Await.until(count + " queries run", () -> database.queryLong(sql) == count);
    }

    @Test
    void editingCompletionAndHistory() throws IOException {
        openShell();
        assertThat(terminal.screen()).doesNotContain(RunningRelay.PASSWORD);

        terminal.type("sel\tc. from cust\tc")
                .keys("C-a", "M-f", "Right", "Right")
                .type("su\t")
                .keys("C-e");
        terminal.awaitEnd("select c.surname from customers c");
        assertThat(terminal.run("capture-pane", "-p", "-e"))
                .as("a blue keyword")
                .contains("\033[34mselect");
        terminal.enter("")
                .awaitEnd("->")
                .enter("where surname <> 'a;!")
                .awaitEnd("'>")
                .enter("';");
        terminal.await(" Ito\n(1 row)\nTime: ").awaitEnd(prompt + ">");

        run("create table invoices (amount int);", "CREATE TABLE", "");
        terminal.type("update inv\tset am\t")
                .awaitEnd("update invoices set amount")
                .keys("C-c")
                .awaitEnd(prompt + ">");
        assertThat(run("select e'\\033[2J\\r' as \"日本\", 1 as n;", "(1 row)", ""))
                .contains(" 日本      | n\n", " \\x1B[2J\\r | 1\n");
        run("select 'hunter2' as password, '';", "(1 row)", "");
        clear().enter("select 41 + 100 \\e")
                .awaitEnd("select 42 + 100")
                .enter(";")
                .await(" 142\n")
                .awaitEnd(prompt + ">");
        clear().enter("\\c -port " + relay.port("sqlrclient") + " -user app").awaitEnd("Password for app:");
        terminal.enter(RunningRelay.PASSWORD)
                .await("Password for app:\nConnected to")
                .awaitEnd(prompt + ">");
        run("keys vi;", "keys vi;", "");
        terminal.type("xselect 7 * 8;")
                .keys("Escape")
                .type("0x")
                .awaitEnd("> select 7 * 8;")
                .enter("")
                .await(" 56\n");
        terminal.awaitEnd(prompt + ">").keys("C-d").await("status 0 restored");

        Path history = folder.resolve(".sqlrsh_history");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(history)))
                .isEqualTo("rw-------");
        assertThat(Files.readString(history)).doesNotContain("hunter2");
        openShell();
        terminal.keys("C-r")
                .type("surname")
                .await("select c.surname from customers c")
                .enter("")
                .await(" Ito\n");
    }

    @Test
    void cancellingPagingAndTransactions() {
        openShell();
        clear().enter("select pg_sleep(100); delete from customers;");
        awaitQueries("pg_sleep", 1);
        terminal.keys("C-c")
                .await("ERROR 57014")
                .await("The rest of the input was not run")
                .awaitEnd(prompt + ">");

        clear().enter("select generate_series(1, 1e12::int8);")
                .awaitEnd("\n:")
                .type("q")
                .awaitEnd(prompt + ">");
        awaitQueries("generate_series", 0);

        clear().enter("select 6 * 7 \\watch 100")
                .await("every 100.0 s")
                .await("(1 row)\nTime: ")
                .keys("C-c");
        terminal.awaitEnd("^C\n" + prompt + ">");

        run("confirm on; begin;", "BEGIN", "*");
        clear().enter("delete from customers;")
                .awaitEnd("[y/N]")
                .enter("")
                .await("was not run")
                .awaitEnd(prompt + "*>");
        assertThat(run("select nope;", "ERROR 42703", "!")).contains("LINE 1: select nope\n               ^\n");
        run("rollback; autocommit off; select 1;", "(1 row)", "*");

        int port = relay.port("sqlrclient");
        relay.close();
        relay = RunningRelay.start(RunningRelay.inFrontOf(database)
                .set("endofsession", "commit")
                .listener("sqlrclient")
                .xml()
                .replace("port='0'", "port='" + port + "'"));
        clear().enter("select 2;")
                .await("Connected again, without the open transaction")
                .awaitEnd(">");
        run("delete from customers where id = 1;", "DELETE 1", "*");
        clear().enter("select generate_series(1, 200000);")
                .awaitEnd("\n:")
                .type("q")
                .awaitEnd(prompt + "*>");
        terminal.enter("\\q").await("The open transaction was rolled back.").await("status 0 restored");
        assertThat(database.queryLong("select count(*) from customers")).isOne();
    }

    @Test
    void queryAsksForThePasswordBesideAPipeAndShowsNoControlCharacters() {
        launch("query", "\"select 6 * 7\" | cat");
        terminal.await("Password for app:\n\"42\"\nstatus 0 restored");

        launch("query", "\"select chr(27) || '[2J'\"");
        terminal.await("\"\\x1B[2J\"\nstatus 0 restored");
    }
}
