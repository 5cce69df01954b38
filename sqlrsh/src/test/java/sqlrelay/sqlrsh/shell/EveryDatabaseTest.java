package sqlrelay.sqlrsh.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.client.RelayConnection;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.route.Routers;
import sqlrelay.sqlrsh.catalog.SchemaNames;
import sqlrelay.testkit.TestDatabase;

/** The commands that depend on the kind of database. */
class EveryDatabaseTest {
    private static final String CSV = "1,\"a,\"\"b\"\"\n😀\",12.25,\\x00ff22\n2,\"\",-0.75,\\x\n3,,,\n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"postgresql,bytea", "mariadb,blob", "firebird,blob", "sqlite,blob", "h2,varbinary"})
    void describesCompletesAndCopies(String kind, String binary) throws IOException {
        TestDatabase database = TestDatabase.create(kind);
        Path in = Files.writeString(folder.resolve("in.csv"), CSV);
        Path out = folder.resolve("out.csv");
        try (RunningRelay relay =
                RunningRelay.inFrontOf(database).listener("sqlrclient").start()) {
            ShellRun.of(relay, """
                    create table item_s (id integer not null primary key, name varchar(40), price decimal(8,2), data %s);
                    create table itemxs (id integer, item integer, foreign key (item) references item_s (id) on delete cascade);
                    create index by_name on item_s (name, price);
                    create view cheap as select id from item_s;
                    \\copy item_s from '%s'
                    \\copy (select * from item_s order by id) to '%s'
                    """.formatted(binary, in, out)).output();
            assertThat(Files.readString(out, UTF_8)).isEqualTo(CSV);

            assertThat(lower(relay, "\\d item_s"))
                    .containsPattern("name +\\| varchar\\(40\\)|character varying\\(40\\)")
                    .containsPattern("id +\\| int\\w* +\\| not null")
                    .contains("primary key:\n    (id)", "by_name (name, price)")
                    .contains("itemxs (item) references item_s (id) on delete cascade")
                    .doesNotContainPattern("item +\\|");
            assertThat(lower(relay, "\\dt")).contains("item_s", "itemxs", "(2 rows)");
            assertThat(lower(relay, "\\dv")).contains("cheap", "(1 row)");
            assertThat(lower(relay, "\\di by_*")).contains("by_name", "(1 row)");
            assertThat(lower(relay, "\\l\n\\dn\n\\df\n\\conninfo")).contains("connected as \"app\"");
            assertThat(ShellRun.of(relay, "\\d itemz").failure()).containsIgnoringCase("did you mean item");
            try (RelayConnection connection = new RelayConnection(
                    "127.0.0.1", relay.port("sqlrclient"), "", RunningRelay.USER, RunningRelay.PASSWORD)) {
                SchemaNames names = SchemaNames.read(connection);
                assertThat(names.tables())
                        .filteredOn(table -> table.name().equalsIgnoreCase("itemxs") && names.isVisible(table))
                        .singleElement()
                        .satisfies(table ->
                                assertThat(names.columnsOf(table).toString()).isEqualToIgnoringCase("[id, item]"));
            }

            Files.writeString(in, "name,id\n\"two\nlines\",10\n\nduplicate,1\nlast,11\n");
            assertThat(ShellRun.of(relay, "\\copy item_s from '" + in + "'").failure())
                    .contains("in.csv, line 5: ");
            assertThat(database.queryLong("select count(*) from item_s")).isEqualTo(3);
        }
    }

    @Test
    void runsAScriptInTheStyleOfMySqlsDumps() {
        try (RunningRelay relay = RunningRelay.inFrontOf(TestDatabase.create("mariadb"))
                .listener("sqlrclient")
                .start()) {
            assertThat(ShellRun.of(relay, """
                    quiet on;
                    /*M!999999\\- enable the sandbox mode */
                    -- MariaDB dump
                    /*!40101 SET @a = 'it\\'s; fine' */;
                    DELIMITER ;;
                    /*!50003 CREATE*/ /*!50003 PROCEDURE two() BEGIN SELECT @a; SELECT 2; END */;;
                    DELIMITER ;
                    # a comment;
                    \\pset pager off
                    select ? \\bind 1 \\r
                    call two();
                    \\set v '\\''\\'
                    use `information_schema`;
                    select database(), :'v';
                    """).output()).isEqualTo("it's; fine\n2\ninformation_schema \\'\\\n");
            assertThat(ShellRun.of(relay, "\\set v '*/ + 1 -- '\nselect 1 /*!99999 , :'v' */")
                            .error())
                    .contains("would move the end of the versioned comment");
        }
    }

    @Test
    void followsMariaDbsRulesForQuotes() {
        assertThat(outputOn(TestDatabase.create("mariadb"), """
                quiet on;
                \\set v a\\b
                /*!40101 SET @old = @@sql_mode, sql_mode = 'NO_BACKSLASH_ESCAPES' */; select 'a\\', ';:x', :'v';
                set sql_mode = 'ANSI_QUOTES';
                select 1 as "a\\", 'b\\';';
                set sql_mode = @old;
                select 'c\\';', "d\\";", :'v';
                """)).isEqualTo("a\\ ;:x a\\b\n1 b';\nc'; d\"; a\\b\n");
    }

    @Test
    void followsPostgresRulesForQuotes() {
        assertThat(outputOn(TestDatabase.create("postgresql"), """
                quiet on;
                set escape_string_warning = off;
                set standard_conforming_strings = off; select 'a\\'; :x';
                begin;
                select set_config('standard_conforming_strings', 'on', true);
                select 'b\\', ';';
                rollback;
                select 'c\\';';
                reset all;
                select 'd\\', ';';
                """)).isEqualTo("a'; :x\non\nb\\ ;\nc';\nd\\ ;\n");
    }

    @Test
    void followsAPostgresDatabasesOwnRulesFromTheFirstStatement() {
        TestDatabase database = TestDatabase.create("postgresql");
        for (String setting : List.of("standard_conforming_strings", "escape_string_warning")) {
            database.execute("do $$ begin execute format('alter database %I set " + setting
                    + " = off', current_database()); end $$");
        }

        assertThat(outputOn(database, "quiet on; select 'a\\'; :x';")).isEqualTo("a'; :x\n");
    }

    @Test
    void followsTheRulesThroughARouter() {
        try (RunningRelay router = Routers.overOne(TestDatabase.create("mariadb"), ".*on_b")) {
            assertThat(ShellRun.of(router, """
                    quiet on;
                    set sql_mode = 'NO_BACKSLASH_ESCAPES';
                    select 'a\\', ';' as on_b;
                    select 'b\\', ';';
                    """).output()).isEqualTo("a\\ ;\nb\\ ;\n");
        }
    }

    private static String outputOn(TestDatabase database, String script) {
        try (RunningRelay relay =
                RunningRelay.inFrontOf(database).listener("sqlrclient").start()) {
            return ShellRun.of(relay, script).output();
        }
    }

    private static String lower(RunningRelay relay, String command) {
        return ShellRun.of(relay, command).output().toLowerCase(Locale.ROOT);
    }
}
