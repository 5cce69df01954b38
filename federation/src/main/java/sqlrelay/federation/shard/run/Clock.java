package sqlrelay.federation.shard.run;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Sql;

/** Gives one statement one time. Each shard has its own start of the transaction, and so its own {@code now()}. */
final class Clock {
    private static final String[] FUNCTIONS = {"now", "transaction_timestamp", "statement_timestamp"};
    private static final String[] KEYWORDS = {
        "current_timestamp", "current_date", "current_time", "localtimestamp", "localtime"
    };
    private static final Pattern ANY =
            Pattern.compile("(?i)\\b(" + String.join("|", FUNCTIONS) + "|" + String.join("|", KEYWORDS) + ")\\b");

    private Clock() {}

    static boolean mayBeReadBy(String sql) {
        return ANY.matcher(sql).find();
    }

    /** The statement's text, with the first of these shards' time in place of each reading. They must have been entered. */
    static String fixed(Job job, Plan plan, List<Integer> shards) {
        Span text = plan.outline().text();
        Map<Span, String> readings = new HashMap<>();
        Map<String, String> values = new HashMap<>();
        for (int at = 0; at < text.size() && shards.size() > 1; at++) {
            boolean isQualified = text.has(at - 1, ".");
            boolean isCall = List.of(FUNCTIONS).contains(text.name(at))
                    && text.has(at + 1, "(", ")")
                    && (!isQualified || text.has(at - 2, "pg_catalog"));
            if (isCall || text.isAny(at, KEYWORDS)) {
                Span reading = text.sub(isQualified ? at - 2 : at, text.has(at + 1, "(") ? text.next(at + 1) : at + 1);
                String name = text.name(at);
                // As a subquery it keeps its column's name, and is not taken for a position in ORDER BY.
                readings.put(reading, values.computeIfAbsent(reading.text(), sql -> {
                    String[] row = job.query(shards.get(0), "SELECT %1$s, pg_catalog.pg_typeof(%1$s)".formatted(sql))
                            .get(0);
                    return "(SELECT %s AS %s)".formatted(Sql.cast(Sql.literal(row[0]), row[1]), Sql.name(name));
                }));
            }
        }
        return readings.isEmpty() ? job.textOf(text) : Plans.replaced(text, readings);
    }
}
