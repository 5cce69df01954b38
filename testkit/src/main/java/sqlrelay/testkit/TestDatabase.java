package sqlrelay.testkit;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An empty scratch database, reachable both directly and through a relay's configuration. */
public interface TestDatabase {
    /** A new one in a server that this JVM's tests share: postgresql, mariadb, firebird, sqlite or h2. */
    static TestDatabase create(String kind) {
        return switch (kind) {
            case "postgresql" -> PostgresServer.shared().createDatabase();
            case "mariadb", "mysql" -> MariaDbServer.shared().createDatabase();
            case "firebird" -> FirebirdServer.shared().createDatabase();
            case "sqlite" -> EmbeddedDatabases.sqlite();
            case "h2" -> EmbeddedDatabases.h2();
            default -> throw new IllegalArgumentException("there is no test database of the kind " + kind);
        };
    }

    /** The value for an instance's {@code dbase} attribute. */
    String dbase();

    /** The value for a connection's {@code string} attribute. */
    String connectString();

    String jdbcUrl();

    String user();

    String password();

    /** A direct connection by the database's own driver. */
    default Connection connect() throws SQLException {
        return DriverManager.getConnection(jdbcUrl(), user(), password());
    }

    /** Runs statements on a direct connection of their own, in autocommit mode. */
    default void execute(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new AssertionError("could not run " + List.of(statements), e);
        }
    }

    /** The first column of each row, as text, read on a direct connection. */
    default List<@Nullable String> queryColumn(String sql) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            List<@Nullable String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        } catch (SQLException e) {
            throw new AssertionError("could not run " + sql, e);
        }
    }

    /** The first value of the first row, as text. */
    default @Nullable String queryText(String sql) {
        return queryColumn(sql).get(0);
    }

    default long queryLong(String sql) {
        return Long.parseLong(String.valueOf(queryText(sql)));
    }
}
