package sqlrelay.daemons.backend.mysql.state;

import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.classify.mysql.MyTextRules;
import sqlrelay.daemons.mywire.InsertId;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.StatementObserver;
import sqlrelay.daemons.sharing.ClientOutput;
import sqlrelay.daemons.sharing.ClientState;
import sqlrelay.daemons.sharing.Profile;

/** All that the relay keeps of one MySQL client. */
public final class SessionState extends ClientState {
    private final MyLink.Startup startup;
    private final Commands input = new Commands();
    private final ClientStatements statements = new ClientStatements();
    private Diagnostics diagnostics;
    private Profile atLogin = Profile.DEFAULT;
    private Profile parsing = Profile.DEFAULT;
    private MyTextRules rules = MyTextRules.DEFAULT;
    private boolean mariaDb;
    private int idleStatus;
    private boolean multiStatements;
    private final InsertId insertId = new InsertId();

    public SessionState(Client client, MyLink.Startup startup, StatementObserver observer, MyLink.Peer peer) {
        super(client, observer, new ClientOutput(peer));
        this.startup = startup;
        this.diagnostics = new Diagnostics(client);
        this.multiStatements = startup.has(MyProtocol.CLIENT_MULTI_STATEMENTS);
    }

    public void start(Profile profile, boolean isMariaDb) {
        mariaDb = isMariaDb;
        atLogin = profile;
        setProfile(profile);
    }

    /** As COM_RESET_CONNECTION: all but the database is as it was at login. */
    public void reset() {
        Map<String, String> settings = new HashMap<>(atLogin.settings());
        settings.compute(
                MySettings.DATABASE, (name, atStart) -> profile().settings().get(name));
        setProfile(Profile.of(settings));
        statements.clear();
        diagnostics.onWarnings(0);
        insertId.reset();
    }

    @Override
    public @Nullable Credentials login() {
        return startup.has(MyProtocol.CLIENT_FOUND_ROWS)
                ? Credentials.variantOf(super.login(), MyProtocol.CLIENT_FOUND_ROWS)
                : super.login();
    }

    @Override
    public void setProfile(Profile profile) {
        super.setProfile(profile);
        String sqlMode = MySettings.words(profile, MySettings.SQL_MODE);
        parsing = profile.only(MySettings.PARSING::contains);
        rules = new MyTextRules(sqlMode, MySettings.words(profile, MySettings.CLIENT_CHARSET));
        input.onRulesChanged();
        boolean autocommit = !MySettings.words(profile, MySettings.AUTOCOMMIT).equals("0");
        idleStatus = (autocommit ? MyProtocol.SERVER_STATUS_AUTOCOMMIT : 0)
                | (sqlMode.contains("NO_BACKSLASH_ESCAPES") ? MyProtocol.SERVER_STATUS_NO_BACKSLASH_ESCAPES : 0)
                | (mariaDb && sqlMode.contains("ANSI_QUOTES") ? MyProtocol.SERVER_STATUS_ANSI_QUOTES : 0);
    }

    public MyLink.Startup startup() {
        return startup;
    }

    public Commands input() {
        return input;
    }

    public ClientStatements statements() {
        return statements;
    }

    public Diagnostics diagnostics() {
        return diagnostics;
    }

    /** See {@link MyLink#setDiagnosticsAside}. */
    public Runnable setDiagnosticsAside() {
        Diagnostics kept = diagnostics;
        diagnostics = new Diagnostics(client());
        return () -> diagnostics = kept;
    }

    /** The part of the profile that decides what a text means. */
    public Profile parsing() {
        return parsing;
    }

    public MyTextRules rules() {
        return rules;
    }

    public boolean isMariaDb() {
        return mariaDb;
    }

    /** The status flags outside a transaction. */
    public int idleStatus() {
        return idleStatus;
    }

    public boolean allowsMultiStatements() {
        return multiStatements;
    }

    public void allowMultiStatements(boolean allowed) {
        multiStatements = allowed;
    }

    public InsertId insertId() {
        return insertId;
    }

    /** Consumes the next command and answers it with OK. */
    public void acknowledge(int status) {
        MyOk.of(status).write(output().out(), input.consume());
        diagnostics.setRowCount(0);
        endAnswer(status);
    }

    /** Consumes the next command and answers it with an error. */
    public void refuse(RelayError reason, int status) {
        MyErrors.write(output().out(), input.consume(), reason);
        diagnostics.onError(MyErrors.numbered(reason));
        noteFailure();
        endAnswer(status);
    }

    public void endAnswer(int status) {
        endRequest((status & MyProtocol.SERVER_STATUS_IN_TRANS) != 0);
    }

    @Override
    public void addInput(ByteBuf bytes) {
        input.framer().add(bytes);
    }

    @Override
    public void endRound() {
        input.framer().trim();
    }

    @Override
    public boolean renew() {
        diagnostics.onWarnings(0);
        diagnostics.setRowCount(0);
        diagnostics.foundRows().set(0);
        insertId.reset();
        return profile().equals(atLogin);
    }

    @Override
    public void release() {
        input.framer().release();
    }
}
