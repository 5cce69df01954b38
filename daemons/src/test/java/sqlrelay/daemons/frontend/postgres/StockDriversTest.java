package sqlrelay.daemons.frontend.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** Runs psql, the Python drivers and the examples of docs/clients.md against SQLite. */
class StockDriversTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("sqlrelay.checkout"));
    private static RunningRelay relay;

    @BeforeAll
    static void start() {
        TestDatabase database = EmbeddedDatabases.sqlite();
        database.execute(
                "create table items (id integer primary key, name text, price real)",
                "insert into items values (1, 'bolt', 0.25), (2, 'nut', 0.1), (3, 'lathe', 900)");
        relay = RunningRelay.inFrontOf(database).start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @Test
    void psqlRunsAScript() {
        Command.Result result = Command.of(PostgresServer.binary("psql"), "-XAt")
                .env(relay.environment())
                .input("""
                create table notes (id integer, body text);
                begin;
                insert into notes values (1, 'a'), (2, null);
                update notes set body = 'b' where id = 2 returning body;
                commit;
                select * from notes;
                select version();
                \\dt
                \\copy notes to stdout
                """)
                .run();
        assertThat(result.stdout())
                .startsWith(
                        "CREATE TABLE\nBEGIN\nINSERT 0 2\nb\nUPDATE 1\nCOMMIT\n1|a\n2|b\nPostgreSQL 15.0 (SQL Relay");
        assertThat(result.stderr()).contains("has no pg_catalog", "COPY needs PostgreSQL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"with_psycopg.py", "with_asyncpg.py"})
    void pythonDriversPassTheirChecks(String script) throws Exception {
        Path file = Path.of(StockDriversTest.class.getResource(script).toURI());
        assertThat(Command.of("/usr/bin/python3", file).env(relay.environment()).output())
                .isEqualTo("passed\n");
    }

    /** Each section of the page has a program, then the command that runs it. */
    @ParameterizedTest
    @CsvSource({
        "C,example.c",
        "C++,example.cpp",
        "Perl DBI,example.pl",
        "Python DB-API,example.py",
        "PHP,example.php",
        "Ruby,example.rb",
        "Java,Example.java",
        "Node.js,example.js"
    })
    void theManualsExampleRuns(String language, String file, @TempDir Path folder) throws Exception {
        Matcher section = Pattern.compile(
                        "(?s)\n## " + Pattern.quote(language) + "\n.*?```\\w+\n(.*?)```.*?```sh\n(.*?)```")
                .matcher(Files.readString(CHECKOUT.resolve("docs/clients.md")));
        assertThat(section.find()).isTrue();
        Files.writeString(folder.resolve(file), section.group(1));
        Path driver = Path.of(org.postgresql.Driver.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Files.createSymbolicLink(folder.resolve("postgresql.jar"), driver);
        Command example = Command.of("sh", "-ec", section.group(2))
                .in(folder)
                .env(relay.environment())
                .env("PATH", "/usr/bin:" + System.getenv("PATH"))
                .env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
        if (file.endsWith(".js")) {
            example.env("NODE_PATH", nodeModules().toString());
        }
        assertThat(example.output()).isEqualTo("bolt\nnut\n");
    }

    private static Path nodeModules() {
        Path prefix = CHECKOUT.resolve("daemons/target/node");
        if (!Files.exists(prefix.resolve("node_modules/pg"))) {
            Command.of("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", "pg@8")
                    .output();
        }
        return prefix.resolve("node_modules");
    }
}
