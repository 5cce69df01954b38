package sqlrelay.daemons.sharing.session;

import io.netty.channel.EventLoop;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.sharing.NativeConnection;
import sqlrelay.daemons.sharing.batch.Batcher;
import sqlrelay.daemons.sharing.watch.ServerMonitor;
import sqlrelay.daemons.topology.Topology;

/** What sessions need of their back end. */
public interface SessionHost<C extends NativeConnection, M extends ServerMonitor<?>> {
    Pool<C> pool();

    Sharing sharing();

    /** The one server that its sessions use, or null if the choice is open. */
    default @Nullable Server fixedServer() {
        return null;
    }

    /** Null unless the pool has several servers, and sessions may read from its replicas. */
    default @Nullable Topology topology() {
        return null;
    }

    Batcher<C, M> batcher(EventLoop loop, Server server, @Nullable Credentials login);

    /** This host, for sessions that use only the given server. */
    default SessionHost<C, M> fixedTo(Server only) {
        SessionHost<C, M> host = this;
        return new SessionHost<>() {
            @Override
            public Pool<C> pool() {
                return host.pool();
            }

            @Override
            public Sharing sharing() {
                return host.sharing();
            }

            @Override
            public Server fixedServer() {
                return only;
            }

            @Override
            public Batcher<C, M> batcher(EventLoop loop, Server server, @Nullable Credentials login) {
                return host.batcher(loop, server, login);
            }
        };
    }
}
