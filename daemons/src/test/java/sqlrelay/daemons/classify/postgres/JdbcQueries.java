package sqlrelay.daemons.classify.postgres;

import sqlrelay.daemons.classify.Queries;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.testkit.PostgresDatabase;

/** A maintenance connection made of pgjdbc, which counts its queries. */
final class JdbcQueries implements Queries, AutoCloseable {
    private final Connection connection;
    int count;

    JdbcQueries(PostgresDatabase database) throws SQLException {
        connection = connect(database, "pg_catalog");
    }

    /** A connection that sends each text as it is. */
    static Connection connect(PostgresDatabase database, String searchPath) throws SQLException {
        return DriverManager.getConnection(
                database.jdbcUrl() + "?preferQueryMode=simple&currentSchema=" + searchPath,
                database.user(),
                database.password());
    }

    static PgCatalog catalogOf(PostgresDatabase database, String... harmless) throws SQLException {
        try (JdbcQueries queries = new JdbcQueries(database)) {
            return new PgCatalogLoader(Set.of(harmless)).refresh(queries).join();
        }
    }

    @Override
    public CompletableFuture<List<String[]>> run(String sql) {
        count++;
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            boolean hasRows = statement.execute(sql);
            while (!hasRows) {
                hasRows = statement.getMoreResults();
            }
            return CompletableFuture.completedFuture(rowsOf(statement.getResultSet()));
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
