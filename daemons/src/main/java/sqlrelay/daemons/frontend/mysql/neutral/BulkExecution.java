package sqlrelay.daemons.frontend.mysql.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.session.Batch;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.ForwardingSink;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.TransactionStatus;

/** COM_STMT_BULK_EXECUTE: a statement runs for each row of values, and as in MariaDB they all succeed or none does. */
final class BulkExecution extends ForwardingSink implements Batch {
    private static final int MOST_AHEAD = 1024;

    private final Context context;
    private final Session session;
    private final SqlText sql;
    private final Iterator<List<Value>> rows;
    private final List<Request> window = new ArrayList<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final boolean isInTransaction;
    private @Nullable RelayError unreadable;
    private boolean hasRun;
    private int index;
    private long affectedRows;
    private long insertId;

    private BulkExecution(Context context, Session session, SqlText sql, Iterator<List<Value>> rows) {
        super(ResultSink.dropping(failure -> {}));
        this.context = context;
        this.session = session;
        this.sql = sql;
        this.rows = rows;
        this.isInTransaction = context.turns.isInTransaction();
    }

    static CompletableFuture<Void> run(Context context, SqlText sql, Iterator<List<Value>> rows) {
        context.diagnostics.clear();
        return context.turns.next().thenCompose(session -> new BulkExecution(context, session, sql, rows).run());
    }

    private CompletableFuture<Void> run() {
        return context.transactions
                .before(sql)
                .thenCompose(ready -> begin())
                .thenCompose(begun -> runRows().thenCompose(done -> keep()).exceptionallyCompose(this::undo))
                .thenRun(() -> context.acknowledge(affectedRows, insertId, 0));
    }

    private boolean commitsByItself() {
        return !isInTransaction && context.transactions.autocommit();
    }

    private CompletableFuture<Void> begin() {
        return commitsByItself() ? session.begin() : completedFuture(null);
    }

    private CompletableFuture<Void> keep() {
        return commitsByItself() ? session.commit() : completedFuture(null);
    }

    /** PostgreSQL's own errors fail the transaction. After one of the relay's, going back to no savepoint does that. */
    private CompletableFuture<Void> undo(Throwable failure) {
        if (commitsByItself()
                ? !context.turns.isInTransaction()
                : session.transactionStatus() != TransactionStatus.OPEN) {
            return failedFuture(failure);
        }
        return (isInTransaction ? Savepoint.rollBack(session) : session.rollback()).handle((undone, undoFailure) -> {
            if (undoFailure != null && session.transactionStatus() == TransactionStatus.OPEN) {
                throw new RelayError(
                        ErrorKind.CONNECTION_LOST,
                        "a batch failed and could not be undone, so its transaction is rolled back",
                        RelayError.from(failure).getMessage(),
                        "Connect again, and repeat the transaction.");
            }
            throw RelayError.from(failure);
        });
    }

    private CompletableFuture<Void> runRows() {
        onEnd(null);
        return ended;
    }

    @Override
    public Request current() {
        return window.get(index);
    }

    /** An insert's first row goes alone: only the first key is told, and asking for the others' would take time. */
    @Override
    public @Nullable Request ahead(int places) {
        if (places > 0 && ((sql.isInsert() && !hasRun) || !sql.changesRows())) {
            return null;
        }
        while (index + places >= window.size() && window.size() < MOST_AHEAD && unreadable == null && rows.hasNext()) {
            try {
                window.add(Request.of(sql.text(), rows.next(), sql.isInsert() && affectedRows == 0));
            } catch (RelayError fault) {
                unreadable = fault;
            }
        }
        return index + places < window.size() ? window.get(index + places) : null;
    }

    @Override
    public void onNext() {
        index++;
    }

    @Override
    public void onComplete(Completion completion) {
        hasRun = true;
        insertId = affectedRows == 0 ? Delivery.insertId(completion) : insertId;
        affectedRows += Math.max(0, completion.rowCount());
    }

    @Override
    public void onNotice(String severity, RelayError notice) {
        context.diagnostics.add(severity, notice);
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        window.subList(0, Math.min(index + 1, window.size())).clear();
        index = 0;
        boolean hasMore = ahead(0) != null;
        RelayError reason = failure != null ? failure : unreadable;
        if (reason == null && hasMore) {
            reason = context.turns.cancellation();
        }
        if (reason != null) {
            ended.completeExceptionally(reason);
        } else if (hasMore) {
            session.executeBatch(this);
        } else {
            ended.complete(null);
        }
    }
}
