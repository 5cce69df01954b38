package sqlrelay.daemons.sharing.connect;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConnectString;
import sqlrelay.daemons.database.DriverTargets;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pool.Credentials;

/** Where a server is and how to log in to it, as a connect string says. */
public interface Endpoint {
    Duration DEFAULT_CONNECT_TIMEOUT = Duration.ofSeconds(10);

    ConnectString connectString();

    int defaultPort();

    /** The server's Unix socket, if that is the way to it. */
    @Nullable
    Path socket();

    /** One of disable, allow, prefer, require, verify-ca and verify-full. */
    String sslMode();

    /** The file of the authorities that sign the server's certificate, or empty. */
    String authorities();

    default String host() {
        return value("host", "localhost");
    }

    default int port() {
        return Integer.parseInt(value("port", Integer.toString(defaultPort())));
    }

    /** Looks the host up, which may block. */
    default SocketAddress resolve() {
        Path socket = socket();
        return socket != null ? Transport.unixAddress(socket) : new InetSocketAddress(host(), port());
    }

    default Duration connectTimeout() {
        Duration stated = DriverTargets.duration(connectString(), "connecttimeout");
        return stated.isZero() ? DEFAULT_CONNECT_TIMEOUT : stated;
    }

    default Credentials credentials(@Nullable Credentials login) {
        return login != null && !login.isConnectStrings()
                ? login
                : new Credentials(value("user", ""), value("password", ""));
    }

    default String value(String key, String fallback) {
        return connectString().get(key).filter(value -> !value.isEmpty()).orElse(fallback);
    }
}
