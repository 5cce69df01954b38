package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import sqlrelay.config.ConnectString;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.SqlText;

/** SQL Server and Sybase. */
final class TransactSqlEngine extends TextTransactionEngine {
    TransactSqlEngine(Connection jdbc, Database database, ConnectString keys) {
        super(jdbc, database, keys);
    }

    /** A batch goes whole, because its variables end with it. */
    @Override
    public List<SqlText> split(String sql) {
        List<SqlText> statements = super.split(sql);
        boolean lone = statements.size() == 1 && statements.get(0).control() != SqlText.Control.NONE;
        return lone || statements.isEmpty() ? statements : List.of(SqlText.of(sql, rules()));
    }

    @Override
    public void begin() throws SQLException {
        send("begin transaction");
    }

    @Override
    Undo savepoint() throws SQLException {
        send("save transaction sqlrelay_load");
        return () -> send("rollback transaction sqlrelay_load");
    }

    @Override
    public boolean inTransaction() throws SQLException {
        return queryLong("select @@trancount") > 0;
    }

    /** jTDS is older than {@code isValid}. */
    @Override
    public boolean isAlive() {
        try {
            send(database.pingSql());
            return true;
        } catch (SQLException e) {
            return false;
        }
    }
}
