package sqlrelay.federation.shard.run;

import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import sqlrelay.federation.shard.catalog.Attribute;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.sql.Readings;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Sql;
import sqlrelay.federation.shard.sql.Write;

/**
 * Gives a transaction one time. Each shard has its own start of it, and so its own {@code now()}; that of the shard which was
 * entered first is written into what the others run.
 */
final class Clock {

    private static final String[] OPERATORS = {"=", "<", ">", "<=", ">=", "<>", "+", "-", "between", "and"};

    private Clock() {}

    /** The statement's text for these shards, with the transaction's time in place of each reading. */
    static String fixed(Job job, Plan plan, List<Integer> shards) {
        Span text = plan.outline().text();
        if (!plan.readsClock() || (shards.size() == 1 && !differs(job, shards.get(0)))) {
            return job.textOf(text);
        }
        return withTime(job, job.tokens(withDefaults(plan)));
    }

    /** The relay's own query for the first shard, likewise. */
    static String fixed(Job job, String sql) {
        return Readings.mayBeIn(sql) && differs(job, 0) ? withTime(job, job.tokens(sql)) : sql;
    }

    /**
     * An ALTER TABLE for the other shards, with the first's time in what it fills columns with. A new column thus gets a
     * constant default there, which has to be put right.
     */
    static String fixedInAlteration(Job job, Span text) {
        Map<Span, String> edits = new HashMap<>();
        for (Span action : text.items()) {
            boolean adds = action.contains("add");
            Span value = action.after(action.find(adds ? "default" : "using"));
            for (Span reading : Readings.in(value.sub(0, value.find("check")))) {
                edits.put(reading, valueOn(job, 0, reading.text()));
            }
        }
        return edits.isEmpty() ? job.textOf(text) : Plans.replaced(text, edits);
    }

    private static String valueOn(Job job, int shard, String reading) {
        String[] row = job.query(shard, "SELECT %s, pg_catalog.pg_typeof(%s)".formatted(Sql.isoText(reading), reading))
                .get(0);
        return Sql.cast(Sql.literal(row[0]), row[1]);
    }

    private static boolean differs(Job job, int shard) {
        return job.onLoop(() -> job.transaction.hasOtherClockThan(shard));
    }

    private static String withTime(Job job, Span text) {
        int clock = job.onLoop(job.transaction::clockShard).orElse(0);
        int rowsFrom = text.find("values");
        int rowsTo = text.find("returning");
        Map<Span, String> readings = new HashMap<>();
        Map<String, String> values = new HashMap<>();
        for (Span reading : Readings.in(text)) {
            String value = values.computeIfAbsent(reading.text(), sql -> valueOn(job, clock, sql));
            int at = reading.from() - text.from();
            boolean namesNoColumn = (at > rowsFrom && at < rowsTo)
                    || text.isAny(at - 1, OPERATORS)
                    || text.isAny(at + reading.size(), OPERATORS);
            // As a subquery it keeps its column's name.
            readings.put(
                    reading,
                    namesNoColumn
                            ? value
                            : "(SELECT %s AS %s)"
                                    .formatted(value, Sql.name(reading.path().lastName())));
        }
        return Plans.replaced(text, readings);
    }

    /** The statement's text, with those defaults written out that read the time. */
    private static String withDefaults(Plan plan) {
        Map<Span, String> edits = new HashMap<>();
        for (Write write : plan.outline().writes()) {
            List<Attribute> timed = plan.timedColumns(write);
            write.assignments().forEach(each -> spellOut(each.value(), each.column(), timed, edits));
            if (!timed.isEmpty() && write.verb() == Write.Verb.INSERT) {
                Relation table = plan.tables().get(write.target());
                write.rows().orElse(List.of()).stream()
                        .filter(row -> !row.isEmpty())
                        .forEach(row -> complete(write, table, row, timed, edits));
            }
        }
        return Plans.replaced(plan.outline().text(), edits);
    }

    private static void complete(
            Write write, Relation table, List<Span> row, List<Attribute> timed, Map<Span, String> edits) {
        List<String> names = Plan.insertedColumns(write, table, row.size());
        if (names.size() != row.size()) {
            return; // The server has the error for that.
        }
        for (int at = 0; at < row.size(); at++) {
            spellOut(row.get(at), names.get(at), timed, edits);
        }
        List<Attribute> added = (write.columns().isEmpty() ? table.columns() : timed)
                .stream().filter(column -> !names.contains(column.name())).toList();
        Span last = row.get(row.size() - 1);
        edits.put(
                last,
                edits.getOrDefault(last, last.text())
                        + added.stream()
                                .map(column -> ", " + (timed.contains(column) ? column.defaultSql() : "DEFAULT"))
                                .collect(joining()));
        if (!write.columns().isEmpty()) {
            Span name = write.columns().get(row.size() - 1);
            edits.put(
                    name,
                    name.text()
                            + added.stream()
                                    .map(column -> ", " + Sql.name(column.name()))
                                    .collect(joining()));
        }
    }

    private static void spellOut(Span value, String name, List<Attribute> timed, Map<Span, String> edits) {
        timed.stream()
                .filter(column -> column.name().equals(name) && value.bare().has(0, "default"))
                .forEach(column -> edits.put(value, column.defaultSql()));
    }
}
