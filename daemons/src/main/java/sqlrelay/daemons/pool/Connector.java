package sqlrelay.daemons.pool;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Opens physical connections for a pool. */
public interface Connector<C extends PooledConnection> {
    /**
     * Starts to connect, without blocking. The future must end in bounded time. It fails with a {@code RelayError},
     * of kind {@code LOGIN_REFUSED} if the database turned the login down.
     *
     * @param login the user to log in as, or null for the connect string's
     */
    CompletableFuture<C> connect(Server server, @Nullable Credentials login);
}
