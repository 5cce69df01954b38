package sqlrelay.daemons.backend.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.database.Database;

/**
 * Puts physical connections in HikariCP's keeping. The relay dials them itself and hands each over: left to dial,
 * Hikari would hide a refused login behind a timeout, try it again, and open spares beyond {@code maxconnections}.
 */
final class Custody implements AutoCloseable {
    private final AtomicReference<@Nullable Connection> offered = new AtomicReference<>();
    private final HikariDataSource hikari;

    Custody(String name, Database database) {
        HikariConfig config = new HikariConfig();
        config.setPoolName(name);
        config.setDataSource(new Handover());
        config.setInitializationFailTimeout(-1);
        config.setConnectionTimeout(10_000);
        // The relay's pool decides how many there are and how long they live.
        config.setMaximumPoolSize(Short.MAX_VALUE);
        config.setMinimumIdle(0);
        config.setMaxLifetime(0);
        config.setKeepaliveTime(0);
        if (database == Database.SYBASE) {
            config.setConnectionTestQuery(database.pingSql());
        }
        // By default it evicts on errors that any client can cause, which would end that client's transaction.
        config.setExceptionOverride(new SQLExceptionOverride() {
            @java.lang.Override
            public SQLExceptionOverride.Override adjudicate(SQLException failure) {
                return SQLExceptionOverride.Override.DO_NOT_EVICT;
            }
        });
        hikari = new HikariDataSource(config);
    }

    /** Returns Hikari's handle on this very connection. */
    synchronized Connection adopt(Connection physical) throws SQLException {
        offered.set(physical);
        try {
            Connection handle = hikari.getConnection();
            // One whose adoption timed out may turn up late, and it could belong to another login.
            while (handle.unwrap(Connection.class) != physical) {
                hikari.evictConnection(handle);
                handle = hikari.getConnection();
            }
            return handle;
        } finally {
            offered.set(null);
        }
    }

    /** Returns only once the connection is closed, which Hikari alone would do in the background. */
    void evict(Connection handle) throws SQLException {
        try {
            handle.unwrap(Connection.class).close();
        } finally {
            hikari.evictConnection(handle);
        }
    }

    @Override
    public void close() {
        hikari.close();
    }

    private final class Handover implements DataSource {
        @Override
        public Connection getConnection() throws SQLException {
            Connection connection = offered.getAndSet(null);
            if (connection == null) {
                throw new SQLException("the relay has no connection to hand over");
            }
            return connection;
        }

        @Override
        public Connection getConnection(String user, String password) throws SQLException {
            return getConnection();
        }

        @Override
        public @Nullable PrintWriter getLogWriter() {
            return null;
        }

        @Override
        public void setLogWriter(PrintWriter out) {}

        @Override
        public void setLoginTimeout(int seconds) {}

        @Override
        public int getLoginTimeout() {
            return 1;
        }

        @Override
        public java.util.logging.Logger getParentLogger() throws SQLFeatureNotSupportedException {
            throw new SQLFeatureNotSupportedException();
        }

        @Override
        public <T> T unwrap(Class<T> type) throws SQLException {
            throw new SQLFeatureNotSupportedException();
        }

        @Override
        public boolean isWrapperFor(Class<?> type) {
            return false;
        }
    }
}
