package sqlrelay.client;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Where a relay is and how to log in. A change applies from the next session, except where a method says otherwise. */
public final class ConnectionSettings {
    public static final int DEFAULT_PORT = 9000;

    private static final int MAX_PORT = 65_535;

    String host = "";
    int port = DEFAULT_PORT;
    String socket = "";
    String user = "";
    String password = "";
    Dialect dialect = Dialect.EXTENDED;

    @Nullable
    TlsSettings tls;

    boolean clearPasswordAllowed;
    int connectTimeoutMillis = millisFromEnvironment("SQLR_CLIENT_CONNECT_TIMEOUT", 10_000);
    int responseTimeoutMillis = millisFromEnvironment("SQLR_CLIENT_RESPONSE_TIMEOUT", 0);
    int tries = 1;
    int retryMillis;
    String clientInfo = "";

    /** An empty host means none. */
    public ConnectionSettings address(String host, int port) {
        if (port < 0 || port > MAX_PORT) {
            throw new RelayError(ErrorKind.CONFIGURATION, "port " + port + " is not between 0 and " + MAX_PORT);
        }
        this.host = host;
        this.port = port;
        return this;
    }

    /** A Unix socket, which is tried before the host unless TLS is on. Empty means none. */
    public ConnectionSettings socket(String path) {
        this.socket = path;
        return this;
    }

    /** With a client certificate, an empty user means the one that the certificate names. */
    public ConnectionSettings login(String user, String password) {
        this.user = user;
        this.password = password;
        return this;
    }

    public String getUser() {
        return user;
    }

    public ConnectionSettings dialect(Dialect dialect) {
        this.dialect = dialect;
        return this;
    }

    public Dialect getDialect() {
        return dialect;
    }

    public ConnectionSettings enableTls(TlsSettings tls) {
        this.tls = tls;
        return this;
    }

    public ConnectionSettings disableEncryption() {
        this.tls = null;
        return this;
    }

    /** Lets a relay that can't use SCRAM have the password itself, even without verified TLS or a Unix socket. */
    public ConnectionSettings allowClearPassword(boolean allowed) {
        this.clearPasswordAllowed = allowed;
        return this;
    }

    /** For connecting and for the TLS handshake. Zero is for ever. */
    public ConnectionSettings setConnectTimeout(Duration timeout) {
        this.connectTimeoutMillis = millis(timeout);
        return this;
    }

    public Duration getConnectTimeout() {
        return Duration.ofMillis(connectTimeoutMillis);
    }

    /** How long the relay may stay silent before the session is given up, from the next request. Zero is for ever. */
    public ConnectionSettings setResponseTimeout(Duration timeout) {
        this.responseTimeoutMillis = millis(timeout);
        return this;
    }

    public Duration getResponseTimeout() {
        return Duration.ofMillis(responseTimeoutMillis);
    }

    /** How often to try to connect, 0 being for ever, and the pause between tries. */
    public ConnectionSettings retry(int tries, Duration pause) {
        this.tries = tries;
        this.retryMillis = millis(pause);
        return this;
    }

    /** A label for the relay's logs and routing, from the next query. */
    public ConnectionSettings setClientInfo(String clientInfo) {
        this.clientInfo = clientInfo;
        return this;
    }

    public String getClientInfo() {
        return clientInfo;
    }

    private static int millis(Duration duration) {
        return (int) Math.max(0, Math.min(duration.toMillis(), Integer.MAX_VALUE));
    }

    private static int millisFromEnvironment(String variable, int fallback) {
        String seconds = System.getenv(variable);
        if (seconds == null || seconds.isBlank()) {
            return fallback;
        }
        try {
            return (int) Math.max(0, Math.ceil(Double.parseDouble(seconds) * 1000));
        } catch (NumberFormatException notANumber) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION, variable + " is \"" + seconds + "\"", "", "Give seconds, such as 2.5.");
        }
    }
}
