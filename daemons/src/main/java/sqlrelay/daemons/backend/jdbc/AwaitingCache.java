package sqlrelay.daemons.backend.jdbc;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import sqlrelay.daemons.cache.CacheSlot;
import sqlrelay.daemons.session.Batch;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.ForwardingSession;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Session;

/** A session of an instance without a cache. If a reload brings one, it goes behind that between two transactions. */
final class AwaitingCache extends ForwardingSession {
    private final CacheSlot slot;
    private final Supplier<Session> behindCache;
    private Session session;
    private boolean isBehindCache;
    private boolean isUnwatched;
    private boolean isClosed;

    AwaitingCache(JdbcSession plain, CacheSlot slot, Supplier<Session> behindCache) {
        this.session = plain;
        this.slot = slot;
        this.behindCache = behindCache;
        plain.dispatcher().afterEachTransaction(this::onTransactionEnded);
    }

    @Override
    protected Session next() {
        return session;
    }

    /** The session for work that may write. */
    private Session writer() {
        if (!isBehindCache && !isUnwatched && !isClosed) {
            isUnwatched = slot.beginTransaction() == null;
            isBehindCache = !isUnwatched;
            session = isBehindCache ? behindCache.get() : session;
        }
        return session;
    }

    private void onTransactionEnded() {
        if (isUnwatched) {
            isUnwatched = false;
            slot.endUnwatched();
        }
    }

    @Override
    public void execute(Request request, ResultSink sink) {
        writer().execute(request, sink);
    }

    @Override
    public void executeBatch(Batch batch) {
        writer().executeBatch(batch);
    }

    @Override
    public CompletableFuture<BulkLoad> load(String quotedTable, List<String> quotedColumns) {
        return writer().load(quotedTable, quotedColumns);
    }

    @Override
    public void close() {
        isClosed = true;
        session.close();
    }
}
