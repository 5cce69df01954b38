package sqlrelay.client;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.Extension;
import sqlrelay.client.protocol.Features;
import sqlrelay.client.wire.Fields;
import sqlrelay.client.wire.WireInput;
import sqlrelay.client.wire.WireOutput;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.BoundSql;
import sqlrelay.core.sql.LexicalRules;

/**
 * A client of a relay. A session starts with the first call that needs one, and again after {@link #endSession}. Every
 * failure is a {@link RelayError}. Use it from one thread at a time, apart from {@link #cancel} and {@link #abort}.
 */
public final class RelayConnection implements AutoCloseable {
    private static final String VERSION = "0.1.0";
    private static final int DATABASE_VOCABULARY = 1;

    private final ConnectionSettings settings;
    private final DebugTrace debug = new DebugTrace();
    private volatile @Nullable Link link;
    private @Nullable Consumer<Notice> noticeListener;
    private String bindVariableDelimiters = BoundSql.ALL_MARKS;

    /** A statement's parameters and result columns. It returns no rows if it has no columns. */
    public record Description(List<ValueType> parameters, List<Column> columns) {}

    /**
     * Where a suspended session waits.
     *
     * @param port 0 for none
     * @param socket empty for none
     */
    public record SuspendedSession(int port, String socket) {}

    public RelayConnection(ConnectionSettings settings) {
        this.settings = settings;
    }

    /** An empty host or socket means none. */
    public RelayConnection(String host, int port, String socket, String user, String password) {
        this(new ConnectionSettings().address(host, port).socket(socket).login(user, password));
    }

    public ConnectionSettings settings() {
        return settings;
    }

    public DebugTrace debug() {
        return debug;
    }

    public RelayCursor cursor() {
        return new RelayCursor(this);
    }

    /** The listener is called as notices arrive; it must not use the connection, or throw. */
    public void setNoticeListener(@Nullable Consumer<Notice> listener) {
        noticeListener = listener;
    }

    /** Which of {@code ?:@$} start a placeholder, for counting and validating binds. All do by default. */
    public void setBindVariableDelimiters(String delimiters) {
        bindVariableDelimiters = delimiters;
    }

    public String getBindVariableDelimiters() {
        return bindVariableDelimiters;
    }

    /** Starts the session now, to learn of a wrong address or login. A first query would save a round trip. */
    public RelayConnection connect() {
        identify();
        return this;
    }

    /** Whether the session was lost. Calls then fail until {@link #endSession}, so that no work goes on unawares. */
    public boolean isBroken() {
        Link current = link;
        return current != null && !current.isOpen() && !current.wasRefused();
    }

    /** Ends the session. The relay's {@code endofsession} setting decides about an open transaction. */
    public void endSession() {
        Link ending = link;
        try {
            if (ending != null && ending.isOpen()) {
                if (ending.reader != null) {
                    ending.reader.makeWay();
                }
                if (ending.extended && ending.inTransaction()) {
                    call(Command.FINISH_SESSION);
                } else {
                    ending.request(Command.END_SESSION);
                    ending.send();
                }
            }
        } finally {
            drop();
        }
    }

    /** Ends the session, rolling back an open transaction and dropping unread rows. */
    @Override
    public void close() {
        Link ending = link;
        try {
            if (ending != null && ending.isOpen() && !ending.extended) {
                call(Command.ROLLBACK); // The original commits when its client hangs up.
            }
        } catch (RelayError failure) {
            debug.print("nothing was rolled back at close");
        } finally {
            drop();
        }
    }

    /** From any thread: asks the running statement to end with SQLSTATE 57014. It does nothing to an idle session. */
    public void cancel() {
        Link current = link;
        if (current != null) {
            current.cancel();
        }
    }

    /** From any thread: breaks the connection. */
    public void abort() {
        Link current = link;
        if (current != null) {
            current.end("the client ended it");
        }
    }

    /** Leaves the session, its transaction and its suspended results on the relay for another client to resume. */
    public SuspendedSession suspendSession() {
        WireInput in = call(Command.SUSPEND_SESSION);
        String socket = in.s16();
        int port = in.u16();
        drop();
        if (port == 0 && socket.isEmpty()) {
            throw new RelayError(ErrorKind.INTERNAL, "the relay could not suspend the session", "", "See its log.");
        }
        return new SuspendedSession(port, socket);
    }

    /** Takes over a suspended session, after closing any that this connection has. */
    public void resumeSession(SuspendedSession session) {
        close();
        Link resumed = open(session.socket(), session.port(), true);
        resumed.send();
        resumed.logIn();
    }

    /** Throws unless the database answers. */
    public void ping() {
        call(Command.PING);
    }

    /** The kind of database, such as {@code postgresql}. */
    public String identify() {
        Link current = link();
        current.logIn();
        if (current.databaseKind == null) {
            current.databaseKind = ask(Command.IDENTIFY);
        }
        return current.databaseKind;
    }

    /** The database's own placeholder style: {@code $1}, {@code ?}, {@code :*} or {@code @*}. */
    public String bindFormat() {
        Link current = link();
        current.logIn();
        if (current.bindFormat == null) {
            current.bindFormat = ask(Command.BIND_FORMAT);
        }
        return current.bindFormat;
    }

    /** How the database cuts SQL into tokens by default. */
    public LexicalRules lexicalRules() {
        return switch (identify()) {
            case "postgresql", "h2" -> LexicalRules.POSTGRESQL;
            case "mysql", "mariadb" -> LexicalRules.MYSQL;
            case "sqlite" -> LexicalRules.SQLITE;
            case "oracle", "oracle8" -> LexicalRules.ORACLE;
            case "mssql", "sqlserver", "freetds", "sap", "sybase" -> LexicalRules.SQL_SERVER;
            default -> LexicalRules.STANDARD;
        };
    }

    /** The {@link #lexicalRules} as the session's settings have changed them: as of the last reply, without asking. */
    public LexicalRules sessionRules(LexicalRules usual) {
        Link current = link;
        return current == null || !current.isOpen() ? usual : Extension.rules(usual, current.state);
    }

    public String dbVersion() {
        return ask(Command.DB_VERSION);
    }

    public String dbHostName() {
        return ask(Command.DB_HOST_NAME);
    }

    public String dbIpAddress() {
        return ask(Command.DB_IP_ADDRESS);
    }

    public String serverVersion() {
        return ask(Command.SERVER_VERSION);
    }

    public static String clientVersion() {
        return VERSION;
    }

    /** A template for a sequence's next value, such as {@code nextval('%s')}; empty if the database has none. */
    public String nextvalFormat() {
        return ask(Command.NEXTVAL_FORMAT);
    }

    public long getLastInsertId() {
        return call(Command.LAST_INSERT_ID).i64();
    }

    /** The database's user, which need not be the relay's. */
    public String getCurrentUser() {
        return ask(Command.CURRENT_USER);
    }

    /** What the database can do, under the names of {@link Features#NAMES}. */
    public Map<String, String> getDatabaseFeatures() {
        WireInput in = call(Command.DB_FEATURES);
        int count = in.u16();
        if (count > Features.NAMES.size()) {
            throw in.malformed(count + " features");
        }
        Map<String, String> features = new LinkedHashMap<>();
        for (String name : Features.NAMES.subList(0, count)) {
            features.put(name, in.s16());
        }
        return Collections.unmodifiableMap(features);
    }

    public @Nullable String getDatabaseFeature(String name) {
        return getDatabaseFeatures().get(name);
    }

    public void selectDatabase(String name) {
        select(Command.SELECT_DATABASE, name);
    }

    public String getCurrentDatabase() {
        return ask(Command.CURRENT_DATABASE);
    }

    public void selectCatalog(String name) {
        select(Command.SELECT_CATALOG, name);
    }

    public String getCurrentCatalog() {
        return ask(Command.CURRENT_CATALOG);
    }

    public void selectSchema(String name) {
        select(Command.SELECT_SCHEMA, name);
    }

    public String getCurrentSchema() {
        return ask(Command.CURRENT_SCHEMA);
    }

    /** Whether "database" means a schema here, rather than a catalog. */
    public boolean getDatabaseIsSchema() {
        return call(Command.DATABASE_IS_SCHEMA).u16() != 0;
    }

    public void autoCommitOn() {
        setAutoCommit(true);
    }

    public void autoCommitOff() {
        setAutoCommit(false);
    }

    public boolean getAutoCommit() {
        Link current = link();
        current.logIn();
        return current.dialect == Dialect.V3
                ? call(Command.GET_AUTOCOMMIT).u8() != 0
                : (current.state & Extension.AUTOCOMMIT) != 0;
    }

    public void begin() {
        call(Command.BEGIN);
        assumeTransaction(true);
    }

    /** Commits. A transaction that has failed is rolled back instead, and that is an error. */
    public void commit() {
        Link current = link();
        current.request(Command.COMMIT);
        if (transactionState() == TransactionState.FAILED) {
            rollback();
            throw new RelayError(
                            ErrorKind.DATABASE,
                            "the transaction was rolled back, because one of its statements had failed",
                            "",
                            "Run it again, with a savepoint around any statement that may fail.")
                    .withCodes("25P02", 0);
        }
        assumeTransaction(false);
        current.call();
    }

    public void rollback() {
        assumeTransaction(false);
        call(Command.ROLLBACK);
    }

    /** As of the last reply, without asking. Without the extension, only {@link #begin} and its like are noticed. */
    public TransactionState transactionState() {
        Link current = link;
        if (current == null || !current.isOpen() || !current.inTransaction()) {
            return TransactionState.IDLE;
        }
        return (current.state & Extension.TRANSACTION_FAILED) != 0 ? TransactionState.FAILED : TransactionState.OPEN;
    }

    /** Asks the relay. */
    public boolean getInTransaction() {
        return call(Command.IN_TRANSACTION).u8() != 0;
    }

    /** One of {@code explicit}, {@code explicit-deferred}, {@code explicit-error}, {@code implicit}, {@code none}, {@code native}. */
    public void setTransactionModel(String model) {
        link().request(Command.SET_TX_MODEL).s16(model);
        link().call();
    }

    public String getTransactionModel() {
        return ask(Command.GET_TX_MODEL);
    }

    public String getDefaultTransactionModel() {
        return ask(Command.NATIVE_TX_MODEL);
    }

    /** In the database's own words, such as {@code read committed}. */
    public void setIsolationLevel(String level) {
        link().request(Command.SET_ISOLATION).u16(DATABASE_VOCABULARY).s16(level);
        link().call();
    }

    public String getIsolationLevel() {
        return askIsolation(Command.GET_ISOLATION);
    }

    public String getDefaultIsolationLevel() {
        return askIsolation(Command.DEFAULT_ISOLATION);
    }

    /** Checks a statement, written with the database's own placeholders, without running it. */
    public Description describe(String sql, List<ValueType> parameterTypes) {
        WireOutput out = link().request(Command.DESCRIBE).s32(sql).u16(parameterTypes.size());
        for (ValueType type : parameterTypes) {
            out.u16(Extension.code(type));
        }
        WireInput in = link().call();
        List<ValueType> parameters = new ArrayList<>();
        for (int left = in.u16(); left > 0; left--) {
            parameters.add(Extension.valueType(in.u16()));
        }
        return new Description(
                List.copyOf(parameters),
                Fields.readColumns(in, Fields.readColumnCount(in), Fields.TypeStyle.NAME_AND_VALUE_TYPE, true));
    }

    /** Starts a bulk load, until whose end the connection can do nothing else. Names are SQL: quote them as needed. */
    public BulkLoader load(String quotedTable, List<String> quotedColumns) {
        return new BulkLoader(link(), quotedTable, quotedColumns);
    }

    Link link() {
        Link current = link;
        return current == null || current.wasRefused() ? open(settings.socket, settings.port, false) : current;
    }

    void onNotice(Notice notice) {
        if (noticeListener != null) {
            noticeListener.accept(notice);
        }
    }

    private Link open(String socket, int port, boolean resuming) {
        Dialer dialer = new Dialer(settings, socket, port);
        if (debug.isActive()) {
            debug.print("connect to " + dialer + " in dialect " + settings.dialect);
        }
        Link opened = new Link(this, dialer, dialer.dial());
        link = opened;
        try {
            opened.greet(resuming);
        } catch (RelayError failure) {
            link = null;
            throw failure;
        }
        return opened;
    }

    private void drop() {
        abort();
        link = null;
    }

    private WireInput call(Command command) {
        Link current = link();
        current.request(command);
        return current.call();
    }

    private String ask(Command command) {
        return call(command).s16();
    }

    private String askIsolation(Command command) {
        link().request(command).u16(DATABASE_VOCABULARY);
        return link().call().s16();
    }

    private void select(Command command, String name) {
        link().request(command).s32(name);
        link().call();
    }

    private void setAutoCommit(boolean on) {
        Link current = link();
        current.request(Command.SET_AUTOCOMMIT).u8(on ? 1 : 0);
        current.call();
        if (!current.extended) {
            current.state = on ? Extension.AUTOCOMMIT : Extension.IN_TRANSACTION;
        }
    }

    private void assumeTransaction(boolean open) {
        Link current = link();
        if (!current.extended) {
            current.state = (current.state & Extension.AUTOCOMMIT) | (open ? Extension.IN_TRANSACTION : 0);
        }
    }
}
