package sqlrelay.daemons.endpoints.plan;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.endpoints.DefinedStatement;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.TableView;
import sqlrelay.daemons.session.Session;

/**
 * The plans of a site's endpoints, as one database login sees their tables. A table that is in use is read again every
 * second, by the request that finds it due, so DDL needs no restart. Any thread may ask.
 */
public final class Catalog {
    private static final long DUE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long STALE_NANOS = 2 * DUE_NANOS;
    private static final int DOUBTS_PER_SECOND = 20;

    private record Entry(Shape shape, Map<TableView, TablePlan> plans, long readAt, AtomicBoolean isBeingRead) {}

    /** Keeps bad requests from flooding the catalog. */
    private static final class Doubts {
        private long since = System.nanoTime();
        private int count;

        synchronized boolean allowOne(long now) {
            if (now - since > DUE_NANOS) {
                since = now;
                count = 0;
            }
            return ++count <= DOUBTS_PER_SECOND;
        }
    }

    private final Database database;
    private final Map<TableView.Name, Entry> entries = new ConcurrentHashMap<>();
    private final Map<DefinedStatement, StatementPlan> statements =
            Collections.synchronizedMap(new IdentityHashMap<>());
    private final Map<TableView.Name, Doubts> doubts = new ConcurrentHashMap<>();

    public Catalog(Database database) {
        this.database = database;
    }

    public Database database() {
        return database;
    }

    /** With {@code isInDoubt} the table is read again, though it is not due. */
    public CompletableFuture<TablePlan> plan(Endpoint endpoint, TableView table, Session session, boolean isInDoubt) {
        long now = System.nanoTime();
        Entry known = entries.get(table.name());
        boolean isForced = isInDoubt
                && doubts.computeIfAbsent(table.name(), first -> new Doubts()).allowOne(now);
        if (known != null && !isForced && now - known.readAt < STALE_NANOS) {
            if (now - known.readAt < DUE_NANOS || !known.isBeingRead.compareAndSet(false, true)) {
                return completedFuture(plan(known, endpoint, table));
            }
        }
        return read(endpoint, table, session);
    }

    /** The plan for the columns as they are at this moment, of a table that has been planned before. */
    public CompletableFuture<TablePlan> currentPlan(Endpoint endpoint, TableView table, Session session) {
        Entry known = requireNonNull(entries.get(table.name()));
        return new ShapeLoader(session, database)
                .hasSameFields(known.shape)
                .thenCompose(isSame ->
                        isSame ? completedFuture(plan(known, endpoint, table)) : read(endpoint, table, session));
    }

    private CompletableFuture<TablePlan> read(Endpoint endpoint, TableView table, Session session) {
        long now = System.nanoTime();
        Entry known = entries.get(table.name());
        return new ShapeLoader(session, database).load(table.name()).thenApply(shape -> {
            Map<TableView, TablePlan> plans = known != null && known.shape.equals(shape)
                    ? known.plans
                    : Collections.synchronizedMap(new IdentityHashMap<>());
            Entry read = new Entry(shape, plans, now, new AtomicBoolean());
            entries.merge(table.name(), read, (one, other) -> one.readAt - other.readAt > 0 ? one : other);
            return plan(read, endpoint, table);
        });
    }

    public StatementPlan plan(Endpoint endpoint, DefinedStatement statement) {
        return statements.computeIfAbsent(
                statement,
                key -> new StatementPlan(endpoint, statement, database, new Presentation(endpoint, List.of())));
    }

    private TablePlan plan(Entry entry, Endpoint endpoint, TableView table) {
        return entry.plans.computeIfAbsent(table, key -> new TablePlan(endpoint, table, entry.shape, database));
    }
}
