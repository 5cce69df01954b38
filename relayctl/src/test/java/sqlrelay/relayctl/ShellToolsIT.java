package sqlrelay.relayctl;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** {@code query}, {@code fields} and {@code sqlrsh} as scripts call them. */
class ShellToolsIT {
    private static final String PASSWORD = RunningRelay.PASSWORD;

    private static PostgresDatabase database;
    private static RunningRelay relay;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        database = PostgresServer.shared().createDatabase();
        database.execute("create table t (id int)", "create table \"Order\" (id int, \"a,b\" text)");
        relay = RunningRelay.inFrontOf(database).listener("sqlrclient").start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    /** The tool with its first four words, and its output sent as the redirection says. */
    private Command redirected(String redirection, String tool, Object... more) {
        List<Object> words = new ArrayList<>(List.of("bash", "-o", "pipefail", "-c", "\"$@\" " + redirection, "bash"));
        words.addAll(List.of(
                Installation.CHECKOUT.resolve("bin/" + tool),
                "127.0.0.1",
                relay.port("sqlrclient"),
                "",
                RunningRelay.USER));
        words.addAll(List.of(more));
        return Command.of(words).in(folder).env("HOME", folder.toString()).env("SQLRSH_SYSTEM_RC", "system.rc");
    }

    private Command tool(String tool, Object... more) {
        return redirected("", tool, more);
    }

    @Test
    void queryAndFieldsPrintWhatTheOriginalsDid() {
        assertThat(tool("query", PASSWORD, "select 1, 'a\"b', null, '', e'=\\033\\n';")
                        .output())
                .isEqualTo("\"1\",\"a\"\"b\",,\"\",\"=\033\n\"\n");
        assertThat(tool("fields", "", "Order")
                        .env("SQLRELAY_PASSWORD", PASSWORD)
                        .output())
                .isEqualTo("id,\"a,b\"\n");
    }

    @Test
    void queryTakesAFileBindsAndAFormat() throws IOException {
        Files.writeString(
                folder.resolve("q.sql"),
                "\uFEFF-- a comment\r\nselect :n::int + 1 as n, :s as s;\r\nselect :z::int is null as z");

        assertThat(tool(
                                "query",
                                PASSWORD,
                                "-f",
                                "q.sql",
                                "-b",
                                "n=1",
                                "--bind",
                                "s=a='b",
                                "--bind-null",
                                "z",
                                "--format",
                                "csv",
                                "--header")
                        .output())
                .isEqualTo("n,s\n2,a='b\nz\nt\n");
    }

    @Test
    void aFailureHalfWayIsNoSuccess() {
        // More than the relay reads ahead. A failure that it has seen before the first row is sent comes without rows.
        String sql = "select 1 / (50000 - n), repeat('x', 200) from generate_series(1, 99999) n";
        Command.Result result = tool("query", PASSWORD, sql).run();

        assertThat(result.exitCode()).isEqualTo(4);
        assertThat(result.stderr()).isEqualTo("query: ERROR 22012: division by zero\n");
        assertThat(result.stdout().lines()).hasSize(49_999);
        assertThat(redirected("> /dev/full", "query", PASSWORD, "select 1")
                        .run()
                        .exitCode())
                .isEqualTo(4);
        assertThat(tool("query", PASSWORD, "begin; insert into t values (0)")
                        .run()
                        .stderr())
                .contains("rolled back");
    }

    @Test
    void aClosedPipeEndsAReadQuietlyButLosesNoWrite() {
        assertThat(redirected("| head -1", "query", PASSWORD, "select generate_series(1, 1e12::int8)")
                        .run())
                .isEqualTo(new Command.Result(0, "\"1\"\n", ""));
        assertThat(redirected(
                                "| head -1",
                                "query",
                                PASSWORD,
                                "insert into t select generate_series(1, 50000) returning id, repeat('x', 300)")
                        .run()
                        .exitCode())
                .isZero();
        assertThat(database.queryLong("select count(*) from t")).isEqualTo(50_000);
    }

    @Test
    void theShellHasTheOriginalsExitCodes() {
        assertThat(tool("sqlrsh", PASSWORD, "-nosuchflag").run().exitCode()).isEqualTo(1);
        assertThat(redirected("-c $'select \\xe9'", "sqlrsh", PASSWORD).run().stderr())
                .contains("locale's encoding");
        assertThat(tool("sqlrsh", PASSWORD, "-script", "missing.sql").run().exitCode())
                .isEqualTo(2);
        Command.Result refused = tool("sqlrsh", "hunter2", "-c", "ping").run();
        assertThat(refused.exitCode()).isEqualTo(3);
        assertThat(refused.stderr()).doesNotContain("hunter2");
        Command.Result failed = tool("sqlrsh", PASSWORD, "-agent")
                .input("select nope;\nselect 1 as a, null as b;")
                .run();
        assertThat(failed.exitCode()).isEqualTo(4);
        assertThat(failed.stdout()).isEqualTo("{\"a\":1,\"b\":null}\n");
        assertThat(failed.stderr()).startsWith("stdin:1: ERROR 42703");
    }

    @Test
    void aScriptOfPlainSqlLoadsNeitherTheOptionParserNorTheCommands() {
        assertThat(tool("sqlrsh", PASSWORD)
                        .env("SQLRELAY_JAVA_OPTS", "-verbose:class")
                        .input("select 6 * 7 as answer")
                        .output())
                .contains("answer")
                .doesNotContain("picocli.CommandLine$Model", "SessionCommands");
    }

    @Test
    void copyLoadsWhatIsPipedIn() {
        String load = "create temporary table piped (id int); \\copy piped from stdin\nselect sum(id) from piped";

        assertThat(tool("sqlrsh", PASSWORD, "-quiet", "-c", load)
                        .input("id\n40\n2\n")
                        .output())
                .isEqualToIgnoringWhitespace("42");
    }

    @Test
    void theSystemsFileRunsThenTheUsersThenTheFlags() throws IOException {
        String sample = Files.readString(Installation.CHECKOUT.resolve("rc/sqlrshrc"));
        Files.writeString(
                folder.resolve("system.rc"),
                sample.replaceAll("(?m)^-- (\\w+ \\S+;|\\\\.*)$", "$1") + "\\set a system\n\\set b system\n");
        Files.writeString(folder.resolve(".sqlrshrc"), "\uFEFF\\set b user\r\nFORMAT json;\r\n");

        Command.Result result = tool(
                        "sqlrsh",
                        PASSWORD,
                        "-format",
                        "csv",
                        "-quiet",
                        "-v",
                        "c=flag",
                        "-command",
                        "select :'a', :'b', :'c'",
                        "-query",
                        "select ';'")
                .run();

        assertThat(result).isEqualTo(new Command.Result(0, "system,user,flag\n;\n", ""));
    }
}
