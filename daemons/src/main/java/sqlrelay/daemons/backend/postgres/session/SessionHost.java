package sqlrelay.daemons.backend.postgres.session;

import io.netty.channel.EventLoop;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.fast.Batcher;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.session.StatementObserver;

/** What sessions need of their back end. */
public interface SessionHost {
    Pool<PgConnection> pool();

    Sharing sharing();

    StatementObserver observer();

    Logins logins();

    Batcher batcher(EventLoop loop, Server server, @Nullable Credentials login);
}
