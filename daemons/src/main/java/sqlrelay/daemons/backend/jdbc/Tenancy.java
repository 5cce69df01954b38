package sqlrelay.daemons.backend.jdbc;

import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.backend.jdbc.engine.ClientState;
import sqlrelay.daemons.backend.jdbc.engine.Engine;
import sqlrelay.daemons.backend.jdbc.engine.Loader;
import sqlrelay.daemons.backend.jdbc.engine.ReadOnlyUse;
import sqlrelay.daemons.backend.jdbc.engine.Results;
import sqlrelay.daemons.backend.jdbc.engine.Sharing;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.LastStatement;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Request;

/**
 * One client's use of the pool's connections: it decides when a connection may be given back, and in what state.
 * While an operation runs only its worker thread calls this, and between operations only the client's event loop.
 */
final class Tenancy {
    private static final Logger LOG = LoggerFactory.getLogger(Tenancy.class);

    private final Sharing sharing;
    private final boolean keepsConnection;
    private final @Nullable ReadOnlyUse readOnly;
    private final ClientState client = new ClientState();
    private final LastStatement last = new LastStatement();
    private @Nullable Lease<JdbcConnection> lease;
    private boolean unchecked;
    private boolean inTransaction;
    private boolean changedSchema;

    Tenancy(Database database, boolean keepsConnection, boolean readOnly) {
        this.readOnly = readOnly ? new ReadOnlyUse() : null;
        this.sharing = Sharing.of(database);
        this.keepsConnection = keepsConnection;
    }

    @Nullable
    Lease<JdbcConnection> lease() {
        return lease;
    }

    void attach(Lease<JdbcConnection> granted) {
        lease = granted;
        unchecked = true;
    }

    Engine engine() {
        return connection().engine();
    }

    ClientState client() {
        return client;
    }

    boolean inTransaction() {
        return inTransaction;
    }

    String pinReason() {
        return client.isPinned() || lease == null ? client.pinReason() : keepsConnection ? "pooling=\"session\"" : "";
    }

    /** False if a connection fresh from the pool turns out unfit. Nothing was sent on it, so another may be tried. */
    boolean checkConnection() {
        boolean usable = !unchecked || connection().isUsable();
        unchecked = false;
        if (!usable) {
            giveBack(false);
        }
        return usable;
    }

    void execute(Request request, Results results) throws SQLException {
        List<SqlText> statements = request.parameters().isEmpty() ? split(request.sql()) : single(request.sql());
        statements.forEach(engine()::check);
        if (statements.isEmpty()) {
            results.complete(new Completion("", -1));
        }
        for (SqlText statement : statements) {
            results.checkCancelled();
            noteEffects(statement);
            try {
                results.complete(
                        readOnly != null
                                ? readOnly.run(engine(), statement, request, client, results)
                                : engine().run(statement, request, client, results));
            } finally {
                if (statement.changesSchema()) {
                    changedSchema = true;
                    connection().catalog().onSchemaChanged();
                }
            }
        }
    }

    Description describe(String sql, List<ValueType> parameterTypes) throws SQLException {
        List<SqlText> statements = single(sql);
        if (statements.isEmpty()) {
            return new Description(List.of(), List.of());
        }
        engine().check(statements.get(0));
        return engine().describe(statements.get(0), parameterTypes, client);
    }

    Loader load(String table, List<String> columns) throws SQLException {
        return Loader.open(engine(), client, table, columns, sql -> {
            SqlText statement = single(sql).get(0);
            engine().check(statement);
            noteEffects(statement);
            return statement;
        });
    }

    private List<SqlText> split(String sql) {
        LexicalRules rules = engine().rules();
        SqlText known = last.recall(sql, rules);
        if (known != null) {
            return List.of(known);
        }
        List<SqlText> statements = engine().split(sql);
        if (statements.size() == 1) {
            last.remember(sql, rules, statements.get(0));
        }
        return statements;
    }

    private List<SqlText> single(String sql) {
        List<SqlText> statements = split(sql);
        if (statements.size() > 1) {
            throw new RelayError(
                            ErrorKind.INVALID_INPUT,
                            "a prepared statement cannot hold several commands",
                            "",
                            "Send them one at a time.")
                    .withCodes("42601", 0);
        }
        return statements;
    }

    /** Before the statement runs, because one that fails may leave state too. */
    private void noteEffects(SqlText statement) {
        if (!client.isPinned() && statement.control() == SqlText.Control.NONE) {
            client.pin(sharing.reasonToPin(statement, connection()::riskyNames));
        }
    }

    /** After a failure: whether the connection survived it. If not, it is gone from here. */
    boolean survived() {
        boolean alive = engine().isAlive();
        if (!alive) {
            abandon();
        }
        return alive;
    }

    /** Ends an operation, and gives the connection back unless the client still needs this one. */
    void settle() throws SQLException {
        engine().onOperationEnd();
        inTransaction = engine().inTransaction();
        if (inTransaction) {
            return;
        }
        onIdle();
        if (client.isPinned() || keepsConnection) {
            Objects.requireNonNull(lease).park();
        } else {
            giveBack(true);
        }
    }

    private void onIdle() throws SQLException {
        engine().onIdle();
        if (readOnly != null) {
            readOnly.end(engine());
        }
        if (changedSchema) {
            changedSchema = false;
            connection().catalog().onSchemaChanged(); // Once more, now that the others can see it.
        }
    }

    /** The client has left. A connection that may hold its state is replaced, since no reset is sure to be complete. */
    void end() {
        try {
            engine().rollback();
            onIdle();
            giveBack(!client.isPinned() && !engine().inTransaction());
        } catch (SQLException | RuntimeException e) {
            LOG.debug("rolling back for a departed client failed: {}", e.toString());
            abandon();
        }
    }

    void abandon() {
        if (lease != null) {
            giveBack(false);
        }
    }

    private void giveBack(boolean clean) {
        Lease<JdbcConnection> ended = Objects.requireNonNull(lease);
        lease = null;
        inTransaction = false;
        if (clean && !ended.connection().engine().wasEverCancelled()) {
            ended.connection().markUsed();
            ended.release();
        } else {
            ended.discard();
        }
    }

    private JdbcConnection connection() {
        return Objects.requireNonNull(lease).connection();
    }
}
