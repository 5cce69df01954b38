package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.database.SqlText;

/**
 * Keeps a change of rows compiled for as long as nothing else runs on its connection, since compiling costs more than
 * running. SQLite itself compiles it again if the schema has changed, but its driver would not notice other columns.
 */
final class SqliteStatements {
    private final Connection jdbc;
    private @Nullable PreparedStatement kept;
    private String keptText = "";

    SqliteStatements(Connection jdbc) {
        this.jdbc = jdbc;
    }

    PreparedStatement prepare(SqlText sql) throws SQLException {
        PreparedStatement statement = kept;
        if (statement != null && keptText.equals(sql.text())) {
            kept = null;
            return statement;
        }
        forget();
        return jdbc.prepareStatement(sql.text());
    }

    /** Takes back a statement that has run, and tells whether it is kept. */
    boolean keep(Statement statement, SqlText sql) throws SQLException {
        if (sql.placeholders() > 0 && sql.changesRows() && statement instanceof PreparedStatement prepared) {
            prepared.clearParameters();
            kept = prepared;
            keptText = sql.text();
        }
        return kept != null;
    }

    void forget() throws SQLException {
        PreparedStatement statement = kept;
        kept = null;
        if (statement != null) {
            statement.close();
        }
    }
}
