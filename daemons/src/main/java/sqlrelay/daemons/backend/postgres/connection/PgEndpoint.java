package sqlrelay.daemons.backend.postgres.connection;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConnectString;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pool.Credentials;

/**
 * Where a PostgreSQL server is and how to log in to it, as a connect string says.
 *
 * @param isolationLevel the instance's, or empty
 */
public record PgEndpoint(ConnectString connectString, String isolationLevel) {
    private static final int DEFAULT_PORT = 5432;
    private static final Duration DEFAULT_CONNECT_TIMEOUT = Duration.ofSeconds(10);

    String host() {
        return value("host", "localhost");
    }

    int port() {
        return Integer.parseInt(value("port", Integer.toString(DEFAULT_PORT)));
    }

    boolean isUnixSocket() {
        return host().startsWith("/");
    }

    /** Looks the host up, which may block. */
    SocketAddress resolve() {
        return isUnixSocket()
                ? Transport.unixAddress(Path.of(host(), ".s.PGSQL." + port()))
                : new InetSocketAddress(host(), port());
    }

    Duration connectTimeout() {
        long seconds = Long.parseLong(value("connecttimeout", "0"));
        return seconds > 0 ? Duration.ofSeconds(seconds) : DEFAULT_CONNECT_TIMEOUT;
    }

    Credentials credentials(@Nullable Credentials login) {
        return login != null ? login : new Credentials(value("user", ""), value("password", ""));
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

    String value(String key, String fallback) {
        return connectString.get(key).filter(value -> !value.isEmpty()).orElse(fallback);
    }

    @Override
    public String toString() {
        return host() + ":" + port();
    }
}
