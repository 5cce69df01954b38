package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.Connection;
import java.util.List;
import sqlrelay.config.ConnectString;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.SqlText;

/** Oracle, whose blocks keep their last semicolon and whose RETURNING INTO needs a block. */
final class OracleEngine extends Engine {
    OracleEngine(Connection jdbc, ConnectString keys) {
        super(jdbc, Database.ORACLE, keys);
    }

    @Override
    public List<SqlText> split(String sql) {
        return super.split(sql).stream()
                .map(statement -> statement.mentions(";") ? statement.withText(statement.text() + ";") : statement)
                .toList();
    }

    @Override
    String callText(SqlText sql) {
        return sql.changesRows() ? "begin " + sql.text() + "; end;" : sql.text();
    }

    /** The driver would give a ROWID, which is not the key. */
    @Override
    boolean canReturnKeys(SqlText sql) {
        return false;
    }
}
