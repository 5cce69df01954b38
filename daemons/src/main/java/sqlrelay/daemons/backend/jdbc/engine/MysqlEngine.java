package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Pattern;
import org.mariadb.jdbc.client.Context;
import org.mariadb.jdbc.util.constants.ServerStatus;
import sqlrelay.config.ConnectString;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.SqlText;

/** MySQL and MariaDB by a {@code jdbc:mariadb:} URL, for options that only the driver has. Nothing is shared. */
final class MysqlEngine extends TextTransactionEngine {
    private static final Pattern CONNECTION_PREFIX = Pattern.compile("^\\(conn=\\d+\\) ");

    private final org.mariadb.jdbc.Connection driver;
    private final Context context;
    private final boolean ansiQuotes;

    MysqlEngine(Connection jdbc, ConnectString keys) throws SQLException {
        super(jdbc, Database.MYSQL, keys);
        driver = jdbc.unwrap(org.mariadb.jdbc.Connection.class);
        context = driver.getContext();
        send("set autocommit = 1");
        ansiQuotes = String.valueOf(queryText("select @@sql_mode")).contains("ANSI_QUOTES");
    }

    @Override
    void setReadOnly(boolean only) throws SQLException {
        send("set session transaction read " + (only ? "only" : "write"));
    }

    @Override
    public LexicalRules rules() {
        return LexicalRules.mysql(ansiQuotes, has(ServerStatus.NO_BACKSLASH_ESCAPES));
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
    public boolean inTransaction() {
        return has(ServerStatus.IN_TRANSACTION);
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
