package sqlrelay.backupschema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Into another kind of database. */
class TranslationTest {
    private static final String ROWS =
            "select id, boss, name, note, price, long_number, data, born, seen, doubled from staff order by id";

    @TempDir
    Path folder;

    @Test
    void tablesGoFromEachKindToTheNext() throws Exception {
        List<Site> sites = new ArrayList<>();
        try {
            sites.add(Site.of(
                    "mariadb",
                    """
                    create table staff (id int auto_increment primary key, boss int references staff (id), name varchar(20) not null
                      default 'it''s', note text, price decimal(10,2) default -1.25, long_number decimal(18,4), data blob, born date,
                      seen datetime(3), doubled int as (boss * 2), unique (name), index (price), check (price < 100))
                      charset utf8mb4""",
                    "insert into staff values (1, null, '', 'a,\"b\"\\r\\n😀', 19.99, 12345678901234.5678, x'00ff', '1500-02-28', '2024-03-31 02:30:00.125', default)",
                    "insert into staff values (7, 1, 'Ann', null, null, null, '', null, null, default)",
                    "create view names as select name from staff"));
            for (String kind :
                    List.of("postgresql", "firebird", "h2", "mariadb", "postgresql", "sqlite", "postgresql")) {
                sites.get(sites.size() - 1).backup(folder).succeeds();
                Site next = Site.of(kind);
                sites.add(next);
                String notes = next.restore(folder).succeeds().errors();
                if (sites.size() == 2) {
                    assertThat(notes)
                            .contains("view names", "check", "formula of staff.doubled")
                            .hasLineCount(3);
                }
                next.restore(folder, "--overwrite").succeeds();
                next.database.execute("insert into staff (boss) values (7)");
                assertThat(next.rows("select name, price from staff where id > 7"))
                        .as(kind)
                        .containsExactly("it's|-1.25");
                assertThatThrownBy(() -> next.database.execute("insert into staff (name) values ('Ann')"))
                        .isNotNull();
                next.database.execute("delete from staff where id > 7");
            }
            Site last = sites.get(sites.size() - 1);
            assertThat(last.rows(ROWS))
                    .containsExactly(
                            "1|<null>||a,\"b\"\r\n😀|19.99|12345678901234.5678|x00ff|1500-02-28|2024-03-31 02:30:00.125|<null>",
                            "7|1|Ann|<null>|<null>|<null>|x|<null>|<null>|2");
            assertThat(last.rows("select contype from pg_constraint where conrelid = 'staff'::regclass"))
                    .containsExactlyInAnyOrder("p", "u", "f");
        } finally {
            sites.forEach(Site::close);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "mariadb, 2024-01-01 22:30:00.5|1", "firebird, 2024-01-01 22:30:00.5|true",
        "sqlite, 2024-01-01 22:30:00.5+00:00|1", "h2, 2024-01-01 22:30:00.5+00|TRUE"
    })
    void instantsFloatsAndPostgresTypesSurvive(String kind, String expected) throws Exception {
        try (Site original = Site.of("postgresql", """
                        select setseed(0.5);
                        create table t as select n, timestamptz '2024-01-02 04:00:00.5+05:30' as seen, true as ok,
                          random() * 10 ^ (n - 150) as d, (random() * n)::real as r, n * 0.001 as x, md5(n::text)::uuid as u,
                          array[n] as a, '{"a": 1}'::jsonb as j, 'x'::char(3) as c, md5(n::text) as k, time '23:59:59.25' as clock
                        from generate_series(1, 300) n;
                        alter table t add primary key (k)""");
                Site copy = Site.of(kind)) {
            original.backup(folder).succeeds();
            assertThat(copy.restore(folder).succeeds().errors()).contains("public.t.a (integer[]) becomes text");
            assertThat(copy.rows("select seen, ok from t where n = 1").get(0).replace(".500000", ".5"))
                    .isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "mariadb | date | '0000-00-00' | postgresql | is no date",
                "mariadb | time | '100:00:00' | sqlite | is no time",
                "mariadb | text | concat('a', char(0)) | postgresql | zero character",
                "postgresql | float8 | 'NaN' | sqlite | has no NaN",
                "postgresql | timestamp | '2024-01-01 00:00:00.12345' | firebird | only 4 digits",
                "postgresql | numeric | 1e70 | mariadb | 71 digits before",
                "sqlite | date | 'tomorrow' | postgresql | is no date",
                "sqlite | int | 1), ('one' | postgresql | mixes numbers"
            })
    void aValueThatWouldNotSurviveIsRefusedBeforeAnythingChanges(
            String from, String type, String value, String to, String why) throws Exception {
        try (Site original = Site.of(from, "create table t (v " + type + ")", "insert into t values (" + value + ")");
                Site copy = Site.of(to, "create table t (kept int)", "insert into t values (1)")) {
            original.backup(folder).succeeds();
            assertThat(copy.restore(folder, "--overwrite").failure(4)).contains("column v", "line 2", why);
            assertThat(copy.rows("select kept from t")).containsExactly("1");
        }
    }

    @Test
    void whatOnlyTheServerRefusesIsFoundBeforeAnythingIsDropped() throws Exception {
        try (Site original = Site.of(
                        "postgresql", "create table t (v text primary key); insert into t values ('a'), ('a ')");
                Site copy = Site.of("firebird", "create table t (kept int)", "insert into t values (1)")) {
            original.backup(folder).succeeds();
            assertThat(copy.restore(folder, "--overwrite").failure(4)).contains("as it was");
            assertThat(copy.rows("select kept from t")).containsExactly("1");
            assertThat(copy.rows("select count(*) from rdb$relations where rdb$system_flag = 0"))
                    .containsExactly("1");
        }
    }
}
