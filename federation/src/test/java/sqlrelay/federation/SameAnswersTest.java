package sqlrelay.federation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries over three kinds of database give what one PostgreSQL server with all the rows gives. */
class SameAnswersTest {
    static final int RANDOM_QUERIES = Integer.getInteger("sqlrelay.queries", 150);
    static final long SEED = Long.getLong("sqlrelay.seed", 1);
    private static final Map<String, String> TPCH_SOURCES = Map.of(
            "region",
            "lite",
            "nation",
            "lite",
            "supplier",
            "lite",
            "part",
            "pg",
            "partsupp",
            "pg",
            "customer",
            "pg",
            "orders",
            "my",
            "lineitem",
            "my");

    private static Federation federation;
    private static Connection relay;
    private static Connection single;

    @BeforeAll
    static void start() throws SQLException {
        federation = new Federation("");
        RandomQueries data = new RandomQueries(SEED, List.of());
        for (String source : Federation.SOURCES) {
            federation.execute(
                    source, "create table t (" + RandomQueries.COLUMNS + ")", "insert into t values " + data.rows(40));
        }
        federation.execute("pg", "create type mood as enum ('sad', 'ok', 'happy')", """
                create table odd (id int primary key, x numeric, z timestamptz, i interval, j jsonb, e mood, u uuid, y bytea,
                    w text collate "en-x-icu", r real, o boolean, d date, a int[], doc json default '{"b":  1}')""", """
                insert into odd values
                (1, 1.50, '2024-03-09 08:05:00.25+01', '1 day', '{"a": 1}', 'happy', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '\\x00ff', 'b', 0.1, true, '0044-03-15 BC', '{1,2}'),
                (2, -7, '1999-12-31 23:00:00-05', '25 hours', '{"a": "x"}', 'sad', null, '', 'B', 1e10, false, 'infinity', '{}'),
                (3, 1e30, null, '-3 mons', null, 'ok', null, null, 'a', 'NaN', null, '12345-01-01', null),
                (4, 0.000000000000000000000000000123, 'infinity', null, '[]', 'sad', null, '\\x01', 'É', -1.5, true, '2024-02-29', '{3}')""");
        relay = federation.connect("app");
        single = federation.connectToSingle();
    }

    @AfterAll
    static void stop() throws SQLException {
        relay.close();
        single.close();
        federation.close();
    }

    @Test
    void tpchQueries() throws SQLException {
        for (String table : Tpch.TABLES) {
            federation.loadTpch(TPCH_SOURCES.get(table), table);
        }
        List<String> queries = IntStream.rangeClosed(1, 22)
                .mapToObj(number -> Tpch.query(number, table -> TPCH_SOURCES.get(table) + "." + table))
                .toList();
        assertThat(queries)
                .allSatisfy(sql ->
                        assertThat(Federation.answer(single, sql)).as(sql).hasSizeGreaterThan(1));
        assertSameAnswers(relay, single, queries);
    }

    @Test
    void randomQueries() {
        RandomQueries queries = new RandomQueries(SEED, List.of("pg.t", "my.t", "my.t", "lite.t"));
        assertSameAnswers(
                relay,
                single,
                Stream.generate(queries::next).limit(RANDOM_QUERIES).toList());
    }

    @Test
    void chosenQueries() throws IOException {
        try (InputStream in = SameAnswersTest.class.getResourceAsStream("chosen.sql")) {
            assertSameAnswers(
                    relay,
                    single,
                    new String(in.readAllBytes(), UTF_8)
                            .lines()
                            .filter(line -> !line.isBlank() && !line.startsWith("--"))
                            .toList());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select 'x' as a, count(*) from my.t group by rollup (a)",
                "select ntile(abs(k) + 1) over (order by id) from my.t",
                "select id from my.t where floor(random() * 9) in (select k from lite.t)",
                "select json_agg(a) from my.t a",
                "with w as (select (select random()) r) select a.r = b.r from w a, w b, my.t",
                "select id from my.t where (k, s) = (select 1, 2)",
                "select (with w as (select a.k) select (select count(*) from w, lite.t)) from my.t a",
                "select percentile_disc(abs(k) / 10.0) within group (order by id) from my.t group by k"
            })
    void whatItWouldAnswerOtherwiseIsRefused(String sql) {
        assertThat(Federation.answer(relay, sql).get(0))
                .startsWith("error 0A000")
                .contains("is not supported");
    }

    @Test
    void fetchesOfOneSourceMayTogetherHaveMoreTablesThanItCanJoin() {
        String part = """
                select a.id from lite.t a join lite.t b using (id) join lite.t c using (id) join lite.t d using (id)
                join pg.t e using (id) where a.id <> %d""";
        String sql = IntStream.range(0, 17)
                .mapToObj(part::formatted)
                .collect(Collectors.joining(" union all ", "", " order by 1"));
        assertThat(Federation.answer(relay, sql)).hasSizeGreaterThan(600).isEqualTo(Federation.answer(single, sql));
    }

    /** So many rows that the engine's threads share them. */
    @Test
    void aggregatesFollowTheOrderOfASubquery() {
        federation.execute(
                "pg",
                "create table mixed as select n as id, n * 7919::int8 % 300007 as k from generate_series(1, 300000) n");
        assertSameAnswers(relay, single, List.of("""
                select k % 2, md5(string_agg(id::text, ','))
                from (select m.* from pg.mixed m left join lite.t l using (id) order by m.k desc) q
                where id > 5 group by 1 order by 1"""));
    }

    /** Also guards EngineColumn, which depends on the private fields of one version of DuckDB's driver. */
    @Test
    void rowsReachTheEngineUnchangedAcrossItsChunks() {
        federation.execute("pg", """
                create table many as select n as id, nullif(n % 7, 0)::int2 as s, (nullif(n % 5, 0) * -1e25)::numeric(38,9) as wide,
                    (array['infinity', '-infinity', null, '0044-03-15 12:00 BC', '200000-01-01 00:00:00.000001']::timestamp[])[n % 5 + 1] as t,
                    (array['infinity', '-infinity', null, '0044-03-15 BC']::date[])[n % 4 + 1] as d,
                    repeat('é', nullif(n % 90, 1)) as v, nullif(n % 3, 0) = 1 as o, nullif(n % 11, 0) * -5000000000 as b,
                    (nullif(n % 13, 0) / 8.0)::real as r, nullif(n % 17, 0) / 7::float8 as f, (n / -4.0)::numeric(8,2) as short
                from generate_series(1, 15000) n""");
        String sql = "select m.* from pg.many m left join lite.t l on l.id = m.id order by m.id";
        assertThat(Federation.answer(relay, sql)).hasSize(15_001);
        assertSameAnswers(relay, single, List.of(sql));
    }

    /** The lengths are those at which MySQL's protocol, or the relay's reading of it, takes another form. */
    @Test
    void mysqlRowsOfEveryLengthArriveUnchanged() {
        federation.execute("my", "create table sized (id int, v text, n numeric(6,2))");
        federation.sources.get("my").execute("alter table sized modify v longtext");
        List<Integer> lengths = List.of(0, 1, 250, 251, 252, 16_360, 16_375, 16_384, 65_535, 65_536, 300_000);
        federation.execute(
                "my",
                IntStream.range(0, 4000)
                        .mapToObj(id -> "(%d, %s, %s)"
                                .formatted(
                                        id,
                                        id % 7 == 0
                                                ? "null"
                                                : "repeat('x', %d)".formatted(lengths.get(id < 44 ? id % 11 : id % 5)),
                                        id % 3 == 0 ? "null" : BigDecimal.valueOf(id * 499L - 999_999, 2)))
                        .collect(Collectors.joining(", ", "insert into sized values ", "")));
        List<String> queries = List.of(
                "select v, n, id from my.sized order by id limit 5000",
                "select s.v, s.n from my.sized s left join lite.t l on l.id = s.id order by s.id");
        assertThat(queries)
                .allSatisfy(sql -> assertThat(Federation.answer(relay, sql)).hasSize(4001));
        assertSameAnswers(relay, single, queries);
    }

    /** The server's library may know letters that Java does not. */
    @Test
    void everyLetterChangesCaseAsOnTheServer() {
        federation.execute(
                "lite",
                "create table letters (id int, v text)",
                IntStream.range(1, 0x1F000 / 64)
                        .filter(row -> !Character.isSurrogate((char) (row * 64)) || row * 64 > Character.MAX_VALUE)
                        .mapToObj(row -> "(%d, '%s')"
                                .formatted(
                                        row,
                                        new String(
                                                IntStream.range(row * 64, row * 64 + 64)
                                                        .toArray(),
                                                0,
                                                64)))
                        .collect(Collectors.joining(", ", "insert into letters values ", "")));
        assertSameAnswers(
                relay,
                single,
                List.of(
                        "select upper(v), lower(v) from lite.letters where id < 13 order by id",
                        "select upper(v), lower(v), upper('ⱟ') from lite.letters order by id"));
    }

    @Test
    void boundValuesReachEverySourceAndKeptPlansTakeNewOnes() {
        String sql = """
                select a.id, b.v, c.n * ?, ? || a.c from pg.t a join my.t b on b.k = a.k join lite.t c on c.id = b.id
                where b.v <> ? and c.id > ? and b.d >= ? and a.id = any (?::int[]) order by 1, 2, 3 limit ?""";
        List<Object[]> runs = List.of(
                new Object[] {new BigDecimal("1.5"), "x", "a", 3, LocalDate.of(2024, 1, 31), "{1,2,3,4,5,6,7}", 50},
                new Object[] {
                    new BigDecimal("1.5"), "'; --", "a\\b", 20, LocalDate.of(2024, 1, 31), "{1,2,3,4,5,6,7}", 50
                },
                new Object[] {new BigDecimal("0.125"), "", "A", 0, LocalDate.of(2023, 1, 1), "{8,9,10}", 4});
        for (Object[] binds : runs) {
            assertThat(Federation.answer(relay, sql, binds))
                    .isEqualTo(Federation.answer(single, sql, binds))
                    .hasSizeGreaterThan(2);
        }
    }

    static void assertSameAnswers(Connection relay, Connection single, List<String> queries) {
        List<String> differences = new ArrayList<>();
        for (String sql : queries) {
            List<String> expected = Federation.answer(single, sql);
            List<String> actual = Federation.answer(relay, sql);
            boolean failsAlike = expected.get(0).startsWith("error")
                    && actual.get(0).startsWith(expected.get(0).substring(0, 11));
            if (!failsAlike && !expected.equals(actual)) {
                int at = IntStream.iterate(0, line -> line + 1)
                        .filter(line -> !line(expected, line).equals(line(actual, line)))
                        .findFirst()
                        .orElseThrow();
                differences.add("Differs: %s%n  line %d: expected %s%n  but got %s"
                        .formatted(sql.replaceAll("\\s+", " "), at, line(expected, at), line(actual, at)));
            }
        }
        differences.forEach(System.out::println); // A failure's message is cut short.
        assertThat(differences).isEmpty();
    }

    private static String line(List<String> lines, int at) {
        return at < lines.size() ? lines.get(at) : "no more rows";
    }
}
