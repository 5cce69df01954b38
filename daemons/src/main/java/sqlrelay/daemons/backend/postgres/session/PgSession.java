package sqlrelay.daemons.backend.postgres.session;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.fast.PgRead;
import sqlrelay.daemons.backend.postgres.monitor.PgMonitor;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.postgres.PgCatalog;
import sqlrelay.daemons.classify.postgres.PgClassifier;
import sqlrelay.daemons.classify.postgres.TextRules;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.sharing.batch.BatchedRead;
import sqlrelay.daemons.sharing.batch.Batcher;
import sqlrelay.daemons.sharing.session.Attachment;
import sqlrelay.daemons.sharing.session.SessionHost;
import sqlrelay.daemons.sharing.session.SharedSession;

/** One client's PostgreSQL session, spread over whichever connections serve it. */
public final class PgSession extends SharedSession<PgConnection, PgMonitor> implements PgLink {
    /** The client's socket is not read while this much of its input is waiting for its turn. */
    private static final int MOST_WAITING_INPUT = 128 << 10;

    private final SessionState state;
    private final PgFramer input;
    private final PgLink.Peer peer;
    private final Logins logins;
    private final Map<String, String> startup;
    private final Unattached unattached;

    private PgSession(
            SessionHost<PgConnection, PgMonitor> host,
            Logins logins,
            SessionState state,
            Map<String, String> startup,
            PgLink.Peer peer) {
        super(host, state, peer);
        this.state = state;
        this.input = state.input();
        this.peer = peer;
        this.logins = logins;
        this.startup = startup;
        this.unattached = new Unattached(state);
    }

    public static PgSession open(
            SessionHost<PgConnection, PgMonitor> host,
            Logins logins,
            SessionState state,
            Map<String, String> startup,
            PgLink.Peer peer) {
        PgSession session = new PgSession(host, logins, state, startup, peer);
        state.inbox().tell(session::advance, session::fail);
        session.startSoon();
        return session;
    }

    @Override
    public Reading reading() {
        TextRules rules = state.context().rules();
        return new Reading(rules.lexical(), rules.clientEncoding());
    }

    @Override
    protected boolean logInAlone() {
        state.start(Logins.settingsOf(startup, state.client().isReadOnly()));
        Map<String, String> report = logins.reportFor(state.client().identity().databaseLogin(), state.startup());
        if (report != null) {
            state.setReported(report);
        }
        return report != null;
    }

    @Override
    protected void onLoginAccepted(PgConnection connection) {
        logins.remember(state.client().identity().databaseLogin(), state.startup(), connection.reported());
        state.setReported(connection.reported());
    }

    @Override
    protected void greet() {
        peer.onStarted(state.reported());
    }

    @Override
    protected Next answerAlone() {
        if (input.isInPieces()) {
            input.movePiece(null);
            return input.isInPieces() ? Next.WAIT : Next.GO_ON;
        }
        if (!isMessageReady() || !state.output().isWritable()) {
            return Next.WAIT;
        }
        if (input.type() == PgProtocol.TERMINATE) {
            return Next.HANG_UP;
        }
        return unattached.answer() ? Next.GO_ON : Next.ASK_SERVER;
    }

    @Override
    protected @Nullable BatchedRead<PgConnection> asRead(Batcher<PgConnection, PgMonitor> batcher) {
        return PgRead.of(state, batcher);
    }

    /** A listener must find the rows that a notification tells of. */
    @Override
    protected boolean needsThePrimary() {
        return !state.inbox().channels().isEmpty();
    }

    @Override
    protected boolean answerWhilePoolIsFull(PgMonitor monitor) {
        return unattached.answerKnownParse(monitor);
    }

    @Override
    protected void refuseNext(RelayError reason) {
        unattached.refuse(reason);
    }

    @Override
    protected Facts factsOfNext() {
        return new PgClassifier(PgCatalog.EMPTY)
                .classify(state.nextSql(), state.context().rules())
                .facts();
    }

    @Override
    protected Attachment<PgConnection> attach(
            Attachment.Holder holder, Lease<PgConnection> lease, Batcher<PgConnection, PgMonitor> batcher) {
        return new PgAttachment(holder, state, lease, batcher, sharing());
    }

    @Override
    protected boolean wantsInput() {
        return input.bytes().readableBytes() < MOST_WAITING_INPUT || (input.hasHeader() && !isMessageReady());
    }

    private boolean isMessageReady() {
        return new MessageLimits(sharing().longestSql()).isReady(input);
    }
}
