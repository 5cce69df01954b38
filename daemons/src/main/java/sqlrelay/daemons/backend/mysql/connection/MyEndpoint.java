package sqlrelay.daemons.backend.mysql.connection;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConnectString;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.sharing.connect.Endpoint;

/** Where a MySQL or MariaDB server is and how to log in to it, as a connect string says. */
public record MyEndpoint(ConnectString connectString) implements Endpoint {
    private static final int DEFAULT_PORT = 3306;
    private static final List<String> SECURITY_KEYS = List.of("sslmode", "sslca", "sslcert", "sslkey", "tlsversion");

    /** Refuses a connect string that asks for protection which it would not get. */
    public void check() {
        boolean plain = sslMode().equals("disable") && value("sslmode", "").isEmpty();
        for (String key : connectString.asMap().keySet()) {
            boolean aboutSecurity = key.startsWith("ssl") || key.startsWith("tls");
            if (aboutSecurity && !value(key, "").isEmpty() && (plain || !SECURITY_KEYS.contains(key))) {
                throw refusal(
                        "the connect string's " + key + " cannot be honoured for mysql",
                        SECURITY_KEYS.contains(key) ? "Set sslmode too." : "Remove it.");
            }
        }
    }

    @Override
    public int defaultPort() {
        return DEFAULT_PORT;
    }

    /** As in MySQL's own client, a socket is for a local server. */
    @Override
    public @Nullable Path socket() {
        String socket = value("socket", "");
        return host().equals("localhost") && !socket.isEmpty() ? Path.of(socket) : null;
    }

    @Override
    public String sslMode() {
        String stated = value("sslmode", "");
        boolean verified = !authorities().isEmpty();
        return switch (stated.toLowerCase(Locale.ROOT).replace('_', '-')) {
            case "" -> verified ? "verify-ca" : "disable";
            case "disable", "disabled" -> "disable";
            case "prefer", "preferred" -> verified ? "verify-ca" : "prefer";
            case "require", "required" -> verified ? "verify-ca" : "require";
            case "verify-ca" -> "verify-ca";
            case "verify-full", "verify-identity" -> "verify-full";
            default ->
                throw refusal(
                        "sslmode=" + stated + " cannot be honoured for mysql",
                        "Use one of [disable, prefer, require, verify-ca, verify-full].");
        };
    }

    @Override
    public String authorities() {
        return value("sslca", "");
    }

    /** In raw UTF-8; empty for none. */
    public String database() {
        return Utf8View.of(value("db", ""));
    }

    @Override
    public String toString() {
        Path socket = socket();
        return socket != null ? socket.toString() : host() + ":" + port();
    }

    private static RelayError refusal(String message, String hint) {
        return new RelayError(ErrorKind.CONFIGURATION, message, "", hint);
    }
}
