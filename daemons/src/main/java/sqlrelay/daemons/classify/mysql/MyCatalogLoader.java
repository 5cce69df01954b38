package sqlrelay.daemons.classify.mysql;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.classify.Queries;

/**
 * Keeps a {@link MyCatalog} current. The server's counts of DDL statements tell when to read it again. They rise when a
 * statement starts, so the running ones are watched to their end; and since a login may not see other users'
 * statements, the catalog is also read at growing intervals after the last sign of change.
 */
public final class MyCatalogLoader {
    private static final String COUNTS = """
            show global status where variable_name rlike '^(Uptime|Com_(create|alter|drop|rename|grant|revoke).*)$'
            and variable_name not like '%temporary%'""";
    private static final String RUNNING = """
            select id from information_schema.processlist where id <> connection_id()
            and lower(left(info, 300)) rlike '(^|[^a-z_])(create|alter|drop|rename|grant|revoke)[^a-z_]'""";
    private static final String LOCK_WAIT_TIMEOUT = "1205";
    private static final Name LOADABLE_FUNCTIONS = new Name("mysql", "func");
    private static final long SHORTEST_REST = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_REST = TimeUnit.SECONDS.toNanos(60);
    /** A catalog that is slow to read rests longer. */
    private static final int RESTS_PER_READING = 200;

    /** What was last seen, each part before the next. */
    private record Loaded(
            long uptime,
            Set<List<String>> counts,
            Set<List<String>> running,
            Map<CatalogQuery, Set<List<String>>> answers,
            MyCatalog catalog,
            long readAt,
            long rest) {}

    private final Set<String> harmlessFunctions;
    private volatile Loaded loaded = new Loaded(Long.MAX_VALUE, Set.of(), Set.of(), Map.of(), MyCatalog.EMPTY, 0, 0);

    /** @param harmlessFunctions functions, procedures and triggers, each {@code name} or {@code database.name} */
    public MyCatalogLoader(Set<String> harmlessFunctions) {
        this.harmlessFunctions =
                harmlessFunctions.stream().map(Utf8View::of).map(Name::fold).collect(Collectors.toUnmodifiableSet());
    }

    /**
     * The catalog as of this call or later: the same instance as before if nothing that matters has changed. The work
     * is done on the threads that complete the queries. Calls should not overlap.
     */
    public CompletableFuture<MyCatalog> refresh(Queries queries) {
        return ask(queries, COUNTS)
                .thenCompose(status -> update(queries, status))
                .thenApply(current -> {
                    loaded = current;
                    return current.catalog();
                });
    }

    private CompletableFuture<Loaded> update(Queries queries, Set<List<String>> counts) {
        Loaded last = loaded;
        long uptime = counts.stream()
                .filter(MyCatalogLoader::isUptime)
                .mapToLong(row -> Long.parseLong(row.get(1)))
                .sum();
        counts.removeIf(MyCatalogLoader::isUptime);
        boolean counted = uptime < last.uptime() || !counts.equals(last.counts());
        boolean due = System.nanoTime() - last.readAt() > last.rest();
        if (!counted && !due && last.running().isEmpty()) {
            return CompletableFuture.completedFuture(last);
        }
        return ask(queries, RUNNING).thenCompose(running -> {
            boolean changed = counted || !running.equals(last.running());
            if (!changed && !due) {
                return CompletableFuture.completedFuture(last);
            }
            long began = System.nanoTime();
            return read(queries, last.answers()).thenApply(answers -> {
                // A server that has restarted may have lost rows, so what was cached from it must not count.
                MyCatalog catalog = answers.equals(last.answers()) && uptime >= last.uptime()
                        ? last.catalog()
                        : new CatalogBuilder(answers, harmlessFunctions).build();
                long now = System.nanoTime();
                long longest = Math.max(LONGEST_REST, RESTS_PER_READING * (now - began));
                long rest = changed ? SHORTEST_REST : Math.min(2 * last.rest(), longest);
                return new Loaded(uptime, counts, running, answers, catalog, now, rest);
            });
        });
    }

    private static CompletableFuture<Map<CatalogQuery, Set<List<String>>>> read(
            Queries queries, Map<CatalogQuery, Set<List<String>>> before) {
        Map<CatalogQuery, Set<List<String>>> answers = new EnumMap<>(CatalogQuery.class);
        Map<String, String> values = new HashMap<>();
        CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
        for (CatalogQuery query : CatalogQuery.values()) {
            done = done.thenCompose(ignored -> applies(query, answers)
                    ? read(queries, query, before.getOrDefault(query, Set.of()), values)
                            .thenAccept(rows -> answers.put(query, rows))
                    : CompletableFuture.completedFuture(null));
        }
        return done.thenApply(ignored -> answers);
    }

    /** A table that was passed over keeps what it had. The warnings are asked for at once, before another query clears them. */
    private static CompletableFuture<Set<List<String>>> read(
            Queries queries, CatalogQuery query, Set<List<String>> before, Map<String, String> values) {
        if (!query.losesHeldTables()) {
            return stream(queries, query.sql, values);
        }
        return queries.together(() -> stream(queries, query.sql, values)
                .thenCombine(ask(queries, "show warnings"), (rows, warnings) -> {
                    if (has(warnings, 1, LOCK_WAIT_TIMEOUT)) {
                        rows.addAll(before);
                    }
                    return rows;
                }));
    }

    private static boolean applies(CatalogQuery query, Map<CatalogQuery, Set<List<String>>> answers) {
        if (query == CatalogQuery.LOADABLE_FUNCTIONS) {
            return new Grants(List.copyOf(answers.getOrDefault(CatalogQuery.GRANTS, Set.of())))
                    .hasAny(LOADABLE_FUNCTIONS, "select");
        }
        return query != CatalogQuery.SEQUENCE_DEFAULTS
                || has(answers.getOrDefault(CatalogQuery.TABLES, Set.of()), 2, "SEQUENCE");
    }

    private static boolean has(Set<List<String>> rows, int column, String value) {
        return rows.stream().anyMatch(row -> row.get(column).equals(value));
    }

    private static boolean isUptime(List<String> row) {
        return row.get(0).equals("Uptime");
    }

    private static CompletableFuture<Set<List<String>>> ask(Queries queries, String sql) {
        return queries.run(sql)
                .thenApply(rows -> rows.stream()
                        .map(row -> cellsOf(row, value -> value))
                        .collect(Collectors.toCollection(HashSet::new)));
    }

    /** @param values those seen so far, so that a name is kept once however many rows have it */
    private static CompletableFuture<Set<List<String>>> stream(
            Queries queries, String sql, Map<String, String> values) {
        Set<List<String>> rows = new HashSet<>();
        return queries.stream(sql, row -> rows.add(cellsOf(row, value -> values.computeIfAbsent(value, same -> same))))
                .thenApply(done -> rows);
    }

    private static List<String> cellsOf(String[] row, UnaryOperator<String> keep) {
        return Arrays.stream(row)
                .map(cell -> cell == null ? "" : keep.apply(cell))
                .toList();
    }
}
