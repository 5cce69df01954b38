package sqlrelay.daemons.backend.postgres.connection;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConnectString;
import sqlrelay.daemons.sharing.connect.Endpoint;

/**
 * Where a PostgreSQL server is and how to log in to it, as a connect string says.
 *
 * @param isolationLevel the instance's, or empty
 */
public record PgEndpoint(ConnectString connectString, String isolationLevel) implements Endpoint {
    private static final int DEFAULT_PORT = 5432;

    @Override
    public int defaultPort() {
        return DEFAULT_PORT;
    }

    @Override
    public @Nullable Path socket() {
        return host().startsWith("/") ? Path.of(host(), ".s.PGSQL." + port()) : null;
    }

    @Override
    public String sslMode() {
        return socket() != null ? "disable" : value("sslmode", "prefer");
    }

    @Override
    public String authorities() {
        return value("sslrootcert", "");
    }

    Map<String, String> startupParameters(String user) {
        Map<String, String> parameters = new LinkedHashMap<>();
        parameters.put("user", user);
        parameters.put("database", value("db", ""));
        parameters.put("options", value("options", ""));
        parameters.put("client_encoding", value("charset", ""));
        parameters.put(
                "default_transaction_isolation",
                isolationLevel.toLowerCase(Locale.ROOT).replace('_', ' '));
        String queryTimeout = value("querytimeout", "0");
        parameters.put("statement_timeout", queryTimeout.equals("0") ? "" : queryTimeout + "s");
        parameters.values().removeIf(String::isEmpty);
        return parameters;
    }

    @Override
    public String toString() {
        return host() + ":" + port();
    }
}
