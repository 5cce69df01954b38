package sqlrelay.federation.shard.run;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Sql;
import sqlrelay.federation.shard.sql.Write;

/**
 * Has an ON CONFLICT DO UPDATE that goes in parts fail on meeting a row of an earlier part, as it would in one statement. A
 * shard's parts run within a savepoint, so the rows that they write have a transaction id of their own.
 */
final class Repeats {
    private static final String OWN_IDS = """
            SELECT transactionid FROM pg_catalog.pg_locks
            WHERE pid = pg_catalog.pg_backend_pid() AND locktype = 'transactionid'""";

    private final Job job;
    private final Plan plan;
    private final Write write;

    /** For each shard that has had a part, the ids that the transaction had there before. */
    private final Map<Integer, Set<String>> earlierIds = new HashMap<>();

    private final Map<Integer, String> clauses = new HashMap<>();

    Repeats(Job job, Plan plan, Write write) {
        this.job = job;
        this.plan = plan;
        this.write = write;
    }

    /** Call it before each part that goes to this shard, once that has been entered. */
    void beforePart(int shard) {
        Set<String> earlier = earlierIds.get(shard);
        if (earlier == null) {
            earlierIds.put(shard, ids(shard));
            job.query(shard, "SAVEPOINT sqlrelay_parts");
        } else if (!clauses.containsKey(shard)) {
            requireIds(shard);
            String ids = ids(shard).stream().filter(id -> !earlier.contains(id)).collect(joining(","));
            if (!ids.isEmpty()) {
                clauses.put(shard, guarded(ids));
            }
        }
    }

    /** The ON CONFLICT clause for this shard's part. */
    String clause(int shard) {
        return clauses.getOrDefault(shard, write.conflict().text());
    }

    void end() {
        earlierIds.keySet().forEach(shard -> job.query(shard, "RELEASE sqlrelay_parts"));
    }

    /** Runs a part. The guard's error has the right SQLSTATE, but speaks of a subquery. */
    long run(LongSupplier part) {
        try {
            return part.getAsLong();
        } catch (RuntimeException failure) {
            if (failure.getCause() instanceof RelayError error
                    && error.sqlState().equals("21000")
                    && !write.conflict().mentions("select")
                    && !write.returning().mentions("select")) {
                throw new RelayError(
                                ErrorKind.DATABASE,
                                "ON CONFLICT DO UPDATE command cannot affect row a second time",
                                "",
                                "Remove the rows with the same key from the query's result.")
                        .withCodes("21000", 0);
            }
            throw failure;
        }
    }

    /** A subquery with two rows fails, and is run only when its value is needed. */
    private String guarded(String ids) {
        Span conflict = write.conflict();
        Span where = write.where();
        return "%s WHERE CASE WHEN %s.xmin = ANY ('{%s}') THEN (VALUES (true), (true)) ELSE (%s) END"
                .formatted(
                        where.isEmpty()
                                ? conflict.text()
                                : conflict.sub(0, where.from() - conflict.from() - 1)
                                        .text(),
                        Sql.name(write.target().alias()),
                        ids,
                        where.isEmpty() ? "true" : where.text());
    }

    /** A view has no ids, and the copies of a replicated shard each have their own. */
    private void requireIds(int shard) {
        if (job.cluster.isReplicated(shard)
                || plan.tables().of(write.target()).filter(Relation::isView).isPresent()) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "ON CONFLICT DO UPDATE on a view or a replicated shard can't take over %d MB of rows from a query"
                            .formatted(job.cluster.config().gatherBytes() >> 20),
                    "",
                    "Insert fewer rows at a time, or raise shardgatherlimit.");
        }
    }

    private Set<String> ids(int shard) {
        return job.query(shard, OWN_IDS).stream().map(row -> row[0]).collect(toSet());
    }
}
