package sqlrelay.daemons.session;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;

/**
 * The neutral session API: what one client sees of a database, whatever its protocol and whatever the database.
 *
 * <p>A session behaves like a connection of the client's own, in autocommit until {@link #begin} or SQL text opens a
 * transaction. It borrows a pooled connection only while it needs one.
 *
 * <p>Every method is called on the client's event loop, and every sink and future is completed there, never from
 * within the call that started the work. One operation runs at a time: start the next only when the last has ended.
 * {@link #resume}, {@link #cancel} and {@link #close} may be called at any time. Futures fail with a
 * {@link sqlrelay.core.RelayError}; after one of kind {@code CONNECTION_LOST} the session is of no further use.
 */
public interface Session {
    /** Runs the request and pushes its results into the sink. */
    void execute(Request request, ResultSink sink);

    /**
     * Inside a transaction, runs a batch's current request and as many of those behind it as it likes, just as
     * {@link #execute} would one after the other. None is run after one has failed. A session that has to see each
     * statement leaves this as it is.
     */
    default void executeBatch(Batch batch) {
        execute(batch.current(), batch);
    }

    /** Lets rows flow again after the sink asked for a pause. */
    void resume();

    /** Checks one statement without running it. Parameters beyond the given types are inferred. */
    CompletableFuture<Description> describe(String sql, List<ValueType> parameterTypes);

    /** Answers a question about the database's catalog, as one result. */
    void list(Listing listing, ResultSink sink);

    /** Starts a bulk load, which is the running operation until it is finished or aborted. */
    CompletableFuture<BulkLoad> load(String quotedTable, List<String> quotedColumns);

    CompletableFuture<Void> begin();

    CompletableFuture<Void> commit();

    CompletableFuture<Void> rollback();

    /**
     * The status as of the last operation's end. A transaction that was lost with its connection stays open here, so that
     * its commit is tried and fails, rather than skipped as needless.
     */
    TransactionStatus transactionStatus();

    /** How its settings have SQL read, as of the last operation's end; or null for the database's usual way. */
    default @Nullable LexicalRules rules() {
        return null;
    }

    CompletableFuture<String> get(SessionProperty property);

    CompletableFuture<Void> set(SessionProperty property, String value);

    /**
     * Makes an idle session just like a new one of the same client, and tells whether that worked; if not, close it. The
     * future may be complete at once.
     *
     * @param seemsClean the answer of a session that can't tell what its statements have left
     */
    default CompletableFuture<Boolean> renew(boolean seemsClean) {
        return CompletableFuture.completedFuture(seemsClean);
    }

    /** Asks the running or queued operation to end with SQLSTATE 57014. It does nothing to an idle session. */
    void cancel();

    /** Stops any work, rolls back, and returns the connection clean. No sink or future is called afterwards. */
    void close();
}
