package sqlrelay.client.jdbc;

import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.Dialect;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.TransactionState;

/**
 * A session as a JDBC connection. The relay stays in autocommit, and the driver begins a transaction before the first
 * statement that needs one, so an idle connection holds none of the relay's pool. It unwraps to {@link RelayConnection}.
 */
final class JdbcConnection implements StatementFactory {
    private static final String LABEL = "ApplicationName";

    final RelayConnection relay;
    final String url;
    final JdbcSql.Target target;
    final Canceller canceller;

    private final Warnings warnings = new Warnings();
    private Warnings noticesGoTo = warnings;
    private boolean autoCommit = true;
    private boolean readOnly;
    private int savepoints;
    private volatile boolean closed;

    JdbcConnection(RelayConnection relay, String url, Duration loginTimeout) {
        this.relay = relay;
        this.url = url;
        this.canceller = new Canceller(relay);
        ConnectionSettings settings = relay.settings();
        Duration usualTimeout = settings.getResponseTimeout();
        settings.setResponseTimeout(loginTimeout.isZero() ? usualTimeout : loginTimeout);
        Product product = Product.identifiedAs(relay.identify());
        boolean extended = settings.getDialect() == Dialect.EXTENDED;
        if (settings.getDialect() == Dialect.V3) {
            relay.setTransactionModel("explicit");
        }
        if (!extended || !relay.getAutoCommit()) {
            relay.autoCommitOn();
        }
        String style = relay.bindFormat();
        boolean numbered = style.equals("$1") || (!extended && style.endsWith("*"));
        boolean expandsEscapes = product == Product.POSTGRESQL || product == Product.SQLITE || !extended;
        target = new JdbcSql.Target(
                product, relay.lexicalRules(), numbered ? style.substring(0, 1) : "", expandsEscapes);
        settings.setResponseTimeout(usualTimeout);
        relay.setNoticeListener(notice -> noticesGoTo.add(notice));
    }

    @Override
    public JdbcConnection open() throws SQLException {
        checkOpen();
        return this;
    }

    void checkOpen() throws SQLException {
        if (closed) {
            throw new SQLNonTransientConnectionException("the connection is closed", "08003");
        }
    }

    /** Directs cancels and notices to the statement that is about to run. */
    void activate(JdbcStatement statement) {
        canceller.setOwner(statement);
        noticesGoTo = statement.warnings();
    }

    /** Sees to it that the cursor's next execution is in a transaction, unless autocommit is on. */
    void beginFor(RelayCursor cursor) {
        cursor.beginTransactions(!autoCommit);
        if (readOnly) {
            beginIfNeeded();
        }
    }

    private void beginIfNeeded() {
        if (!autoCommit && relay.transactionState() == TransactionState.IDLE) {
            relay.begin();
            if (readOnly && target.product() == Product.POSTGRESQL) {
                runSql("set transaction read only");
            }
        }
    }

    /** Does work of the connection's own, which no statement's cancel may reach. */
    <T> T ask(Function<RelayConnection, T> question) throws SQLException {
        checkOpen();
        canceller.setOwner(null);
        noticesGoTo = warnings;
        return SqlErrors.call(() -> question.apply(relay));
    }

    private void tell(Runnable order) throws SQLException {
        ask(unused -> {
            order.run();
            return true;
        });
    }

    @Override
    public void setAutoCommit(boolean on) throws SQLException {
        checkOpen();
        if (on && !autoCommit) {
            commit();
        }
        autoCommit = on;
    }

    @Override
    public boolean getAutoCommit() throws SQLException {
        checkOpen();
        return autoCommit;
    }

    @Override
    public void commit() throws SQLException {
        endTransaction("commit", relay::commit);
    }

    @Override
    public void rollback() throws SQLException {
        endTransaction("roll back", relay::rollback);
    }

    @Override
    public Savepoint setSavepoint() throws SQLException {
        return setSavepoint(null);
    }

    @Override
    public Savepoint setSavepoint(@Nullable String name) throws SQLException {
        requireManualCommit("set a savepoint");
        JdbcSavepoint savepoint = new JdbcSavepoint(++savepoints, name);
        Product product = target.product();
        tell(() -> {
            beginIfNeeded();
            runSql((product.isTransactSql() ? "save transaction " : "savepoint ")
                    + savepoint.sqlName()
                    + (product == Product.DB2 ? " on rollback retain cursors" : ""));
        });
        return savepoint;
    }

    @Override
    public void rollback(Savepoint savepoint) throws SQLException {
        requireManualCommit("roll back");
        String name = Unwrapping.cast(savepoint, JdbcSavepoint.class).sqlName();
        tell(() ->
                runSql((target.product().isTransactSql() ? "rollback transaction " : "rollback to savepoint ") + name));
    }

    @Override
    public void releaseSavepoint(Savepoint savepoint) throws SQLException {
        String name = Unwrapping.cast(savepoint, JdbcSavepoint.class).sqlName();
        Product product = target.product();
        // These have no such statement, and keep a savepoint until the transaction ends.
        if (!product.isTransactSql() && product != Product.ORACLE && product != Product.H2) {
            tell(() -> runSql("release savepoint " + name));
        }
    }

    @Override
    public void setTransactionIsolation(int level) throws SQLException {
        String words = Isolation.words(level);
        tell(() -> relay.setIsolationLevel(words));
    }

    @Override
    public int getTransactionIsolation() throws SQLException {
        boolean canAsk = relay.settings().getDialect().compareTo(Dialect.V3) <= 0;
        return Isolation.code(canAsk ? ask(RelayConnection::getIsolationLevel) : "");
    }

    @Override
    public void setReadOnly(boolean readOnly) throws SQLException {
        checkOpen();
        this.readOnly = readOnly;
    }

    @Override
    public boolean isReadOnly() {
        return readOnly;
    }

    @Override
    public void setCatalog(String catalog) throws SQLException {
        if (target.product().hasCatalogs()) {
            tell(() -> relay.selectDatabase(catalog));
        }
    }

    @Override
    public @Nullable String getCatalog() throws SQLException {
        return emptyAsNull(ask(RelayConnection::getCurrentDatabase));
    }

    @Override
    public void setSchema(String schema) throws SQLException {
        if (target.product().hasSchemas()) {
            tell(() -> relay.selectSchema(schema));
        }
    }

    @Override
    public @Nullable String getSchema() throws SQLException {
        return target.product().hasSchemas() ? emptyAsNull(ask(RelayConnection::getCurrentSchema)) : null;
    }

    @Override
    public DatabaseMetaData getMetaData() throws SQLException {
        return CatalogMetaData.of(open());
    }

    @Override
    public @Nullable SQLWarning getWarnings() {
        return warnings.first();
    }

    @Override
    public void clearWarnings() {
        warnings.clear();
    }

    @Override
    public boolean isValid(int seconds) throws SQLException {
        Duration usual = relay.settings().getResponseTimeout();
        Duration limit = Duration.ofSeconds(SqlErrors.notNegative("a timeout", seconds));
        try {
            relay.settings().setResponseTimeout(seconds == 0 ? usual : limit);
            // A failed transaction refuses the database's ping, but the connection is sound.
            tell(relay.transactionState() == TransactionState.FAILED ? relay::serverVersion : relay::ping);
            return true;
        } catch (SQLException unanswered) {
            return false;
        } finally {
            relay.settings().setResponseTimeout(usual);
        }
    }

    @Override
    public void setNetworkTimeout(Executor executor, int milliseconds) throws SQLException {
        relay.settings().setResponseTimeout(Duration.ofMillis(SqlErrors.notNegative("a timeout", milliseconds)));
    }

    @Override
    public int getNetworkTimeout() {
        return (int) relay.settings().getResponseTimeout().toMillis();
    }

    @Override
    public void setClientInfo(String name, @Nullable String value) {
        if (name.equals(LABEL)) {
            relay.settings().setClientInfo(Objects.toString(value, ""));
        }
    }

    @Override
    public void setClientInfo(Properties properties) {
        setClientInfo(LABEL, properties.getProperty(LABEL));
    }

    @Override
    public @Nullable String getClientInfo(String name) {
        return getClientInfo().getProperty(name);
    }

    @Override
    public Properties getClientInfo() {
        Properties properties = new Properties();
        properties.setProperty(LABEL, relay.settings().getClientInfo());
        return properties;
    }

    @Override
    public void close() {
        closed = true;
        relay.close();
    }

    @Override
    public void abort(Executor executor) {
        closed = true;
        relay.abort();
    }

    @Override
    public boolean isClosed() {
        return closed || relay.isBroken();
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        return Unwrapping.cast(type.isInstance(relay) ? relay : this, type);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return type.isInstance(this) || type.isInstance(relay);
    }

    private void endTransaction(String verb, Runnable ending) throws SQLException {
        requireManualCommit(verb);
        // A lost session also counts as idle, and must not pass for a commit.
        if (relay.transactionState() != TransactionState.IDLE || relay.isBroken()) {
            tell(ending);
        }
    }

    private void requireManualCommit(String verb) throws SQLException {
        if (getAutoCommit()) {
            throw new SQLException("can't " + verb + " in autocommit mode", "25000");
        }
    }

    private void runSql(String sql) {
        try (RelayCursor cursor = relay.cursor()) {
            cursor.sendQuery(sql);
        }
    }

    private static @Nullable String emptyAsNull(String name) {
        return name.isEmpty() ? null : name;
    }
}
