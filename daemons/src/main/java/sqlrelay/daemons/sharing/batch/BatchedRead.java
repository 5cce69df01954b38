package sqlrelay.daemons.sharing.batch;

import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.cache.Plan;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.pool.Ticket;
import sqlrelay.daemons.sharing.ClientState;
import sqlrelay.daemons.sharing.NativeConnection;

/** An autocommit request that only reads. Until its client has been sent a byte, it may be run again, anywhere. */
public abstract class BatchedRead<C extends NativeConnection> {
    /** The session, which hears exactly one of these unless it withdraws the read first. */
    public interface Asker {
        void onAnswered();

        /** Nothing was sent to the client and the request is still in its input: it needs a connection of its own. */
        void onDeclined();

        /** The request is still in the input, and fails with this error. */
        void onRefused(RelayError reason);

        void onBroken(RelayError reason, boolean midRow);
    }

    final ClientState session;
    final Facts facts;
    private final History history;
    final long epoch;
    private final Batcher<C, ?> batcher;
    private @Nullable Asker asker;
    private @Nullable CachedRead<C> cached;

    /** Its place in the pool's queue, while it has one. */
    @Nullable
    Ticket<C> ticket;

    /** Its sending whose answer counts, while there is one. */
    @Nullable
    Attempt<C> attempt;

    boolean delivering;
    private boolean ended;

    /** The facts must be those of this epoch of the catalog. */
    protected BatchedRead(Batcher<C, ?> batcher, ClientState session, Facts facts, long epoch) {
        this.batcher = batcher;
        this.session = session;
        this.facts = facts;
        this.history = batcher.historyOf(facts, epoch);
        this.epoch = epoch;
    }

    /** Writes the request, which is still in the client's input, and reports its answer to the attempt. */
    protected abstract void send(C connection, Attempt<C> attempt);

    /** What decides, beside the text, which tables its names mean. */
    protected abstract Object context();

    /** The error that the server would have given by now, had the read been waiting for its lock there. */
    protected abstract @Nullable RelayError lockWaitExpired(Map<String, String> defaultTimeouts, long now);

    /** The request as raw text, with all that decides its answer's bytes but the login and the settings. */
    protected abstract String request();

    /** Whether a value in this {@link #request} may be read as the present time, which the facts don't show. */
    protected boolean mayDependOnTheClock(String request) {
        return false;
    }

    /** The answer has just succeeded. What {@link #concludeReplay} needs to know of it; -1 if it can't be replayed. */
    protected long rowsToReplay() {
        return 0;
    }

    /** The client's output has been given a cached answer. This takes the request off the input and ends it. */
    protected abstract void concludeReplay(long rows);

    /** Whether a rule of the result cache covers it. Only a primary's answer can fill the cache. */
    public final boolean isCacheable() {
        ResultCache cache = batcher.caching().cache();
        return cache != null && cache.planFor(facts) != null;
    }

    /** Whether its client has been sent any of an answer. */
    public final boolean hasDelivered() {
        return delivering;
    }

    public final Batcher<C, ?> batcher() {
        return batcher;
    }

    public final History history() {
        return history;
    }

    /** Starts it, unless the server has shown that it writes. The asker is never called from within this call. */
    public final boolean submit(Asker newAsker) {
        if (history.writes()) {
            return false;
        }
        asker = newAsker;
        session.noteStatement(facts.fingerprint());
        ResultCache cache = batcher.caching().cache();
        Plan plan = cache != null
                        && cache.trusts(batcher.server())
                        && !session.client().isRelay()
                ? cache.planFor(facts)
                : null;
        if (cache == null || plan == null) {
            batcher.submit(this);
        } else {
            cached = new CachedRead<>(cache, plan, this, batcher);
            cached.begin();
        }
        return true;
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

    void onSent(Attempt<C> sending) {
        attempt = sending;
        if (cached != null) {
            cached.onSent();
        }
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
        Attempt<C> dropped = attempt;
        if (dropped != null) {
            attempt = null;
            session.output().takeBack();
            dropped.orphan();
        }
    }

    void reroute() {
        dropAttempt();
        batcher.route(this);
    }

    void answer(Runnable conclude) {
        attempt = null;
        if (cached != null) {
            cached.onAnswered();
        }
        end();
        if (!session.hasFailed()) {
            history.onSucceeded();
        }
        conclude.run();
        Objects.requireNonNull(asker).onAnswered();
    }

    void decline() {
        end();
        Objects.requireNonNull(asker).onDeclined();
    }

    void refuse(RelayError reason) {
        end();
        Objects.requireNonNull(asker).onRefused(reason);
    }

    void lose(RelayError reason, boolean midRow) {
        if (delivering) {
            session.output().flush();
        }
        end();
        Objects.requireNonNull(asker).onBroken(reason, midRow && delivering);
    }

    private void end() {
        ended = true;
        if (cached != null) {
            cached.end();
        }
        leaveQueue();
        dropAttempt();
        batcher.onEnded(this);
    }
}
