package sqlrelay.daemons.backend.postgres.session;

import io.netty.buffer.ByteBuf;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.backend.postgres.connection.ReplyQueue;
import sqlrelay.daemons.backend.postgres.connection.SettingsSql;
import sqlrelay.daemons.backend.postgres.connection.Sql;
import sqlrelay.daemons.backend.postgres.monitor.PgMonitor;
import sqlrelay.daemons.backend.postgres.session.StateProbe.Anchor;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.sharing.batch.Batcher;
import sqlrelay.daemons.sharing.session.Attachment;
import sqlrelay.daemons.sharing.session.Cleanup;
import sqlrelay.daemons.sharing.session.Sharing;

/** A client's hold on a PostgreSQL connection: what to ask the server when a transaction ends, and what pins. */
final class PgAttachment extends Attachment<PgConnection> {
    private final SessionState session;
    private final ReplyQueue replies;
    private final PgMonitor monitor;
    private final MessageLimits limits;
    private final Wire wire;
    private final Sequences sequences;
    private final Conversation conversation;
    private final Set<Anchor> anchors = EnumSet.noneOf(Anchor.class);
    private boolean listening;
    private boolean unrehearsed;
    private boolean readyHeld;

    PgAttachment(
            Holder holder,
            SessionState session,
            Lease<PgConnection> lease,
            Batcher<PgConnection, PgMonitor> batcher,
            Sharing sharing) {
        super(holder, session, lease, batcher, sharing);
        this.session = session;
        this.replies = connection.replies();
        this.monitor = batcher.monitor();
        this.limits = new MessageLimits(sharing.longestSql());
        this.wire = new Wire(session, connection, this::onProgress);
        this.sequences = new Sequences(wire, traces, monitor);
        this.conversation = new Conversation(wire, traces, sequences, batcher, sharing.fastPath(), this::onReady);
    }

    @Override
    public void begin() {
        super.begin();
        if (!session.inbox().channels().isEmpty()) {
            listening = true; // So that UNLISTEN and pg_listening_channels() find them.
            traces.markDirty();
            connection.query(
                    session.inbox().channels().stream()
                            .map(channel -> "LISTEN " + Sql.identifier(channel))
                            .collect(Collectors.joining(";")),
                    Reply.IGNORED);
        }
    }

    @Override
    protected Input peek() {
        PgFramer input = session.input();
        if (input.isInPieces()) {
            return Input.REST_OF_MESSAGE;
        }
        if (!limits.isReady(input)) {
            return Input.NOTHING;
        }
        return input.type() == PgProtocol.TERMINATE ? Input.GOODBYE : Input.MESSAGE;
    }

    @Override
    protected boolean isHeld() {
        return wire.isHeld();
    }

    @Override
    protected boolean isAtRest() {
        return replies.isAtRest();
    }

    @Override
    protected boolean forward(Input next) {
        if (next == Input.REST_OF_MESSAGE) {
            return conversation.movePiece();
        }
        boolean stepped = conversation.step(lease.shouldYield());
        if (replies.isUnsynced()) {
            unsettle();
        }
        return stepped;
    }

    @Override
    protected boolean prepareGoodbye() {
        return replies.isCopyingIn() || wire.drain();
    }

    @Override
    protected boolean isBeginUnsent() {
        return conversation.isBeginUnsent();
    }

    @Override
    protected void sendBegin() {
        conversation.sendBegin();
    }

    @Override
    public void cancel() {
        if (!readyHeld) {
            conversation.cancel();
        }
    }

    @Override
    public void onUnasked(ByteBuf message) {
        if (message.getByte(message.readerIndex()) == PgProtocol.NOTIFICATION) {
            PgReader reader = new PgReader(message);
            reader.int32();
            if (traces.opaqueReason().isEmpty() || session.inbox().isSubscribed(reader.string())) {
                return; // The hub delivers it.
            }
        }
        session.forward(message);
    }

    @Override
    protected boolean takeStock() {
        conversation.onTransactionEnded();
        if ((traces.needsProbe() && probe()) || rehearse()) {
            return false;
        }
        if (traces.take(Effect.NOTIFIES)) {
            if (monitor.hub().isInUse()) {
                wire.await(monitor.hub().catchUp(), failure -> forgetSender());
                return false;
            }
            forgetSender();
        }
        sendHeldReady();
        return true;
    }

    @Override
    protected List<String> anchors() {
        return anchors.isEmpty()
                ? List.of()
                : anchors.stream().map(anchor -> anchor.reason).toList();
    }

    @Override
    protected boolean prepareRelease() {
        if (sequences.hasUnread()) {
            sequences.readAfterTransaction();
            return false;
        }
        return true;
    }

    @Override
    protected void giveBack() {
        if (listening) {
            Cleanup.run(lease, "UNLISTEN *");
        } else {
            lease.release();
        }
    }

    @Override
    protected void onEnded() {
        conversation.onTransactionEnded();
        if (traces.has(Effect.NOTIFIES)) {
            forgetSender();
        }
    }

    private void forgetSender() {
        monitor.hub().forgetSender((int) connection.processId());
    }

    private void onReady() {
        if (hasEnded()) {
            return;
        }
        boolean idle = replies.status() == PgProtocol.IDLE;
        boolean chained = !idle && conversation.hasJustCommitted();
        if (idle) {
            publishCatalogChanges();
        } else if (chained && traces.has(Effect.CHANGES_CATALOG)) {
            monitor.catalog().invalidate();
        }
        // A client that has been answered must already be listening, and its notifications be on their way.
        if (idle) {
            readyHeld = replies.isAtRest() && (traces.has(Effect.LISTENS) || traces.has(Effect.NOTIFIES));
        } else if (chained
                && replies.isAtRest()
                && traces.has(Effect.NOTIFIES)
                && monitor.hub().isInUse()) {
            readyHeld = true;
            wire.await(monitor.hub().catchUp(), failure -> sendHeldReady());
        }
        if (!readyHeld) {
            session.sendReady(replies.status(), connection.reported());
        }
    }

    private void sendHeldReady() {
        if (readyHeld && !hasEnded()) {
            readyHeld = false;
            session.sendReady(replies.status(), connection.reported());
        }
    }

    private boolean probe() {
        StateProbe probe = new StateProbe(
                traces, session.profile(), session.startup(), session.client().hasWitness());
        traces.onProbed();
        if (probe.isEmpty()) {
            return false;
        }
        listening |= probe.readsChannels();
        connection.ask(probe.sql(), answer -> {
            RelayError error = answer.error();
            if (error != null) {
                traces.setOpaque("its state could not be read: " + error.getMessage());
            } else {
                session.setProfile(probe.profile(session.profile(), answer.rows()));
                connection.setMode(session.mode());
                probe.updateAnchors(anchors, answer.rows());
                unrehearsed = true;
            }
            if (probe.readsChannels()) {
                session.inbox().settle(error != null ? Set.of() : probe.channels(answer.rows()));
            }
        });
        connection.query("ROLLBACK", Reply.IGNORED);
        return !wire.drain();
    }

    /** A role or a SECURITY DEFINER function can make a setting that the login could not make again elsewhere. */
    private boolean rehearse() {
        if (!unrehearsed) {
            return false;
        }
        unrehearsed = false;
        List<String> untried = session.profile().settings().keySet().stream()
                .filter(name -> !name.contains(".") && !connection.settable().contains(name))
                .toList();
        if (untried.isEmpty()) {
            return false;
        }
        connection.ask("BEGIN; " + SettingsSql.switchTo(session.mode()), answer -> {
            RelayError error = answer.error();
            if (error == null) {
                connection.settable().addAll(untried);
            } else {
                traces.setOpaque("its settings can't be made again: " + error.getMessage());
            }
        });
        connection.query("ROLLBACK", Reply.IGNORED);
        return !wire.drain();
    }
}
