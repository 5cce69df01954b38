package sqlrelay.daemons.backend.mysql.session;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.MyConnection;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.backend.mysql.monitor.MyMonitor;
import sqlrelay.daemons.backend.mysql.state.Commands;
import sqlrelay.daemons.backend.mysql.state.SessionState;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.sharing.batch.Batcher;
import sqlrelay.daemons.sharing.session.Attachment;
import sqlrelay.daemons.sharing.session.Cleanup;
import sqlrelay.daemons.sharing.session.Sharing;

/** A client's hold on a MySQL connection: what to ask the server when a transaction ends, and what pins. */
final class MyAttachment extends Attachment<MyConnection> {
    private final SessionState session;
    private final Commands input;
    private final Wire wire;
    private final Statements statements;
    private final RelayedAnswers answers;
    private final Conversation conversation;

    MyAttachment(
            Holder holder,
            SessionState session,
            LocalAnswers local,
            Logins logins,
            Lease<MyConnection> lease,
            Batcher<MyConnection, MyMonitor> batcher,
            Sharing sharing) {
        super(holder, session, lease, batcher, sharing);
        this.session = session;
        this.input = session.input();
        this.wire = new Wire(session, connection);
        this.statements =
                new Statements(wire, traces, batcher.monitor(), logins, this::publishCatalogChanges, this::onProgress);
        this.answers = new RelayedAnswers(wire);
        this.conversation = new Conversation(answers, batcher.monitor(), local, statements);
    }

    @Override
    protected Input peek() {
        if (answers.isUploading()) {
            return answers.hasPieceOfFile() ? Input.REST_OF_MESSAGE : Input.NOTHING;
        }
        if (conversation.isRunning()) {
            return conversation.hasFollower(sharing.longestSql()) ? Input.FOLLOWER : Input.NOTHING;
        }
        if (!input.isReady(sharing.longestSql())) {
            return Input.NOTHING;
        }
        return MySession.isGoodbye(input.code()) ? Input.GOODBYE : Input.MESSAGE;
    }

    @Override
    protected boolean isHeld() {
        return conversation.isRunning() || wire.isHeld() || connection.isCancelling();
    }

    @Override
    protected boolean isAtRest() {
        return !connection.isExpectingAnswers() && !conversation.isRunning();
    }

    @Override
    protected boolean forward(Input next) {
        if (next == Input.REST_OF_MESSAGE) {
            return answers.movePieceOfFile();
        }
        if (next == Input.FOLLOWER) {
            return conversation.sendFollower();
        }
        if (input.code() != MyProtocol.COM_RESET_CONNECTION) {
            return conversation.step(mayDeferBegin());
        }
        conversation.sendBegin();
        return reset();
    }

    @Override
    protected boolean prepareGoodbye() {
        return input.code() == MyProtocol.COM_QUIT ? wire.drain() : reset();
    }

    /** The client must not hear that its session is new while it still holds locks, so it is held. */
    private boolean reset() {
        conversation.end();
        connection.reset(this::onReset);
        return wire.drain();
    }

    /** The session then finds the command as it would without a connection. */
    private void onReset(@Nullable RelayError failure) {
        if (!hasEnded() && failure == null) {
            relinquish();
        }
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
        conversation.cancel();
    }

    @Override
    protected boolean takeStock() {
        statements.absorb(null, false);
        statements.probe.readUserVariables();
        statements.anchors.check();
        if (anchors().isEmpty() && traces.opaqueReason().isEmpty() && !sharing.wholeSessions()) {
            wire.saveDiagnostics();
            wire.refreshStatus();
        }
        return wire.drain();
    }

    @Override
    protected List<String> anchors() {
        List<String> reasons = statements.anchors.reasons();
        if (conversation.hasOwnStatements() || statements.probe.hasLargeVariables()) {
            reasons = new ArrayList<>(reasons);
            reasons.add(conversation.hasOwnStatements() ? "a cursor or long data" : "a large user variable");
        }
        return reasons;
    }

    @Override
    protected boolean prepareRelease() {
        return wire.saveInsertId();
    }

    @Override
    protected void giveBack() {
        if (statements.anchors.needsReset()) {
            Cleanup.reset(lease, true, () -> {});
        } else {
            connection.closeRetiredStatements();
            connection.flush();
            lease.release();
        }
    }

    @Override
    protected boolean isStateUncertain() {
        return connection.isStatusStale();
    }

    @Override
    protected void onEnded() {
        conversation.end();
    }

    /** With tx_read_only, the server's answer would have a flag that the relay's lacks. */
    private boolean mayDeferBegin() {
        return sharing.fastPath()
                && !connection.isInTransaction()
                && !traces.wasEverDirty()
                && !wire.hasClientSpoken()
                && MySettings.words(session.profile(), connection.server().readOnlyName())
                        .isEmpty();
    }
}
