package sqlrelay.daemons.backend.postgres.fast;

import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.state.ClientStatement;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.postgres.Classification;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pool.Ticket;

/** An autocommit request that only reads. Until its client has been sent a byte, it may be run again, anywhere. */
public final class FastRead {
    /** The session, which hears exactly one of these unless it withdraws the read first. */
    public interface Asker {
        void onAnswered();

        /** Nothing was sent to the client and the request is still in its input: it needs a connection of its own. */
        void onDeclined();

        /** The request is still in the input, and fails with this error. */
        void onRefused(RelayError reason);

        void onBroken(RelayError reason, boolean midRow);
    }

    final SessionState session;
    final WholeRequest request;
    final Classification text;
    final History history;
    final long epoch;
    private final Batcher batcher;
    private final Asker asker;

    /** Its place in the pool's queue, while it has one. */
    @Nullable
    Ticket<PgConnection> ticket;

    /** Its sending whose answer counts, while there is one. */
    @Nullable
    Attempt attempt;

    boolean delivering;
    private boolean ended;

    FastRead(
            Batcher batcher, SessionState session, WholeRequest request, Classification text, long epoch, Asker asker) {
        this.batcher = batcher;
        this.session = session;
        this.request = request;
        this.text = text;
        this.history = batcher.historyOf(text.facts(), epoch);
        this.epoch = epoch;
        this.asker = asker;
    }

    /** Cancels it on the server if rows are flowing, where no other client's work is beside it; else refuses it here. */
    public void cancel(RelayError reason) {
        if (delivering && attempt != null) {
            attempt.lane().cancel();
        } else {
            refuse(reason);
        }
    }

    /** The session has ended. */
    public void withdraw() {
        end();
    }

    public void onClientWritable() {
        if (attempt != null) {
            attempt.lane().resumeReading();
        }
    }

    /** Whether the client's pending output may be part of an answer that can still be taken back. */
    public boolean hasBeenSent() {
        return attempt != null;
    }

    boolean isEnded() {
        return ended;
    }

    boolean isWaiting() {
        return !ended && attempt == null;
    }

    void leaveQueue() {
        if (ticket != null) {
            ticket.withdraw();
            ticket = null;
            session.setWaiting(false);
        }
    }

    /** Stops listening to the current attempt, and takes back what it has given so far. */
    void dropAttempt() {
        Attempt dropped = attempt;
        if (dropped != null) {
            attempt = null;
            session.output().takeBack();
            dropped.orphan();
        }
    }

    void answer(boolean parsed) {
        attempt = null;
        end();
        session.input().bytes().skipBytes(request.length);
        if (request.form == WholeRequest.Form.PARSE && parsed) {
            request.statement.setState(ClientStatement.State.READY);
            session.statements().add(request.statement);
        } else if (request.form != WholeRequest.Form.BIND) {
            session.statements().remove("");
        }
        session.sendReady(PgProtocol.IDLE, session.reported());
        asker.onAnswered();
    }

    void decline() {
        end();
        asker.onDeclined();
    }

    void refuse(RelayError reason) {
        end();
        asker.onRefused(reason);
    }

    void lose(RelayError reason, boolean midRow) {
        if (delivering) {
            session.output().flush();
        }
        end();
        asker.onBroken(reason, midRow && delivering);
    }

    private void end() {
        ended = true;
        leaveQueue();
        dropAttempt();
        batcher.onEnded(this);
    }
}
