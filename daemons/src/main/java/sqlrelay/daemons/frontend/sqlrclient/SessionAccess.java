package sqlrelay.daemons.frontend.sqlrclient;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Batches;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.Spool;
import sqlrelay.daemons.session.SpooledResult;
import sqlrelay.daemons.session.SpooledResults;
import sqlrelay.daemons.session.TransactionStatus;

/**
 * The turn-taking on a {@link Session}. A session runs one operation at a time, whereas a client may leave results
 * half read on many cursors; so before anything else runs, the one that is still arriving is set aside.
 */
final class SessionAccess implements SpooledResults.Listener {
    static final CompletableFuture<Void> DONE = completedFuture(null);

    /** An abandoned query that goes on for this many more rows is cancelled, where that can undo nothing else. */
    private static final long ABANDONED_ROWS = 250_000;

    /** A small result, read whole. */
    record Table(List<Column> columns, List<Row> rows) {}

    private final Session session;
    private final LexicalRules usualRules;
    private final Spool spool;
    private final Batches batches;
    private final BiConsumer<String, RelayError> notices;
    private @Nullable SpooledResults running;
    private long cancelAtRow = Long.MAX_VALUE;
    private @Nullable BooleanSupplier awaited;
    private CompletableFuture<Void> waiting = DONE;
    private boolean cancelled;
    private boolean reported;

    SessionAccess(Session session, EventLoop loop, LexicalRules rules, BiConsumer<String, RelayError> notices) {
        this.session = session;
        this.usualRules = rules;
        this.spool = new Spool(loop, Spool.DEFAULT_LIMIT_BYTES);
        this.batches = new Batches(spool, rules, this);
        this.notices = notices;
    }

    TransactionStatus status() {
        return batches.statusOf(session);
    }

    /** How the session reads SQL now. */
    LexicalRules rules() {
        LexicalRules own = session.rules();
        return own == null ? usualRules : own;
    }

    /** Whether the client's next request has been run already, in a batch. */
    boolean hasAnswer() {
        return batches.hasAnswer();
    }

    /** Whether a result is still arriving from the database. */
    boolean isStreaming() {
        return running != null && !running.hasEnded();
    }

    /** The last request's failure, unless the client has been sent an error since. */
    @Nullable
    RelayError unreportedFailure() {
        return running == null || reported ? null : running.failure();
    }

    void onErrorSent() {
        reported = running != null && running.hasEnded();
    }

    /** Completes when the session can take another operation. */
    CompletableFuture<Void> free() {
        SpooledResults last = running;
        if (last == null || last.hasEnded()) {
            RelayError failure = last == null ? null : last.failure();
            if (failure != null && failure.kind() == ErrorKind.CONNECTION_LOST) {
                return failedFuture(failure); // It may have come after the rows that the client read.
            }
            return cancelled ? failedFuture(RelayError.cancelled()) : DONE;
        }
        last.setAside();
        return until(last::hasEnded).thenCompose(ended -> free());
    }

    <T> CompletableFuture<T> call(Function<Session, CompletableFuture<T>> operation) {
        return free().thenCompose(ready -> operation.apply(session));
    }

    /** Starts an operation that gives results. The session must be {@link #free}. */
    SpooledResults start(BiConsumer<Session, SpooledResults> operation) {
        if (cancelled) {
            throw RelayError.cancelled();
        }
        SpooledResults results = new SpooledResults(session, spool, this);
        operation.accept(session, results);
        return follow(results);
    }

    /** As {@link #start}, for a client's own request. */
    SpooledResults execute(Request request, boolean reliesOnColumnTypes, Batches.Lookahead lookahead) {
        if (batches.hasAnswer()) {
            return follow(batches.takeAnswer(request));
        }
        return start((open, sink) -> {
            sink.setReliesOnColumnTypes(reliesOnColumnTypes);
            batches.execute(open, request, sink, lookahead);
        });
    }

    private SpooledResults follow(SpooledResults results) {
        running = results;
        reported = false;
        cancelAtRow = Long.MAX_VALUE;
        return results;
    }

    /** Results that the relay makes up. */
    SpooledResults replay(Table table, Completion completion) {
        SpooledResults results = new SpooledResults(session, spool, this);
        results.onColumns(table.columns());
        table.rows().forEach(results::onRow);
        results.onComplete(completion);
        results.onEnd(null);
        return results;
    }

    /** Runs SQL for its effect alone. */
    CompletableFuture<Void> run(String sql) {
        return free().thenCompose(ready -> {
            SpooledResults results = start((open, sink) -> open.execute(Request.of(sql), sink));
            results.discard();
            return until(() -> hasSucceeded(results));
        });
    }

    CompletableFuture<Table> list(Listing listing) {
        return free().thenCompose(ready -> {
            SpooledResults results = start((open, sink) -> open.list(listing, sink));
            List<Row> rows = new ArrayList<>();
            return until(() -> collect(results, rows))
                    .thenApply(
                            all -> new Table(requireNonNull(results.result(0)).columns(), rows));
        });
    }

    /** Tries the step now and after each progress, until it says that it is done or throws. */
    CompletableFuture<Void> until(BooleanSupplier step) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        awaited = step;
        waiting = done;
        onProgress();
        return done;
    }

    /** Drops results that nobody will read. A plain read outside a transaction need not be read to its end. */
    void abandon(SpooledResults results, boolean isPlainRead) {
        results.discard();
        if (results == running && !results.hasEnded() && isPlainRead && status() == TransactionStatus.IDLE) {
            cancelAtRow = results.rowsSeen() + ABANDONED_ROWS;
        }
    }

    /** Ends the running operation, and refuses further ones until {@link #forgetCancel}. */
    void cancel() {
        cancelled = true;
        batches.stop();
        session.cancel();
    }

    void forgetCancel() {
        cancelled = false;
    }

    /** Fails whatever waits in {@link #until}, and drops the results that are arriving. */
    void interrupt() {
        cancel();
        batches.drop();
        if (running != null) {
            running.discard();
        }
        if (awaited != null) {
            awaited = null;
            waiting.completeExceptionally(RelayError.cancelled());
        }
    }

    void close() {
        awaited = null;
        session.close();
        if (running != null && !running.hasEnded()) {
            running.discard();
            running.onEnd(RelayError.cancelled());
        }
        spool.close();
    }

    @Override
    public void onProgress() {
        if (running != null && running.rowsSeen() >= cancelAtRow && !running.hasEnded()) {
            cancelAtRow = Long.MAX_VALUE;
            session.cancel();
        }
        BooleanSupplier step = awaited;
        if (step == null) {
            return;
        }
        CompletableFuture<Void> done = waiting;
        awaited = null;
        try {
            if (step.getAsBoolean()) {
                done.complete(null);
            } else {
                awaited = step;
            }
        } catch (RuntimeException failure) {
            done.completeExceptionally(failure);
        }
    }

    @Override
    public void onNotice(String severity, RelayError notice) {
        notices.accept(severity, notice);
    }

    private static boolean collect(SpooledResults results, List<Row> rows) {
        SpooledResult result = results.result(0);
        if (result != null) {
            for (Row row = result.poll(); row != null; row = result.poll()) {
                rows.add(ArrayRow.copyOf(row));
            }
            if (result.loss() != null) {
                throw result.loss();
            }
        }
        return hasSucceeded(results) && (result == null || result.isExhausted());
    }

    private static boolean hasSucceeded(SpooledResults results) {
        if (results.failure() != null) {
            throw results.failure();
        }
        return results.hasEnded();
    }
}
