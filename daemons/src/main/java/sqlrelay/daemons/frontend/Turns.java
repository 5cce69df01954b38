package sqlrelay.daemons.frontend;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.session.Batches;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.Spool;
import sqlrelay.daemons.session.SpooledResults;
import sqlrelay.daemons.session.TransactionStatus;

/** Gives out turns on a session, which runs one operation at a time, while cursors may stay open across others. */
public final class Turns implements SpooledResults.Listener {
    private static final int ROWS_WORTH_STOPPING = 10_000;

    private final Supplier<Session> sessions;
    private final Spool spool;
    private final Batches batches;
    private final BiConsumer<String, RelayError> notices;
    private Session session;
    private @Nullable SpooledResults running;
    private @Nullable Runnable waiter;
    private boolean forgivesFailure;
    private boolean mayStop;
    private boolean abandoned;
    private boolean cancelled;

    public Turns(
            Supplier<Session> sessions, EventLoop loop, LexicalRules rules, BiConsumer<String, RelayError> notices) {
        this.sessions = sessions;
        this.session = sessions.get();
        this.spool = new Spool(loop, Spool.DEFAULT_LIMIT_BYTES);
        this.batches = new Batches(spool, rules, this);
        this.notices = notices;
    }

    /** The session, once it is free. This fails if the request before it failed and the client has not been told. */
    public CompletableFuture<Session> next() {
        SpooledResults last = running;
        if (last == null) {
            return completedFuture(session);
        }
        last.setAside();
        return until(last::hasEnded).thenApply(ended -> {
            running = null;
            RelayError failure = last.failure();
            if (failure != null && (!forgivesFailure || failure.kind() == ErrorKind.CONNECTION_LOST)) {
                throw failure;
            }
            return session;
        });
    }

    /** Starts a request, in the turn that {@link #next} gave. {@code mayBeStopped} says that a cancel would lose no work. */
    public SpooledResults start(Request request, boolean mayBeStopped, Batches.Lookahead lookahead) {
        boolean hasRun = batches.hasAnswer();
        RelayError refusal = hasRun ? null : cancellation();
        if (refusal != null) {
            throw refusal;
        }
        SpooledResults results = hasRun ? batches.takeAnswer(request) : new SpooledResults(session, spool, this);
        running = results;
        forgivesFailure = false;
        mayStop = mayBeStopped;
        abandoned = false;
        if (!hasRun) {
            batches.execute(session, request, results, lookahead);
        }
        return results;
    }

    /** The requests that a lookahead gave will not be started after all, and the transaction can't be committed. */
    public void dropBatch() {
        batches.drop();
    }

    /** The client has been given an error, so another from the running request would tell it nothing. */
    public void forgive() {
        forgivesFailure = true;
    }

    /** Drops unread rows. The request still runs to its end, unless it is long and may be stopped. */
    public void abandon(SpooledResults results) {
        abandoned |= results == running;
        results.discard();
    }

    /** Says that whatever the running request does is going to be rolled back. */
    public void writeOff() {
        forgive();
        mayStop = true;
    }

    /** Completes when the step returns true. It is tried now, and after each bit of progress. */
    public CompletableFuture<Void> until(BooleanSupplier step) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        waiter = () -> {
            try {
                if (step.getAsBoolean()) {
                    waiter = null;
                    done.complete(null);
                }
            } catch (RuntimeException failure) {
                waiter = null;
                done.completeExceptionally(failure);
            }
        };
        onProgress();
        return done;
    }

    public boolean isInTransaction() {
        return batches.statusOf(session) != TransactionStatus.IDLE;
    }

    /** Also holds for the statements that follow, until {@link #clearCancel}. */
    public void cancel() {
        cancelled = true;
        batches.stop();
        session.cancel();
    }

    /** The error for a statement that would start now, if the client has cancelled. */
    public @Nullable RelayError cancellation() {
        return cancelled ? RelayError.cancelled() : null;
    }

    public void clearCancel() {
        cancelled = false;
    }

    /** Replaces the session, and whatever it is running, by one with none of its state. */
    public void renew() {
        running = null;
        session.close();
        session = sessions.get();
    }

    public void close() {
        waiter = null;
        session.close();
        spool.close();
    }

    @Override
    public void onProgress() {
        if (abandoned
                && mayStop
                && running != null
                && !running.hasEnded()
                && running.rowsSeen() > ROWS_WORTH_STOPPING) {
            mayStop = false;
            forgive();
            session.cancel();
        }
        if (waiter != null) {
            waiter.run();
        }
    }

    @Override
    public void onNotice(String severity, RelayError notice) {
        notices.accept(severity, notice);
    }
}
