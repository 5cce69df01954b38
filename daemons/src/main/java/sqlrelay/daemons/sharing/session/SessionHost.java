package sqlrelay.daemons.sharing.session;

import io.netty.channel.EventLoop;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.sharing.NativeConnection;
import sqlrelay.daemons.sharing.batch.Batcher;
import sqlrelay.daemons.sharing.watch.ServerMonitor;

/** What sessions need of their back end. */
public interface SessionHost<C extends NativeConnection, M extends ServerMonitor<?>> {
    Pool<C> pool();

    Sharing sharing();

    Batcher<C, M> batcher(EventLoop loop, Server server, @Nullable Credentials login);
}
