package sqlrelay.daemons.sharing.session;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.sharing.ClientState;
import sqlrelay.daemons.sharing.Mode;
import sqlrelay.daemons.sharing.NativeConnection;
import sqlrelay.daemons.sharing.batch.Batcher;
import sqlrelay.daemons.sharing.batch.Ticker;
import sqlrelay.daemons.sharing.watch.CatalogWatch;

/**
 * One client's hold on one connection. It gives the connection the client's settings, lets the client's messages flow,
 * and at each transaction's end takes stock: what can move goes into the session, and what can't pins the connection.
 */
public abstract class Attachment<C extends NativeConnection> implements NativeConnection.Owner {
    /** The session that holds it. */
    public interface Holder {
        /** There may be something to do. */
        void advance();

        void onReleased();

        /** The client has asked to end, and all its earlier requests are answered. */
        void onTerminate();

        /** The connection is no longer held, and the session can't go on. */
        void onBroken(RelayError reason, boolean midRow);
    }

    protected final Holder holder;
    protected final Lease<C> lease;
    protected final C connection;
    protected final Traces traces;
    protected final Sharing sharing;
    private final ClientState client;
    private final CatalogWatch<?> catalog;
    private final Ticker ticker;
    private boolean beginTimed;
    private boolean switching;
    private boolean awaitingResume;
    private boolean leaving;
    private boolean ended;

    /** Whether nothing has happened since stock was last taken. */
    private boolean settled = true;

    protected Attachment(Holder holder, ClientState client, Lease<C> lease, Batcher<C, ?> batcher, Sharing sharing) {
        this.holder = holder;
        this.client = client;
        this.lease = lease;
        this.connection = lease.connection();
        this.catalog = batcher.monitor().catalog();
        this.traces = new Traces(catalog, batcher.caching());
        this.ticker = batcher.ticker();
        this.sharing = sharing;
    }

    /** What the client's input holds next. */
    protected enum Input {
        NOTHING,
        /** More of a message whose start has been dealt with. */
        REST_OF_MESSAGE,
        /** A message that may go right behind those that are running. */
        FOLLOWER,
        MESSAGE,
        GOODBYE
    }

    /** It throws if the next message is not acceptable. */
    protected abstract Input peek();

    /** Whether the client must wait for the relay's own work on the connection. */
    protected abstract boolean isHeld();

    /** Whether the server has answered everything, and is in the middle of no request. */
    protected abstract boolean isAtRest();

    /** Deals with what {@link #peek} found, other than a goodbye, or returns false if that has to wait. */
    protected abstract boolean forward(Input next);

    /** The last step before the session ends at the client's word. False means that answers are due, and holds the client. */
    protected abstract boolean prepareGoodbye();

    /** Between transactions, learns what the client left behind. False means that it is asking, and holds the client. */
    protected abstract boolean takeStock();

    /** What the client has on this connection that can't move, for an operator. */
    protected abstract List<String> anchors();

    /** The last step before the connection goes to others. False means that it is asking, and holds the client. */
    protected abstract boolean prepareRelease();

    /** Whether all that waits to be sent is a BEGIN that has been answered already. */
    protected abstract boolean isBeginUnsent();

    /** That BEGIN waits for a statement no longer. */
    protected abstract void sendBegin();

    public abstract void cancel();

    /** Gives the connection, which no longer has an owner, back to the pool. */
    protected void giveBack() {
        lease.release();
    }

    /** Whether the connection needs a reset if its client leaves now, although no statement is known to have effects. */
    protected boolean isStateUncertain() {
        return false;
    }

    /** The hold is over, in whatever way. */
    protected void onEnded() {}

    /** Sends what has been written to the server. A lone BEGIN waits a moment, to travel with the next statement. */
    public final void flush() {
        if (!isBeginUnsent()) {
            connection.flush();
        } else if (!beginTimed) {
            beginTimed = true;
            ticker.later(this::onBeginDue);
        }
    }

    public void begin() {
        connection.own(this);
        Mode current = connection.mode();
        if (!client.mode().equals(current)) {
            // The client's messages may follow at once only if a failed switch could do them no harm.
            switching = current == null
                    || !current.profile().unlabelled().equals(client.profile().unlabelled());
            connection.switchTo(client.mode(), this::onSwitched);
        }
    }

    /** Does one thing, or returns false if there is nothing to do now. */
    final boolean step() {
        if (ended) {
            return false;
        }
        Input next = peek();
        if (next == Input.REST_OF_MESSAGE || next == Input.FOLLOWER) {
            return forward(next);
        }
        if (switching || isHeld()) {
            return false;
        }
        boolean between = isAtRest() && !connection.isInTransaction();
        if (between && (!settled || (next == Input.NOTHING && pinReason().isEmpty()))) {
            return settle();
        }
        if (next == Input.NOTHING || !client.output().isWritable()) {
            return false;
        }
        if (next == Input.MESSAGE && (awaitingResume || !lease.unpark(this::onResumed))) {
            awaitingResume = true;
            client.beginRequest(); // So that a cancel finds it, and it doesn't count as idle.
            return false;
        }
        if (next == Input.GOODBYE) {
            sendBegin();
            if (prepareGoodbye()) {
                holder.onTerminate();
            }
            return false;
        }
        boolean stepped = forward(next);
        settled &= !stepped;
        return stepped;
    }

    /** The relay has begun work for the client's next message, which makes that a transaction to take stock of. */
    protected final void unsettle() {
        settled = false;
    }

    protected final boolean hasEnded() {
        return ended;
    }

    /** Call this when a transaction has ended, before its client hears of it. */
    protected final void publishCatalogChanges() {
        if (traces.take(Effect.CHANGES_CATALOG)) {
            catalog.invalidate();
        }
    }

    /** Whether the relay's own questions are still on their way. */
    final boolean isAsking() {
        return isHeld() || !isAtRest();
    }

    final void paceReading() {
        if (!ended) {
            connection.setReading(client.output().isWritable());
        }
    }

    /** The client has gone. The connection is cleaned for reuse if its state is known, and closed otherwise. */
    final void abandon() {
        // Short sessions often end while the relay is still taking stock, and that should not cost a connection.
        leaving = !ended && isHeld() && !client.isBusy();
        if (leaving) {
            connection.setReading(true);
        }
        if (ended || leaving) {
            return;
        }
        end();
        publishCatalogChanges();
        boolean known = traces.opaqueReason().isEmpty() && !traces.isInDoubt() && !connection.isCancelling();
        if (known && isAtRest()) {
            Cleanup.reset(lease, traces.wasEverDirty() || isStateUncertain(), traces::endWrites);
        } else {
            discard();
        }
    }

    /** The connection has just been returned to how it began, so nothing on it is the client's. The session goes on. */
    protected final void relinquish() {
        end();
        traces.endWrites();
        client.client().loop().execute(() -> {
            lease.release();
            holder.onReleased();
            holder.advance();
        });
    }

    @Override
    public final void onProgress() {
        if (leaving) {
            abandon();
        } else if (!ended) {
            holder.advance();
        }
    }

    @Override
    public final void onLost(RelayError reason) {
        breakOff(reason, connection.isMidRow());
    }

    private boolean settle() {
        settled = false;
        traces.endWrites();
        if (!takeStock()) {
            return false;
        }
        traces.judgeDoubts(client.client().loop(), this::onJudged);
        String reason = pinReason();
        client.client().setPinReason(reason);
        if (!reason.isEmpty()) {
            settled = true;
            lease.park();
            return true;
        }
        if (!prepareRelease()) {
            return false;
        }
        end();
        giveBack();
        holder.onReleased();
        return true;
    }

    private String pinReason() {
        if (!traces.opaqueReason().isEmpty()) {
            return traces.opaqueReason();
        }
        if (sharing.wholeSessions()) {
            return "pooling is session";
        }
        if (traces.awaitsOutcome()) {
            return "in a two-phase commit";
        }
        List<String> anchors = anchors();
        if (!anchors.isEmpty()) {
            return String.join(", ", anchors);
        }
        return traces.isInDoubt() ? "waiting for the catalog to be read" : "";
    }

    private void onSwitched(@Nullable RelayError failure) {
        switching = false;
        if (failure != null && !ended) {
            breakOff(failure, false);
        }
    }

    private void onBeginDue() {
        beginTimed = false;
        if (!ended) {
            sendBegin();
            connection.flush();
        }
    }

    private void onJudged() {
        settled = false;
        onProgress();
    }

    private void onResumed() {
        client.client().loop().execute(() -> {
            awaitingResume = false;
            onProgress();
        });
    }

    private void breakOff(RelayError reason, boolean midRow) {
        end();
        discard();
        holder.onBroken(reason, midRow);
    }

    /** A statement that is under way may yet commit. */
    private void discard() {
        connection.whenClosed(traces::endWrites);
        lease.discard();
    }

    private void end() {
        ended = true;
        connection.disown();
        client.client().setPinReason("");
        onEnded();
    }
}
