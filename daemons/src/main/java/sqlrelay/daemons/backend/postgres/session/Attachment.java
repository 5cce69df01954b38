package sqlrelay.daemons.backend.postgres.session;

import io.netty.buffer.ByteBuf;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.Answer;
import sqlrelay.daemons.backend.postgres.connection.Mode;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.backend.postgres.connection.ReplyQueue;
import sqlrelay.daemons.backend.postgres.connection.Sql;
import sqlrelay.daemons.backend.postgres.fast.Batcher;
import sqlrelay.daemons.backend.postgres.monitor.ServerMonitor;
import sqlrelay.daemons.backend.postgres.session.StateProbe.Anchor;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pool.Lease;

/**
 * One client's hold on one connection. It gives the connection the client's settings, lets the conversation run, and at
 * each transaction's end takes stock: what can move goes into the session, and what can't pins the connection.
 */
final class Attachment implements PgConnection.Owner {
    /** The session that holds it. */
    interface Holder {
        /** There may be something to do. */
        void advance();

        void onReleased();

        /** The client has asked to end, and all its earlier requests are answered. */
        void onTerminate();

        /** The connection is no longer held, and the session can't go on. */
        void onBroken(RelayError reason, boolean midRow);
    }

    private final Holder holder;
    private final SessionState session;
    private final Lease<PgConnection> lease;
    private final PgConnection connection;
    private final ReplyQueue replies;
    private final Batcher batcher;
    private final ServerMonitor monitor;
    private final boolean wholeSession;
    private final Wire wire;
    private final Traces traces = new Traces();
    private final Sequences sequences;
    private final Conversation conversation;
    private final Set<Anchor> anchors = EnumSet.noneOf(Anchor.class);
    private boolean listening;
    private boolean switching;
    private boolean readyHeld;
    private boolean beginTimed;
    private boolean awaitingResume;
    private boolean ended;

    /** Whether nothing has happened since stock was last taken. */
    private boolean settled = true;

    Attachment(Holder holder, SessionState session, Lease<PgConnection> lease, Batcher batcher, Sharing sharing) {
        this.holder = holder;
        this.session = session;
        this.lease = lease;
        this.connection = lease.connection();
        this.replies = connection.replies();
        this.batcher = batcher;
        this.monitor = batcher.monitor();
        this.wholeSession = sharing.wholeSessions();
        this.wire = new Wire(session, connection, this::onProgress);
        this.sequences = new Sequences(wire, traces, monitor.catalog());
        this.conversation = new Conversation(wire, traces, sequences, batcher, sharing.fastPath(), this::onReady);
    }

    void begin() {
        connection.own(this);
        Mode current = connection.mode();
        if (!session.mode().equals(current)) {
            // The client's messages may follow at once only if a failed switch could do them no harm.
            switching = current == null
                    || !current.profile().unlabelled().equals(session.profile().unlabelled());
            connection.switchTo(session.mode(), this::onSwitched);
        }
        if (!session.inbox().channels().isEmpty()) {
            listening = true; // So that UNLISTEN and pg_listening_channels() find them.
            connection.query(
                    session.inbox().channels().stream()
                            .map(channel -> "LISTEN " + Sql.identifier(channel))
                            .collect(Collectors.joining(";")),
                    Reply.IGNORED);
        }
    }

    /** Does one thing, or returns false if there is nothing to do now. */
    boolean step(MessageLimits limits) {
        if (session.input().isInPieces()) {
            return conversation.movePiece();
        }
        if (switching || wire.isHeld()) {
            return false;
        }
        boolean hasMessage = limits.isReady(session.input());
        boolean between = replies.isAtRest() && replies.status() == PgProtocol.IDLE;
        if (between && (!settled || (!hasMessage && pinReason().isEmpty()))) {
            return settle();
        }
        if (!hasMessage || !session.output().isWritable()) {
            return false;
        }
        if (session.input().type() == PgProtocol.TERMINATE) {
            conversation.sendBegin();
            if (wire.drain()) {
                holder.onTerminate();
            }
            return false;
        }
        if (awaitingResume || !lease.unpark(this::onResumed)) {
            awaitingResume = true;
            return false;
        }
        boolean stepped = conversation.step(lease.shouldYield());
        settled &= !stepped && !replies.isUnsynced();
        return stepped;
    }

    void flush() {
        if (!conversation.isBeginUnsent()) {
            connection.flush();
        } else if (!beginTimed) {
            beginTimed = true;
            batcher.ticker().later(this::sendBegin);
        }
    }

    void paceReading() {
        connection.setReading(session.output().isWritable());
    }

    void cancel() {
        if (!readyHeld) {
            conversation.cancel();
        }
    }

    /** The client has gone. The connection is cleaned for reuse if its state is known, and closed otherwise. */
    void abandon() {
        if (ended) {
            return;
        }
        end();
        boolean clean = traces.opaqueReason().isEmpty() && !traces.isInDoubt() && !connection.isCancelling();
        if (traces.has(Effect.CHANGES_CATALOG)) {
            monitor.catalog().invalidate();
        }
        if (clean && replies.isAtRest() && !session.input().isInPieces()) {
            conversation.onTransactionEnded();
            Cleanup.run(lease, traces.wasEverDirty() || listening);
        } else {
            lease.discard();
        }
    }

    @Override
    public void onProgress() {
        if (!ended) {
            holder.advance();
        }
    }

    @Override
    public void onUnasked(byte type, ByteBuf message) {
        if (type == PgProtocol.NOTIFICATION) {
            PgReader reader = new PgReader(message);
            reader.int32();
            if (traces.opaqueReason().isEmpty() || session.inbox().isSubscribed(reader.string())) {
                return; // The hub delivers it.
            }
        }
        session.output().forward(message);
    }

    @Override
    public void onLost(RelayError reason) {
        end();
        lease.discard();
        holder.onBroken(reason, connection.isMidRow());
    }

    private void onSwitched(@Nullable RelayError failure) {
        switching = false;
        if (failure != null) {
            end();
            lease.discard();
            holder.onBroken(failure, false);
        }
    }

    private void onResumed() {
        session.client().loop().execute(() -> {
            awaitingResume = false;
            onProgress();
        });
    }

    private void sendBegin() {
        beginTimed = false;
        if (!ended) {
            conversation.sendBegin();
            connection.flush();
        }
    }

    private void onReady() {
        if (ended) {
            return;
        }
        boolean idle = replies.status() == PgProtocol.IDLE;
        if (idle && traces.take(Effect.CHANGES_CATALOG)) {
            monitor.catalog().invalidate();
        }
        // A client that has been answered must already be listening, and have had its own notifications.
        readyHeld = idle && replies.isAtRest() && (traces.has(Effect.LISTENS) || traces.has(Effect.NOTIFIES));
        if (!readyHeld) {
            session.sendReady(replies.status(), connection.reported());
        }
    }

    /** Each step that has to ask the server holds the client; this is then called again. */
    private boolean settle() {
        settled = false;
        conversation.onTransactionEnded();
        if (traces.needsProbe() && probe()) {
            return false;
        }
        if (traces.take(Effect.NOTIFIES)) {
            if (monitor.hub().isInUse()) {
                wire.await(monitor.hub().catchUp(), failure -> monitor.hub().forgetSender(connection.processId()));
                return false;
            }
            monitor.hub().forgetSender(connection.processId());
        }
        if (readyHeld) {
            readyHeld = false;
            session.sendReady(PgProtocol.IDLE, connection.reported());
        }
        traces.judgeDoubts(monitor.catalog(), session.client().loop(), this::onJudged);
        String reason = pinReason();
        session.client().setPinReason(reason);
        if (!reason.isEmpty()) {
            settled = true;
            lease.park();
            return true;
        }
        if (sequences.hasUnread()) {
            sequences.readAfterTransaction();
            return false;
        }
        end();
        if (listening) {
            Cleanup.unlisten(lease);
        } else {
            lease.release();
        }
        holder.onReleased();
        return true;
    }

    private boolean probe() {
        StateProbe probe = new StateProbe(traces, session.profile(), session.startup());
        traces.onProbed();
        if (probe.isEmpty()) {
            return false;
        }
        listening |= probe.readsChannels();
        connection.query(probe.sql(), new Answer(answer -> {
            if (answer.error() != null) {
                traces.setOpaque(
                        "its state could not be read: " + answer.error().getMessage());
                if (probe.readsChannels()) {
                    session.inbox().settle(Set.of());
                }
                return;
            }
            session.setProfile(probe.profile(session.profile(), answer.rows()));
            connection.setMode(session.mode());
            probe.updateAnchors(anchors, answer.rows());
            if (probe.readsChannels()) {
                session.inbox().settle(probe.channels(answer.rows()));
            }
        }));
        connection.query("ROLLBACK", Reply.IGNORED);
        return !wire.drain();
    }

    private void onJudged() {
        settled = false;
        onProgress();
    }

    private String pinReason() {
        if (!traces.opaqueReason().isEmpty()) {
            return traces.opaqueReason();
        }
        if (wholeSession) {
            return "pooling is session";
        }
        if (!anchors.isEmpty()) {
            return anchors.stream().map(anchor -> anchor.reason).collect(Collectors.joining(", "));
        }
        return traces.isInDoubt() ? "waiting for the catalog to be read" : "";
    }

    private void end() {
        ended = true;
        connection.disown();
        session.client().setPinReason("");
        if (traces.has(Effect.NOTIFIES)) {
            monitor.hub().forgetSender(connection.processId());
        }
    }
}
