package sqlrelay.sqlrsh.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** Scripts on PostgreSQL, behind a relay that would commit at the end of a session. */
class ShellTest {
    private static PostgresDatabase database;
    private static RunningRelay relay;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        database = PostgresServer.shared().createDatabase();
        database.execute("create table t (id int primary key, name text)", "create schema other");
        relay = RunningRelay.inFrontOf(database)
                .set("endofsession", "commit")
                .listener("sqlrclient")
                .start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @BeforeEach
    void empty() {
        database.execute("delete from t");
    }

    private static ShellRun run(String text) {
        return ShellRun.of(relay, text);
    }

    private static String quietly(String text) {
        return run("quiet on;" + text).output();
    }

    private static List<String> ids() {
        return database.queryColumn("select id from t order by 1");
    }

    @Test
    void resultsCountsAndNoticesGoToTheirStreams() {
        ShellRun run = run("insert into t values (1, null); table t; drop table if exists missing");

        assertThat(run.out()).isEqualTo("""
                INSERT 1
                 id | name
                ----+------
                  1 | NULL
                (1 row)
                DROP TABLE
                """);
        assertThat(run.error()).isEqualTo("NOTICE: table \"missing\" does not exist, skipping\n");
        assertThat(run("format csv; update t set id = 2; table t").output()).isEqualTo("id,name\n2,\n");
        assertThat(quietly("select 42, null, 'x'")).isEqualTo("42  x\n");
    }

    @Test
    void aScriptStopsAtItsFirstErrorAndNamesTheLine() throws IOException {
        Path script = Files.writeString(
                folder.resolve("a.sql"), "insert into t values (1);\n\nselect\n  nope;\ninsert into t values (2);");
        Path outer = Files.writeString(folder.resolve("b.sql"), "\\ir a.sql\ninsert into t values (3);");

        assertThat(ShellRun.of(relay, shell -> shell.runFile(outer)).failure())
                .isEqualTo(script + ":3: ERROR 42703: column \"nope\" does not exist\nLINE 2:   nope\n          ^\n");
        assertThat(ids()).containsExactly("1");

        run("continueonerror on; run '" + outer + "'").failure();
        assertThat(ids()).containsExactly("1", "2", "3");
    }

    @Test
    void leavingNeverCommits() {
        assertThat(run("begin; insert into t values (1)").failure()).contains("rolled back");
        ShellRun quit = run("autocommit off; insert into t values (2); quit; commit");
        assertThat(quit.status()).isZero();
        assertThat(quit.error()).contains("rolled back");
        assertThat(run("begin; insert into t values (3); \\c").failure()).contains("a transaction is open");
        assertThat(run("continueonerror on; begin; insert into t values (4); select 1/0; commit")
                        .failure())
                .contains("the transaction was rolled back");
        assertThat(ids()).isEmpty();

        quietly("begin; insert into t values (5); savepoint a; insert into t values (6); rollback to a; commit");
        assertThat(ids()).containsExactly("5");
    }

    @Test
    void choicesCarryOverToANewSession() {
        assertThat(
                        quietly(
                                "useschema other; autocommit off; isolationlevel serializable; \\c\n getautocommit; currentschema; isolationlevel"))
                .isEqualTo("off\nother\nserializable\n");
        String elsewhere = "\\c 127.0.0.1 %d '' %s %s"
                .formatted(relay.port("sqlrclient"), RunningRelay.USER, RunningRelay.PASSWORD);
        assertThat(quietly("useschema other; autocommit off;" + elsewhere + "\ngetautocommit; currentschema"))
                .isEqualTo("off\npublic\n");
    }

    @Test
    void aLostSessionEndsEvenAScriptThatGoesOnAfterErrors() {
        ShellRun run = run(
                "continueonerror on; begin; select pg_terminate_backend(pg_backend_pid()); insert into t values (1)");

        assertThat(run.status()).as(run.error()).isNotZero();
        assertThat(ids()).isEmpty();
    }

    @Test
    void scriptsFromWindowsAndOldMacsGiveTheSameResult() throws IOException {
        String clean = "-- é\nformat jsonl;\n\\set v 1\nselect :v as v, 'a\nb' as s;\n";
        for (String text : List.of(clean, "\uFEFF" + clean.replace("\n", "\r\n"), clean.replace('\n', '\r'))) {
            Path script = Files.writeString(folder.resolve("s.sql"), text);
            assertThat(run("@" + script).output()).isEqualTo("{\"v\":1,\"s\":\"a\\nb\"}\n");
        }
        Path dump = Files.writeString(folder.resolve("dump.sql"), "quiet on;\nselect length('a\r\nb');\n");
        assertThat(run("@" + dump).output())
                .as("a Unix file's carriage returns are data")
                .isEqualTo("4\n");
    }

    @Test
    void aScriptInAnotherEncodingIsRefusedBeforeItStarts() throws IOException {
        String text = "insert into t values (1);\n" + "-- padding\n".repeat(5000) + "select 'é';";
        for (Charset encoding : List.of(ISO_8859_1, UTF_16, UTF_16LE)) {
            ShellRun run = run("\\i " + Files.writeString(folder.resolve("s.sql"), text, encoding));

            assertThat(run.status()).isEqualTo(2);
            assertThat(run.error()).contains("not UTF-8", "Save it as UTF-8");
        }
        assertThat(ids()).isEmpty();
    }

    @Test
    void aScriptThatRunsItselfIsStopped() throws IOException {
        assertThat(run("@" + Files.writeString(folder.resolve("s.sql"), "\\ir s.sql"))
                        .error())
                .contains("run itself");
    }

    @Test
    void variablesAndBindsKeepTextAsText() {
        assertThat(quietly("""
                        \\set v 'it''s \\ ; --'
                        \\set column name
                        insert into t (id, :"column") values (1, :'v');
                        select :column, ':v', id::text from t;
                        select $1::int + 1, $2 \\bind 41 'a b' \\g
                        inputbind d = 03/09/2024 08:05:00:25; inputbindblob b = '\\x00ff'; inputbind n is null;
                        inputbind s = 'x''y'; inputbind :i = 7; outputbind o integer;
                        select :i + 1, :d::timestamp, :b, :n::int is null, :s;
                        printoutputbind; countbindvariables; validbind zz; clearbinds; printbinds;
                        """)).isEqualTo("""
                        it's \\ ; -- :v 1
                        42 a b
                        8 2024-03-09 08:05:00.000025 \\x00ff t x'y
                        o output 8
                        5
                        off
                        """);
    }

    @Test
    void outputGoesToAFileAndItsFailureIsAnError() throws IOException {
        Path file = folder.resolve("out.md");

        assertThat(run("format markdown; \\o " + file + "\nselect 1 as a; \\o\n\\echo done")
                        .output())
                .isEqualTo("done\n");
        assertThat(Files.readString(file)).isEqualTo("| a |\n| ---: |\n| 1 |\n");
        assertThat(run("\\o /dev/full\nselect 1").failure()).contains("cannot write the output");
    }

    @Test
    void statementsCanBeRepeatedWatchedAndShownVertically() {
        assertThat(quietly("select 7 as a; reexecute; \\watch 0 count=2\n\\G\nselect 8 \\r\n\\p"))
                .isEqualTo("7\n7\n7\n7\na | 7\nselect 7 as a\n");
        assertThat(quietly("delimiter /;\nselect 1; select 2/\ndelimiter ;/\nselect 4/2;"))
                .isEqualTo("1\n2\n2\n");
    }

    @Test
    void aSuspendedTransactionAndACachedResultComeBack() {
        assertThat(quietly("begin; insert into t values (1); suspendsession; resumesession; commit; cache '" + folder
                        + "/c' 60; select id from t; cacheoff; delete from t; opencache '" + folder + "/c'"))
                .isEqualTo("1\n1\n");
    }

    @Test
    void theOriginalsQuestionsAreAnswered() {
        assertThat(
                        quietly(
                                "identify; currentdb; bindformat; getautocommit; intransaction; show search_path; fields t; show tables like 't'; setclientinfo a b; getclientinfo; response timeout 2.5; getresponsetimeout"))
                .isEqualTo(
                        "postgresql\n" + database.name() + "\n$1\non\noff\n\"$user\", public\nid,name\nt\na b\n2.5\n");
    }

    @Test
    void helpNamesEveryCommandAndAMistakeGetsItsUsage() {
        String help = run("help all").output();

        CommandTable.ALL.commands().forEach(command -> assertThat(help).contains(command.names()));
        assertThat(run("headers maybe").failure()).contains("expected on or off", "Usage: headers on|off");
        assertThat(run("headers off\nstats off").failure()).contains("delimiter missing");
        assertThat(run("\\timming").failure()).contains("did you mean \\timing?");
    }

    @Test
    void anyArgumentsGiveAResultOrAnErrorOfOurOwn() {
        List<String> words = List.of("", "", "on", "1", "''", "t", "=", "(", "like", "in t", "*", ":", "99999999999");
        List<String> outside = List.of(
                "\\q",
                "\\!",
                "\\o",
                "\\watch",
                "debug",
                "cache",
                "delimiter",
                "\\c",
                "resumesession",
                "suspendsession");
        Random random = new Random(1);

        ShellRun run = ShellRun.of(relay, shell -> {
            for (Command command : CommandTable.ALL.commands()) {
                for (int round = 0;
                        round < 4 && !outside.contains(command.names().get(0));
                        round++) {
                    String arguments = round == 0
                            ? ""
                            : words.get(random.nextInt(words.size())) + " " + words.get(random.nextInt(words.size()));
                    shell.runText(command.names().get(0) + " " + arguments);
                    shell.carryOn();
                    shell.runText("rollback; response timeout 0");
                }
            }
        });

        assertThat(run.error()).contains("Usage:").doesNotContain("internal error", "makes no sense");
    }
}
