package sqlrelay.federation.shard.run;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.shard.catalog.Attribute;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.sql.Sql;
import sqlrelay.federation.shard.sql.Write;

/**
 * Writes to a reference table. The statement runs on the first shard, and the rows that it wrote are stored on the others,
 * so times, random values and sequences agree. Without a primary key to find those rows by, the statement is repeated
 * instead. Either way each shard reports the rows that it wrote, and they must be the same.
 */
final class CopiedWrites {
    private final Job job;
    private final Plan plan;
    private final Write write;
    private final Relation table;

    CopiedWrites(Job job, Plan plan) {
        this.job = job;
        this.plan = plan;
        write = plan.outline().write().orElseThrow();
        table = plan.tables().get(write.target());
    }

    /**
     * Returns how many rows it wrote.
     *
     * @param sql the plan's statement, or one like it with other rows
     * @param returned gets the rows of its RETURNING clause
     */
    long run(String sql, Feed.Taker returned) {
        List<Integer> all = job.cluster.all();
        job.enterToWrite(all, plan.written());
        String reporting = sql
                + (write.returning().isEmpty() ? " RETURNING " : ", ")
                + Sql.image(Sql.name(write.target().alias()));
        RowFile images = job.newFile();
        Digest first = new Digest();
        job.pull(0, reporting, new Feed.Taker() {
            @Override
            public void onColumns(List<Column> columns) {
                returned.onColumns(columns.subList(0, columns.size() - 1));
            }

            @Override
            public void onRow(Row row) {
                first.onRow(row);
                images.onRow(slice(row, row.size() - 1, row.size()));
                if (row.size() > 1) {
                    returned.onRow(slice(row, 0, row.size() - 1));
                }
            }
        });
        if (first.count > 0) {
            job.printing.requireExact(0, table);
        }
        // It may have waited for a commit that has yet to reach the other shards.
        job.enter(all);
        List<Digest> copies = all.stream().skip(1).map(shard -> new Digest()).toList();
        if (canFindRows()) {
            images.forEachBatch(Integer.MAX_VALUE, rows -> onOthers(storing(rows), copies));
        } else if (first.count > 0) {
            onOthers(reporting, copies);
        }
        if (copies.stream().anyMatch(copy -> copy.count != first.count || copy.sum != first.sum)) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "this write would leave the copies of the reference table " + table + " different",
                    "",
                    "Give the table a primary key, change that key only to fixed values, and keep its triggers on the first shard.");
        }
        return first.count;
    }

    private void onOthers(String sql, List<Digest> copies) {
        for (int index = 0; index < copies.size(); index++) {
            job.pull(index + 1, sql, copies.get(index));
        }
    }

    private boolean canFindRows() {
        boolean onlyAdds =
                write.verb() == Write.Verb.INSERT && write.assignments().isEmpty();
        return onlyAdds
                || (!table.primaryKey().isEmpty()
                        && table.primaryKey().stream().noneMatch(key -> write.assigns(key.name())));
    }

    private String storing(List<Row> images) {
        List<String> texts = new ArrayList<>();
        images.forEach(row -> texts.add(Objects.requireNonNull(Sql.raw(row, 0))));
        String rows = Sql.rows(texts, table.sql());
        List<String> key = table.primaryKey().stream().map(Attribute::name).toList();
        List<String> stored = table.columns().stream()
                .filter(column -> !column.isGenerated())
                .map(Attribute::name)
                .toList();
        String match = key.stream()
                .map(name -> "t.%1$s = n.%1$s".formatted(Sql.name(name)))
                .collect(joining(" AND "));
        String statement =
                switch (write.verb()) {
                    case INSERT ->
                        "INSERT INTO %1$s AS t (%2$s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM %3$s"
                                        .formatted(table.sql(), Sql.names(stored), rows)
                                + (write.assignments().isEmpty()
                                        ? ""
                                        : " ON CONFLICT (" + Sql.names(key) + ") DO UPDATE SET "
                                                + assignments("excluded"));
                    case UPDATE ->
                        "UPDATE %s AS t SET %s FROM %s AS n WHERE %s"
                                .formatted(table.sql(), assignments("n"), rows, match);
                    case DELETE -> "DELETE FROM %s AS t USING %s AS n WHERE %s".formatted(table.sql(), rows, match);
                };
        return statement + " RETURNING " + Sql.image("t");
    }

    /** A trigger on the first shard may have changed any column. */
    private String assignments(String source) {
        return table.columns().stream()
                .filter(column -> !column.isGenerated()
                        && !column.identity().equals("a")
                        && !table.primaryKey().contains(column))
                .map(column -> "%1$s = %2$s.%1$s".formatted(Sql.name(column.name()), source))
                .collect(joining(", "));
    }

    private static Row slice(Row row, int from, int to) {
        return new ArrayRow(IntStream.range(from, to).mapToObj(row::bytes).toArray(byte[][]::new));
    }

    /** Of the rows' last values, in any order. */
    private static final class Digest implements Feed.Taker {
        private long count;
        private long sum;

        @Override
        public void onRow(Row row) {
            count++;
            sum += UUID.nameUUIDFromBytes(Objects.requireNonNull(row.bytes(row.size() - 1)))
                    .getMostSignificantBits();
        }
    }
}
