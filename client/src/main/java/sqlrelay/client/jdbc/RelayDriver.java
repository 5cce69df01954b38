package sqlrelay.client.jdbc;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.RelayError;

/** The JDBC driver for {@code jdbc:sqlrelay://host:port}. */
public final class RelayDriver implements Driver {
    static {
        try {
            DriverManager.registerDriver(new RelayDriver());
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }

    @Override
    public @Nullable Connection connect(String url, @Nullable Properties properties) throws SQLException {
        if (!acceptsURL(url)) {
            return null;
        }
        JdbcUrl parsed = new JdbcUrl(url, properties);
        RelayConnection relay = SqlErrors.call(() -> new RelayConnection(parsed.settings()));
        try {
            return new JdbcConnection(relay, parsed.withoutSecrets(), parsed.loginTimeout());
        } catch (RelayError error) {
            relay.abort();
            throw SqlErrors.of(error);
        }
    }

    @Override
    public boolean acceptsURL(String url) {
        return url.startsWith(JdbcUrl.PREFIX);
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, @Nullable Properties properties) {
        return JdbcUrl.KEYS.stream()
                .map(key -> new DriverPropertyInfo(key, properties == null ? null : properties.getProperty(key)))
                .toArray(DriverPropertyInfo[]::new);
    }

    @Override
    public int getMajorVersion() {
        return Product.versionPart(RelayConnection.clientVersion(), 0);
    }

    @Override
    public int getMinorVersion() {
        return Product.versionPart(RelayConnection.clientVersion(), 1);
    }

    @Override
    public boolean jdbcCompliant() {
        return false;
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw SqlErrors.unsupported("java.util.logging");
    }
}
