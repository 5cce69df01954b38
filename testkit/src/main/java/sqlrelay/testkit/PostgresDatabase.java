package sqlrelay.testkit;

import java.util.Map;

/** One database on a {@link PostgresServer}, with the login that is used for it. */
public record PostgresDatabase(PostgresServer server, String name, String user, String password)
        implements TestDatabase {
    /** The same database under another login, which must exist. */
    public PostgresDatabase as(String otherUser, String otherPassword) {
        return new PostgresDatabase(server, name, otherUser, otherPassword);
    }

    public String host() {
        return "127.0.0.1";
    }

    public int port() {
        return server.port();
    }

    @Override
    public String dbase() {
        return "postgresql";
    }

    @Override
    public String connectString() {
        return "host=%s;port=%d;db=%s;user=%s;password=%s".formatted(host(), port(), name, user, password);
    }

    @Override
    public String jdbcUrl() {
        return "jdbc:postgresql://%s:%d/%s".formatted(host(), port(), name);
    }

    /** How many of its sessions are inside {@code pg_sleep}. */
    public long sleepers() {
        return queryLong(
                "select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'");
    }

    /** The variables that point psql and other libpq programs straight at this database. */
    public Map<String, String> environment() {
        return Map.of(
                "PGHOST", host(),
                "PGPORT", Integer.toString(port()),
                "PGDATABASE", name,
                "PGUSER", user,
                "PGPASSWORD", password);
    }
}
