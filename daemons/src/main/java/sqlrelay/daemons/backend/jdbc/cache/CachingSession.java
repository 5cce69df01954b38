package sqlrelay.daemons.backend.jdbc.cache;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Fingerprint;
import sqlrelay.daemons.backend.jdbc.cache.CachingSessions.Known;
import sqlrelay.daemons.cache.Plan;
import sqlrelay.daemons.cache.Writes;
import sqlrelay.daemons.classify.Reach;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.ForwardingSink;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TransactionStatus;

/** A session that answers from the cache while it is like any other of its login, and tells the cache of its writes. */
final class CachingSession implements Session {
    private final CachingSessions shared;
    private final Session inner;
    private final Client client;
    private final Writes writes;
    private boolean mayUseCache;
    private @Nullable CachedQuery query;

    CachingSession(
            CachingSessions shared, Session inner, Client client, CompletableFuture<Void> ended, boolean mayUseCache) {
        this.mayUseCache = mayUseCache;
        this.shared = shared;
        this.inner = inner;
        this.client = client;
        this.writes = new Writes(shared.cache);
        ended.thenRun(writes::onEnded);
    }

    @Override
    public void execute(Request request, ResultSink sink) {
        Reading reading = new Reading(request.sql(), shared.database.rules());
        Known known = shared.known(client.loop());
        Catalog catalog = known == null ? null : known.catalog();
        boolean pinned = !client.pinReason().isEmpty();
        BooleanSupplier stands = premise(shared, known);
        Plan plan = catalog == null || pinned ? null : planFor(request, reading.tablesRead(catalog));
        if (plan != null) {
            query = new CachedQuery(shared, inner, client, request, new Settling(sink));
            query.begin(plan, stands);
            return;
        }
        Reach reach = reading.reach(catalog, pinned);
        if (reach.mayWrite()) {
            writes.note(reach, false, stands);
        }
        inner.execute(request, new Settling(sink));
    }

    @Override
    public void resume() {
        if (query == null || !query.resume()) {
            inner.resume();
        }
    }

    @Override
    public CompletableFuture<Description> describe(String sql, List<ValueType> parameterTypes) {
        return settling(inner.describe(sql, parameterTypes));
    }

    @Override
    public void list(Listing listing, ResultSink sink) {
        inner.list(listing, new Settling(sink));
    }

    @Override
    public CompletableFuture<BulkLoad> load(String quotedTable, List<String> quotedColumns) {
        writes.noteUnknown();
        return settling(inner.load(quotedTable, quotedColumns)).thenApply(Load::new);
    }

    @Override
    public CompletableFuture<Void> begin() {
        return settling(inner.begin());
    }

    @Override
    public CompletableFuture<Void> commit() {
        return settling(inner.commit());
    }

    @Override
    public CompletableFuture<Void> rollback() {
        return settling(inner.rollback());
    }

    @Override
    public TransactionStatus transactionStatus() {
        return inner.transactionStatus();
    }

    @Override
    public CompletableFuture<String> get(SessionProperty property) {
        return settling(inner.get(property));
    }

    @Override
    public CompletableFuture<Void> set(SessionProperty property, String value) {
        mayUseCache = false;
        return settling(inner.set(property, value));
    }

    @Override
    public void cancel() {
        if (query == null || !query.cancel()) {
            inner.cancel();
        }
    }

    @Override
    public void close() {
        if (query != null) {
            query.close();
        }
        inner.close();
    }

    /** Static, because an entry keeps it, and must not keep a session. */
    private static BooleanSupplier premise(CachingSessions shared, @Nullable Known known) {
        return () -> known != null && shared.stands(known);
    }

    private @Nullable Plan planFor(Request request, Set<String> tables) {
        boolean ordinary = mayUseCache && inner.transactionStatus() == TransactionStatus.IDLE;
        return ordinary && !tables.isEmpty() && CachedQuery.admits(request)
                ? shared.cache.planFor(Fingerprint.of(request.sql(), shared.database.rules()), tables)
                : null;
    }

    /** Unlike a dependent stage, the result fails with the very error that the session gave. */
    private <T> CompletableFuture<T> settling(CompletableFuture<T> operation) {
        CompletableFuture<T> settled = new CompletableFuture<>();
        operation.whenComplete((value, failure) -> {
            settle(failure);
            if (failure == null) {
                settled.complete(value);
            } else {
                settled.completeExceptionally(failure);
            }
        });
        return settled;
    }

    private void settle(@Nullable Throwable failure) {
        query = null;
        mayUseCache &= failure == null || RelayError.from(failure).kind() != ErrorKind.CONNECTION_LOST;
        if (inner.transactionStatus() == TransactionStatus.IDLE) {
            writes.onEnded();
        }
    }

    /** A load is a transaction until it ends. */
    private final class Load implements BulkLoad {
        private final BulkLoad load;

        Load(BulkLoad load) {
            this.load = load;
        }

        @Override
        public CompletableFuture<Void> add(List<? extends Row> rows) {
            return settling(load.add(rows));
        }

        @Override
        public CompletableFuture<Long> finish() {
            return settling(load.finish());
        }

        @Override
        public CompletableFuture<Void> abort() {
            return settling(load.abort());
        }
    }

    private final class Settling extends ForwardingSink {
        Settling(ResultSink sink) {
            super(sink);
        }

        @Override
        public void onEnd(@Nullable RelayError failure) {
            settle(failure);
            super.onEnd(failure);
        }
    }
}
