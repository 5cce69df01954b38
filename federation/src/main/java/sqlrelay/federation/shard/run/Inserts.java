package sqlrelay.federation.shard.run;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.shard.catalog.Attribute;
import sqlrelay.federation.shard.catalog.Catalog;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.map.Partitioning;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.plan.Refusal;
import sqlrelay.federation.shard.plan.Values;
import sqlrelay.federation.shard.sql.Operand;
import sqlrelay.federation.shard.sql.Outline;
import sqlrelay.federation.shard.sql.Readings;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Sql;
import sqlrelay.federation.shard.sql.Use;
import sqlrelay.federation.shard.sql.Write;

/**
 * Runs an INSERT that no one shard can, as it stands. Keys that the relay can't read, and all that draws on a sequence, are
 * worked out on the first shard. The rest of each row goes to its shard as it was written.
 */
final class Inserts {
    private static final int ROWS_AT_ONCE = 2000;
    private static final int CELL_OVERHEAD = 32;
    private static final Cell DEFAULT = new Cell("DEFAULT", null, false);

    /**
     * @param key its canonical text, if it is in the key column and that is known
     * @param needsFirst whether only the first shard can work it out
     */
    private record Cell(String sql, @Nullable String key, boolean needsFirst) {}

    /** A column, its place in a row, and the rows in which the first shard has to work it out. */
    private record Open(Attribute column, int at, BitSet rows) {
        String sql(int row, List<Cell> cells) {
            String value = cells.get(at).equals(DEFAULT)
                    ? column.defaultOrNull()
                    : cells.get(at).sql();
            return Sql.cast(rows.get(row) ? "(" + value + ")" : "NULL", column.looseType());
        }

        String printed(String value) {
            return column.keyType().isMoment() ? Sql.isoText(value) : value;
        }
    }

    private final Job job;
    private final Plans plans;
    private final Plan plan;
    private final Write write;
    private final @Nullable Relation sharded;
    private final RowFile returned;
    private @Nullable Repeats repeats;
    private boolean isChecked;
    private long count;

    Inserts(Job job, Plans plans, Plan plan) {
        this.job = job;
        this.plans = plans;
        this.plan = plan;
        write = plan.outline().write().orElseThrow();
        sharded = plan.tables().of(write.target()).filter(Relation::isSharded).orElse(null);
        returned = job.newFile();
    }

    Job.Ending run() {
        long inserted = insert();
        return Answer.of(job, plans, returned, new Completion("INSERT", inserted));
    }

    /** Returns how many rows it wrote. */
    long insert() {
        if (plan.tables().spread(write.target()) == Spread.COPIED
                && plan.uses(Spread.SHARDED).isEmpty()) {
            return new CopiedWrites(job, plan).run(plan.outline().text().text(), returned);
        }
        requireSeparable();
        List<List<Span>> rows = write.rows().orElse(List.of());
        if (rows.isEmpty()) {
            insertSelected(write.source().text(), List.of());
        } else if (rows.size() == 1 && rows.get(0).stream().anyMatch(this::returnsSet)) {
            List<Span> row = rows.get(0);
            insertSelected(
                    row.stream()
                            .map(value -> isDefault(value) ? "NULL" : value.text())
                            .collect(joining(", ", "SELECT ", "")),
                    row);
        } else {
            insertWritten(rows);
        }
        return count;
    }

    private void requireSeparable() {
        Span tail = plan.outline()
                .text()
                .after(write.source().to() - plan.outline().text().from());
        Plan after = plans.of(job.tokens("SELECT " + tail.text()));
        boolean readsElsewhere =
                plan.outline().uses().stream().anyMatch(use -> use.item().from() >= tail.from() && isElsewhere(use));
        if (readsElsewhere
                || (sharded != null && after.callsNeedFirst())
                || (!write.prefix().isEmpty() && tail.mentions("select"))) {
            throw Refusal.because(
                    "the ON CONFLICT and RETURNING of an INSERT over several shards can read only reference tables");
        }
        if (write.columns().stream().anyMatch(column -> column.size() > 1)) {
            throw Refusal.because("an INSERT over several shards must name whole columns");
        }
        for (Write.Assignment assignment : write.assignments()) {
            if (sharded != null
                    && (Plan.changesKey(write, sharded, assignment) || plan.drawsOnFirst(sharded, assignment))) {
                throw Refusal.because(
                        "ON CONFLICT can't change the shard key of " + sharded + " or draw from a sequence");
            }
        }
    }

    private boolean isElsewhere(Use use) {
        Spread spread = plan.tables().spread(use);
        return spread == Spread.SHARDED || (spread == Spread.FIRST && sharded != null);
    }

    private void insertWritten(List<List<Span>> rows) {
        List<String> names = names(rows.get(0).size());
        if (rows.stream()
                .anyMatch(
                        row -> row.size() != rows.get(0).size() || (!names.isEmpty() && row.size() != names.size()))) {
            check();
        }
        int keyAt = sharded == null ? -1 : names.indexOf(sharded.key().name());
        List<@Nullable String> keys = keyAt < 0 ? Collections.nCopies(rows.size(), null) : keysOf(rows, keyAt);
        boolean rereads =
                rows.stream().flatMap(List::stream).filter(Inserts::hasSubquery).count() > 1;
        List<List<Cell>> cells = new ArrayList<>();
        try (View view = rereads ? new Reads(job, plans).openToReread(plan) : new View(job)) {
            // The values are worked out one by one, and each runs the WITH clause anew.
            String prefix = rereads
                    ? new Gather(job, plans).settledPrefix(plan, write)
                    : write.prefix().text();
            for (int at = 0; at < rows.size(); at++) {
                List<Cell> row = new ArrayList<>();
                for (Span value : rows.get(at)) {
                    row.add(
                            row.size() == keyAt && keys.get(at) != null
                                    ? new Cell(value.text(), keys.get(at), false)
                                    : cell(prefix, value));
                }
                cells.add(row);
            }
        }
        send(names, cells);
    }

    private boolean returnsSet(Span value) {
        List<Span> subqueries = Outline.subqueries(value);
        return IntStream.range(0, value.size())
                .filter(at ->
                        value.has(at + 1, "(") && plans.catalog().routines().returnsSet(value.name(at)))
                .anyMatch(at -> subqueries.stream().noneMatch(query -> query.encloses(value.sub(at, at + 1))));
    }

    private static boolean isDefault(Span value) {
        return value.bare().has(0, "default");
    }

    private static boolean hasSubquery(Span value) {
        return value.mentions("select", "table");
    }

    private List<@Nullable String> keysOf(List<List<Span>> rows, int keyAt) {
        Attribute key = Objects.requireNonNull(sharded).key();
        Values values = plans.values(plan.outline().text());
        List<@Nullable Operand> operands = new ArrayList<>();
        rows.forEach(row -> operands.add(Operand.of(row.get(keyAt))));
        List<@Nullable String> keys = new ArrayList<>();
        job.doOnLoop(
                () -> operands.forEach(operand -> keys.add(operand == null ? null : values.key(operand, key, true))));
        return keys;
    }

    private Cell cell(String prefix, Span value) {
        if (isDefault(value)) {
            return DEFAULT;
        }
        if (!hasSubquery(value)) {
            return new Cell(value.text(), null, needsFirst(value));
        }
        check();
        RowFile result = job.newFile();
        new Reads(job, plans).pull(plans.of(job.tokens(prefix + " SELECT " + value.text())), result);
        job.printing.requireExact(0, result.columns());
        List<Cell> only = new ArrayList<>();
        result.forEachBatch(
                1,
                rows -> only.add(new Cell(typed(rows.get(0), 0, result.columns().get(0)), null, false)));
        return only.get(0);
    }

    /** Whether a default must be worked out in one place for all rows. */
    static boolean needsFirst(Catalog catalog, Attribute column) {
        return catalog.drawsOnFirst(column) || column.defaultReadsClock();
    }

    private boolean needsFirst(Span value) {
        boolean isConstant = value.size() == 1 && value.kind(0) != TokenKind.WORD;
        return !isConstant
                && (Readings.mayBeIn(value.text())
                        || plans.catalog()
                                .routines()
                                .ofCalls(Outline.read(value).calls())
                                .needsFirst());
    }

    /** @param written the row of VALUES that the query stands for, if it does */
    private void insertSelected(String selection, List<Span> written) {
        check();
        if (job.hasParameters()) {
            // Some take their types from the table's columns, which the query alone does not tell.
            new Answer(job, plans).adoptColumns();
        }
        RowFile source = job.newFile();
        String query = write.prefix().isEmpty()
                ? selection
                : write.prefix().text() + " SELECT * FROM (" + selection + ") AS sqlrelay_source";
        new Reads(job, plans).pull(plans.of(job.tokens(query)), source);
        List<Column> columns = source.columns();
        List<String> names = names(columns.size());
        int keyAt = sharded == null ? -1 : names.indexOf(sharded.key().name());
        if (source.count() > 0) {
            job.printing.requireExact(0, columns);
        }
        long bytesAtOnce = dependOnEachOther() ? job.cluster.config().gatherBytes() : 0;
        List<List<Cell>> cells = new ArrayList<>();
        AtomicLong bytes = new AtomicLong();
        source.forEachBatch(ROWS_AT_ONCE, rows -> {
            for (Row row : rows) {
                List<Cell> values = new ArrayList<>();
                for (int index = 0; index < row.size(); index++) {
                    values.add(
                            index < written.size() && isDefault(written.get(index))
                                    ? DEFAULT
                                    : new Cell(
                                            typed(row, index, columns.get(index)),
                                            index == keyAt ? keyOf(row, index, columns.get(index)) : null,
                                            false));
                }
                cells.add(values);
                values.forEach(cell -> bytes.addAndGet(cell.sql().length() + CELL_OVERHEAD));
            }
            if (bytes.get() >= bytesAtOnce) {
                if (repeats == null && cells.size() < source.count()) {
                    repeats = beginParts();
                }
                send(names, cells);
                cells.clear();
                bytes.set(0);
            }
        });
        if (!cells.isEmpty()) {
            send(names, cells);
        }
        if (repeats != null) {
            repeats.end();
        }
        if (source.count() == 0 && !write.returning().isEmpty()) {
            job.pull(
                    0,
                    "SELECT %s FROM %s WHERE false".formatted(write.returning().text(), write.targetText()),
                    returned);
        }
    }

    /** Whether it can matter that the rows go in one statement. */
    private boolean dependOnEachOther() {
        return !write.assignments().isEmpty()
                || readsTargetAfterwards()
                || plan.tables().of(write.target()).stream()
                        .anyMatch(table -> table.referrers().stream()
                                .anyMatch(key -> key.child().root() == table.root()));
    }

    private boolean readsTargetAfterwards() {
        return plan.outline().uses().stream()
                .anyMatch(use -> use.item().from() >= write.source().to()
                        && use.name().equals(write.target().name()));
    }

    private @Nullable Repeats beginParts() {
        Refusal.when(
                readsTargetAfterwards(),
                "an INSERT of more rows than shardgatherlimit allows can't read its own table in ON CONFLICT or RETURNING");
        return write.assignments().isEmpty() ? null : new Repeats(job, plan, write);
    }

    private @Nullable String keyOf(Row row, int index, Column column) {
        Attribute key = Objects.requireNonNull(sharded).key();
        String text = Sql.raw(row, index);
        boolean isAsItReads = column.type() != ValueType.UNKNOWN
                && column.type() != ValueType.BINARY
                && key.keyType().takes(column.type());
        return text != null && isAsItReads && Values.isUtf8(text, job.reading) ? key.storedKey(text) : null;
    }

    /** Text stays untyped, since it may have been an untyped literal, which suits a column of any type. */
    private String typed(Row row, int index, Column column) {
        String literal = Sql.literal(row, index, column);
        return column.typeName().equals("text")
                ? literal
                : Sql.cast(literal, plans.catalog().typeSql(column));
    }

    /** None for a table that is not sharded, if the statement names none. */
    private List<String> names(int values) {
        return sharded != null
                ? Plan.insertedColumns(write, sharded, values)
                : write.columns().stream().map(column -> column.name(0)).toList();
    }

    private void send(List<String> given, List<List<Cell>> rows) {
        List<String> names = new ArrayList<>(given);
        String overriding = write.overriding();
        int[] shards = new int[rows.size()];
        if (sharded != null) {
            for (Attribute column : sharded.columns()) {
                if (!names.contains(column.name())
                        && (column.equals(sharded.key()) || needsFirst(plans.catalog(), column))) {
                    names.add(column.name());
                    rows.forEach(row -> row.add(DEFAULT));
                }
                int at = names.indexOf(column.name());
                if (!column.identity().isEmpty() && write.overriding().equals("user")) {
                    rows.forEach(row -> row.set(at, DEFAULT));
                }
                if (column.identity().equals("a") && given.contains(column.name())) {
                    check();
                }
            }
            workOut(sharded, names, rows, shards);
            overriding = "system";
        }
        count += new Batches(job, plan, write, returned, repeats)
                .send(
                        names,
                        overriding,
                        IntStream.range(0, rows.size())
                                .mapToObj(at -> new Batches.NewRow(
                                        shards[at],
                                        rows.get(at).stream().map(Cell::sql).toList()))
                                .toList());
    }

    /**
     * Replaces the cells that need the first shard with their values. That goes row by row and in the server's order of
     * columns, since one may read the sequence that another has drawn from.
     *
     * @param shards gets each row's shard
     */
    private void workOut(Relation table, List<String> names, List<List<Cell>> rows, int[] shards) {
        Partitioning partitioning = table.partitioning();
        int keyAt = names.indexOf(table.key().name());
        for (int row = 0; row < rows.size(); row++) {
            String key = rows.get(row).get(keyAt).key();
            shards[row] = key == null ? Partitioning.UNKNOWN : partitioning.shardOf(key);
        }
        boolean isList = write.rows().orElse(List.of()).size() > 1;
        List<Open> open = table.columns().stream()
                .filter(column -> names.contains(column.name()))
                .map(column ->
                        open(column, names.indexOf(column.name()), rows, column.equals(table.key()) ? shards : null))
                .filter(each -> !each.rows.isEmpty())
                .sorted(Comparator.comparing(each -> isList ? each.at : 0))
                .toList();
        if (open.isEmpty()) {
            return;
        }
        // A cast allows more than storing does.
        if (open.stream()
                .anyMatch(each -> each.rows.stream()
                        .anyMatch(row -> !rows.get(row).get(each.at).equals(DEFAULT)))) {
            check();
        }
        BitSet openRows = new BitSet();
        open.forEach(each -> openRows.or(each.rows));
        String values = openRows.stream()
                .mapToObj(row ->
                        open.stream().map(each -> each.sql(row, rows.get(row))).collect(joining(", ", "(", ")")))
                .collect(joining(", ", "VALUES ", ""));
        int keyColumn = open.stream().map(Open::at).toList().indexOf(keyAt) + 1;
        String shard = keyColumn == 0
                ? "0"
                : partitioning.shardSql(
                        Sql.cast("n.column" + keyColumn, table.key().exactType()));
        RowFile results = job.newFile();
        job.consult();
        String list = IntStream.range(0, open.size())
                .mapToObj(index -> open.get(index).printed("n.column" + (index + 1)))
                .collect(joining(", "));
        job.pull(0, "SELECT %s, %s FROM (%s OFFSET 0) AS n".formatted(list, shard, Clock.fixed(job, values)), results);
        job.printing.requireExact(0, results.columns());
        Iterator<Integer> places = openRows.stream().iterator();
        results.forEachBatch(
                ROWS_AT_ONCE,
                batch -> batch.forEach(result -> {
                    int row = places.next();
                    for (int index = 0; index < open.size(); index++) {
                        if (open.get(index).rows.get(row)) {
                            String value =
                                    Sql.literal(result, index, results.columns().get(index));
                            rows.get(row).set(open.get(index).at, new Cell(value, null, false));
                        }
                    }
                    if (shards[row] < 0
                            && (shards[row] = partitioning.read(Sql.raw(result, open.size())))
                                    == Partitioning.NOWHERE) {
                        throw partitioning.noShard();
                    }
                }));
        results.close();
    }

    /** @param shards for the key column, each row's shard as far as that is known */
    private Open open(Attribute column, int at, List<List<Cell>> rows, int @Nullable [] shards) {
        boolean draws = needsFirst(plans.catalog(), column);
        BitSet open = new BitSet();
        for (int row = 0; row < rows.size(); row++) {
            Cell cell = rows.get(row).get(at);
            open.set(row, shards != null ? shards[row] < 0 : cell.needsFirst() || (draws && cell.equals(DEFAULT)));
        }
        return new Open(column, at, open);
    }

    private void check() {
        if (!isChecked) {
            isChecked = true;
            job.check(plan.outline().text());
        }
    }
}
