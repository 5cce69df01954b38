package sqlrelay.daemons.classify.postgres;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** Prints the medians for docs/performance.md. */
final class ClassifyBench {
    private static final int ROUNDS = 9;
    private static final int TABLES_PER_TRANSACTION = 200;
    private static final String SELECT = "SELECT abalance FROM pgbench_accounts WHERE aid = %d;";
    private static final String JOIN = """
            /* controller='accounts',action='show',trace='%d' */ SELECT "a"."aid", "a"."abalance", "a"."filler", \
            "b"."bid", "b"."bbalance" FROM "pgbench_accounts" "a" INNER JOIN "pgbench_branches" "b" \
            ON ("a"."bid" = "b"."bid") WHERE "a"."aid" = $1 ORDER BY "a"."aid" ASC LIMIT 21""";

    private static int sink;

    public static void main(String[] arguments) throws SQLException {
        PostgresDatabase database = PostgresServer.shared().createDatabase();
        database.execute("""
                create table pgbench_accounts (aid int primary key, bid int, abalance int, filler char(84));
                create table pgbench_branches (bid int primary key, bbalance int)""");
        PgCatalog catalog = JdbcQueries.catalogOf(database);
        classify("pgbench's SELECT", SELECT, catalog);
        classify("an ORM's join", JOIN, catalog);
        distinctStatements(catalog);
        refresh(database, 2);
        int tables = Integer.parseInt(arguments[0]);
        for (int from = 0; from < tables; from += TABLES_PER_TRANSACTION) {
            database.execute("""
                    do $$ begin for i in %d..%d loop execute format(
                        'create table t%%s (id serial primary key, a int, b int8, c date, d bool default true,
                            e uuid, f float8, g timestamptz, h char(2), i int2)', i);
                    end loop; end $$""".formatted(from, from + TABLES_PER_TRANSACTION - 1));
        }
        refresh(database, tables);
    }

    private static void classify(String title, String format, PgCatalog catalog) {
        PgClassifier classifier = new PgClassifier(catalog);
        String[] texts = IntStream.range(0, 4096).mapToObj(i -> format.formatted(i * 241)).toArray(String[]::new);
        double[] cached = new double[ROUNDS];
        double[] uncached = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            cached[round] = nanosEach(texts, 300_000, sql -> classifier.classify(sql, TextRules.DEFAULT).plan().sql().length());
            uncached[round] = nanosEach(texts, 20_000, sql -> Analysis.of(sql, TextRules.DEFAULT, catalog).facts().relations().size());
        }
        System.out.printf("%s: %.2f us cached, %.1f us read in full%n", title, median(cached) / 1e3, median(uncached) / 1e3);
    }

    private static void distinctStatements(PgCatalog catalog) {
        long before = heapInUse();
        PgClassifier classifier = new PgClassifier(catalog);
        for (int i = 0; i < 1_000_000; i++) {
            classifier.classify("select aid as a" + i + " from pgbench_accounts where aid = 1", TextRules.DEFAULT);
        }
        System.out.printf("a million distinct statements: %d MB kept%n", (heapInUse() - before) >> 20);
        sink += classifier.hashCode();
    }

    private static void refresh(PostgresDatabase database, int tables) throws SQLException {
        PgCatalogLoader loader = new PgCatalogLoader(Set.of());
        String[] causes = {"select 1", "insert into pgbench_branches select count(*) from pgbench_branches",
            "create or replace function f() returns int language sql as 'select 1'"};
        double[][] millis = new double[causes.length][ROUNDS];
        try (JdbcQueries queries = new JdbcQueries(database)) {
            for (int round = 0; round < ROUNDS; round++) {
                for (int i = 0; i < causes.length; i++) {
                    database.execute(causes[i]);
                    long start = System.nanoTime();
                    loader.refresh(queries).join();
                    millis[i][round] = (System.nanoTime() - start) / 1e6;
                }
            }
        }
        System.out.printf(
                "catalog of %d tables: %.1f ms when idle, %.1f ms after a write, %.0f ms after DDL; heap %d MB%n",
                tables, median(millis[0]), median(millis[1]), median(millis[2]), heapInUse() >> 20);
        sink += loader.hashCode();
    }

    private static double nanosEach(String[] texts, int calls, ToIntFunction<String> work) {
        long start = System.nanoTime();
        for (int i = 0; i < calls; i++) {
            sink += work.applyAsInt(texts[i % texts.length]);
        }
        return (System.nanoTime() - start) / (double) calls;
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }

    private static long heapInUse() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
