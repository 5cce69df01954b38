package sqlrelay.federation.shard.run;

import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.daemons.route.Statement.Rows;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.sql.Sql;
import sqlrelay.federation.shard.sql.Write;

/** Inserts rows whose shards are known into a write's table, with that write's ON CONFLICT and RETURNING. */
final class Batches {
    /** @param values an expression for each column */
    record NewRow(int shard, List<String> values) {}

    private final Job job;
    private final Plan plan;
    private final Write write;
    private final RowFile returned;
    private final @Nullable Repeats repeats;

    /** @param repeats for an ON CONFLICT DO UPDATE that goes in several parts */
    Batches(Job job, Plan plan, Write write, RowFile returned, @Nullable Repeats repeats) {
        this.job = job;
        this.plan = plan;
        this.write = write;
        this.returned = returned;
        this.repeats = repeats;
    }

    /** Returns how many were written. What they return comes in their own order, on which frameworks rely. */
    long send(List<String> columns, String overriding, List<NewRow> rows) {
        return repeats == null
                ? insert(columns, overriding, rows)
                : repeats.run(() -> insert(columns, overriding, rows));
    }

    private long insert(List<String> columns, String overriding, List<NewRow> rows) {
        String head = "INSERT INTO %s%s%s%s VALUES "
                .formatted(
                        write.target().path().text(),
                        write.aliasText(),
                        columns.isEmpty() ? "" : " (" + Sql.names(columns) + ")",
                        overriding.isEmpty() ? "" : " OVERRIDING " + overriding + " VALUE");
        if (plan.tables().spread(write.target()) == Spread.COPIED) {
            if (repeats != null) {
                job.enterToWrite(job.cluster.all(), plan.written());
                repeats.beforePart(0);
            }
            return new CopiedWrites(job, plan).run(sql(head, rows), returned);
        }
        Map<Integer, List<NewRow>> byShard = new TreeMap<>();
        rows.forEach(row ->
                byShard.computeIfAbsent(row.shard(), shard -> new ArrayList<>()).add(row));
        List<Integer> shards = List.copyOf(byShard.keySet());
        job.enterToWrite(shards, plan.written());
        if (repeats != null) {
            shards.forEach(repeats::beforePart);
        }
        if (!write.returning().isEmpty()) {
            boolean maySkipRows = !write.conflict().isEmpty()
                    && (write.assignments().isEmpty() || !write.where().isEmpty());
            if (maySkipRows && !write.assignments().isEmpty()) {
                requireEachRowOnce(head, rows, byShard);
            }
            return maySkipRows ? inRuns(head, rows) : interleaved(head, rows, byShard);
        }
        // One shard after another, so that two statements which meet on the same keys can't deadlock across shards.
        return byShard.entrySet().stream()
                .mapToLong(part -> job.run(part.getKey(), sql(head, part.getValue()), Rows.SHOW)
                        .completion()
                        .rowCount())
                .sum();
    }

    private long interleaved(String head, List<NewRow> rows, Map<Integer, List<NewRow>> byShard) {
        Map<Integer, Deque<Row>> results = new HashMap<>();
        byShard.forEach((shard, part) -> {
            Deque<Row> result = new ArrayDeque<>();
            results.put(shard, result);
            job.pull(shard, sql(head, part), new Feed.Taker() {
                @Override
                public void onColumns(List<Column> columns) {
                    returned.onColumns(columns);
                }

                @Override
                public void onRow(Row row) {
                    result.add(row);
                }
            });
        });
        long before = returned.count();
        rows.stream()
                .map(row -> Objects.requireNonNull(results.get(row.shard())).poll())
                .filter(Objects::nonNull)
                .forEach(returned::onRow);
        return returned.count() - before;
    }

    /** A server notices a row that is updated twice only within one statement, so a shard with several runs tries them as one. */
    private void requireEachRowOnce(String head, List<NewRow> rows, Map<Integer, List<NewRow>> byShard) {
        List<Integer> order = rows.stream().map(NewRow::shard).toList();
        byShard.forEach((shard, part) -> {
            if (order.lastIndexOf(shard) - order.indexOf(shard) >= part.size()) {
                job.query(shard, "SAVEPOINT sqlrelay_try");
                job.pull(shard, sql(head, part), row -> {});
                job.query(shard, "ROLLBACK TO sqlrelay_try; RELEASE sqlrelay_try");
            }
        });
    }

    private long inRuns(String head, List<NewRow> rows) {
        long count = 0;
        int start = 0;
        for (int end = 1; end <= rows.size(); end++) {
            if (end == rows.size() || rows.get(end).shard() != rows.get(start).shard()) {
                count += job.pull(rows.get(start).shard(), sql(head, rows.subList(start, end)), returned)
                        .completion()
                        .rowCount();
                start = end;
            }
        }
        return count;
    }

    private String sql(String head, List<NewRow> rows) {
        return rows.stream()
                        .map(row -> "(" + String.join(", ", row.values()) + ")")
                        .collect(joining(", ", head, " "))
                + (repeats == null
                        ? write.conflict().text()
                        : repeats.clause(rows.get(0).shard()))
                + (write.returning().isEmpty()
                        ? ""
                        : " RETURNING " + write.returning().text());
    }
}
