package sqlrelay.daemons.classify.postgres;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Set;
import sqlrelay.daemons.classify.ConnectionQueries;
import sqlrelay.testkit.PostgresDatabase;

/** A maintenance connection made of pgjdbc. */
final class JdbcQueries extends ConnectionQueries {
    JdbcQueries(PostgresDatabase database) throws SQLException {
        super(connect(database, "pg_catalog"));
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
}
