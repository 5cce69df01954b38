package sqlrelay.federation;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.federation.SameAnswersTest.RANDOM_QUERIES;
import static sqlrelay.federation.SameAnswersTest.SEED;
import static sqlrelay.federation.SameAnswersTest.assertSameAnswers;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** The reference sorts as English does, and two other PostgreSQL sources as Swedish does and by code point. */
class CollationTest {
    private static final List<String> SOURCES = List.of("pg", "my", "lite", "sv", "plain");
    private static final int FIRST_OID = 4_000_000;

    private static PostgresServer other;
    private static Federation federation;
    private static Connection relay;
    private static Connection single;

    @BeforeAll
    static void start() throws SQLException {
        other = PostgresServer.start();
        AtomicInteger oids = new AtomicInteger(FIRST_OID);
        PostgresDatabase plain = other.createDatabase();
        Stream.of(
                        "intervalstyle = iso_8601",
                        "datestyle = 'German, DMY'",
                        "bytea_output = escape",
                        "array_nulls = off",
                        "default_text_search_config = simple")
                .forEach(setting ->
                        other.database("postgres").execute("alter database " + plain.name() + " set " + setting));
        PostgresDatabase sv = database(other, "sv-SE", FIRST_OID + 1);
        sv.execute("alter database " + sv.name() + " set lc_monetary = 'de_DE.UTF-8'");
        // The first databases of two servers commonly have the same oid, as pg and sv do here.
        federation = new Federation(
                "",
                Map.of("sv", sv, "plain", plain),
                () -> database(PostgresServer.shared(), "en-US", oids.getAndIncrement()));
        RandomQueries data = new RandomQueries(SEED, List.of());
        for (String source : SOURCES) {
            federation.execute(
                    source,
                    "create table t (" + RandomQueries.COLUMNS + ")",
                    "insert into t values " + data.rows(30),
                    "create table words (id int, w varchar(9))",
                    """
                    insert into words values (1, 'z'), (2, 'ä'), (3, 'B'), (4, 'a'), (5, 'A'), (6, '_x'), (7, 'Ö'),
                    (8, 'straße'), (9, '10'), (10, 'a b'), (11, null), (12, 'İ'), (13, 'ΟΔΟΣ')""");
        }
        relay = federation.connect("app");
        single = federation.connectToSingle();
    }

    @AfterAll
    static void stop() throws SQLException {
        relay.close();
        single.close();
        federation.close();
        other.close();
    }

    @Test
    void everySourcesTextIsTreatedAsTheReferenceTreatsIt() {
        assertThat(Federation.answer(relay, "select w from my.words where id < 6 order by w"))
                .endsWith("a", "A", "ä", "B", "z");
        List<String> queries = """
                select w from @ order by w
                select w from @ where id < 12 order by w desc nulls last limit 3
                select w from @ order by w collate "C" limit 5
                select w from @ order by w collate "sv-x-icu" desc limit 5
                select min(w), max(w), max(w collate "C") from @ where id < 12
                select id from @ where w > 'b' or w between 'a' and 'A' order by 1
                select upper(w), lower(w), initcap(w), greatest(w, 'b'), least(w, 'B') from @ order by id
                select w like 'a%', w ilike 'ö', w ~* '^Ä', w ~ '^[[:alpha:]]+$' from @ order by id
                select id, rank() over (order by w), max(w) over (order by id) from @ order by id
                select string_agg(w, ',' order by w), string_agg(distinct w, ',') from @
                select percentile_disc(0.5) within group (order by w) from @
                select distinct on (id % 3) w from @ order by id % 3, w
                select id from @ where w >= all (select w from @ where id < 6) order by 1
                select id from @ where (w, id) > ('b', 0) order by 1
                select a.id, min(b.w) from pg.words a join @ b on b.w > a.w group by a.id order by 1
                select a.id % 2, max(b.w) from pg.words a join @ b on b.id = a.id where a.id < 12 group by 1 order by 1
                select w from @ union select upper(w) from lite.words order by 1""".lines()
                .flatMap(sql -> SOURCES.stream().map(source -> sql.replace("@", source + ".words")))
                .toList();
        assertSameAnswers(relay, single, queries);
    }

    @Test
    void sourcesOwnDefaultsDoNotShow() {
        assertSameAnswers(relay, single, """
                select id * interval '-1 mon 1 day', decode(concat(id, id, 'ff'), 'hex')::text from plain.words order by id
                select concat('01/', id, '/2024')::date from plain.words where id < 9 order by id
                select id from plain.words where array[w] = '{NULL}'
                select to_tsvector(w || ' cats')::text from plain.words where id = 1""".lines().toList());
    }

    @Test
    void moneyOfTwoLocalesIsNeverMixed() {
        PostgresDatabase sv = other.database("icu" + (FIRST_OID + 1));
        for (String source : List.of("pg", "sv")) {
            federation.execute(source, "create table prices (id int, m money)", "insert into prices values (1, 12.5)");
        }
        assertSameAnswers(
                relay,
                single,
                List.of(
                        "select count(*) from pg.prices a join sv.prices b using (id)",
                        "select a.m::text from pg.prices a join sv.prices b on a.id = b.id",
                        "select b.m::numeric + a.id from pg.prices a join sv.prices b on a.id = b.id"));
        assertThat(Federation.answer(relay, "insert into sv.prices select id + 1, 3.25 from pg.prices"))
                .containsExactly("changed 1");
        assertThat(Federation.answer(relay, "insert into sv.prices select 3, id + 1000.5 from pg.prices"))
                .containsExactly("changed 1");
        assertThat(sv.queryText("select sum(m)::numeric from prices where id > 1"))
                .isEqualTo("1004.75");
        for (String sql : List.of(
                "select * from pg.prices a, sv.prices b",
                "select 1 from pg.prices a join sv.prices b using (m)",
                "select 1 from pg.prices a, sv.prices b where a.m::text = b.m::text",
                "insert into sv.prices select id, m from pg.prices")) {
            assertThat(Federation.answer(relay, sql).get(0)).as(sql).contains("0A000", "lc_monetary");
        }
    }

    /** There are too many for the heap or for one request. */
    @Test
    void manyDifferentTextsAreSorted() {
        String rows =
                "select %s as id, concat(substr('aBä_ Z', %1$s %% 6 + 1, 2), md5(concat(%1$s %% 39000))) as w from %s";
        federation.sources.get("my").execute("create view many as " + rows.formatted("seq", "seq_1_to_40000"));
        federation.single.execute("create view my.many as " + rows.formatted("n", "generate_series(1, 40000) n"));
        String sql = "select w::text, id::int from my.many order by w desc, id";
        assertThat(Federation.answer(relay, sql)).hasSize(40_001).isEqualTo(Federation.answer(single, sql));
        assertThat(federation.relay.instance().backend().planner().spilledBytes())
                .isZero();
    }

    @Test
    void randomQueries() {
        RandomQueries queries = new RandomQueries(
                SEED, SOURCES.stream().map(source -> source + ".t").toList());
        assertSameAnswers(
                relay,
                single,
                Stream.generate(queries::next).limit(RANDOM_QUERIES / 3).toList());
    }

    private static PostgresDatabase database(PostgresServer server, String locale, int oid) {
        server.database("postgres")
                .execute("create database icu%d oid %1$d template template0 locale_provider icu icu_locale '%s'"
                        .formatted(oid, locale));
        return server.database("icu" + oid);
    }
}
