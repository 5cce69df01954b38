package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.client.Context;
import org.mariadb.jdbc.util.constants.ServerStatus;
import sqlrelay.config.ConnectString;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;

/** MySQL and MariaDB, through MariaDB's driver. */
final class MysqlEngine extends TextTransactionEngine {
    private static final Pattern CONNECTION_PREFIX = Pattern.compile("^\\(conn=\\d+\\) ");

    private final org.mariadb.jdbc.Connection driver;
    private final Context context;
    private final boolean ansiQuotes;

    /** What the server would answer to {@code last_insert_id()}, or null if that is not known. */
    private @Nullable Long insertId = 0L;

    /** The client that the server's warnings and counts were last cleared for. */
    private @Nullable ClientState clearedFor;

    MysqlEngine(Connection jdbc, ConnectString keys) throws SQLException {
        super(jdbc, Database.MYSQL, keys);
        driver = jdbc.unwrap(org.mariadb.jdbc.Connection.class);
        context = driver.getContext();
        send("set autocommit = 1, session_track_state_change = on");
        ansiQuotes = String.valueOf(queryText("select @@sql_mode")).contains("ANSI_QUOTES");
    }

    @Override
    LexicalRules rules() {
        return LexicalRules.mysql(ansiQuotes, has(ServerStatus.NO_BACKSLASH_ESCAPES));
    }

    @Override
    public void check(SqlText sql) {
        if (sql.verb().equals("get")) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "GET DIAGNOSTICS is not supported outside stored routines",
                    "",
                    "Use SHOW WARNINGS or ROW_COUNT().");
        }
    }

    @Override
    void carryIn(SqlText sql, ClientState client) throws SQLException {
        if (client.isPinned() && clearedFor != client) {
            // A routine could read the last client's warnings. Reading a table, even a derived one, clears them.
            send("select 1 from (select 1) as nothing limit 0");
            clearedFor = client;
        }
        if (touchesInsertId(sql, client)) {
            if (insertId == null || insertId != client.lastInsertId) {
                send("do last_insert_id(" + Long.toUnsignedString(client.lastInsertId) + ")");
            }
            insertId = null;
        }
    }

    @Override
    void carryOut(SqlText sql, ClientState client) throws SQLException {
        if (insertId == null && touchesInsertId(sql, client)) {
            client.lastInsertId = queryLong(database.lastInsertIdSql(keys));
            insertId = client.lastInsertId;
        }
    }

    private static boolean touchesInsertId(SqlText sql, ClientState client) {
        return client.isPinned() || sql.isInsert() || sql.mentions("last_insert_id", "identity", "auto_increment");
    }

    @Override
    Completion execute(SqlText sql, Request request, ClientState client, Results results) throws SQLException {
        MysqlDiagnostics diagnostics = new MysqlDiagnostics(this, sql, client);
        Completion completion;
        try {
            completion = super.execute(diagnostics.answered(), request, client, diagnostics.relabel(results));
        } catch (SQLException failure) {
            diagnostics.onFailure(translate(failure));
            throw failure;
        }
        // The server's own word covers a routine or trigger that is too new, or not granted, to be in the catalog.
        if (has(ServerStatus.SERVER_SESSION_STATE_CHANGED)) {
            client.pin("a change of session state");
        }
        diagnostics.onSuccess(completion, context.getWarning(), results);
        return completion;
    }

    /** A bulk insert fails as a whole. Its bad row is found by trying again, but only if the server undid all of it. */
    @Override
    void insertAll(String insert, int rows, Binder binder) throws SQLException {
        send("savepoint sqlrelay_batch");
        try {
            super.insertAll(insert, rows, binder);
        } catch (SQLException failure) {
            boolean mayRetry = !wasEverCancelled() && isAlive() && inTransaction();
            if (mayRetry) {
                send("rollback to savepoint sqlrelay_batch");
            }
            if (!mayRetry || context.getWarning() > 0) {
                throw batchFailure(failure, null);
            }
            insertOneByOne(insert, rows, binder);
        }
    }

    @Override
    void reportWarnings(Statement statement, Results results) {}

    @Override
    public boolean inTransaction() {
        return has(ServerStatus.IN_TRANSACTION);
    }

    @Override
    public String lastInsertId(ClientState client) {
        return Long.toUnsignedString(client.lastInsertId);
    }

    /** The statement's own method does nothing while the driver is between two fetches. */
    @Override
    void interrupt(Statement statement) throws SQLException {
        driver.cancelCurrentQuery();
    }

    @Override
    ValueType parameterType(PreparedStatement statement, int position) {
        return ValueType.UNKNOWN;
    }

    @Override
    List<Column> columns(ResultSetMetaData meta) throws SQLException {
        return MysqlColumns.of(meta);
    }

    @Override
    Rows read(ResultSet rows, SqlText sql) throws SQLException {
        return new MysqlRows(rows);
    }

    @Override
    String withoutDriverText(String message) {
        return CONNECTION_PREFIX.matcher(message).replaceFirst("");
    }

    private boolean has(int status) {
        return (context.getServerStatus() & status) != 0;
    }
}
