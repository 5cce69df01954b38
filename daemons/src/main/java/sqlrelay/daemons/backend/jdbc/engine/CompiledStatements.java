package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import sqlrelay.daemons.database.SqlText;

/** A connection's latest prepared statements, kept without their values, since compiling costs more than running. */
final class CompiledStatements {
    private static final int MOST_KEPT = 32;

    private record Key(String text, boolean returnsKeys) {}

    private final Connection jdbc;
    /** The least recently used comes first, because a statement is taken out while it runs. */
    private final Map<Key, PreparedStatement> kept = new LinkedHashMap<>();

    CompiledStatements(Connection jdbc) {
        this.jdbc = jdbc;
    }

    synchronized PreparedStatement take(SqlText sql, boolean returnsKeys) throws SQLException {
        PreparedStatement statement = kept.isEmpty() ? null : kept.remove(new Key(sql.text(), returnsKeys));
        if (statement != null) {
            return statement;
        }
        return returnsKeys
                ? jdbc.prepareStatement(sql.text(), Statement.RETURN_GENERATED_KEYS)
                : jdbc.prepareStatement(sql.text());
    }

    /** Takes back a statement that has succeeded, and whose results are closed. */
    synchronized void keep(PreparedStatement statement, SqlText sql, boolean returnsKeys) throws SQLException {
        statement.clearParameters();
        kept.put(new Key(sql.text(), returnsKeys), statement);
        closeBeyond(MOST_KEPT);
    }

    /** Any thread may call this, if the driver allows it. */
    synchronized void forget() throws SQLException {
        closeBeyond(0);
    }

    private void closeBeyond(int count) throws SQLException {
        while (kept.size() > count) {
            kept.remove(kept.keySet().iterator().next()).close();
        }
    }
}
