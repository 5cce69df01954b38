package sqlrelay.daemons.classify;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.sql.Utf8View;

/** A maintenance connection made of a JDBC one, which counts its queries. */
public class ConnectionQueries implements Queries, AutoCloseable {
    private final Connection connection;
    public int count;

    public ConnectionQueries(Connection connection) {
        this.connection = connection;
    }

    @Override
    public CompletableFuture<List<String[]>> run(String sql) {
        count++;
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            boolean hasRows = statement.execute(sql);
            while (!hasRows && statement.getUpdateCount() >= 0) {
                hasRows = statement.getMoreResults();
            }
            return CompletableFuture.completedFuture(hasRows ? rowsOf(statement.getResultSet()) : List.of());
        } catch (SQLException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private static List<String[]> rowsOf(ResultSet result) throws SQLException {
        List<String[]> rows = new ArrayList<>();
        int width = result.getMetaData().getColumnCount();
        while (result.next()) {
            String[] row = new String[width];
            for (int i = 0; i < width; i++) {
                String value = result.getString(i + 1);
                row[i] = value == null ? null : Utf8View.of(value);
            }
            rows.add(row);
        }
        return rows;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
