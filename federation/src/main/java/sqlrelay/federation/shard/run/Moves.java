package sqlrelay.federation.shard.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.shard.catalog.Attribute;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.catalog.Relation.Reference;
import sqlrelay.federation.shard.map.Partitioning;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.plan.Refusal;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Sql;
import sqlrelay.federation.shard.sql.Write;

/**
 * An UPDATE that may change shard keys. Each shard locks its rows and works out their new values, once. A row that stays is
 * then updated, and one that belongs elsewhere is deleted and inserted there, as between PostgreSQL's own partitions.
 */
final class Moves {
    private static final int ROWS_AT_ONCE = 500;

    /** The columns of a change: its new shard, what tells the row from all others, what finds it by an index, and then the new values. */
    private static final int SHARD = 0;

    private static final int IDENTITY = 1;
    private static final int PLACE = 2;
    private static final int VALUES = 3;

    private final Job job;
    private final Plans plans;
    private final Plan plan;
    private final Write write;
    private final Relation table;
    private final String alias;
    private final List<Attribute> assigned = new ArrayList<>();
    private final List<Attribute> stored;
    private final RowFile leaving;
    private final RowFile returned;
    private long count;

    Moves(Job job, Plans plans, Plan plan, Write write) {
        this.job = job;
        this.plans = plans;
        this.plan = plan;
        this.write = write;
        table = plan.tables().get(write.target());
        alias = Sql.name(write.target().alias());
        stored =
                table.columns().stream().filter(column -> !column.isGenerated()).toList();
        leaving = job.newFile();
        returned = job.newFile();
    }

    /** The first shard must have checked the statement. */
    Job.Ending run(List<Integer> shards) {
        if (write.assignments().stream()
                        .anyMatch(assignment -> assignment.value().isEmpty())
                || write.returning().mentions("select")
                || (!write.returning().isEmpty() && !write.source().isEmpty())) {
            throw Refusal.because(
                    "an UPDATE that changes a shard key must assign whole columns one by one, and can return only its own table's");
        }
        if (table.primaryKey().isEmpty() && shards.stream().anyMatch(job.cluster::isReplicated)) {
            throw Refusal.because(
                    "on a replicated shard, the key of " + table + " can change only if the table has a primary key");
        }
        write.assignments()
                .forEach(assignment ->
                        assigned.add(table.column(assignment.column()).orElseThrow()));

        Map<Integer, RowFile> changes = new LinkedHashMap<>();
        shards.forEach(shard -> changes.put(shard, job.newFile()));
        changes.forEach((shard, file) -> job.pull(shard, changesSql(), file));
        changes.forEach((shard, file) -> file.forEachBatch(ROWS_AT_ONCE, rows -> apply(shard, file.columns(), rows)));
        // Only now are all the old keys free.
        Batches inserts = new Batches(job, plan, write, returned, null);
        leaving.forEachBatch(
                ROWS_AT_ONCE,
                rows -> count += inserts.send(
                        stored.stream().map(Attribute::name).toList(),
                        "system",
                        rows.stream()
                                .map(row -> new Batches.NewRow(
                                        Integer.parseInt(raw(row, 0)),
                                        IntStream.range(1, row.size())
                                                .mapToObj(index -> raw(row, index))
                                                .toList()))
                                .toList()));
        if (returned.columns().isEmpty() && !write.returning().isEmpty()) {
            job.pull(
                    shards.get(0),
                    "SELECT %s FROM %s WHERE false".formatted(write.returning().text(), write.targetText()),
                    returned);
        }
        return Answer.of(job, plans, returned, new Completion("UPDATE", count));
    }

    private String changesSql() {
        StringBuilder values =
                new StringBuilder(identity() + " AS identity, " + place() + "::pg_catalog.text AS place");
        for (int index = 0; index < assigned.size(); index++) {
            Span value = write.assignments().get(index).value();
            Attribute column = assigned.get(index);
            String expression = value.bare().has(0, "default") ? column.defaultOrNull() : value.text();
            values.append(", %s AS c%d".formatted(Sql.cast("(" + expression + ")", column.looseType()), index));
        }
        String key = Sql.cast("n.c" + assigned.indexOf(table.key()), table.key().exactType());
        // A join may find a row twice, and the second time its old key may be another row's.
        return (write.source().isEmpty() ? "SELECT " : "SELECT DISTINCT ON (n.identity) ")
                + "%s, n.* FROM (%s SELECT %4$s FROM %5$s%6$s WHERE %7$s FOR UPDATE OF %3$s) AS n"
                        .formatted(
                                table.partitioning().shardSql(key),
                                write.prefix().text(),
                                alias,
                                values,
                                write.targetText(),
                                write.source().isEmpty()
                                        ? ""
                                        : ", " + write.source().text(),
                                write.where().isEmpty() ? "true" : write.where().text());
    }

    private void apply(int shard, List<Column> columns, List<Row> changes) {
        job.printing.requireExact(shard, columns);
        Map<String, Row> staying = new LinkedHashMap<>();
        Map<String, Row> moving = new LinkedHashMap<>();
        for (Row change : changes) {
            int destination = table.partitioning().read(Sql.raw(change, SHARD));
            if (destination == Partitioning.NOWHERE) {
                throw table.partitioning().noShard();
            }
            (destination == shard ? staying : moving).putIfAbsent(raw(change, IDENTITY), change);
        }
        if (!moving.isEmpty()) {
            table.referrers().forEach(reference -> requireUnreferenced(shard, reference, moving));
            requireOwnRows(shard, moving);
            takeOut(shard, columns, moving);
        }
        if (!staying.isEmpty()) {
            long updated = job.pull(shard, updateSql(columns, staying), returned)
                    .completion()
                    .rowCount();
            requireToldApart(updated, staying);
            count += updated;
        }
    }

    private String updateSql(List<Column> columns, Map<String, Row> rows) {
        String values = rows.entrySet().stream()
                .map(entry -> IntStream.range(VALUES, columns.size())
                        .mapToObj(index -> "," + Sql.literal(entry.getValue(), index, columns.get(index)))
                        .collect(joining("", "(" + Sql.literal(entry.getKey()), ")")))
                .collect(joining(","));
        return "UPDATE %s SET (%s) = (SELECT %s FROM (VALUES %s) AS sqlrelay_new WHERE sqlrelay_new.column1 = %s) WHERE %s%s"
                .formatted(
                        write.targetText(),
                        Sql.names(assigned.stream().map(Attribute::name).toList()),
                        IntStream.range(0, assigned.size())
                                .mapToObj(index -> Sql.cast(
                                        "sqlrelay_new.column" + (index + 2),
                                        assigned.get(index).looseType()))
                                .collect(joining(", ")),
                        values,
                        identity(),
                        matching(rows),
                        write.returning().isEmpty()
                                ? ""
                                : " RETURNING " + write.returning().text());
    }

    /** Deletes the rows, and keeps each as its new shard and the literals of its new values. */
    private void takeOut(int shard, List<Column> columns, Map<String, Row> changes) {
        job.doOnLoop(() -> job.transaction.noteMove(table.root()));
        String old = stored.stream()
                .map(column -> ", " + alias + "." + Sql.name(column.name()))
                .collect(joining());
        RowFile deleted = job.newFile();
        job.pull(
                shard,
                "DELETE FROM %s WHERE %s RETURNING %s%s"
                        .formatted(write.targetText(), matching(changes), identity(), old),
                deleted);
        requireToldApart(deleted.count(), changes);
        job.printing.requireExact(shard, deleted.columns());
        deleted.forEachBatch(
                ROWS_AT_ONCE,
                rows -> rows.forEach(row -> {
                    Row change = Objects.requireNonNull(changes.get(raw(row, 0)));
                    byte[][] values = new byte[row.size()][];
                    values[0] = raw(change, SHARD).getBytes(ISO_8859_1);
                    for (int index = 1; index < values.length; index++) {
                        int at = assigned.indexOf(stored.get(index - 1));
                        String literal = at < 0
                                ? Sql.literal(row, index, deleted.columns().get(index))
                                : Sql.literal(change, VALUES + at, columns.get(VALUES + at));
                        values[index] = literal.getBytes(ISO_8859_1);
                    }
                    leaving.onRow(new ArrayRow(values));
                }));
        deleted.close();
    }

    /** Where rows can't go by position, a primary key that is deferred or shared with heirs may find too many. */
    private void requireToldApart(long found, Map<String, Row> changes) {
        if (found > changes.size()) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "with replicated shards, a key of " + table
                            + " can't change while two of its rows have the same primary key",
                    "",
                    "Change the keys to unused values first, and then to the final ones.");
        }
    }

    /** The row would arrive in this table, without the columns of its own. */
    private void requireOwnRows(int shard, Map<String, Row> rows) {
        if (table.hasHeirs()) {
            String sql = "SELECT 1 FROM %s WHERE %s AND %s.tableoid <> CAST(%s AS pg_catalog.regclass) LIMIT 1"
                    .formatted(write.targetText(), matching(rows), alias, Sql.literal(table.sql()));
            Refusal.unless(
                    job.query(shard, sql).isEmpty(),
                    "a row of a table that inherits from " + table
                            + " can move to another shard only if the UPDATE names that table");
        }
    }

    /** Deleting the row would set off the foreign key's ON DELETE action, which an update must not. */
    private void requireUnreferenced(int shard, Reference reference, Map<String, Row> rows) {
        String join = IntStream.range(0, reference.columns().size())
                .mapToObj(index -> "sqlrelay_child.%s = %s.%s"
                        .formatted(
                                Sql.name(reference.columns().get(index).name()),
                                alias,
                                Sql.name(reference.parentColumns().get(index).name())))
                .collect(joining(" AND "));
        String sql = "SELECT 1 FROM %s, %s AS sqlrelay_child WHERE %s AND %s LIMIT 1"
                .formatted(write.targetText(), reference.child().sql(), matching(rows), join);
        if (!job.query(shard, sql).isEmpty()) {
            RelayError refusal = new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "a row of %s can't move to another shard while foreign key \"%s\" of %s refers to it"
                            .formatted(table, Utf8View.toText(reference.name()), reference.child()),
                    "",
                    "Insert the row with its new key, update the rows that refer to it, and delete the old one.");
            throw "ar".indexOf(reference.onUpdate()) >= 0 ? refusal.withCodes("23503", 0) : refusal;
        }
    }

    /** A replicated shard's copies agree on a row's values, but not on where it lies. */
    private String identity() {
        return goesByPosition()
                ? "pg_catalog.concat(%1$s.tableoid, %1$s.ctid)".formatted(alias)
                : table.primaryKey().stream()
                        .map(column -> alias + "." + Sql.name(column.name()))
                        .collect(joining(", ", "CAST(ROW(", ") AS pg_catalog.text)"));
    }

    /** A deferred key, or one that heirs share, does not tell a row from all others. */
    private boolean goesByPosition() {
        return table.primaryKey().isEmpty()
                || ((table.isKeyDeferrable() || table.hasHeirs())
                        && job.cluster.all().stream().noneMatch(job.cluster::isReplicated));
    }

    private String place() {
        return alias + "." + (goesByPosition() ? "ctid" : Sql.name(table.key().name()));
    }

    private String matching(Map<String, Row> rows) {
        return "%s IN (%s) AND %s IN (%s)"
                .formatted(
                        place(),
                        rows.values().stream()
                                .map(row -> Sql.literal(raw(row, PLACE)))
                                .collect(joining(",")),
                        identity(),
                        rows.keySet().stream().map(Sql::literal).collect(joining(",")));
    }

    private static String raw(Row row, int column) {
        return Objects.requireNonNull(Sql.raw(row, column));
    }
}
