package sqlrelay.daemons.backend.mysql.session;

import io.netty.buffer.ByteBuf;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.MyConnection;
import sqlrelay.daemons.backend.mysql.connection.ServerDefaults;
import sqlrelay.daemons.backend.mysql.fast.MyRead;
import sqlrelay.daemons.backend.mysql.monitor.MyMonitor;
import sqlrelay.daemons.backend.mysql.state.Commands;
import sqlrelay.daemons.backend.mysql.state.SessionState;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.mysql.MyCatalog;
import sqlrelay.daemons.classify.mysql.MyClassifier;
import sqlrelay.daemons.mywire.InsertId;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.sharing.batch.BatchedRead;
import sqlrelay.daemons.sharing.batch.Batcher;
import sqlrelay.daemons.sharing.session.Attachment;
import sqlrelay.daemons.sharing.session.SessionHost;
import sqlrelay.daemons.sharing.session.SharedSession;

/** One client's MySQL session, spread over whichever connections serve it. */
public final class MySession extends SharedSession<MyConnection, MyMonitor> implements MyLink {
    private final SessionState state;
    private final Commands input;
    private final MyLink.Peer peer;
    private final Logins logins;
    private final LocalAnswers local;

    /** That of the server which served the client last, if it takes bulk executions. */
    private @Nullable MyMonitor bulkServer;

    private MySession(SessionHost<MyConnection, MyMonitor> host, Logins logins, SessionState state, MyLink.Peer peer) {
        super(host, state, peer);
        this.state = state;
        this.input = state.input();
        this.peer = peer;
        this.logins = logins;
        this.local = new LocalAnswers(state, peer);
    }

    public static MySession open(
            SessionHost<MyConnection, MyMonitor> host, Logins logins, SessionState state, MyLink.Peer peer) {
        MySession session = new MySession(host, logins, state, peer);
        session.startSoon();
        return session;
    }

    static boolean isGoodbye(int command) {
        return command == MyProtocol.COM_QUIT || command == MyProtocol.COM_CHANGE_USER;
    }

    @Override
    public boolean translateWith(UnaryOperator<String> translation) {
        input.translateWith(translation);
        return true;
    }

    @Override
    public void screenWith(Screen screen) {
        input.screenWith(screen);
    }

    @Override
    public Reading reading() {
        return new Reading(state.rules().lexical(), state.rules().characterSet());
    }

    @Override
    public InsertId insertId() {
        return state.insertId();
    }

    @Override
    public Runnable setDiagnosticsAside() {
        return state.setDiagnosticsAside();
    }

    @Override
    public boolean insertsPlainlyInBulk(String table) {
        if (bulkServer == null) {
            return false;
        }
        var knowledge = bulkServer.catalog().knowledge();
        return knowledge.current() && knowledge.classifier().takesInsertsPlainly(table);
    }

    @Override
    protected boolean logInAlone() {
        beforeLoginTrial();
        return logins.defaults() != null && logins.isAccepted(databaseLogin(), state.profile());
    }

    @Override
    protected void beforeLoginTrial() {
        ServerDefaults defaults = logins.defaults();
        if (defaults != null) {
            state.start(
                    logins.profileOf(state.startup(), defaults, state.client().isReadOnly()),
                    defaults.server().isMariaDb());
        }
    }

    @Override
    protected void onLoginAccepted(MyConnection connection) {
        logins.remember(databaseLogin(), state.profile());
    }

    @Override
    protected void greet() {
        peer.onStarted(state.idleStatus());
    }

    @Override
    protected Next answerAlone() {
        if (!input.isReady(sharing().longestSql()) || !state.output().isWritable()) {
            return Next.WAIT;
        }
        if (isGoodbye(input.code())) {
            return Next.HANG_UP;
        }
        return local.answer(state.idleStatus()) ? Next.GO_ON : Next.ASK_SERVER;
    }

    @Override
    protected void onGoodbye() {
        if (input.code() == MyProtocol.COM_CHANGE_USER) {
            ByteBuf unread = input.framer().bytes().copy();
            endWith(() -> peer.onChangeUser(unread));
        } else {
            super.onGoodbye();
        }
    }

    @Override
    protected @Nullable BatchedRead<MyConnection> asRead(Batcher<MyConnection, MyMonitor> batcher) {
        return MyRead.of(state, batcher);
    }

    @Override
    protected void refuseNext(RelayError reason) {
        local.refuseNext(reason.kind() == ErrorKind.CANCELLED ? MyErrors.interrupted() : reason, state.idleStatus());
    }

    @Override
    protected Facts factsOfNext() {
        return new MyClassifier(MyCatalog.EMPTY)
                .classify(input.code() == MyProtocol.COM_QUERY ? input.text() : "", state.rules());
    }

    @Override
    protected Attachment<MyConnection> attach(
            Attachment.Holder holder, Lease<MyConnection> lease, Batcher<MyConnection, MyMonitor> batcher) {
        bulkServer = lease.connection().takesBulk() ? batcher.monitor() : null;
        return new MyAttachment(holder, state, local, logins, lease, batcher, sharing());
    }

    @Override
    protected boolean wantsInput() {
        return input.wantsMore();
    }

    private @Nullable Credentials databaseLogin() {
        return state.client().identity().databaseLogin();
    }
}
