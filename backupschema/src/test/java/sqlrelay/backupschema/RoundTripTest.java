package sqlrelay.backupschema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.backupschema.archive.BackupFolder;
import sqlrelay.backupschema.archive.Manifest;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** Into the same kind of database. */
class RoundTripTest {
    @TempDir
    Path folder;

    private static String dump(Site site) {
        return Command.of(PostgresServer.binary("pg_dump"))
                .env(((PostgresDatabase) site.database).environment())
                .output()
                .replaceAll("(?m)^\\\\(un)?restrict .*", "");
    }

    @Test
    void thePgDumpOfTheCopyEqualsTheOriginals() throws IOException {
        try (Site original = Site.withSample("postgresql");
                Site copy = Site.of("postgresql")) {
            assertThat(original.backup(folder, "--gzip").succeeds().errors()).isEmpty();
            copy.restore(folder).succeeds();
            assertThat(dump(copy)).isEqualTo(dump(original));

            copy.database.execute("delete from kinds");
            assertThat(copy.restore(folder).failure(4)).contains("already has", "--overwrite");
            assertThat(copy.database.queryLong("select count(*) from kinds")).isZero();
            copy.restore(folder, "--overwrite").succeeds();
            assertThat(dump(copy)).isEqualTo(dump(original));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mariadb", "sqlite", "firebird", "h2"})
    void keepsValuesDefinitionsAndCounters(String kind) throws Exception {
        UnaryOperator<String> quoted = sql -> kind.equals("mariadb") ? sql.replace('"', '`') : sql;
        try (Site original = Site.withSample(kind);
                Site copy = Site.of(kind)) {
            assertThat(original.backup(folder.resolve("a")).succeeds().errors()).isEmpty();
            copy.restore(folder.resolve("a")).succeeds();
            assertThat(copy.restore(folder.resolve("a")).failure(4)).contains("already has");
            copy.restore(folder.resolve("a"), "--overwrite").succeeds();

            copy.backup(folder.resolve("b")).succeeds();
            assertThat(statements(folder.resolve("b")))
                    .containsExactlyInAnyOrderElementsOf(statements(folder.resolve("a")));
            for (Site site : List.of(original, copy)) {
                site.database.execute("insert into hen (name) values ('new')");
                assertThatThrownBy(() -> site.database.execute("insert into hen (name) values ('')"))
                        .as("check")
                        .isNotNull();
                assertThatThrownBy(() -> site.database.execute("insert into hen (name) values ('new')"))
                        .as("unique")
                        .isNotNull();
            }
            for (String table : List.of("kinds", "hen", "egg", "a_view", "\"../o'd d,x?\"")) {
                String query = quoted.apply("select * from " + table + " order by 1");
                assertThat(copy.rows(query)).as(table).isNotEmpty().isEqualTo(original.rows(query));
            }
            String more =
                    switch (kind) {
                        case "sqlite" -> "select typeof(v), hex(v), quote(v), typeof(n), quote(n), r - 0.3 from loose";
                        case "mariadb" ->
                            "select nextval(tickets), twice(4), f + 0e0, unix_timestamp(instant), astext(place) from kinds";
                        default -> "select next value for tickets from kinds";
                    };
            assertThat(copy.rows(more)).isEqualTo(original.rows(more));
            if (!kind.equals("sqlite")) {
                compareOddities(kind, original, copy);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "sqlite"})
    void worksThroughAnInstanceThatTurnsAutocommitOff(String kind) {
        TestDatabase database = TestDatabase.create(kind);
        database.execute("create table t (n int)", "insert into t values (7)");
        try (Site site = new Site(
                database, RunningRelay.of(database.dbase()).server(database.connectString() + ";autocommit=no", 1))) {
            site.backup(folder).succeeds();
            database.execute("delete from t");
            site.restore(folder, "--overwrite").succeeds();
            assertThat(database.queryLong("select n from t")).isEqualTo(7);
        }
    }

    /** What a catalog misspells comes out alike in two backups, so only its effect tells. */
    private static void compareOddities(String kind, Site original, Site copy) throws SQLException {
        original.database.execute("insert into odd (n) values (2)");
        copy.database.execute("insert into odd (n) values (2)");
        String columns =
                switch (kind) {
                    case "mariadb" -> "odd.*, asked";
                    case "firebird" ->
                        "cast(v as blob sub_type 0), cast(c as blob sub_type 0), cast(b as blob sub_type 0), fine";
                    default ->
                        "odd.*, (select base_value from information_schema.sequences where sequence_name = 'SPENT'),"
                                + " (select null_ordering from information_schema.index_columns where index_name = 'BLANKS_FIRST')";
                };
        String query = "select " + columns + " from odd order by n";
        assertThat(copy.rows(query)).isEqualTo(original.rows(query));
    }

    @ParameterizedTest
    @CsvSource({"ascii, e9, ascii", "utf8mb3, eda080, UTF-8"})
    void textThatCouldNotComeBackFailsTheBackup(String charset, String bytes, String encoding) {
        try (Site site = Site.of(
                "mariadb",
                "create table t (v varchar(9) charset " + charset + ")",
                "insert into t values (x'" + bytes + "')")) {
            assertThat(site.backup(folder).failure(4)).contains("column v holds text that is not valid " + encoding);
        }
    }

    private static List<String> statements(Path backup) throws IOException {
        return BackupFolder.open(backup).manifest().definitions().stream()
                .flatMap(definition -> definition.sql().stream())
                .filter(sql -> !sql.contains("restart with"))
                .toList();
    }

    @Test
    void anyOtherDatabaseGoesAsFarAsItsListings() throws Exception {
        try (Site original = throughItsDriver();
                Site copy = throughItsDriver()) {
            original.database.execute("""
                    create table a (id int primary key, b int, t varchar(9) default 'x' not null, n numeric(9,3), d bytea);
                    create table b (id int primary key, a int references a on delete cascade);
                    alter table a add foreign key (b) references b;
                    create index by_t on a (t desc, n);
                    create view v as select 1;
                    insert into a values (1, null, '', 1.250, '\\x00ff'), (2, null, '😀', null, null);
                    insert into b values (5, 1); update a set b = 5""");
            assertThat(original.backup(folder).failure(5))
                    .contains("view v", "any checks, triggers and privileges of a");
            copy.restore(folder).succeeds();
            original.database.execute("drop view v");
            assertThat(dump(copy)).isEqualTo(dump(original));
        }
    }

    private static Site throughItsDriver() {
        PostgresDatabase database = PostgresServer.shared().createDatabase();
        String keys = "url=%s;user=%s;password=%s;stringtype=unspecified"
                .formatted(database.jdbcUrl(), database.user(), database.password());
        return new Site(database, RunningRelay.of("jdbc").server(keys, 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb", "firebird", "sqlite", "h2"})
    void allTablesAreOfOneInstant(String kind) throws Exception {
        try (Site site = Site.of(
                kind,
                "create table a (n int)",
                "create table b (n int)",
                "insert into a values (0)",
                "insert into b values (0)")) {
            if (kind.equals("sqlite")) {
                site.database.execute("pragma journal_mode = wal");
            }
            // The bar is first drawn while the first table is being read.
            AtomicBoolean written = new AtomicBoolean();
            StringWriter screen = new StringWriter() {
                @Override
                public void flush() {
                    if (!written.getAndSet(true)) {
                        site.database.execute("update a set n = 1", "update b set n = 1");
                    }
                }
            };
            site.backup(folder, screen, "--progress").succeeds();
            assertThat(screen.toString()).contains("[", "0%", "rows");
            assertThat(site.database.queryLong("select n from b")).isEqualTo(1);
            for (Manifest.Contents table : BackupFolder.open(folder).manifest().tables()) {
                assertThat(Files.readString(folder.resolve(table.file().path())))
                        .isEqualToIgnoringCase("n\n0\n");
            }
        }
    }
}
