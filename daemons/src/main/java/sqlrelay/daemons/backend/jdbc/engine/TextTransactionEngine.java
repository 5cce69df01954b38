package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.Connection;
import java.sql.SQLException;
import sqlrelay.config.ConnectString;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.SqlText;

/** A database with transaction statements of its own: the driver stays in autocommit, and the server tells the status. */
abstract class TextTransactionEngine extends Engine {
    TextTransactionEngine(Connection jdbc, Database database, ConnectString keys) {
        super(jdbc, database, keys);
    }

    @Override
    public abstract boolean inTransaction() throws SQLException;

    @Override
    boolean opensTransaction(SqlText sql) {
        return false;
    }

    @Override
    public void begin() throws SQLException {
        control("begin");
    }

    @Override
    public void commit() throws SQLException {
        if (inTransaction()) {
            control("commit");
        }
    }

    @Override
    public void rollback() throws SQLException {
        if (inTransaction()) {
            control("rollback");
        }
    }

    @Override
    Undo savepoint() throws SQLException {
        send("savepoint sqlrelay_load");
        return () -> send("rollback to savepoint sqlrelay_load");
    }

    void control(String sql) throws SQLException {
        send(sql);
    }
}
